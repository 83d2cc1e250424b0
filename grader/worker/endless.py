"""Proves that a `while` loop never ends: it comes back to where it was, or counts away."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from types import FrameType
from typing import Any

from grader.worker.survey import Survey, survey

_FIRST_LOOK = 3000  # Turns. Then eight times as many, and so on.
_MOST_TURNS, _MOST_BYTES = 24, 1_000_000  # In one look.
# Their functions have no memory, and learn nothing from outside.
_SELF_CONTAINED = (
    "builtins. math. cmath. operator. heapq. bisect. string. copy. copyreg. itertools. "
    "collections. fractions. time.sleep"
).split()
_OPEN_ENDED = {
    f"builtins.{name}" for name in "input open eval exec globals locals vars id super".split()
}


class Loops:
    """Supplies the built-ins that `source.loops` compiles loops to call."""

    def __init__(self, never_ends: Callable[[], None]) -> None:
        self._never_ends = never_ends
        self.on_turn: Callable[[str, FrameType], None] | None = None

    def turns(self, loop: tuple[tuple[str, ...] | None, str]) -> Iterable[Any]:
        steering, runaway = loop
        turns: Iterable[Any] = repeat(None)
        if steering is not None:
            turns = chain(repeat(None, _FIRST_LOOK), self._looks(steering, runaway))
        return self._noticing("while", turns) if self.on_turn else turns

    def each(self, items: Iterable[Any]) -> Iterable[Any]:
        return self._noticing("for", iter(items)) if self.on_turn else items

    def _noticing(self, loop: str, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            yield item
            if self.on_turn:  # The body has run to its end.
                self.on_turn(loop, sys._getframe(1))

    def _looks(self, steering: tuple[str, ...], runaway: str) -> Iterator[None]:
        wait = _FIRST_LOOK
        while True:
            states: set[str] = set()
            size = 0
            while len(states) < _MOST_TURNS and size < _MOST_BYTES:
                frame = sys._getframe(1)
                while frame.f_back and frame.f_code.co_filename == __file__:
                    frame = frame.f_back
                with contextlib.suppress(TypeError):  # Its bound is not a number.
                    if runaway and eval(runaway, frame.f_globals, frame.f_locals):
                        self._never_ends()
                seen = _unobserved_survey(steering, frame)
                if not seen.state or not all(map(_is_self_contained, seen.outside)):
                    break
                if seen.state in states:
                    self._never_ends()
                states.add(seen.state)
                size += seen.size
                yield None
            yield from repeat(None, wait := 8 * wait)


def _unobserved_survey(names: Iterable[str], frame: FrameType) -> Survey:
    """Its lines are not the pupil's steps."""
    tracer = sys.gettrace()
    sys.settrace(None)
    try:
        return survey(names, frame.f_locals, frame.f_globals, frame.f_builtins)
    finally:
        sys.settrace(tracer)


def _is_self_contained(name: str) -> bool:
    return name.startswith(tuple(_SELF_CONTAINED)) and name not in _OPEN_ENDED
