"""The `wasm` back end, as the judge sees it: host processes that are reused until one is killed."""

import json
import os
import sys
import threading
from pathlib import Path

from grader.processes import python_command
from grader.sandbox.base import Process, Sandbox, Worker

# No frame of the protocol starts with this. From the judge it ends the current instance, or with
# a token and a folder starts one. From the host, with that token, it says the instance is over.
CONTROL = "\0"
# Containers move between processors. Elsewhere the component is compiled for this very one.
_IS_USUAL_SERVER = getattr(sys.implementation, "_multiarch", "") == "x86_64-linux-gnu"
PORTABLE_TARGET = "x86_64-unknown-linux-gnu" if _IS_USUAL_SERVER else None


class Wasm(Sandbox):
    name = "wasm"
    slowness = 2

    def __init__(self, scratch_root: Path, component: Path) -> None:
        self._root, self._component = scratch_root, component
        self._idle: list[Process] = []

    def start(self, scratch: Path) -> Worker:
        command = python_command("grader.sandbox.wasm.host", os.getpid(), self._component)
        host = self._idle.pop() if self._idle else Process(command, self._root)
        return _Instance(host, scratch, self._idle).works_in(scratch)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


class _Instance(Worker):
    def __init__(self, host: Process, scratch: Path, idle: list[Process]) -> None:
        super().__init__(host.pid, host.reader, host.writer)
        self._host, self._idle = host, idle
        token = os.urandom(16).hex()  # The guest never sees it, so it cannot feign its own end.
        self._end, self._over = CONTROL + token, False
        self.send(CONTROL + json.dumps([token, str(scratch)]))
        self.busy = False

    def receive(self) -> str:
        frame = "" if self._over else super().receive()
        self._over = self._over or frame == self._end
        return "" if self._over else frame

    def kill(self) -> None:
        self._host.kill()

    def close(self) -> None:
        deadline = threading.Timer(1, self.kill)
        deadline.start()
        self.send(CONTROL)
        while self.receive():
            pass
        deadline.cancel()
        deadline.join()
        if self._over and not self.overrun and self._host.process.poll() is None:
            self._idle.append(self._host)
        else:
            self._host.close()

    def exit_status(self) -> int | None:
        # A guest cannot end its host, so any such end counts as a kill.
        return 0 if self._over else -9
