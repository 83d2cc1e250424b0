"""Fits our calls to the parameters that a pupil has written."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

from grader.wire.errors import Refusal
from grader.wire.frames import Detail
from grader.worker.stack import line_of_error
from grader.worker.withheld import touch


def accepts(function: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> bool | None:
    """None if its parameters cannot be known."""
    try:
        parameters = signature(function)
    except (TypeError, ValueError):
        return None
    try:
        parameters.bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def blame_the_parameters(
    operation: str, args: list[Any], kwargs: dict[str, Any], error: TypeError
) -> None:
    """Raises a refusal if the call could not even start."""
    if line_of_error(error) is not None or operation not in ("call", "method", "run", "steps"):
        return
    function = getattr(args[0], args[1]) if operation == "method" else args[0]
    passed = args[2:] if operation in ("method", "run") else args[1:]
    if accepts(function, passed, kwargs) is False:
        raise Refusal("parameters", Detail(own=list(signature(function).parameters))) from None


def instance_of(kind: type, attributes: dict[str, Any], is_edited: bool) -> Any:
    """An object of a given class. If the pupil has added to it, their `__init__` has its say."""
    if issubclass(kind, tuple):
        return tuple.__new__(kind, attributes.values())
    instance: Any = object.__new__(kind)
    if is_edited:
        try:
            named = signature(kind).parameters.keys() & attributes.keys()
            instance.__init__(**{name: attributes[name] for name in named})
        except Exception:
            touch("replaced", kind.__name__)
        if vars(instance).keys() != attributes.keys():  # Its methods may keep them up to date.
            touch("replaced", kind.__name__)
        attributes.update({k: v for k, v in vars(instance).items() if k not in attributes})
    object.__setattr__(instance, "__dict__", attributes)  # It may be frozen.
    return instance
