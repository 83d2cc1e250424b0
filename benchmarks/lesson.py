"""The lesson as the peers get it: its tests by name, and the files that run them."""

import ast
import inspect
import shutil
from pathlib import Path

from copies import LESSON
from measure import ROOT

from grader.compare import same
from grader.course import Course
from grader.course.examples import examples_of, try_example
from grader.course.exercise import owner

EXERCISE = Course(ROOT).exercise(LESSON)
EXAMPLES = {
    f"test_{question.name}_examples": [tuple(one) for one in examples_of(EXERCISE, question)]
    for question in EXERCISE.questions
}
_DEFINED = [getattr(node, "name", "") for node in ast.parse(EXERCISE.checks_source).body]
# The question that each test belongs to.
TESTS = {
    name: owner(name.removeprefix("test_"), [question.name for question in EXERCISE.questions])
    for name in (*EXAMPLES, *_DEFINED)
    if name.startswith("test_")
}


def write_kit(folder: Path) -> Path:
    """`kit/` runs in a peer's environment, where there is no grader."""
    kit = folder / "kit"
    shutil.copytree(Path(__file__).with_name("kit"), kit, ignore=shutil.ignore_patterns("__*"))
    for path in (EXERCISE.checks_path, EXERCISE.solution_path, *EXERCISE.files.values()):
        shutil.copy(path, kit)
    shared = inspect.getsource(same) + inspect.getsource(try_example)
    examples = f"from typing import Any\n{shared}\nBY_TEST = {EXAMPLES!r}\n"
    (kit / "examples.py").write_text(examples, encoding="utf-8")
    return kit
