"""A fresh process that has never seen the course, and forks one confined worker per copy."""

import gc
import os
import signal
import socket
import time
from importlib import import_module
from typing import NoReturn

from grader.worker.server import serve_on

# Imported once here rather than by each copy.
_USUAL_MODULES = ("math", "csv", "copy", "heapq", "bisect", "operator", "string")
_LAZY_PARTS = {"matplotlib": "matplotlib.pyplot", "numpy": "numpy.random"}


def main(scratch_root: str, course: str, *libraries: str) -> None:
    judge = socket.socket(fileno=os.dup(0))
    os.dup2(1, 0)
    try:
        from grader.sandbox.confinement import Confinement

        for name in (*_USUAL_MODULES, *libraries):
            import_module(_LAZY_PARTS.get(name, name))
        confinement = Confinement(scratch_root, course, libraries)
    except Exception as error:
        judge.recv(4096)
        judge.send(f"{type(error).__name__}: {error}".encode()[:1000])
        return

    def become_worker(scratch: str, reader: int, writer: int) -> NoReturn:
        try:
            judge.close()
            os.chdir(scratch)
            confinement.enter(scratch)
            serve_on(reader, writer)
        finally:
            os._exit(1)

    gc.freeze()
    while True:
        message, pipes, _, _ = socket.recv_fds(judge, 4096, 2)
        command, _, argument = os.fsdecode(message).partition(" ")
        if command == "start":
            if (pid := os.fork()) == 0:
                become_worker(argument, *pipes)
            judge.send(b"%d" % pid)
            for pipe in pipes:
                os.close(pipe)
        elif command == "status":
            judge.send(_status(int(argument)).encode())
        elif command == "end":
            os.kill(int(argument), signal.SIGKILL)
            os.waitpid(int(argument), 0)
            judge.send(b"ended")
        else:
            return


def _status(pid: int) -> str:
    """Leaves the child unreaped, so that its id cannot pass to another process."""
    for _ in range(500):
        if ended := os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return str(ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status)
        time.sleep(0.002)
    return "running"
