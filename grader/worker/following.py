"""Follows one call that is known to fail, and tells the judge what its author should know."""

import random
import sys
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

from grader.source.slips import nearest
from grader.source.statements import COPY, Statement
from grader.worker.scratch import Scratch
from grader.worker.trace_table import TraceTable, variables
from grader.worker.tracing import LoopFinder

MOST_FRAMES = 20
_MOST_CALLS = 5000  # Past these, the table has all that it can hold.


class Follower:
    def __init__(
        self,
        statements: Sequence[Statement],
        scratch: Scratch,
        notify: Callable[..., None],
        give_up: Callable[[int | None], None] | None,
    ) -> None:
        """With `give_up`, the call may never end: its lines are reported as they are reached."""
        self._table, self._scratch, self._notify = TraceTable(statements), scratch, notify
        self._loops = give_up and LoopFinder(lambda line: notify("line", line), give_up)
        self._calls = self._cuts = 0
        # Where the last call to end did so, then those just before it if it gave None.
        self._endings: deque[list[Any]] = deque(maxlen=MOST_FRAMES)

    def follow(self, call: Callable[[], Any]) -> Any:
        files = self._scratch.differences()
        failure: BaseException | None = None
        sys.settrace(self._trace)
        try:
            return call()
        except BaseException as error:
            failure = error
            raise
        finally:
            sys.settrace(None)
            if not isinstance(failure, MemoryError):
                self._notify(
                    "seen",
                    self._table.plain(has_returned=failure is None),
                    [*self._endings] if self._calls <= _MOST_CALLS else [],
                    _stack(failure) if failure else [],
                    _meant(failure) if failure else "",
                    random.getstate() != random.Random(0).getstate(),  # Since `begin`.
                    self._scratch.differences() != files,
                )

    def _trace(self, frame: FrameType, event: str, value: Any) -> Any:
        if self._loops and event == "line":
            self._loops.see(frame)
        if frame.f_code.co_filename != COPY:
            return None
        self._calls += event == "call"
        if self._calls > _MOST_CALLS and event == "call" and not self._loops:
            return None
        try:
            frame.f_trace_lines = self._table.see(frame, event, value) or bool(self._loops)
        except RecursionError:  # It is for the pupil's own code to meet the limit.
            return None
        if event == "return":
            if value is not None:
                self._endings.clear()
            self._endings.appendleft([frame.f_lineno, frame.f_code.co_name, ""])
        if self._loops and self._table.cuts > self._cuts:  # The worker may not live to the end.
            self._cuts = self._table.cuts
            self._notify("seen", self._table.plain(has_returned=False))
        return self._trace


def _stack(error: BaseException) -> list[Any]:
    """The copy's lines that led to an error, each with its function and that one's parameters."""
    entries = [e for e in traceback.walk_tb(error.__traceback__) if e[0].f_code.co_filename == COPY]
    if isinstance(error, RecursionError):  # Where the limit falls is chance: the calls are not.
        entries = entries[:-1]
    stack = []
    innermost = {line: (place, frame) for place, (frame, line) in enumerate(entries)}
    for line in sorted(innermost, key=lambda line: innermost[line][0])[-MOST_FRAMES:]:
        code, values = innermost[line][1].f_code, variables(innermost[line][1])
        names = [name for name in code.co_varnames[: code.co_argcount] if name in values]
        stack.append([line, code.co_name, ", ".join(f"{n} = {values[n]}" for n in names)])
    return stack


def _meant(error: BaseException) -> str:
    """A name that exists, and is close to the one that does not."""
    name = getattr(error, "name", None)
    if type(error) not in (NameError, AttributeError) or type(name) is not str:
        return ""
    if isinstance(error, AttributeError):
        owners = (error.obj, *type(error.obj).__mro__)
        return nearest(name, [other for owner in owners for other in _names_in(owner)])
    frame = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1]
    if "self" in frame.f_locals:
        owner = frame.f_locals["self"]
        if name in (*_names_in(owner), *_names_in(type(owner))):
            return f"self.{name}"
    own = nearest(name, [*frame.f_locals, *frame.f_globals])
    return own or nearest(name, vars(sys.modules["builtins"]))


def _names_in(owner: Any) -> list[str]:
    try:
        return list(object.__getattribute__(owner, "__dict__"))
    except (AttributeError, TypeError):
        return list(vars(owner)) if type(owner) is type else []
