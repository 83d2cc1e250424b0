"""The second Pyodide's entry points. Its memory is copied just after `prepare`, and put back for
each new worker, so nothing that a pupil's code does outlives it."""

import gc
import os
import signal
import sys
import warnings
from functools import cache
from importlib import import_module
from os import read, write  # A worker replaces them.
from pathlib import Path

from grader.site.runtime.script import run_script
from grader.source.script import Asked
from grader.worker.server import Server

FOLDER, LIBRARIES = "/copy", "/libraries"
_CHUNK = 1 << 18
_PIPE = os.open("/dev/judge", os.O_RDWR)


def prepare(libraries: list[str]) -> None:
    """A compiled module lives partly outside the memory, so none may be loaded later."""
    for library in libraries:
        for path in sorted(Path(LIBRARIES, library).rglob("*.so")):
            parts = *path.parent.relative_to(LIBRARIES).parts, path.name.partition(".")[0]
            with warnings.catch_warnings(action="ignore"):
                import_module(".".join(parts))
    for name in [name for name in sys.modules if name.partition(".")[0] in ("js", "pyodide_js")]:
        del sys.modules[name]
    finders = (finder for finder in sys.meta_path if "Js" not in type(finder).__name__)
    sys.meta_path[:] = [_NoJavaScript(), *finders]
    # The other side ends the worker as it reads, if its time is up.
    signal.signal(signal.SIGINT, lambda *_: read(_PIPE, 1))
    os.makedirs(FOLDER)
    os.chdir(FOLDER)
    gc.collect()
    gc.freeze()


def serve() -> None:
    _server().serve_forever()


def run() -> None:
    run_script(_send, _receive)


class _NoJavaScript:
    """Its objects would not survive the memory being put back. Pyodide's `asyncio` needs them."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pyodide_js":
            raise ImportError("not available in the browser")


class _Server(Server):
    """It serves until nothing is left to read, and is then entered again."""

    _has_taken_over = False

    def _take_over_the_interpreter(self) -> None:
        if not self._has_taken_over:
            self._has_taken_over = True
            super()._take_over_the_interpreter()

    def _start(self, question: Asked) -> None:
        super()._start(question)
        self.forget_remotes(0)  # The judge numbers what it lends anew.


@cache
def _server() -> Server:
    return _Server(_send, _receive)


def _send(frame: str) -> None:
    write(_PIPE, frame.encode())


def _receive() -> str:
    chunks = [read(_PIPE, _CHUNK)]
    while len(chunks[-1]) == _CHUNK:
        chunks.append(read(_PIPE, _CHUNK))
    return b"".join(chunks).decode()
