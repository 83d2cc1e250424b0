"""What a site may hold of an exercise, which is named field by field."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from grader.course import Exercise
from grader.course.cells import read_text
from grader.course.exercise import Excerpt, HandQuestion, Mistake
from grader.course.names import SECRET_FILES, helpers_of_the_checks
from grader.handout.script import script
from grader.site.runtime.records import COURSE
from grader.site.runtime.script import DATA


def files_of(exercise: Exercise) -> dict[str, bytes]:
    """The data, the checks, and what lies beside the checks and is named by them."""
    files = {DATA + name: path.read_bytes() for name, path in exercise.files.items()}
    solutions = exercise.folder.parent
    paths = [exercise.checks_path, exercise.folder / "conftest.py", solutions / "conftest.py"]
    paths = [path for path in paths if path.exists()]
    beside = helpers_of_the_checks(exercise) | {
        path.name: path
        for path in exercise.folder.rglob("*")
        if path.is_file() and path.suffix not in (".py", ".pyc", ".ipynb")
        if path.name.lower() not in SECRET_FILES
    }
    for text in (read_text(path) for path in paths if path.suffix == ".py"):
        paths += [path for name, path in beside.items() if path not in paths and _names(text, name)]
    return files | {p.relative_to(solutions.parent).as_posix(): p.read_bytes() for p in paths}


def _names(text: str, name: str) -> bool:
    """A module in an `import`, and a file at the end of a string."""
    start, end = (r"['\"/]", r"['\"]") if "." in name else (r"^\s*(from|import) [\w ,]*\b", r"\b")
    return bool(re.search(start + re.escape(name) + end, text, re.MULTILINE))


def text_of_the_checks(exercise: Exercise) -> str:
    modules = (data for name, data in files_of(exercise).items() if name.endswith(".py"))
    texts = [data.decode(errors="replace") for data in modules]
    texts += [text for question in exercise.questions for text in question.docstrings]
    for test in exercise.tests:
        texts += [test.text.text, *(source for source, _ in test.setup)]
    return "\n".join(texts)


def public_part(exercise: Exercise, kept: set[str]) -> Exercise:
    """`kept` are the solution's other names that the checks use. The handout is its source."""
    folder = _path(f"solutions/{exercise.name}")
    known, asked = exercise.public_names | kept, {q.name for q in exercise.questions}

    def moved(excerpt: Excerpt) -> Excerpt:
        return replace(excerpt, path=folder / excerpt.path.name)

    return Exercise(
        name=exercise.name,
        folder=folder,
        source=script(exercise),
        checks_source=exercise.checks_source,
        questions=tuple(replace(question, line=1, to_read="") for question in exercise.questions),
        given=exercise.given,
        callables=exercise.callables & known,
        files={name: _path(DATA + name) for name in exercise.files},
        libraries=exercise.libraries,
        mistakes=tuple(
            Mistake(str(number), mistake.question, mistake.hint, 0)
            for number, mistake in enumerate(exercise.mistakes)
            if mistake.question in asked
        ),
        mistakes_source="",
        modules=exercise.modules,
        defined=exercise.defined & known,
        imports={name: origin for name, origin in exercise.imports.items() if name in known},
        is_notebook=exercise.is_notebook,
        tests=tuple(replace(test, text=moved(test.text)) for test in exercise.tests),
        public_tests=tuple(map(moved, exercise.public_tests)),
        by_hand=tuple(HandQuestion(q.name, 0, q.points, "") for q in exercise.by_hand),
    )


class _PathThere(PurePosixPath):
    """It is unpickled as a `Path`, even if the site was built on Windows."""

    def __reduce__(self) -> Any:
        return Path, (str(self),)


def _path(name: str) -> Any:
    return _PathThere(COURSE, name)
