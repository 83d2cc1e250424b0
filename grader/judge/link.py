"""The judge's end of the pipe to one worker, which may die or lie at any moment."""

import contextlib
import tempfile
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from grader.sandbox.base import Budget, Sandbox, UnavailableError, Worker
from grader.sandbox.folders import remove_folder
from grader.sandbox.watchdog import Watchdog
from grader.wire.codec import MalformedError, Nodes
from grader.wire.peer import Peer

_WALL_FACTOR, _LEAST_WALL = 8, 4.0
_TRIES = 4
_T = TypeVar("_T")
HALTS = ("timeout", "sleep", "memory", "input", "engine")


class Interruption(BaseException):
    """Unwinds a check, whatever `except Exception` it holds."""


class Stopped(Interruption):
    """The worker is gone, because of what it was running.

    The cause is one of `HALTS`, or "blocked", "exit" or "garbled".
    """

    def __init__(self, cause: str, line: int | None = None) -> None:
        self.cause, self.line = cause, line
        self.used_up_a_limit = cause in ("timeout", "blocked", "memory")


class Lost(Interruption):
    """Something else killed the worker, so nothing can be concluded about the copy."""


def despite_kills(work: Callable[[], _T]) -> _T:
    for _ in range(_TRIES - 1):
        with contextlib.suppress(Lost):
            return work()
    return work()


@dataclass
class Lab:
    """What it takes to start a worker."""

    sandbox: Sandbox
    watchdog: Watchdog
    scratch_root: Path


class Link(Peer):
    guarded = True

    def __init__(self, lab: Lab) -> None:
        super().__init__(self._send, self._receive)
        self.lab = lab
        self.worker: Worker | None = None
        self.lines_run: deque[int] = deque(maxlen=1000)  # Only while a call is being traced.

    def new_scratch(self) -> Path:
        self._scratch = Path(tempfile.mkdtemp(dir=self.lab.scratch_root))
        return self._scratch

    def spawn(self, scratch: Path) -> None:
        try:
            self.worker = self.lab.sandbox.start(scratch)
        except (UnavailableError, OSError) as error:  # It may have been killed while starting.
            remove_folder(scratch)
            raise Lost(str(error)) from None
        self.lab.watchdog.watch(self.worker)
        self.forget_remotes(0)

    def take_worker_of(self, other: "Link") -> None:
        self.worker, self._scratch, other.worker = other.worker, other._scratch, None
        self.forget_remotes(0)

    def allow(self, cpu_seconds: float) -> Budget:
        assert self.worker
        self.lines_run.clear()
        self.worker.budget, self.worker.call_budget = self.budget(cpu_seconds), None
        return self.worker.budget

    def budget(self, cpu_seconds: float) -> Budget:
        cpu = cpu_seconds * self.lab.sandbox.slowness
        return Budget(cpu, wall=max(_LEAST_WALL, _WALL_FACTOR * cpu))

    def close(self) -> None:
        if worker := self.worker:
            self.worker = None
            self.lab.watchdog.release(worker)
            worker.close()
            remove_folder(self._scratch)

    def exchange(self, frame: str) -> str:
        try:
            return super().exchange(frame)
        except BaseException as error:  # The worker is in the middle of something.
            self.close()
            if isinstance(error, MalformedError):
                raise Stopped("garbled") from None
            raise

    def outcome(self, reply: str, nodes: Nodes) -> Any:
        try:
            return super().outcome(reply, nodes)
        except MalformedError:
            self.close()
            raise Stopped("garbled") from None

    def notice(self, values: list[Any]) -> None:
        match values:
            case ["line", int(line)]:
                self.lines_run.append(line)
            case ["halt", cause, int() | None as line] if cause in HALTS:
                raise Stopped(cause, line)
            case _:
                raise MalformedError

    def _send(self, frame: str) -> None:
        if self.worker is None:
            raise Stopped("exit")
        self.worker.send(frame)

    def _receive(self) -> str:
        assert self.worker
        if frame := self.worker.receive():
            return frame
        if self.worker.was_killed_from_outside():
            raise Lost("a worker was killed")
        raise Stopped(self.worker.overrun or "exit")
