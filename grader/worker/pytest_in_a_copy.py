"""What a pupil's own tests most often take from pytest, which no worker has."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.worker.withheld import Absent


class Pytest(Absent):
    """Any other use of it is noted, as that of a missing library is."""

    def raises(self, expected: Any, *call: Any, **options: Any) -> Any:
        if options:  # An error's words may not have crossed to the copy.
            return self.use()
        if not call:
            return self._raising(expected)
        with self._raising(expected):
            call[0](*call[1:])
        return self

    @contextmanager
    def _raising(self, expected: Any) -> Iterator[Any]:
        try:
            yield self
        except expected:
            return
        raise AssertionError("DID NOT RAISE")

    def approx(
        self, expected: Any, rel: float | None = None, abs: float | None = None, **options: Any
    ) -> Any:
        if options or not isinstance(expected, int | float):
            return self.use()
        if rel is None:
            rel = 1e-6 if abs is None else 0.0
        margin = max(rel * expected, -rel * expected, 1e-12 if abs is None else abs)
        return _Approximately(expected, margin)


class _Approximately:
    def __init__(self, value: float, margin: float) -> None:
        self._value, self._margin = value, margin

    def __eq__(self, other: object) -> bool:
        is_near = isinstance(other, int | float) and abs(other - self._value) <= self._margin
        return is_near or other == self._value
