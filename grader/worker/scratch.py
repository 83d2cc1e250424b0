"""The files of the scratch folder, which only the worker touches once a copy has run."""

import contextlib
import io
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

# Data files are dated within a day of this, each differently. One that still has its date need not
# be read again.
LONG_AGO = 946_684_800
_DAY = 86_400
_ENOUGH_TO_TELL = 10_000_000
# Any other module may open a file by its name.
WITHOUT_FILES = frozenset(
    "abc bisect builtins cmath collections copy copyreg csv dataclasses datetime decimal enum "
    "fractions functools heapq itertools json math operator queue random re statistics string "
    "textwrap time typing unicodedata".split()
)
_open = io.open  # A worker replaces it.

Contents = dict[str, bytes]  # By relative path. A folder's ends with a slash.


class Scratch:
    def __init__(self, data_files: Iterable[str]) -> None:
        self.folder = Path.cwd()
        # Looking is slow. A worker clears this, until its copy gets hold of a way to write.
        self.may_change = True
        self._data = {name: (self.folder / name).read_bytes() for name in data_files}
        dates = {name: (self.folder / name).stat().st_mtime for name in self._data}
        self._dates = {name: date for name, date in dates.items() if date < LONG_AGO + _DAY}
        self._start = self._contents()  # What each check finds: with the pupil's own files.
        self._touched: set[str] = set()  # By the check, through `write` and `read`.
        self._before_demos: dict[str, bytes | None] = {}

    def keep_what_is_there(self) -> None:
        """Files made on import are there for every check, unless a demo made them."""
        found = {**self._contents(), **self._before_demos}
        kept = {n: c for n, c in found.items() if c is not None and n not in self._touched}
        self._start, self._before_demos = kept | self._data, {}

    @contextlib.contextmanager
    def demo(self) -> Iterator[None]:
        before = self._contents()
        yield
        for name in _differences(before, self._contents()):
            self._before_demos.setdefault(name, before.get(name))

    def note_import(self, module: str) -> None:
        self.may_change |= module not in WITHOUT_FILES

    def write(self, name: str, content: bytes) -> None:
        self._touched.add(name)
        self._put(name, content)

    def read(self, name: str) -> bytes:
        self._touched.add(name)
        return (self.folder / name).read_bytes()

    def restore(self) -> bool:
        """Before a check: undoes what the earlier ones, or the copy, have written, if anything."""
        self._touched.clear()
        if not self.may_change:
            return False
        with contextlib.suppress(OSError):
            os.chdir(self.folder)
            return self._become(self._start)
        return True

    def restore_touched(self) -> None:
        """Between two inputs: what the check set up for them all must stay."""
        while self._touched:
            with contextlib.suppress(OSError):  # The copy has put a folder in its place.
                self._put(name := self._touched.pop(), self._start.get(name))

    def as_on_windows(self, path: str) -> str:
        """The file that a path names where letter case and the slant of a slash don't matter."""
        wanted = os.path.normpath(path.replace("\\", "/")).lower()
        return next((name for name in self._start if name.lower() == wanted), path)

    def differences(self) -> dict[str, bytes | None]:
        """From the data files alone. None stands for one that is gone."""
        return _differences(self._data, self._contents())

    def match(self, differences: Mapping[str, bytes | None]) -> None:
        """Makes the folder like another, whose `differences` these are."""
        wanted = {**self._data, **differences}
        self._become({name: content for name, content in wanted.items() if content is not None})

    def _become(self, wanted: Contents) -> bool:
        """A file that is already right may be open, so it is left alone."""
        changes = _differences(self._contents(), wanted)
        # Removals first, and a folder's files before the folder.
        for name in sorted(changes, key=lambda name: (changes[name] is not None, -len(name))):
            self._put(name, changes[name])
        return bool(changes)

    def _contents(self, folder: str = "") -> Contents:
        if not self.may_change:
            return dict(self._start)
        found: Contents = {}
        with os.scandir(os.path.join(self.folder, folder)) as entries:
            for entry in entries:
                name = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    found |= {f"{name}/": b"", **self._contents(f"{name}/")}
                elif name in self._dates and entry.stat().st_mtime == self._dates[name]:
                    found[name] = self._data[name]
                else:
                    found[name] = Path(entry).read_bytes()
        return found

    def _put(self, name: str, content: bytes | None) -> None:
        self.may_change = True
        path, is_folder = self.folder / name, name.endswith("/")
        if content is None:
            with contextlib.suppress(OSError):  # Windows keeps a file that the copy left open.
                path.rmdir() if is_folder else path.unlink()
            return
        (path if is_folder else path.parent).mkdir(parents=True, exist_ok=True)
        if not is_folder:
            with open(path, "wb", opener=_without_emptying) as file:
                file.write(content)
                file.truncate()


def open_as_saved(
    file: Any, mode: str = "r", buffering: int = -1, *args: Any, **options: Any
) -> Any:
    """`open`, but a text that is not UTF-8 reads by default as it did on its author's Windows."""
    if mode in ("r", "rt") and not (any(args[:1]) or options.get("encoding") or type(file) is int):
        with contextlib.suppress(OSError), _open(file, "rb") as raw:
            try:
                raw.read(_ENOUGH_TO_TELL).decode()
            except UnicodeDecodeError as error:
                if error.end < _ENOUGH_TO_TELL and not args:
                    options["encoding"] = "cp1252"
    return _open(file, mode, buffering, *args, **options)


def _differences(old: Contents, new: Contents) -> dict[str, bytes | None]:
    return {n: new.get(n) for n in sorted(old.keys() | new.keys()) if old.get(n) != new.get(n)}


def _without_emptying(path: str, flags: int) -> int:
    """Emptying a file makes ext4 flush it, which takes ten times as long as writing over it."""
    return os.open(path, flags & ~os.O_TRUNC, 0o666)
