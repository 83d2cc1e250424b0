"""Tells a call that does not match a function's parameters from an error inside it."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

from grader.wire.peer import Refusal
from grader.worker.frames import line_of_error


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
        own = list(signature(function).parameters)
        raise Refusal("parameters", own=own, passed=len(passed) + len(kwargs)) from None
