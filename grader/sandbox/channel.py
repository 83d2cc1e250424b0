"""The judge's end of the pipe to one worker, which may die or lie at any moment."""

import contextlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from grader.sandbox.base import Budget, Sandbox, UnavailableError, Worker
from grader.sandbox.folders import remove_folder
from grader.sandbox.watchdog import Watchdog

_WALL_FACTOR, _LEAST_WALL = 8, 4.0
_TRIES = 4
_T = TypeVar("_T")


class Interruption(BaseException):
    """Unwinds a check, whatever `except Exception` it holds."""


class Stopped(Interruption):
    """The worker is gone, because of what it was running.

    Each cause has its message, `finding.stopped_<cause>`.
    """

    def __init__(self, cause: str, line: int | None = None, touched: str = "") -> None:
        self.cause, self.line, self.touched = cause, line, touched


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


class Channel:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self._worker: Worker | None = None

    @property
    def is_open(self) -> bool:
        return self._worker is not None

    def open(self, fill: Callable[[Path], object] = lambda folder: None) -> None:
        """Starts a worker, in a new folder that `fill` has prepared."""
        self._scratch = Path(tempfile.mkdtemp(dir=self.lab.scratch_root))
        try:
            fill(self._scratch)
            self._worker = self.lab.sandbox.start(self._scratch)
        except (UnavailableError, OSError) as error:  # It may have been killed while starting.
            remove_folder(self._scratch)
            raise Lost(str(error)) from None
        self.lab.watchdog.watch(self._worker)

    def allow(self, cpu_seconds: float) -> Budget:
        cpu = cpu_seconds * self.lab.sandbox.slowness
        return self.resume(Budget(cpu, wall=max(_LEAST_WALL, _WALL_FACTOR * cpu)))

    @property
    def budget(self) -> Budget:
        assert self._worker and self._worker.budget
        return self._worker.budget

    def resume(self, budget: Budget) -> Budget:
        assert self._worker
        self._worker.budget = budget
        return budget

    def close(self) -> None:
        if worker := self._worker:
            self._worker = None
            self.lab.watchdog.release(worker)
            worker.close()
            remove_folder(self._scratch)

    def send(self, frame: str) -> None:
        if self._worker is None:
            raise Stopped("exit")
        self._worker.send(frame)

    def receive(self) -> str:
        assert self._worker
        if frame := self._worker.receive():
            return frame
        if self._worker.was_killed_from_outside():
            raise Lost("a worker was killed")
        raise Stopped(self._worker.overrun or "exit")
