"""Files dropped on a page. No name that a browser sends ever chooses a place on the disk."""

import re
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from werkzeug.datastructures import FileStorage

from grader.intake import limits
from grader.messages import GraderError, Message
from grader.reports.page_names import file_stem
from grader.reports.writing import explained, first_free
from grader.store.request import COPIES

MOST_FILES = 10_000
MOST_BYTES = limits.ZIP_BYTES


def safe_name(name: str) -> str:
    """Valid on every system, and no path."""
    stem, dot, suffix = name.rpartition(".")
    if stem and re.fullmatch(r"[A-Za-z\d]{1,8}", suffix):
        return file_stem(stem) + dot + suffix
    return file_stem(name)


def next_place(results: Path) -> Path:
    """Each drop has a folder of its own, so that none replaces another."""
    with explained(results):
        (place := first_free(results / COPIES)).mkdir(parents=True)
    return place


def save(file: FileStorage, folder: Path, prefix: str = "") -> Path:
    path = folder / safe_name(prefix + (_parts(file) or ["_"])[-1])
    with explained(path):
        folder.mkdir(exist_ok=True)
        file.save(path)
    return path


def save_copies(files: Sequence[FileStorage], folder: Path, prefix: str = "") -> Path:
    """Several files become one zip, in which any name and any length of path is harmless."""
    if not files:
        raise GraderError(Message("desk.no_copies"))
    names = [_parts(file) or ["_"] for file in files]
    if len(files) == 1 and len(names[0]) == 1:
        return save(files[0], folder, prefix)
    if len({*map(tuple, names)}) < len(names):
        raise GraderError(Message("desk.same_names"))
    has_top = all(parts[1:] and parts[0] == names[0][0] for parts in names)
    path = folder / safe_name(f"{prefix}{names[0][0] if has_top else COPIES}.zip")
    with explained(path), zipfile.ZipFile(path, "w") as archive:
        for parts, file in zip(names, files, strict=True):
            with archive.open("/".join(parts[has_top:]), "w") as member:
                shutil.copyfileobj(file.stream, member)
    return path


def _parts(file: FileStorage) -> list[str]:
    path = PurePosixPath((file.filename or "").replace("\\", "/").replace("\0", ""))
    return [part for part in path.parts if part.strip("./")]
