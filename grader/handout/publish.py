"""Writes a folder for pupils, without publishing an answer or losing anybody's work."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.course import Course
from grader.handout.generate import MANIFEST, Written, edited, recorded, write_generated
from grader.messages import GraderError, Message

_TEACHERS_FOLDERS = ("solutions", "exercises", "data", "examples")
_MOST_NAMED = 20


def publish(folder: Path, files: Mapping[str, bytes], course: Course) -> Written:
    """Either refusal comes before anything is written."""
    if is_the_teachers(folder, course):
        raise GraderError(Message("starter.teachers_folder", path=folder))
    if answers := [name for name in edited(folder, files) if name.endswith((".py", ".ipynb"))]:
        raise GraderError(Message("starter.filled_in", path=folder, names=", ".join(answers)))
    return write_generated(folder, files)


def is_the_teachers(folder: Path, course: Course) -> bool:
    place = folder.resolve()
    holds_ours = course.root.is_relative_to(place)
    is_in_ours = any(place.is_relative_to(course.root / name) for name in _TEACHERS_FOLDERS)
    return holds_ours or is_in_ours or any(place.glob("**/solutions/*/solution.*"))


def foreign_files(folder: Path) -> list[str]:
    """What else pupils would get with the folder: a checkpoint or a `.pyc` can hold an answer."""
    ours = {MANIFEST, *recorded(folder)}
    return [path for path in files_under(folder) if path not in ours]


def some_of(paths: Sequence[str]) -> str:
    return ", ".join([*paths[:_MOST_NAMED], *["…"] * (len(paths) > _MOST_NAMED)])


def files_under(folder: Path) -> Iterator[str]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if name != ".git")
        yield from (Path(parent, name).relative_to(folder).as_posix() for name in sorted(names))
