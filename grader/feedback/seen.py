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
    endings: tuple[Frame, ...] = ()  # Where it returned, then where its last calls did.
    stack: tuple[Frame, ...] = ()  # Outermost first, if it has raised an error.
    meant: str = ""  # A name that exists, close to the one that the error is about.
    has_drawn: bool = False
    has_written: bool = False

    @classmethod
    def received(cls, parts: list[Any], line_count: int) -> "Seen":
        def line(claimed: Any) -> int:
            return claimed if type(claimed) is int and 1 <= claimed <= line_count else 0

        def frames(claimed: Any) -> tuple[Frame, ...]:
            found = (Frame(line(at), _text(f), _text(p, 4)) for at, f, p in claimed[:MOST_FRAMES])
            return tuple(frame for frame in found if frame.line)

        try:
            whole: list[Any] = [*parts, *cls()[len(parts) :]]  # A table may come alone.
            (function, names, rows), endings, stack, meant, drawn, written = whole
            names = tuple(map(_text, names[: MOST_COLUMNS + 1]))
            rows = tuple(
                TraceRow(kind, int(n) % 1000, line(at), tuple(map(_text, values)))
                for kind, n, at, values in rows[: MOST_ROWS + 3]
                if kind in _ROWS and len(values) == len(names)
            )
            trace = Trace(_text(function), names, rows) if names and rows else None
            return cls(
                trace, frames(endings), frames(stack), _text(meant), bool(drawn), bool(written)
            )
        except (TypeError, ValueError, KeyError, OverflowError):
            return cls()


def _text(claimed: Any, values: int = 1) -> str:
    if type(claimed) is not str:
        raise TypeError
    room = values * WIDEST + 1
    return claimed if len(claimed) <= room else claimed[:room] + "…"
