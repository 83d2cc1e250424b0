"""A loaded copy as a check sees it: calls that are logged, and may have been fetched ahead."""

import builtins
import re
import sys
from time import perf_counter
from typing import TYPE_CHECKING, Any

from hypothesis.errors import StopTest

from grader.course import Kind
from grader.judge.link import Interruption, Stopped
from grader.judge.loading import Copy, LoadedCopy
from grader.wire.codec import Encoder
from grader.wire.peer import BATCH, BETWEEN, SOLUTION_MODULE, Refusal, RemoteError
from grader.wire.remote import Remote

if TYPE_CHECKING:
    from grader.judge.stage import Stage

Exchange = tuple[str, str]
_SMALL_REQUEST = 2000
_BIG_NUMBER = re.compile(r"(?<![.\d])\d{5}|\de\+")


class Diverged(Interruption):
    """The check has asked for something other than what was fetched ahead."""


class Session(LoadedCopy):
    def __init__(self, stage: "Stage", copy: Copy) -> None:
        super().__init__(stage, copy)
        self.log: list[Exchange] = []
        self.seconds = 0.0  # Spent waiting for the exchanges of the log.
        self.fetched: list[Exchange] | None = None
        self.position = 0  # In `fetched`.
        self.touched_files = False
        self.small_call_seconds: float | None = None  # A limit on each call with small inputs.
        self._busy = False
        self._stop_test: StopTest | None = None

    def prepare(self, cpu_seconds: float) -> None:
        """For the next check: a running worker, a new budget and an empty log."""
        self.fetched = self.small_call_seconds = None
        self.start()
        self.allow(cpu_seconds)
        self.log, self.seconds = [], 0.0

    def exchange(self, frame: str) -> str:
        if self._busy:  # Within a call-back.
            return super().exchange(frame)
        if self.fetched is not None:
            if self.position >= len(self.fetched) or self.fetched[self.position][0] != frame:
                raise Diverged
            reply = self.fetched[self.position][1]
            self.position += 1
        else:
            if self.small_call_seconds and self.worker:
                is_small = len(frame) < _SMALL_REQUEST and not _BIG_NUMBER.search(frame)
                self.worker.call_budget = self.budget(self.small_call_seconds) if is_small else None
            self._busy, started = True, perf_counter()
            try:
                reply = super().exchange(frame)
            except Stopped:
                self.log.append((frame, ""))
                raise
            finally:
                self._busy = False
            self.seconds += perf_counter() - started
        self.log.append((frame, reply))
        if stop := self._stop_test:
            self._stop_test = None
            raise stop
        return reply

    def fetch(self, script: str) -> str:
        """Makes a whole series of requests in one round trip. Both are joined by `BETWEEN`."""
        replies = self.exchange(BATCH + script)
        self.log = []
        if not replies.startswith(BATCH) or replies.count(BETWEEN) != script.count(BETWEEN):
            self.close()
            raise Stopped("garbled")
        return replies[1:]

    def command(self, operation: str, *args: Any) -> None:
        try:
            self.request(operation, *args)
        except (RemoteError, Refusal):
            self.close()
            raise Stopped("garbled") from None

    def write(self, name: str, content: bytes) -> None:
        self.touched_files = True
        self.request("write", name, content)

    def read(self, name: str) -> bytes:
        self.touched_files = True
        content: bytes = self.request("read", name)
        return content

    def reset(self, handles_kept: int) -> None:
        """Between two inputs of a property."""
        is_live = self.fetched is None and self.worker
        if is_live and (self.touched_files or self.remote_count > handles_kept):
            self.command("reset", handles_kept)
        self.forget_remotes(handles_kept)
        self.touched_files = False

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """A call-back on an object that the check has lent, never on values of the copy's own."""
        lent = (isinstance(arg, Remote) or id(arg) in self._export_keys for arg in args[:2])
        if not any(lent):
            raise TypeError
        try:
            return super().perform(operation, args, kwargs)
        except StopTest as stop:  # From `st.functions`. It waits until the worker has unwound.
            self._stop_test = stop
            raise RuntimeError from None

    def export(self, value: Any, encoder: Encoder) -> Any:
        kind = type(value)
        is_given = kind.__module__ == SOLUTION_MODULE and any(
            kind.__name__ in given.names for given in self.stage.exercise.given
        )
        if is_given and hasattr(value, "__dict__"):
            return encoder.register(value, {"o": [kind.__name__, encoder.tree(vars(value), 1)]})
        return super().export(value, encoder)

    def exception_class(self, name: str) -> type[Exception] | None:
        kind = getattr(sys.modules.get(SOLUTION_MODULE), name, None)
        own = isinstance(kind, type) and issubclass(kind, Exception) and not hasattr(builtins, name)
        return kind if own else super().exception_class(name)

    def trusts_operators(self, kind: str) -> bool:
        return kind in self.stage.exercise.callables


class Student:
    """The `student` fixture: the pupil's names, as if the copy were a module."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __getattr__(self, name: str) -> Any:
        session, exercise = self._session, self._session.stage.exercise
        kinds = {question.name: question.kind for question in exercise.questions}
        if name in exercise.callables or kinds.get(name) is Kind.PROGRAM:
            found = vars(self)[name] = session.exception_class(name) or session.remote(name)
            return found
        # Any other name is a library's probe, such as Hypothesis's for `execute_example`.
        if not name.startswith("__") and hasattr(sys.modules[SOLUTION_MODULE], name):
            return session.request("value", session.remote(name))
        raise AttributeError(name)
