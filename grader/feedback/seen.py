"""What a worker says of a call that it has followed. It may claim anything."""

from typing import Any, NamedTuple

from grader.records import Trace, TraceRow
from grader.worker.following import MOST_FRAMES
from grader.worker.trace_table import MOST_COLUMNS, MOST_ROWS, WIDEST

_ROWS = ("start", "turn", "call", "gap", "end", "error")


class Frame(NamedTuple):
    line: int
    function: str
    parameters: str  # With their values when the error came.


class Seen(NamedTuple):
    trace: Trace | None = None
    last_line: int = 0  # Of the function that was called.
    stack: tuple[Frame, ...] = ()  # Outermost first, if it has raised an error.
    meant: str = ""  # A name that exists, close to the one that the error is about.
    has_drawn: bool = False
    has_written: bool = False

    @classmethod
    def received(cls, parts: list[Any], line_count: int) -> "Seen":
        def line(claimed: Any) -> int:
            return claimed if type(claimed) is int and 1 <= claimed <= line_count else 0

        try:
            whole: list[Any] = [*parts, *cls()[len(parts) :]]  # A table may come alone.
            (function, names, rows), last, stack, meant, *effects = whole
            names = tuple(map(_text, names[: MOST_COLUMNS + 1]))
            rows = tuple(
                TraceRow(kind, int(n) % 1000, line(at), tuple(map(_text, values)))
                for kind, n, at, values in rows[: MOST_ROWS + 3]
                if kind in _ROWS and len(values) == len(names)
            )
            frames = (Frame(line(at), _text(f), _text(p, 4)) for at, f, p in stack[:MOST_FRAMES])
            return cls(
                Trace(_text(function), names, rows) if names and rows else None,
                line(last),
                tuple(frame for frame in frames if frame.line),
                _text(meant),
                *map(bool, effects),
            )
        except (TypeError, ValueError, KeyError, OverflowError):
            return cls()


def _text(claimed: Any, values: int = 1) -> str:
    if type(claimed) is not str:
        raise TypeError
    room = values * WIDEST + 1
    return claimed if len(claimed) <= room else claimed[:room] + "…"
