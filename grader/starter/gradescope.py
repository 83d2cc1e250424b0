"""The autograder zip of one exercise."""

import io
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from grader.course import Course, Exercise
from grader.messages import GraderError, Message
from grader.reports.writing import Batch, check_writable
from grader.starter.files import files_in, rendered
from grader.starter.package import own_wheel, unix_entry

_SIGNATURE = b"Written by grader gradescope"
_SCRIPTS = ("setup.sh", "run_autograder", "grade")


def write_autograder(path: Path, course: Course, exercise: Exercise, lang: str) -> None:
    if exercise.libraries:
        library = exercise.libraries[0]
        raise GraderError(Message("starter.no_libraries", exercise=exercise.name, library=library))
    check_writable(path)
    if path.exists() and not _is_ours(path):
        raise GraderError(Message("starter.not_an_autograder", path=path))
    name, wheel = own_wheel()
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.comment = _SIGNATURE
        for script in _SCRIPTS:
            text = rendered(f"gradescope/{script}", exercise=exercise, lang=lang)
            archive.writestr(unix_entry(script, 0o755), text)
        files = {name: wheel, "reference.py": exercise.source.encode()}  # A notebook's code too.
        for entry, content in (files | _course_files(course, exercise)).items():
            archive.writestr(unix_entry(entry, 0o644), content)
    with Batch() as batch:
        batch.write(path, buffer.getvalue())
        batch.commit()


def _course_files(course: Course, exercise: Exercise) -> dict[str, bytes]:
    """The exercise, its data, and what the checks may share, such as a `conftest.py`."""
    others = tuple(f"course/solutions/{name}/" for name in course.names if name != exercise.name)
    solutions = files_in(course.root / "solutions", "course/solutions")
    files = {name: content for name, content in solutions.items() if not name.startswith(others)}
    for path in exercise.files.values():
        files[f"course/{path.relative_to(course.root).as_posix()}"] = path.read_bytes()
    return files


def _is_ours(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return archive.comment == _SIGNATURE
