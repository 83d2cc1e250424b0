"""Auto-graded Python exercises. A check may need `agree`, `nearly`, `run` and `steps`.

The other names are for programs that grade: see docs/api.md.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.api import GraderError, grade, load, report, verify
    from grader.worker.console import Transcript
    from grader.worker.tracing import Cost

__all__ = ["GraderError", "agree", "grade", "load", "nearly", "report", "run", "steps", "verify"]


def __getattr__(name: str) -> Any:
    """The API is imported on first use: a worker imports this package, and has none of that."""
    if name not in __all__:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("grader.api"), name)


def run(
    function: Callable[..., Any], /, *args: Any, inputs: Iterable[object] = (), **kwargs: Any
) -> "Transcript":
    """Calls a function or a program, typing one item of `inputs` for each `input()`.

    The result has its `value`, its printed `output`, and apart from that its `prompts`.
    """
    from grader.wire.remote import handle_of
    from grader.worker.console import Transcript, run_here

    typed = [str(line) for line in inputs]
    if (handle := handle_of(function)) is not None:
        return Transcript(*handle._remote_peer.request("run", handle, typed, *args, **kwargs))
    return run_here(lambda: function(*args, **kwargs), typed)


def steps(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Cost":
    """Calls a function and counts its work. The result has its `value` and its `steps`."""
    from grader.wire.remote import handle_of, refuse_remote_calls
    from grader.worker.tracing import Cost, count_steps

    if (handle := handle_of(function)) is not None:
        return Cost(*handle._remote_peer.request("steps", handle, *args, **kwargs))
    return count_steps(function, list(args), kwargs, refuse_remote_calls)


def nearly(expected: Any, /, *, any_order: bool = False, printed: bool = False) -> object:
    """Equals whatever is `expected` but for the rounding of floats, at any depth.

    `any_order` forgives the order within lists and tuples; `printed`, spaces at the end of a line.
    """
    from grader.agreement import Nearly

    return Nearly(expected, any_order, printed)


def agree(
    pupils: Callable[..., Any],
    reference: Callable[..., Any],
    /,
    *args: Any,
    returns: bool = True,
    printed: bool = False,
    changes: bool = False,
    tolerance: float = 1e-6,
) -> bool:
    """Asserts that a function answers as the reference does, floats nearly, at any depth.

    `returns`, `printed` and `changes` say what is compared: the value, the output, the arguments
    after the call. An exception counts if the reference's docstring names it. On any other, or if
    the reference rounds an exact half, nothing is compared and the result is False.
    """
    from copy import deepcopy
    from inspect import isgeneratorfunction

    import pytest

    from grader.agreement import ask_pupil, ask_reference, same, same_output

    own, right = deepcopy(args), deepcopy(args)
    try:
        expected, is_lazy, expected_output = ask_reference(reference, right)
    except Exception as error:
        if type(error).__name__ not in (reference.__doc__ or ""):
            return False
        with pytest.raises(type(error)):
            ask_pupil(pupils, own, is_lazy=isgeneratorfunction(reference))
        return True
    got, output = ask_pupil(pupils, own, is_lazy)
    assert not returns or same(got, expected, tolerance)
    assert not printed or same_output(output, expected_output, tolerance)
    assert not changes or same(own, right, tolerance)
    return True
