"""A digest of all that an exercise's inputs and verdicts depend on, as the key of what is kept."""

import contextlib
import os
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b

from grader.judge.suite import Suite
from grader.processes import PACKAGE
from grader.wire.codec import TooBigError


def stamp_of(suite: Suite) -> bytes:
    """To be taken before any check has run. It never recurs if what it needs cannot be seen."""
    exercise = suite.exercise
    own = (path for path in exercise.folder.rglob("*") if "__pycache__" not in path.parts)
    shared = exercise.folder.parent.glob("*.py")  # Such as a `conftest.py`.
    stamp = blake2b(_tools())
    try:
        for path in sorted({*own, *shared, *exercise.files.values()}):
            if path.is_file():
                stamp.update(ascii(path.name).encode() + blake2b(path.read_bytes()).digest())
        # What was read before this process started, then whatever loading the checks has read.
        stamp.update(ascii((exercise.name, exercise.source, exercise.checks_source)).encode())
        # One changes at each run, and the other when a draft becomes the exercise.
        places = suite.scratch.folder, exercise.checks_path
        stamp.update(suite.data.as_text(without=places).encode())
    except (OSError, TooBigError):
        stamp.update(os.urandom(16))
    return stamp.digest()


@cache
def _tools() -> bytes:
    """Our own files count too, since an installation from git keeps its version number."""
    installed = []
    for folder in sys.path:
        with contextlib.suppress(OSError):
            installed += [name for name in os.listdir(folder) if name.endswith("-info")]
    return ascii((sys.version, sorted(installed), sorted(_files(str(PACKAGE))))).encode()


def _files(folder: str) -> Iterator[tuple[str, int, int]]:
    for entry in list(os.scandir(folder)):
        if not entry.is_dir():
            yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns
        elif entry.name not in ("__pycache__", "shipped"):
            yield from _files(entry.path)
