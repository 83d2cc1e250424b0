"""Writing several files so that either all of them change, or none."""

import errno
import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from grader.messages import GraderError, Message

STAGING_PREFIX = ".grader-staging-"


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write into words that a teacher can act on."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise GraderError(Message("outputs.disk_full", path=path)) from error
        if isinstance(error, PermissionError):
            raise GraderError(Message("outputs.locked", path=path)) from error
        cause = error.strerror or error
        raise GraderError(Message("outputs.cannot_write", path=path, cause=cause)) from error


def check_writable(path: Path) -> None:
    """Refuse, without writing anything, a file that could not be written."""
    with explained(path):
        if path.is_dir():
            raise GraderError(Message("outputs.not_a_file", path=path))
        if path.is_file():
            path.open("r+b").close()  # Windows refuses this while a spreadsheet holds the file.
        folder = next((parent for parent in path.parents if parent.exists()), None)
        if folder and not folder.is_dir():
            raise GraderError(Message("outputs.not_a_folder", path=folder))


def first_free(folder: Path, before: str = "", after: str = "") -> Path:
    """The first name, numbered from 1, that nothing in the folder has."""
    return next(p for n in count(1) if not (p := folder / f"{before}{n}{after}").exists())


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def write_durably(path: Path, data: bytes) -> None:
    """Once it returns, the data outlives a power cut. Until then, the earlier file is whole."""
    spare = path.with_name(f".{path.name}.{os.getpid()}.part")
    check_writable(path)
    with explained(path):
        try:
            with spare.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            _replace_patiently(spare, path)
        finally:
            spare.unlink(missing_ok=True)
    with suppress(OSError):  # Windows can't open a folder.
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _replace_patiently(source: Path, target: Path) -> None:
    """On Windows, an antivirus or another reader holds a file for a moment."""
    for pause in (0.02, 0.1, 0.3):
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    os.replace(source, target)


class Batch:
    """Files are written aside, then renamed into place. A `commit` that fails undoes itself."""

    def __init__(self) -> None:
        self._staging: dict[Path, Path] = {}
        self._numbers = count()
        self._moves: list[tuple[Path | None, Path]] = []

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        for folder in self._staging.values():
            shutil.rmtree(folder, ignore_errors=True)

    def stage(self, target: Path, chunks: Iterable[bytes]) -> Path:
        """Write beside the target, and return where."""
        with explained(target):
            staged = self._spare_name(target)
            with staged.open("wb") as file:
                file.writelines(chunks)
        return staged

    def move(self, source: Path, target: Path) -> None:
        self._moves.append((source, target))

    def write(self, target: Path, data: bytes) -> None:
        self.move(self.stage(target, [data]), target)

    def remove(self, target: Path) -> None:
        self._moves.append((None, target))

    def commit(self) -> None:
        begun: list[tuple[Path, Path]] = []

        def rename(source: Path, target: Path) -> None:
            begun.append((source, target))  # First, as Ctrl-C may come just after the renaming.
            os.replace(source, target)

        try:
            for source, target in self._moves:
                # An error names the file that the teacher knows, never one of our spare names.
                is_theirs = source and source.parent not in self._staging.values()
                with explained(source if source and is_theirs else target):
                    if os.path.lexists(target):
                        rename(target, self._spare_name(target))
                    if source:
                        rename(source, target)
        except BaseException:
            for source, target in reversed(begun):
                with suppress(OSError):
                    os.replace(target, source)
            raise

    def _spare_name(self, target: Path) -> Path:
        # In the target's own folder, so that renaming never crosses file systems.
        folder = target.parent
        if folder not in self._staging:
            self._staging[folder] = folder / f"{STAGING_PREFIX}{os.getpid()}"
            self._staging[folder].mkdir(parents=True, exist_ok=True)
        return self._staging[folder] / str(next(self._numbers))
