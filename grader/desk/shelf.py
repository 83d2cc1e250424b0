"""A course's results folders, and what the desk remembers of each besides the marks."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path

from grader.desk.uploads import safe_name
from grader.messages import GraderError, Message
from grader.reports.writing import digest, explained, write_durably
from grader.store.folder import STATE
from grader.store.run_file import RUN

LABEL = "grader-desk.json"
_DEEPEST = 4
_NOT_RESULTS = {"solutions", "exercises", "data", "copies", "feedback", "edited", "node_modules"}


@dataclass(frozen=True)
class FolderLabel:
    title: str
    group: str = ""  # The class.
    weight: float = 1.0
    day: str = ""  # As 2027-01-31.
    made: float = 0.0  # A time stamp, which orders the assignments of one day.


@dataclass(frozen=True)
class Folder:
    path: Path
    label: FolderLabel

    @property
    def key(self) -> str:
        return key_of(str(self.path))

    @property
    def is_graded(self) -> bool:
        return (self.path / RUN).exists()

    def relabel(self, label: FolderLabel) -> None:
        write_durably(self.path / LABEL, json.dumps(asdict(label)).encode())


def key_of(*parts: object) -> str:
    """What stands for something in an address: never a path, nor a pupil's name."""
    return digest(ascii(parts).encode())[:12]


def folders_in(course: Path) -> list[Folder]:
    """The oldest first, with those that `grader check --out` wrote anywhere in the course."""
    found = map(read_folder, _results_under(course, _DEEPEST))
    return sorted(
        found, key=lambda folder: (folder.label.day, folder.label.made, folder.label.title)
    )


def read_folder(path: Path) -> Folder:
    with suppress(OSError, ValueError, TypeError, KeyError):
        stored = json.loads((path / LABEL).read_bytes())
        title, group, day = (str(stored[name]) for name in ("title", "group", "day"))
        weight, made = float(stored["weight"]), float(stored.get("made", 0))
        return Folder(path, FolderLabel(title, group, weight, day, made))
    return Folder(
        path, FolderLabel(path.name, day=date.fromtimestamp(path.stat().st_mtime).isoformat())
    )


def new_folder(course: Path, label: FolderLabel) -> Folder:
    names = (safe_name(name) for name in (label.group, label.title) if name)
    path = course.joinpath("results", *(f"{n}_" if n in _NOT_RESULTS else n for n in names))
    if path.exists():
        raise GraderError(Message("desk.title_taken", title=label.title))
    with explained(path):
        path.mkdir(parents=True)
    folder = Folder(path, replace(label, day=date.today().isoformat(), made=time.time()))
    folder.relabel(folder.label)
    return folder


def _results_under(folder: Path, depth: int) -> Iterator[Path]:
    with suppress(OSError):
        entries = list(os.scandir(folder))
        if {STATE, LABEL} & {entry.name for entry in entries}:
            yield folder
        for entry in entries if depth else ():
            is_ours = entry.name in _NOT_RESULTS or entry.name.startswith(".")
            if entry.is_dir(follow_symlinks=False) and not is_ours:
                yield from _results_under(Path(entry.path), depth - 1)
