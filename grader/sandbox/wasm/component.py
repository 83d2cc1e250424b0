"""Builds the component on first use, into the user's cache."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from grader.cache import cache_folder, make_folder, remove_old
from grader.processes import PACKAGE, exit_with, python_command
from grader.sandbox.base import UnavailableError, worker_environment
from grader.sandbox.folders import disk_is_full
from grader.sandbox.wasm.backend import PORTABLE_TARGET
from grader.sandbox.wasm.machine import processor

_HERE = Path(__file__).parent
_OUR_IMPORT = re.compile(
    rb"^ *(?:from|import) grader(?:\.(\w+)| import (\([^)]*\)|[\w, ]+))", re.MULTILINE
)


def ensure_component(announce_build: Callable[[], None]) -> Path:
    """A lock keeps two runs from both building, and only a whole file ever gets the final name."""
    path = cache_folder() / f"worker-{_fingerprint()}.cwasm"
    if path.exists():
        return path
    from filelock import FileLock

    announce_build()
    try:
        make_folder(path.parent)
        with FileLock(path.parent / "build.lock"):
            if not path.exists():
                _build(path)
    except OSError as error:
        raise UnavailableError(f"{error} (set GRADER_CACHE to a folder of your own)") from error
    return path


def _fingerprint() -> str:
    # wasmtime refuses a file made for a better processor, which is then built again.
    machine = PORTABLE_TARGET or (sys.platform, processor())
    digest = hashlib.sha256(
        repr((version("wasmtime"), version("componentize-py"), machine)).encode()
    )
    for file in sorted(_HERE.glob("*.*")):
        digest.update(file.read_bytes())
    for name, content in sorted(_guest_sources().items()):
        digest.update(name.encode() + content)
    return digest.hexdigest()[:20]


def _guest_sources() -> dict[str, bytes]:
    """Each of our packages and modules that the guest imports, directly or not, by its path."""
    # Ours would bring in the judge, and without one an installed `grader` would be preferred.
    found = {"grader/__init__.py": b""}
    found |= {name: (_HERE / name).read_bytes() for name in ("guest.py", "worker.wit")}
    pending = [found["guest.py"]]
    seen: set[str] = set()
    while pending:
        imported = b" ".join(b"".join(match) for match in _OUR_IMPORT.findall(pending.pop()))
        for name in set(re.findall(r"\w+", imported.decode())) - seen:
            seen.add(name)
            for file in (*PACKAGE.glob(f"{name}.py"), *(PACKAGE / name).rglob("*.py")):
                pending.append(file.read_bytes())
                found[f"grader/{file.relative_to(PACKAGE).as_posix()}"] = pending[-1]
    return found


def _build(path: Path) -> None:
    for leftover in path.parent.glob("building-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    remove_old(path.parent, "worker-*.cwasm")  # Built for other releases, 50 MB each.
    with tempfile.TemporaryDirectory(prefix="building-", dir=path.parent) as temporary:
        # The component is built from a copy, so that it cannot take in the shipped solutions.
        # The Microsoft Store's Python is given a private cache, which others know by its real path.
        folder = Path(temporary).resolve()
        for name, content in _guest_sources().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        # Without VIRTUAL_ENV, componentize-py adds the packages of whichever `python3` it finds.
        names = ("TEMP", "TMP", "TMPDIR", "VIRTUAL_ENV")
        environment = worker_environment() | dict.fromkeys(names, str(folder))
        (folder / "lib" / "site-packages").mkdir(parents=True)
        command = python_command(__name__, os.getpid())
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        if done.returncode:
            output = done.stderr.decode(errors="replace")[-500:].strip()
            advice = "free some disk space, or set GRADER_CACHE to another disk: " * disk_is_full(
                folder
            )
            raise UnavailableError(f"{advice}its build ended with code {done.returncode} {output}")
        os.replace(folder / "worker.cwasm", path)


def main(parent_id: str) -> None:
    import componentize_py

    from grader.sandbox.wasm.host import compiled

    exit_with(int(parent_id))
    sys.argv = "componentize-py -d worker.wit -w worker componentize guest -o worker.wasm".split()
    componentize_py.script()
    with open("worker.cwasm", "wb") as file:
        file.write(compiled("worker.wasm"))
        file.flush()
        os.fsync(file.fileno())
