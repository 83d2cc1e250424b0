"""Writes a folder for pupils, without publishing an answer or losing anybody's work."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.course import Course
from grader.handout.generate import MANIFEST, Written, edited, recorded, write_generated
from grader.messages import GraderError, Message

_TEACHERS_FOLDERS = ("solutions", "exercises", "data", "examples")


def publish(folder: Path, files: Mapping[str, bytes], course: Course) -> Written:
    """Either refusal comes before anything is written."""
    place = folder.resolve()
    holds_ours = course.root.is_relative_to(place)
    is_in_ours = any(place.is_relative_to(course.root / name) for name in _TEACHERS_FOLDERS)
    if holds_ours or is_in_ours or any(place.glob("**/solutions/*/solution.*")):
        raise GraderError(Message("starter.teachers_folder", path=folder))
    if answers := [name for name in edited(folder, files) if name.endswith((".py", ".ipynb"))]:
        raise GraderError(Message("starter.filled_in", path=folder, names=", ".join(answers)))
    return write_generated(folder, files)


def foreign_files(folder: Path) -> Iterator[str]:
    """What else pupils would get with the folder: a checkpoint or a `.pyc` can hold an answer."""
    ours = {MANIFEST, *recorded(folder)}
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if name != ".git")
        paths = (Path(parent, name).relative_to(folder).as_posix() for name in sorted(names))
        yield from (path for path in paths if path not in ours)
