"""Follows code line by line: to count its steps, or to find where it returns or loops."""

import sys
from collections import Counter
from collections.abc import Callable, Collection
from types import FrameType
from typing import Any, NamedTuple

from grader.worker.frames import COPY, pupils_line

_LINES_BEFORE_GIVING_UP = 60_000
_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__hash__")


class Cost(NamedTuple):
    value: Any
    steps: int


def _traced(
    call: Callable[[], Any],
    on_line: Callable[[FrameType], None],
    events: Collection[str] = ("line",),
) -> Any:
    def trace(frame: FrameType, event: str, _: object) -> Any:
        if event in events:
            on_line(frame)
        return None if frame.f_code.co_filename == __file__ else trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        return call()
    finally:
        sys.settrace(previous)


def count_steps(
    function: Callable[..., Any],
    args: list[Any],
    kwargs: dict[str, Any],
    on_line: Callable[[FrameType], None] = lambda frame: None,
) -> Cost:
    """A step is a line run, or a comparison of an item of a list argument.

    Lines alone would count `x in table` as one step.
    """
    steps = 0

    def step() -> None:
        nonlocal steps
        steps += 1

    def counting(base: type) -> type:
        def counted(method: Callable[..., Any]) -> Callable[..., Any]:
            return lambda *operands: step() or method(*operands)  # type: ignore[func-returns-value]

        return type(base.__name__, (base,), {n: counted(getattr(base, n)) for n in _COMPARISONS})

    kinds = {base: counting(base) for base in (int, float, str)}

    originals: dict[int, Any] = {}
    copies: list[tuple[Any, Any, list[Any]]] = []

    def watched(argument: Any) -> Any:
        if type(argument) not in (list, tuple):
            return argument
        items = [kinds[type(x)](x) if type(x) in kinds else x for x in argument]
        copy = type(argument)(items)
        originals.update(zip(map(id, [copy, *items]), [argument, *argument], strict=True))
        copies.append((argument, copy, items))  # Keeps the items alive, and so their ids.
        return copy

    def line(frame: FrameType) -> None:
        on_line(frame)
        step()

    args, kwargs = [watched(a) for a in args], {k: watched(v) for k, v in kwargs.items()}
    value = _traced(lambda: function(*args, **kwargs), line)
    for argument, copy, _ in copies:  # A sort in place must show in the caller's list.
        if type(argument) is list:
            argument[:] = [originals.get(id(item), item) for item in copy]
    return Cost(originals.get(id(value), value), steps)


def report_lines(call: Callable[[], Any], report: Callable[[int | None, bool], None]) -> Any:
    """Reports each new line, in case one never returns.

    If the call ends, they are reported again in the order of their last run. If it goes on and on,
    the loop's first line is, as final.
    """
    last_run: dict[int, int] = {}
    late: Counter[tuple[FrameType, int]] = Counter()
    count = 0

    def on_line(frame: FrameType) -> None:
        nonlocal count
        count += 1
        if frame.f_code.co_filename == COPY:
            if frame.f_lineno not in last_run:
                report(frame.f_lineno, False)
            last_run[frame.f_lineno] = count
            if count > _LINES_BEFORE_GIVING_UP // 2:
                late[frame, frame.f_lineno] += 1
        if count > _LINES_BEFORE_GIVING_UP:
            busiest = late.most_common(1)[0][0][0] if late else None
            lines = [line for (other, line), n in late.items() if other is busiest and n > 1]
            report(min(lines, default=pupils_line(frame)), True)

    value = _traced(call, on_line, events=("line", "return"))
    for line in sorted(last_run, key=last_run.__getitem__):
        report(line, False)
    return value
