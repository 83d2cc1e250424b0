"""The main process's side: shares the work among one judge per core."""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from grader.messages import GraderError, Message
from grader.processes import SAME_EVERYWHERE, kill_with_descendants, python_command
from grader.sandbox.folders import remove_folder

# These would change what pytest or Hypothesis do, or what an `assert` does.
_DROPPED = ("CI", "PYTHONOPTIMIZE", "PYTHONWARNINGS", "PYTHONINTMAXSTRDIGITS", "PYTHONINSPECT")
_MOST_JUDGES = 64
# On Linux one process imports pytest and forks the other judges. Elsewhere each starts on its own.
_FORKS = sys.platform == "linux"


class _JudgePipes:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.requests, self.replies = requests, replies

    def send(self, value: Any) -> None:
        with contextlib.suppress(OSError):  # Reading will tell why it has ended.
            pickle.dump(value, self.requests)
            self.requests.flush()

    def call(self, method: str, *args: Any) -> Any:
        self.send((method, args))
        try:
            reply = pickle.load(self.replies)
        except (EOFError, pickle.UnpicklingError):
            raise GraderError(Message("judge.judge_died")) from None
        if isinstance(reply, GraderError):
            raise reply
        return reply


def judges_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if name not in _DROPPED and not name.startswith(("PYTEST_", "HYPOTHESIS_"))
    } | {**SAME_EVERYWHERE, "HYPOTHESIS_NO_PLUGINS": "1"}


def _start(folder: Path, forks: int) -> tuple[subprocess.Popen[bytes], list[_JudgePipes]]:
    """A process, with the pipes to its own judge and to those that it may fork."""
    pipes = [(os.pipe(), os.pipe()) for _ in range(forks)]
    theirs = [end for requests, replies in pipes for end in (requests[0], replies[1])]
    process = subprocess.Popen(
        python_command("grader.judge.process", os.getpid(), folder, *theirs),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=theirs,
        cwd=folder,
        env=judges_environment(),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    for end in theirs:
        os.close(end)
    assert process.stdin and process.stdout
    forked = (_JudgePipes(open(out[1], "wb"), open(back[0], "rb")) for out, back in pipes)  # noqa: SIM115
    return process, [_JudgePipes(process.stdin, process.stdout), *forked]


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


class Pool:
    """Judges start as soon as it is entered, so they import pytest while the copies are read."""

    def __init__(self, jobs: int | None) -> None:
        self._jobs = min(jobs or _cores(), _MOST_JUDGES)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._started: list[_JudgePipes] = []
        self._judges: list[_JudgePipes] = []  # Those at work.
        self._idle: SimpleQueue[_JudgePipes] = SimpleQueue()
        self._threads = ThreadPoolExecutor(self._jobs)

    def __enter__(self) -> "Pool":
        self._folder = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        self._grow(2)
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes if kind is not None or not self._judges else ():
            kill_with_descendants(process.pid)
        for judge in self._started:
            with contextlib.suppress(OSError):
                judge.requests.close()
        for process in self._processes:
            process.wait()
        self._threads.shutdown()
        for judge in self._started:
            with judge.replies:
                judge.replies.read()  # Until it has ended.
        remove_folder(self._folder)

    def _grow(self, size: int) -> None:
        while len(self._started) < min(size, self._jobs):
            process, judges = _start(self._folder, self._jobs - 1 if _FORKS else 0)
            self._processes.append(process)
            self._started += judges

    def brief(self, size: int, briefing: Any) -> None:
        """Puts `size` judges to work: at least two, since even one copy has inputs to draw."""
        self._grow(size)
        self._judges = self._started[: max(2, size)]
        if _FORKS and self._jobs > 1:
            self._judges[0].send(len(self._judges) - 1)
        for judge in self._judges:
            self._idle.put(judge)
        list(self._threads.map(lambda judge: judge.send(briefing), self._judges))

    def on_each(self, method: str, *args: Any) -> list[Any]:
        return list(self._threads.map(lambda judge: judge.call(method, *args), self._judges))

    def share(self, method: str, tasks: Iterable[Sequence[Any]]) -> Iterator[Any]:
        """The results, in the order of the tasks."""
        return self._threads.map(partial(self._perform, method), tasks)

    def as_ready(self, method: str, items: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
        """Each item with its result, as soon as that is known."""
        futures = {self._threads.submit(self._perform, method, (item,)): item for item in items}
        return ((futures[future], future.result()) for future in as_completed(futures))

    def _perform(self, method: str, args: Sequence[Any]) -> Any:
        judge = self._idle.get()
        try:
            return judge.call(method, *args)
        finally:
            self._idle.put(judge)
