"""*Run*: the pupil's code as a plain script, with a console."""

import builtins
import getpass
import io
import linecache
import os
import random
import sys
import time
import traceback
import zipfile
from collections.abc import Callable
from json import dumps, loads
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.worker.scratch import open_as_saved

DATA = "data/"  # In an exercise's archive.
_Tell = Callable[..., None]


class _Screen(io.TextIOBase):
    encoding, errors = "utf-8", "strict"

    def __init__(self, tell: _Tell, stream: str) -> None:
        self._tell, self._stream = tell, stream

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._tell("print", text, self._stream)
        return len(text)

    def reconfigure(self, **options: Any) -> None:
        pass


class _Keyboard(io.TextIOBase):
    def __init__(self, ask: Callable[[], str]) -> None:
        self._ask = ask

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return self._ask() + "\n"

    def read(self, size: int | None = -1) -> str:
        """An empty line ends it, for want of Ctrl-D."""
        return "".join(iter(self.readline, "\n"))


def run_script(send: Callable[[str], None], receive: Callable[[], str]) -> None:
    def tell(*values: object) -> None:
        send(dumps(values))

    def ask(prompt: object = "") -> str:
        tell("input", str(prompt))
        return str(loads(receive()))

    name, code, archive = loads(receive())
    with zipfile.ZipFile(archive) as files:
        for member in files.namelist():
            if member.startswith(DATA):
                Path(member.removeprefix(DATA)).write_bytes(files.read(member))
    sys.stdout = sys.__stdout__ = _Screen(tell, "stdout")  # type: ignore[misc, assignment]
    sys.stderr = sys.__stderr__ = errors = _Screen(tell, "stderr")  # type: ignore[misc, assignment]
    sys.stdin = _Keyboard(ask)
    builtins.input = getpass.getpass = ask  # type: ignore[assignment]
    builtins.open = open_as_saved
    builtins.exit = builtins.quit = sys.exit  # type: ignore[assignment]
    time.sleep = lambda seconds: tell("sleep", float(seconds))
    sys.argv, sys.path[:0] = [name], [folder := os.getcwd()]
    for generator in filter(None, (random, sys.modules.get("numpy.random"))):
        generator.seed()
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = os.path.join(folder, name)
    linecache.cache[name] = len(code), None, code.splitlines(True), name
    try:
        exec(compile(code, name, "exec"), vars(module))
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            errors.write(f"{ending.code}\n")
    except BaseException as error:
        errors.write(_traceback(error, name, folder))


def _traceback(error: BaseException, name: str, folder: str) -> str:
    """With the frames of the script and of the modules beside it, and no other."""
    pending = [whole := traceback.TracebackException.from_exception(error)]
    for part in pending:
        part.stack[:] = [
            frame
            for frame in part.stack
            if frame.filename == name or frame.filename.startswith(folder)
        ]
        pending += filter(None, (part.__cause__, part.__context__, *(part.exceptions or ())))
    return "".join(whole.format()).replace(f'File "{folder}/', 'File "')
