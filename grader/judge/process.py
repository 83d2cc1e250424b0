"""A judge process: runs pytest once, and within it whatever the main process asks."""

import contextlib
import gc
import os
import pickle
import signal
import sys
import traceback
from pathlib import Path
from typing import IO, Any

from grader.judge import hypothesis_bridge
from grader.judge.judge import Judge
from grader.judge.link import Lost, Stopped
from grader.judge.pytest_run import Suite, with_suites
from grader.messages import GraderError, Message
from grader.processes import exit_with, private_pipes
from grader.sandbox.folders import remove_folder


def main(parent_id: str, shared_folder: str, *spare_pipes: str) -> None:
    reader, writer = private_pipes()
    sys.stdout = sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: SIM115
    sys.dont_write_bytecode = True  # Leave nothing in the course.
    signal.signal(signal.SIGINT, _interrupt_check)
    hypothesis_bridge.install()
    folder = Path(shared_folder, "none")
    try:
        requests, replies = _fork(open(reader, "rb"), open(writer, "wb"), [*map(int, spare_pipes)])  # noqa: SIM115
        (folder := folder.with_name(str(os.getpid()))).mkdir()
        exit_with(int(parent_id), lambda: _clean_up(folder))
        with requests, replies:
            if problem := _work(folder, requests, replies):
                _reply(replies, problem)
    finally:
        _clean_up(folder)
        with contextlib.suppress(ChildProcessError):
            while spare_pipes:
                os.wait()
        os._exit(0)


def _fork(requests: IO[bytes], replies: IO[bytes], spare: list[int]) -> tuple[IO[bytes], IO[bytes]]:
    """Becomes as many judges as the main process asks for. Each gets its own two pipes."""
    gc.freeze()
    forks = pickle.load(requests) if spare else 0
    rank = 0
    for number in range(1, forks + 1):
        reader, writer, *spare = spare
        if os.fork() == 0:
            requests.close()
            replies.close()
            requests, replies = open(reader, "rb"), open(writer, "wb")  # noqa: SIM115
            rank = number
            break
        os.close(reader)
        os.close(writer)
    for unused in spare:
        os.close(unused)
    # A judge and its workers take turns, and waking a sleeping core is slow.
    if forks and len(cores := sorted(os.sched_getaffinity(0))) == forks + 1:
        with contextlib.suppress(OSError):  # Some containers forbid it.
            os.sched_setaffinity(0, [cores[rank]])
    return requests, replies


def _work(folder: Path, requests: IO[bytes], replies: IO[bytes]) -> GraderError | None:
    try:
        exercises = pickle.load(requests)
        with contextlib.closing(Judge(folder, exercises)) as judge:
            with_suites(exercises, folder, lambda suites: _serve(judge, suites, requests, replies))
    except EOFError:  # The main process has finished with us.
        pass
    except Lost:
        return GraderError(Message("judge.judge_died"))
    except GraderError as error:
        return error
    except OSError as error:
        return GraderError(Message("cli.system_error", error=str(error)))
    except BaseException:
        return GraderError(Message("judge.our_fault", trace=traceback.format_exc()))
    return None


def _clean_up(folder: Path) -> None:
    """The main process does this too, unless it has been killed."""
    os.chdir(folder.anchor)
    remove_folder(folder)
    with contextlib.suppress(OSError):  # The last judge succeeds.
        folder.parent.rmdir()


def _serve(judge: Judge, suites: list[Suite], requests: IO[bytes], replies: IO[bytes]) -> None:
    judge.suites = {suite.exercise.name: suite for suite in suites}
    while True:
        method, args = pickle.load(requests)
        _reply(replies, getattr(judge, method)(*args))


def _reply(replies: IO[bytes], value: Any) -> None:
    pickle.dump(value, replies)
    replies.flush()


def _interrupt_check(*_: object) -> None:
    """Only the watchdog sends this: a terminal's Ctrl-C reaches the main process alone."""
    raise Stopped("timeout")
