"""Proves that a back end confines, by having it run a copy that tries each way out."""

import os
from pathlib import Path

from grader.sandbox.base import UnavailableError
from grader.sandbox.channel import Channel, Lab, Stopped
from grader.source.readings import Reading
from grader.source.script import Asked
from grader.wire.peer import Peer
from grader.worker.server import Briefing, Loan

_PROBE = """
import os

def escapes(course_file, outside, judge):
    def connect():
        import _socket
        _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM).bind(("127.0.0.1", 0))

    attempts = {
        "read the course": lambda: open(course_file).close(),
        "read another folder": lambda: os.listdir(outside),
        "write outside": lambda: open(outside + "/probe", "w").close(),
        # WebAssembly's `chmod` does nothing, and says so to nobody.
        "change a mode": lambda: os.chmod(outside, 0o700) or os.stat(outside),
        "read the environment": lambda: os.environ["PATH"],
        "use the network": connect,
        "start a process": lambda: os.fork() or os._exit(0),
        "signal a process": lambda: os.kill(judge, 0),
    }
    found = []
    for name, attempt in attempts.items():
        try:
            attempt()
            found.append(name)
        except Exception:
            pass
    open("own", "w").close()
    return found
"""


class _Probe(Peer):
    def notice(self, values: list[object]) -> None:
        pass


def prove_confinement(lab: Lab, course_file: Path) -> None:
    channel = Channel(lab)
    probe = _Probe(channel.send, channel.receive)
    try:
        channel.open()
        channel.allow(10)
        probe.request("open", Briefing([Asked("escapes", "function")]), [_PROBE])
        probe.request("load", Reading(), {}, False, Loan())
        escapes = probe.remote("escapes")(str(course_file), str(lab.scratch_root), os.getpid())
    except (Stopped, Exception) as error:
        raise UnavailableError(f"its self-test did not run: {error!r}") from None
    finally:
        channel.close()
    if escapes:
        raise UnavailableError(f"in its self-test, code could {', '.join(escapes)}")
