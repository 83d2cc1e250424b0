"""What the judge needs of a back end."""

import contextlib
import math
import os
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from grader.processes import SAME_EVERYWHERE
from grader.sandbox.folders import DISK_LIMIT, room_held_open, room_taken
from grader.wire.codec import MAX_FRAME

MEMORY_LIMIT = 256 * 1024 * 1024
_FROM_OUTSIDE = (-1, -2, -9, -15)  # SIGHUP, SIGINT, SIGKILL and SIGTERM, as exit statuses.


class UnavailableError(Exception):
    """This back end cannot confine code on this machine."""


@dataclass
class Budget:
    """Seconds that a worker may spend, and what the watchdog has seen of them."""

    cpu: float
    wall: float
    waited: float = 0.0
    cpu_at_start: float | None = None
    spent: float = 0.0  # Of the CPU's time.
    idle: float = 0.0  # Since it last computed.


class Worker(ABC):
    def __init__(self, pid: int, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.pid, self.reader, self.writer = pid, reader, writer
        self.budget: Budget | None = None
        self.busy = False  # The judge is waiting for it.
        self.overrun = ""  # The limit for which the watchdog killed it.
        self._folder: tuple[Path, int] | None = None  # With the room that it may take.

    def works_in(self, scratch: Path) -> "Worker":
        """The data files that are there already don't count against its limit."""
        self._folder = scratch, room_taken(scratch, math.inf) + DISK_LIMIT
        return self

    def has_written_too_much(self) -> bool:
        if self._folder is None:
            return False
        scratch, most = self._folder
        return room_taken(scratch, most) + room_held_open(self.pid) > most

    def send(self, frame: str) -> None:
        self.busy = True
        with contextlib.suppress(OSError):  # `receive` will find it gone.
            self.writer.write(frame.encode() + b"\n")
            self.writer.flush()

    def receive(self) -> str:
        """The next frame, cut if it is too long, or "" once the worker has ended."""
        self.busy = True
        line = self.reader.readline(2 * MAX_FRAME)
        self.busy = False
        return line[:-1].decode("ascii", "replace") or " " if line else ""

    @abstractmethod
    def kill(self) -> None:
        """May be called from the watchdog's thread."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def exit_status(self) -> int | None:
        """For a worker whose pipe has ended: None if it has only closed the pipe."""

    def was_killed_from_outside(self) -> bool:
        return not self.overrun and self.exit_status() in _FROM_OUTSIDE

    def close_pipes(self) -> None:
        for pipe in (self.reader, self.writer):
            with contextlib.suppress(OSError):
                pipe.close()


class Sandbox(ABC):
    name: str
    slowness = 1  # How much longer code takes here, so that limits mean the same everywhere.

    @abstractmethod
    def start(self, scratch: Path) -> Worker: ...

    @abstractmethod
    def close(self) -> None: ...


class Process(Worker):
    """A worker that is a child of the judge, and whose first line is its process id."""

    def __init__(self, command: list[str], folder: Path) -> None:
        pipe, nothing, environment = subprocess.PIPE, subprocess.DEVNULL, worker_environment()
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=nothing, cwd=folder, env=environment
        )
        assert self.process.stdin and self.process.stdout
        super().__init__(self.process.pid, self.process.stdout, self.process.stdin)
        # On Windows, a virtual environment's `python.exe` only launches the real one.
        greeting = Worker.receive(self)
        if not greeting.isdigit():
            Process.close(self)
            raise UnavailableError(greeting.strip() or "the worker did not start")
        self.pid = int(greeting)

    def kill(self) -> None:
        with contextlib.suppress(OSError):  # Windows may refuse to end what is already ending.
            self.process.kill()

    def close(self) -> None:
        self.kill()
        self.process.wait()
        self.close_pipes()

    def exit_status(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.process.wait(1)
        return None


def worker_environment() -> dict[str, str]:
    """Nothing of the teacher's, apart from what Python and wasmtime need in order to start."""
    names = ("SYSTEMROOT", "PROCESSOR_ARCHITECTURE", "LD_LIBRARY_PATH")
    needed = {name: os.environ[name] for name in names if name in os.environ}
    libraries = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MPLBACKEND": "Agg"}
    return {**needed, **SAME_EVERYWHERE, **libraries, "TZ": "UTC"}
