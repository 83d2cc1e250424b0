"""What a copy would find on its author's computer, and not here.

Each use of such a thing is noted. A run that fails after one is not held against the pupil.
"""

import builtins
import errno
import io
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator
from functools import wraps
from importlib.machinery import SourceFileLoader
from typing import Any

from grader.source.notebook import HARMLESS
from grader.wire.errors import text_of
from grader.worker.scratch import Scratch, open_as_saved
from grader.worker.stack import is_pupils

# Python's usual 1000 levels, though a memoised call counts twice on 3.11, above our own frames.
RECURSION_LIMIT = 2100
# They draw, beep, open windows or talk to a notebook platform, so doing nothing in their place
# lets the rest run.
INERT_MODULES = frozenset(
    "matplotlib mpl_toolkits pylab seaborn plotly folium graphviz tkinter turtle pygame pyxel p5 "
    "IPython ipywidgets ipythonblocks basthon capytale js pyodide micropip piplite tutor "
    "webbrowser antigravity winsound msvcrt".split()
)
# WebAssembly has 32 bits, no threads, and only part of `os`.
_WASM_LIMITS = re.compile(
    r"OverflowError: .*(C \w+|index-sized|platform)|RuntimeError: can't start new thread"
    r"|OSError: .*(Not supported|not implemented)|ImportError: (?!cannot import name)"
    r"|AttributeError: module '(os|time|signal|socket)' "
    r"|PermissionError: .*'/tmp\w+'"  # On Windows, a temporary file that is removed while open.
)
_ON_THEIR_COMPUTER = re.compile(r"[A-Za-z]:[/\\]|/(home|Users|content)/|~")
_TIDIES_THE_CONSOLE = re.compile(r"\s*(cls|clear|pause|title|color|chcp|mode|$)")
_OPERATIONS = (
    "call getitem setitem enter exit neg abs lt le gt ge len float int index round format str "
    "add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod rmod pow rpow"
).split()

_touched: list[str] = []
_starred: list[str] = []  # The missing modules from which `*` was imported.


def touch(cause: str, name: object = "") -> None:
    if not _touched:
        _touched.append(f"{cause} {name}"[:120])


def take_touched() -> str:
    """The first since the last time, or ""."""
    return _touched.pop() if _touched else ""


def lacking_stars() -> str:
    return _starred[0] if _starred else ""


def touch_if_ours(error: BaseException) -> None:
    """Notes an error that comes from the engine, the machine or the sandbox."""
    text = f"{type(error).__name__}: {text_of(error)}"
    too_deep = "Stack overflow" in text and sys.getrecursionlimit() > RECURSION_LIMIT
    if sys.platform in ("wasi", "emscripten") and (too_deep or _WASM_LIMITS.match(text)):
        touch("engine")
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        touch("disk")
    elif isinstance(error, NameError) and _starred:
        touch(*_starred[0].split())
    elif isinstance(error, PermissionError):
        touch("file", error.filename or "")
    elif isinstance(error, OSError) and _ON_THEIR_COMPUTER.match(str(error.filename)):
        touch("file", error.filename)


class Absent:
    """Stands for a module that is not here, and for all its parts. Only using one is noticed."""

    def __init__(self, module: object = "", *args: Any, **kwargs: Any) -> None:
        self._module = module

    def use(self, *args: Any, **kwargs: Any) -> Any:
        touch("library", name := vars(self).get("_module", ""))
        if name and name not in INERT_MODULES:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return self

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            _starred.append(f"library {self._module}")
            return ()
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter((self.use(), self))  # For `figure, axes = plt.subplots()`.

    def __bool__(self) -> bool:
        return self.use() is not self  # So that a window's loop ends.

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (type(self.use()),)


for _operation in _OPERATIONS:
    setattr(Absent, f"__{_operation}__", Absent.use)


class Shell:
    """What `get_ipython()` gives. The commands that make or run a file of the pupil's work."""

    def __init__(self, write: Callable[[str, str], None], run: Callable[[str], bool]) -> None:
        self._write, self._run = write, run

    def run_line_magic(self, name: str, argument: str = "") -> None:
        files = [word.strip("\"'") for word in argument.split() if not word.startswith("-")]
        has_run = name in ("run", "load", "python", "python3") and files and self._run(files[0])
        if not has_run and name not in HARMLESS:
            touch("command", f"%{name} {argument}")

    def run_cell_magic(self, name: str, argument: str, body: str) -> None:
        if name in ("writefile", "file") and argument.strip():
            self._write(argument.split()[-1].strip("\"'"), body)
        elif name not in HARMLESS:
            touch("command", f"%%{name} {argument}")

    def system(self, line: str) -> None:
        self.run_line_magic(*line.split(maxsplit=1))

    magic = getoutput = system


def imitate_the_system(scratch: Scratch, replaced: Collection[str]) -> None:
    """`replaced` are the data files of which the pupil handed in a version of their own."""
    read, write, get_code = os.read, os.write, SourceFileLoader.get_code

    def code_of(loader: SourceFileLoader, name: str) -> Any:
        try:
            return get_code(loader, name)
        except PermissionError:  # A library does without its optional parts if they are missing.
            raise ModuleNotFoundError(f"No module named {name!r}", name=name) from None

    @wraps(io.open)
    def open_file(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        scratch.may_change |= mode not in ("r", "rt", "rb")
        if type(file) is int and file in (0, 1, 2):
            stream = (sys.__stdin__, sys.__stdout__, sys.__stderr__)[file]
            return stream.buffer if stream and "b" in mode else stream
        if isinstance(file, (str, os.PathLike)) and not os.path.exists(file):
            file = scratch.as_on_windows(os.fspath(file))
        if replaced and is_pupils(sys._getframe(1)) and os.path.basename(str(file)) in replaced:
            touch("replaced", os.path.basename(file))
        try:
            return open_as_saved(file, mode, *args, **options)
        except OSError as error:  # The copy may catch it.
            touch_if_ours(error)
            if "r" in mode and re.search(r"[/\\]", str(file)) and is_pupils(sys._getframe(1)):
                touch("file", file)  # In a folder that was not handed in.
            raise

    def system(command: str) -> int:
        if not _TIDIES_THE_CONSOLE.match(command.lower()):
            touch("command", command)
        return 0

    scratch.may_change = False
    builtins.open = io.open = open_file
    SourceFileLoader.get_code = code_of  # type: ignore[method-assign, assignment]
    os._exit = sys.exit  # type: ignore[assignment]
    os.system = system  # type: ignore[assignment]
    os.read = lambda fd, size: read(fd, size) if fd else open_file(0, "rb").read(size)
    os.write = lambda fd, data: open_file(fd, "wb").write(data) if fd in (1, 2) else write(fd, data)
