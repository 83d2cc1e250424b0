"""The judge's side of the second Pyodide, which static/engine-guest.js holds.

Both share one thread, so a frame is a call. Whatever the worker says before it replies is handled
within that call, and so are its limits.
"""

import math
import signal
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

from grader.judge.copy import RunningCopy, Setup
from grader.sandbox.base import MEMORY_LIMIT, Budget, Sandbox, Worker
from grader.sandbox.channel import Lab, Stopped
from grader.sandbox.folders import DISK_LIMIT
from grader.sandbox.watchdog import Watchdog
from grader.wire.frames import NOTICE, REQUEST

_LONGEST_TICK = 1.0  # A longer one means that the device was asleep.


class Guests(Sandbox):
    name, slowness = "browser", 2

    def __init__(self, guest: Any) -> None:
        self.guest = guest
        self.copy: GuestCopy

    def lab(self, scratch_root: Path) -> Lab:
        return Lab(self, _Alarm(), scratch_root)

    def start(self, scratch: Path) -> Worker:
        self.guest.reset(MEMORY_LIMIT, DISK_LIMIT)
        for path in scratch.iterdir():
            self.guest.put(path.name, memoryview(path.read_bytes()), path.stat().st_mtime)
        return _Guest(self)

    def close(self) -> None:
        pass


class _Alarm(Watchdog):
    """A browser has no thread for it. The page's script sends a signal every second instead."""

    def __init__(self) -> None:
        self.own_deadline = math.inf
        signal.signal(signal.SIGINT, self._interrupt_if_late)

    def _interrupt_if_late(self, *_: object) -> None:
        if process_time() > self.own_deadline:
            self.own_deadline = math.inf
            raise Stopped("timeout")

    def watch(self, worker: Worker) -> None:
        pass

    def release(self, worker: Worker) -> None:
        pass


class GuestCopy(RunningCopy):
    def _open(self) -> None:
        sandbox = self.channel.lab.sandbox
        assert isinstance(sandbox, Guests)
        sandbox.copy = self
        super()._open()

    def prepare(self, seconds: float, setup: Setup | None = None, afresh: bool = False) -> Budget:
        """What a check lends is numbered from 0, as it was when the replies were recorded."""
        self.forget(0)
        return super().prepare(seconds, setup, afresh)

    def traits(self) -> tuple[bytes, ...]:
        return ()  # There is no classmate to compare it with.

    def meanwhile(self, frame: str) -> str:
        if frame.startswith(REQUEST):
            return self.serve(frame)
        self.notice(self._decoder.load(frame, [], 1))
        return ""


class _Guest(Worker):
    def __init__(self, sandbox: Guests) -> None:
        self._sandbox, self.budget, self.overrun = sandbox, None, ""
        self._frame = self._reply = ""
        self._error: BaseException | None = None
        self._since = 0.0

    def send(self, frame: str) -> None:
        self._frame = frame

    def receive(self) -> str:
        self._reply, self._since = "", perf_counter()
        ending = self._sandbox.guest.serve(self._frame, self._hear, self._has_time)
        if self._error:
            raise self._error
        if ending:
            raise Stopped(ending, None, "engine" * (ending == "engine"))
        return self._reply

    def _hear(self, frame: str) -> str | None:
        """Gives what to answer, or None to end the worker."""
        self._charge()
        if not frame.startswith((REQUEST, NOTICE)):
            self._reply = frame
            return ""
        try:
            return self._sandbox.copy.meanwhile(frame)
        except BaseException as error:  # It must not pass through the other Pyodide.
            self._error = error
            return None
        finally:
            self._since = perf_counter()

    def _has_time(self) -> bool:
        self._charge()
        return self.budget is None or self.budget.spent < self.budget.cpu

    def _charge(self) -> None:
        before, self._since = self._since, perf_counter()
        if self.budget:
            self.budget.spent += min(self._since - before, _LONGEST_TICK)
            self.budget.waited = self.budget.spent

    def kill(self) -> None:
        pass

    close = kill

    def exit_status(self) -> int:
        return 0
