"""The names under which `checks.py` imports the copy, and its own helpers."""

import importlib.util
import re
import sys
from pathlib import Path

from grader.course.exercise import NOTEBOOK, STARTER, Exercise

SECRET_FILES = ("solution.py", NOTEBOOK, "checks.py", "mistakes.py")
RULING = "_ruling_"  # In the name of a pasted test.
UNCONFIRMED = re.compile(r"test\w*_unconfirmed_\d+(?![\w[])")  # Names a test made from a demo.
PLACEHOLDER = "_is_defined_until_tested"  # Ends the name of a test that only keeps a question.
_PASTED = re.compile(rf"^def test_\w+{RULING}.*(?:\n[ \t].*)*", re.MULTILINE)


def module_name(title: str) -> str:
    """How `import` spells the name of an exercise or of a file."""
    return re.sub(r"\W", "_", title)


def uses_student(exercise: Exercise) -> bool:
    """A pasted ruling changes nothing for the rest of the file."""
    return bool(re.search(r"\bstudent\b", _PASTED.sub("", exercise.checks_source)))


def names_of_the_copy(exercise: Exercise) -> set[str]:
    """Checks that use `student` may mean a library of the exercise's name, as `statistics`."""
    name = module_name(exercise.name)
    is_taken = uses_student(exercise) and (f"{name}.py" in exercise.files or is_a_library(name))
    return {*exercise.modules, *(() if is_taken else [name])}


def helpers_of_the_checks(exercise: Exercise) -> dict[str, Path]:
    """The modules beside `checks.py` that only it can import."""
    return {
        path.stem: path
        for path in exercise.folder.glob("*.py")
        if path.name.lower() not in (*SECRET_FILES, STARTER, "conftest.py")
        and path.name not in exercise.files
        if path.stem not in names_of_the_copy(exercise) and not is_a_library(path.stem)
    }


def is_a_library(name: str) -> bool:
    if (name := name.partition(".")[0]) in sys.stdlib_module_names:
        return True
    try:
        spec = importlib.util.find_spec(name)
    except ValueError:  # A module that we have made.
        return False
    return bool(spec and "-packages" in (spec.origin or ""))
