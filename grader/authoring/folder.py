"""A new exercise's folder, and the small exercise that a teacher may start from."""

import re
import sys
from pathlib import Path

from grader.course import Course
from grader.messages import GraderError, Message, say

# Windows keeps a few names for its devices.
_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z][\w-]*", re.ASCII | re.IGNORECASE)
_SOLUTION = '''\
"""{statement}
"""


def double(x: int) -> int:
    """{docstring}

    >>> double(4)
    8
    """
    return 2 * x
'''
_CHECKS = '''\
from hypothesis import example, given
from hypothesis import strategies as st


@given(x=st.integers())
@example(x=0)
def test_double_any_integer(student, solution, x):
    """{rule}"""
    assert student.double(x) == solution.double(x)
'''


def refuse_bad_name(name: str) -> None:
    if not _NAME.fullmatch(name) or name in sys.stdlib_module_names:
        raise GraderError(Message("authoring.bad_name", name=name))


def free_folder(course: Course, name: str) -> Path:
    refuse_bad_name(name)
    for path in (course.root / "solutions").iterdir():
        if path.name.lower() == name.lower():  # They would be one folder on Windows.
            raise GraderError(Message("authoring.exists", path=path))
    return course.root / "solutions" / name


def template(lang: str) -> dict[str, bytes]:
    texts = {k: say(lang, f"authoring.template_{k}") for k in ("statement", "docstring", "rule")}
    return {
        "solution.py": _SOLUTION.format(**texts).encode(),
        "checks.py": _CHECKS.format(**texts).encode(),
    }


def write_exercise(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(parents=True)  # Fails rather than overwrite.
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
