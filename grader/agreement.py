"""What `grader.agree` is made of: the same call to the reference and to a copy."""

import contextlib
import io
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any
from unittest import mock

from grader import compare

MAX_YIELDED = 50
_RELATIVE, _NUDGE = 1e-6, 1e-9


class TooCloseToCallError(Exception):
    """Two right formulas may round this value different ways."""


def _round_clear_of_halves(number: Any, ndigits: int | None = None) -> Any:
    if isinstance(number, float) and (
        round(number * (1 - _NUDGE), ndigits) != round(number * (1 + _NUDGE), ndigits)
    ):
        raise TooCloseToCallError
    return round(number, ndigits)


def ask_reference(function: Callable[..., Any], args: Sequence[Any]) -> tuple[Any, bool, str]:
    """Its value, whether that was an iterator, and what it printed."""
    with (
        mock.patch.dict(getattr(function, "__globals__", {}), round=_round_clear_of_halves),
        contextlib.redirect_stdout(io.StringIO()) as screen,
    ):
        value = function(*args)
        if is_lazy := isinstance(value, Iterator):
            value = list(islice(value, MAX_YIELDED))
    return value, is_lazy, screen.getvalue()


def ask_pupil(function: Callable[..., Any], args: Sequence[Any], is_lazy: bool) -> tuple[Any, str]:
    with contextlib.redirect_stdout(io.StringIO()) as screen:
        value = function(*args)
        return list(islice(value, MAX_YIELDED)) if is_lazy else value, screen.getvalue()


def same(got: Any, expected: Any, tolerance: float) -> bool:
    return compare.same(got, expected, _RELATIVE, tolerance)


def same_output(got: str, expected: str, tolerance: float) -> bool:
    """Spaces at the end of a line do not show, so they do not count."""
    own, right = ([line.rstrip() for line in text.rstrip().split("\n")] for text in (got, expected))
    return same(own, right, tolerance)
