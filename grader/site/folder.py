"""Replaces a site's files, all or none, and never a file that is someone else's."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from grader.cache import cache_folder, make_folder
from grader.handout.publish import files_under, some_of
from grader.messages import GraderError, Message
from grader.reports.writing import digest

RECORD = ".grader-site.json"
_WORK = ".grader-site.part"  # Inside the folder: its parent may be read-only, or on another disk.
# What a host's repository or a file manager leaves in a folder that is otherwise empty.
_HARMLESS = {".git", "CNAME", ".DS_Store", "Thumbs.db", "desktop.ini"}


@contextmanager
def replacing(folder: Path, tell: Callable[[Message], None]) -> Iterator[Path]:
    """Gives an empty folder, whose files then take the place of the site's."""
    with _lock(folder):
        recorded, is_new, work = _recorded(folder), not folder.exists(), folder / _WORK
        shutil.rmtree(work, ignore_errors=True)
        present = set(files_under(folder))
        old, foreign = present & recorded, present - recorded - {RECORD}
        try:
            (work / "new").mkdir(parents=True)
            yield work / "new"
            new = set(files_under(work / "new"))
            if taken := sorted(name for name in new - old if os.path.lexists(folder / name)):
                raise GraderError(Message("site.in_the_way", path=folder, names=some_of(taken)))
            _record(folder, old | new)  # If we are killed, the next run knows both for ours.
            _swap(folder, old, new)
            _record(folder, new)
        finally:
            shutil.rmtree(work, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    folder.rmdir()
    if others := sorted(path for path in foreign if Path(path).name not in _HARMLESS):
        tell(Message("starter.foreign_files", names=some_of(others)))


def _lock(folder: Path) -> FileLock:
    place = os.fsencode(os.path.normcase(folder.resolve()))
    make_folder(locks := cache_folder() / "site")
    return FileLock(locks / f"{digest(place)[:12]}.lock")


def _recorded(folder: Path) -> set[str]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        return set(json.loads((folder / RECORD).read_bytes())["files"])
    if folder.is_file() or (folder.is_dir() and {*os.listdir(folder)} - _HARMLESS - {_WORK}):
        raise GraderError(Message("site.not_a_site", path=folder))
    return set()


def _record(folder: Path, names: Iterable[str]) -> None:
    draft = folder / _WORK / RECORD
    draft.write_text(json.dumps({"files": sorted(names)}, indent=1), "utf-8")
    os.replace(draft, folder / RECORD)


def _swap(folder: Path, old: set[str], new: set[str]) -> None:
    """Windows refuses to move a file that is open. Then every move is taken back."""
    work = folder / _WORK
    moves = [(folder / name, work / "old" / name) for name in sorted(old)]
    moves += [(work / "new" / name, folder / name) for name in sorted(new)]
    try:
        with ExitStack() as undo:
            for origin, target in moves:
                target.parent.mkdir(parents=True, exist_ok=True)
                os.replace(origin, target)
                undo.callback(os.replace, target, origin)
            undo.pop_all()
    finally:
        parents = {parent for name in old | new for parent in Path(name).parents[:-1]}
        for parent in sorted(parents, reverse=True):
            with suppress(OSError):  # It isn't empty.
                (folder / parent).rmdir()
