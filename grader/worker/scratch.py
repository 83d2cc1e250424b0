"""The files of the scratch folder, which only the worker touches once a copy has run."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path


class Scratch:
    def __init__(self, data_files: Iterable[str]) -> None:
        self.folder = Path.cwd()
        self.originals = {name: (self.folder / name).read_bytes() for name in data_files}
        self._touched: set[str] = set()

    def write(self, name: str, content: bytes) -> None:
        self._touched.add(name)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        _overwrite(path, content)

    def read(self, name: str) -> bytes:
        self._touched.add(name)
        return (self.folder / name).read_bytes()

    def restore(self, *, everything: bool = False) -> None:
        """Undoes what a check wrote or read back, so the next input starts afresh."""
        names, self._touched = {*self._touched, *(self.originals if everything else ())}, set()
        with contextlib.suppress(OSError):
            os.chdir(self.folder)
        for name in names:
            path, original = self.folder / name, self.originals.get(name)
            with contextlib.suppress(OSError):  # The copy has put a folder in its place.
                if original is None:
                    path.unlink()
                elif not path.exists() or path.read_bytes() != original:
                    _overwrite(path, original)


def _overwrite(path: Path, content: bytes) -> None:
    """Emptying a file first makes ext4 flush it, which takes ten times as long."""
    with open(path, "wb", opener=lambda at, how: os.open(at, how & ~os.O_TRUNC, 0o666)) as file:
        file.write(content)
        file.truncate()
