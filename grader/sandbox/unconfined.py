"""`--sandbox none`: a separate process and the limits, but no confinement."""

import os
from pathlib import Path

from grader.processes import exit_with, private_pipes, python_command
from grader.sandbox.base import Process, Sandbox, Worker


class Unconfined(Sandbox):
    name = "none"

    def __init__(self, libraries: list[str]) -> None:
        self._libraries = libraries

    def start(self, scratch: Path) -> Worker:
        command = python_command(__name__, os.getpid(), *self._libraries)
        return Process(command, scratch).works_in(scratch)

    def close(self) -> None:
        pass


def main(judge_id: str, *libraries: str) -> None:
    from grader.worker.server import serve_on

    for name in libraries:  # Before the clock starts.
        __import__(name)
    exit_with(int(judge_id))
    reader, writer = private_pipes()
    os.write(writer, b"%d\n" % os.getpid())
    serve_on(reader, writer)
