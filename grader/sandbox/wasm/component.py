"""Builds the component on first use, into the user's cache."""

import contextlib
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from grader.cache import cache_folder
from grader.processes import PACKAGE, exit_with, python_command
from grader.sandbox.base import UnavailableError, worker_environment
from grader.sandbox.wasm.backend import PORTABLE_TARGET

_HERE = Path(__file__).parent
_GUEST_PACKAGES = ("wire", "worker")
_KEPT_SECONDS = 30 * 24 * 3600


def ensure_component(announce_build: Callable[[], None]) -> Path:
    """A lock keeps two runs from both building, and only a whole file ever gets the final name."""
    path = cache_folder() / f"worker-{_fingerprint()}.cwasm"
    if path.exists():
        return path
    from filelock import FileLock

    announce_build()
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(path.parent / "build.lock"):
            if not path.exists():
                _build(path)
    except OSError as error:
        raise UnavailableError(str(error)) from error
    return path


def _fingerprint() -> str:
    machine = PORTABLE_TARGET or (sys.platform, platform.machine(), platform.node())
    digest = hashlib.sha256(
        repr((version("wasmtime"), version("componentize-py"), machine)).encode()
    )
    folders = (_HERE, *(PACKAGE / name for name in _GUEST_PACKAGES))
    for file in sorted(file for folder in folders for file in folder.glob("*.*")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:20]


def _build(path: Path) -> None:
    for leftover in path.parent.glob("building-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    for other in path.parent.glob("worker-*.cwasm"):  # Built for other releases, 50 MB each.
        if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
            with contextlib.suppress(OSError):
                other.unlink()
    with tempfile.TemporaryDirectory(prefix="building-", dir=path.parent) as temporary:
        # The component is built from a copy, so that it cannot take in the shipped solutions.
        folder = Path(temporary)
        for name in _GUEST_PACKAGES:
            shutil.copytree(PACKAGE / name, folder / "grader" / name)
        for name in ("guest.py", "worker.wit"):
            shutil.copy(_HERE / name, folder)
        environment = worker_environment() | dict.fromkeys(("TEMP", "TMP", "TMPDIR"), temporary)
        command = python_command(__name__, os.getpid())
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        if done.returncode:
            output = done.stderr.decode(errors="replace")[-500:].strip()
            raise UnavailableError(f"its build ended with code {done.returncode} {output}")
        os.replace(folder / "worker.cwasm", path)


def main(parent_id: str) -> None:
    import componentize_py
    from wasmtime.component import Component

    from grader.sandbox.wasm.host import engine

    exit_with(int(parent_id))
    sys.argv = "componentize-py -d worker.wit -w worker componentize guest -o worker.wasm".split()
    componentize_py.script()
    with open("worker.cwasm", "wb") as file:
        file.write(Component.from_file(engine(), "worker.wasm").serialize())
        file.flush()
        os.fsync(file.fileno())
