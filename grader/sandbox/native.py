"""The `native` back end, as the judge sees it: a fork server whose children confine themselves."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.processes import python_command
from grader.sandbox.base import Sandbox, UnavailableError, Worker, worker_environment


class Native(Sandbox):
    name = "native"

    def __init__(self, scratch_root: Path, course: Path, libraries: Sequence[str]) -> None:
        if sys.platform != "linux":
            raise UnavailableError("Linux only")
        self._root = scratch_root
        self._command = python_command(
            "grader.sandbox.fork_server", scratch_root, course, *libraries
        )
        self._server: _ForkServer | None = _ForkServer(self._command, scratch_root)

    def start(self, scratch: Path) -> Worker:
        if self._server is None or self._server.process.poll() is not None:
            self.close()
            self._server = _ForkServer(self._command, self._root)
        their_input, our_output = os.pipe()
        our_input, their_output = os.pipe()
        answer = self._server.ask(f"start {scratch}", their_input, their_output)
        os.close(their_input)
        os.close(their_output)
        worker = _Forked(self._server, answer, our_input, our_output)
        if not answer.isdigit():
            worker.close_pipes()
            self.close()
            raise UnavailableError(answer or "the fork server ended")
        return worker.works_in(scratch)

    def close(self) -> None:
        if self._server:
            self._server.socket.close()
            self._server.process.kill()
            self._server.process.wait()
            self._server = None


class _ForkServer:
    def __init__(self, command: list[str], folder: Path) -> None:
        self.socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=folder,
                env=worker_environment(),
            )

    def ask(self, command: str, *descriptors: int) -> str:
        try:
            socket.send_fds(self.socket, [os.fsencode(command)], descriptors)
            return self.socket.recv(4096).decode()
        except OSError:
            return ""


class _Forked(Worker):
    def __init__(self, server: _ForkServer, pid: str, reader: int, writer: int) -> None:
        super().__init__(int(pid) if pid.isdigit() else 0, open(reader, "rb"), open(writer, "wb"))  # noqa: SIM115
        self._server = server

    def receive(self) -> str:
        frame = super().receive()
        if not (frame or self.overrun) and self.exit_status() == -signal.SIGXFSZ:
            self.overrun = "disk"  # One file reached the limit before the watchdog looked.
        return frame

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)

    def close(self) -> None:
        self._server.ask(f"end {self.pid}")
        self.close_pipes()

    def exit_status(self) -> int | None:
        status = self._server.ask(f"status {self.pid}") or str(-signal.SIGKILL)
        return None if status == "running" else int(status)
