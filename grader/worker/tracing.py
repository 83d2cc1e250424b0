"""Follows code line by line: to count its steps, or to find where it loops."""

import contextlib
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NamedTuple

from grader.worker.stack import is_pupils

_LINES_BEFORE_GIVING_UP = 60_000
# Their lines are not the pupil's: a `print` is one step, however the console is written.
_UNCOUNTED = {*sys.stdlib_module_names, "grader"} - {"__main__"}
_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__hash__")


class Cost(NamedTuple):
    value: Any
    steps: int


def _traced(call: Callable[[], Any], on_line: Callable[[FrameType], None]) -> Any:
    def trace(frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            on_line(frame)
        module = str(frame.f_globals.get("__name__"))
        is_counted = module.partition(".")[0] not in _UNCOUNTED or module == "grader.wire.remote"
        return trace if is_counted or is_pupils(frame) else None

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        return call()
    finally:
        sys.settrace(previous)


class _Meter:
    """Gives values that count the work which Python does on them within one line."""

    def __init__(self) -> None:
        self.steps = 0
        self._is_paid = False  # A loop's line pays for the item that it takes.
        self._kinds: dict[type, type] = {base: self._item_class(base) for base in (int, float, str)}
        self._kinds |= {base: self._sequence_class(base) for base in (list, tuple)}
        self._bases = {kind: base for base, kind in self._kinds.items()}

    def line(self) -> None:
        self.steps, self._is_paid = self.steps + 1, True

    def metered(self, value: Any) -> Any:
        return self._kinds[type(value)](value) if type(value) in self._kinds else value

    def _item_class(self, base: type) -> type:
        def counted(method: Callable[..., Any]) -> Callable[..., Any]:
            def compare(*operands: Any) -> Any:
                self.steps += 1
                return method(*operands)

            return compare

        members = {name: counted(getattr(base, name)) for name in _COMPARISONS}
        return type(base.__name__, (base,), {**members, "__class__": base})

    def _sequence_class(self, base: Any) -> type:
        def copying(method: Callable[..., Any]) -> Callable[..., Any]:
            def copy(*operands: Any) -> Any:
                result = method(*operands)
                if method is base.__getitem__ and type(operands[1]) is not slice:
                    return result
                self.steps += len(result)
                return self.metered(result)

            return copy

        def items(sequence: Any) -> Iterator[Any]:
            for item in base.__iter__(sequence):
                self.steps, self._is_paid = self.steps + (not self._is_paid), False
                yield item

        names = (name for name in ("__getitem__", "__add__", "copy") if hasattr(base, name))
        members = {name: copying(getattr(base, name)) for name in names}
        return type(base.__name__, (base,), {**members, "__iter__": items, "__class__": base})

    @contextlib.contextmanager
    def unseen_by(self, function: Any) -> Iterator[None]:
        """`type(t[i]) == int` must hold as it does unmetered."""
        scope, bases = getattr(function, "__globals__", {}), self._bases

        class Type(type):
            def __new__(cls, *args: Any) -> Any:
                return bases.get(kind := type(*args), kind)

        scope.setdefault("type", Type)
        try:
            yield
        finally:
            if scope["type"] is Type:
                del scope["type"]


def count_steps(
    function: Callable[..., Any],
    args: list[Any],
    kwargs: dict[str, Any],
    on_line: Callable[[FrameType], None] = lambda frame: None,
) -> Cost:
    """A step is a line run, or an item of a list argument that is compared, copied or gone through.

    Lines alone would count `x in table` or `table[1:]` as one step.
    """
    meter = _Meter()
    originals: dict[int, Any] = {}
    copies: list[tuple[Any, Any, list[Any]]] = []

    def watched(argument: Any) -> Any:
        if type(argument) not in (list, tuple):
            return argument
        items = [x if type(x) in (list, tuple) else meter.metered(x) for x in argument]
        copy = meter.metered(type(argument)(items))
        originals.update(zip(map(id, [copy, *items]), [argument, *argument], strict=True))
        copies.append((argument, copy, items))  # Keeps the items alive, and so their ids.
        return copy

    def line(frame: FrameType) -> None:
        on_line(frame)
        meter.line()

    args, kwargs = [watched(a) for a in args], {k: watched(v) for k, v in kwargs.items()}
    with meter.unseen_by(function):
        value = _traced(lambda: function(*args, **kwargs), line)
    steps = meter.steps
    for argument, copy, _ in copies:  # A sort in place must show in the caller's list.
        if type(argument) is list:
            argument[:] = [originals.get(id(item), item) for item in copy]
    return Cost(originals.get(id(value), value), steps)


class LoopFinder:
    """Reports each new line, in case one never returns, and gives up on a call that goes on."""

    def __init__(
        self, report: Callable[[int], None], give_up: Callable[[int | None], None]
    ) -> None:
        """`give_up` is given the first line of the loop that was turning."""
        self._report, self._give_up = report, give_up
        self._reached: set[int] = set()
        self._late: Counter[tuple[FrameType, int]] = Counter()
        self._count = 0

    def see(self, frame: FrameType) -> None:
        self._count += 1
        if frame.f_lineno not in self._reached:
            self._reached.add(frame.f_lineno)
            self._report(frame.f_lineno)
        if self._count > _LINES_BEFORE_GIVING_UP // 2:
            self._late[frame, frame.f_lineno] += 1
        if self._count > _LINES_BEFORE_GIVING_UP:
            busiest = self._late.most_common(1)[0][0][0]
            lines = [line for (other, line), n in self._late.items() if other is busiest and n > 1]
            self._give_up(min(lines, default=frame.f_lineno))
