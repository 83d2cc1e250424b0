"""The names under which `checks.py` imports the copy."""

import importlib.util
import re
import sys

from grader.course.exercise import Exercise


def module_name(title: str) -> str:
    """How `import` spells the name of an exercise or of a file."""
    return re.sub(r"\W", "_", title)


def names_of_the_copy(exercise: Exercise) -> set[str]:
    """Checks that use `student` may mean a library of the exercise's name, as `statistics`."""
    name = module_name(exercise.name)
    is_taken = re.search(r"\bstudent\b", exercise.checks_source) and (
        f"{name}.py" in exercise.files or is_a_library(name)
    )
    return {*exercise.modules, *(() if is_taken else [name])}


def is_a_library(name: str) -> bool:
    if name in sys.stdlib_module_names:
        return True
    try:
        spec = importlib.util.find_spec(name)
    except ValueError:  # A module that we have made.
        return False
    return bool(spec and "-packages" in (spec.origin or ""))
