"""Sees, as an answer runs, which banned things it calls and which constructs it really uses."""

import sys
from collections.abc import Callable, Collection
from functools import wraps
from types import FrameType
from typing import Any

from grader.source.rules import CONSTRUCTS, covers
from grader.source.script import Asked
from grader.worker.stack import is_pupils, pupils_line


class Watch:
    """Only a pupil's own lines count, however they got hold of a function."""

    def __init__(self) -> None:
        self.may_call_a_ban = True  # Then the profiler is needed, which makes code 3 times slower.
        self.arm(Asked("", ""), ())

    def arm(self, question: Asked, others: Collection[str]) -> None:
        """`others` are the names of the code that is not this question's own."""
        self._question, self._others = question, others
        self.bans = [ban for ban in question.bans if ban not in CONSTRUCTS]
        self.awaited = set(question.requires) - {"import"}
        self.ran: list[str] = []
        self.violation: tuple[str, int] | None = None
        self._verdicts: dict[tuple[object, str], str] = {}
        self.needs_profiler = self._has_use_for_a_profiler()  # It is read at each call.

    def _has_use_for_a_profiler(self) -> bool:
        return self._minds_recursion or (self.may_call_a_ban and bool(self.bans))

    @property
    def minds_loops(self) -> bool:
        return not {"for", "while"}.isdisjoint((*self.awaited, *self._question.bans))

    @property
    def _minds_recursion(self) -> bool:
        return "recursion" in self.awaited or "recursion" in self._question.bans

    def disguise(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The profiler misses a built-in called by `map` or `partial`; this wrapper doesn't."""

        @wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            if function.__name__ in self.bans:
                self._report(function.__name__, sys._getframe(1))
            return function(*args, **kwargs)

        return watched

    def profile(self, frame: FrameType, event: str, callee: Any) -> None:
        caller: FrameType | None
        if event == "c_call":
            caller, key = frame, (callee.__module__, callee.__qualname__)
        elif event == "call":
            caller, key = frame.f_back, (frame.f_globals.get("__name__"), frame.f_code.co_qualname)
            if self._minds_recursion and is_pupils(frame):
                self._look_for_recursion(frame)
        else:
            return
        if (ban := self._verdicts.get(key)) is None:
            module = "" if key[0] in (None, "builtins") else f"{str(key[0]).lstrip('_')}."
            covering = (ban for ban in self.bans if covers(ban, module + key[1]))
            ban = self._verdicts[key] = next(covering, "")
        if ban:
            self._report(ban, caller)

    def _look_for_recursion(self, frame: FrameType) -> None:
        outer = frame.f_back
        while outer is not None and outer.f_code is not frame.f_code:
            outer = outer.f_back
        # One decorator's wrapper, around two functions, is two functions.
        shared = frame.f_code.co_freevars if "<locals>" in frame.f_code.co_qualname else ()
        if outer and all(outer.f_locals.get(n) is frame.f_locals.get(n) for n in shared):
            self.saw("recursion", outer)

    def saw(self, construct: str, frame: FrameType) -> None:
        if construct in self._question.bans:
            self._report(construct, frame)
        if construct in self.awaited and not _is_within(frame, self._others):
            self.awaited.remove(construct)
            self.ran.append(construct)
            self.needs_profiler = self._has_use_for_a_profiler()
            if not self.needs_profiler:
                sys.setprofile(None)

    def _report(self, ban: str, caller: FrameType | None) -> None:
        if caller and is_pupils(caller) and not _is_within(caller, self._question.relies_on):
            self.violation = self.violation or (ban, pupils_line(caller) or 0)


def _is_within(frame: FrameType | None, names: Collection[str]) -> bool:
    while frame is not None:
        if is_pupils(frame) and frame.f_code.co_qualname.split(".")[0] in names:
            return True
        frame = frame.f_back
    return False
