"""The files of the scratch folder, which only the worker touches once a copy has run."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

# The date that data files are given when copied. One that still has it need not be read again.
UNTOUCHED = 946_684_800


class Scratch:
    def __init__(self, data_files: Iterable[str]) -> None:
        self.folder = Path.cwd()
        self.originals = {name: (self.folder / name).read_bytes() for name in data_files}
        self._root = str(self.folder)  # `restore` is too frequent for pathlib.
        self.keep_what_is_there()

    def keep_what_is_there(self) -> None:
        """The files that code makes on import stay, unless a check writes or reads them."""
        self._kept = set(os.listdir(self._root))

    def write(self, name: str, content: bytes) -> None:
        self._kept.discard(name)
        self._put(name, content)

    def read(self, name: str) -> bytes:
        self._kept.discard(name)
        return (self.folder / name).read_bytes()

    def restore(self, *, data_only: bool = False) -> None:
        """Undoes whatever a check or the code has written, so that the next one starts afresh."""
        with contextlib.suppress(OSError):
            os.chdir(self._root)
            for name in () if data_only else os.listdir():
                if name not in self._kept and name not in self.originals:
                    self._put(name, None)
            for name, original in self.originals.items():
                if not self._is_untouched(name) and self._content(name) != original:
                    self._put(name, original)

    def differences(self) -> dict[str, bytes | None]:
        """The content of each file that is not a data file as it was. None if one is gone."""
        paths = (Path(top, name) for top, _, names in os.walk(self._root) for name in names)
        names = {*self.originals, *(path.relative_to(self.folder).as_posix() for path in paths)}
        found = {name: self._content(name) for name in names if not self._is_untouched(name)}
        return {
            name: found[name] for name in sorted(found) if found[name] != self.originals.get(name)
        }

    def match(self, differences: Mapping[str, bytes | None]) -> None:
        """Makes the folder like another. A file that is already right may be open, so it stays."""
        wanted, current = {**self.originals, **differences}, self.originals | self.differences()
        for name in wanted.keys() | current.keys():
            if wanted.get(name) != current.get(name):
                self._put(name, wanted.get(name))

    def _is_untouched(self, name: str) -> bool:
        try:
            return name in self.originals and os.stat(f"{self._root}/{name}").st_mtime == UNTOUCHED
        except OSError:
            return False

    def _content(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes()
        except OSError:
            return None

    def _put(self, name: str, content: bytes | None) -> None:
        path = self.folder / name
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        if content is None:
            with contextlib.suppress(OSError):  # Windows keeps a file that the copy left open.
                path.unlink()
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "wb", opener=_without_emptying) as file:
            file.write(content)
            file.truncate()


def _without_emptying(path: str, flags: int) -> int:
    """Emptying a file makes ext4 flush it, which takes ten times as long as writing over it."""
    return os.open(path, flags & ~os.O_TRUNC, 0o666)
