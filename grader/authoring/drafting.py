"""Starts an exercise. A draft is tried in a temporary course, and kept only if it grades."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from grader.authoring import probes
from grader.authoring.checks_writer import checks_source, objection, unknown_inputs
from grader.authoring.domain import KnownCall, domain_of
from grader.authoring.extraction import extract
from grader.authoring.wording import allows_several_answers
from grader.course import Course, Exercise
from grader.grading import Grading
from grader.handout.generate import pupil_files
from grader.intake import read_source
from grader.judge.pool import Pool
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


def free_folder(course: Course, name: str) -> Path:
    if not _NAME.fullmatch(name) or name in sys.stdlib_module_names:
        raise GraderError(Message("authoring.bad_name", name=name))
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
        (folder / name).write_bytes(content)


@dataclass(frozen=True)
class Drafter:
    name: str
    path: Path
    lang: str
    jobs: int | None
    sandbox: str
    tell: Callable[[Message], None]

    def draft(self) -> tuple[dict[str, bytes], list[Message]]:
        """The exercise's files, and what the teacher should know about them."""
        if not self.path.is_file():
            raise GraderError(Message("authoring.no_such_file", path=self.path))
        found = extract(read_source(self.path.name, self.path.read_bytes()), self.path.parent)
        self._stop_for(found.requests)
        if not found.solution:
            for notice in found.notices:
                self.tell(notice)
            raise GraderError(Message("authoring.nothing_to_ask", file=self.path, name=self.name))
        files = {file.name: file.read_bytes() for file in found.files}
        files |= {"solution.py": found.solution.encode(), "checks.py": b""}
        with tempfile.TemporaryDirectory() as temporary:
            course = Course(Path(temporary).resolve())
            write_exercise(course.root / "solutions" / self.name, files)
            try:
                exercise = course.exercise(self.name)
                pupil_files([exercise])
                files["checks.py"] = self._checks(exercise, found.calls).encode()
            except GraderError as error:
                if problem := dict(error.message.params).get("problem"):  # Its path is temporary.
                    self._stop_for([Message("authoring.does_not_grade", problem=problem)])
                raise
        return files, found.notices + [
            Message("authoring.several_answers", name=question.name)
            for question in exercise.questions
            if allows_several_answers(question.docstrings)
        ]

    def _checks(self, exercise: Exercise, calls: list[KnownCall]) -> str:
        questions = exercise.questions
        requests: list[Message] = []
        for question in questions:
            if domain := domain_of(exercise, question, calls, careful=False):
                requests += unknown_inputs(question, domain)
            else:
                problem = Message(
                    "course.untested_question", name=question.name, module=exercise.name
                )
                requests.append(Message("authoring.does_not_grade", problem=problem))
        self._stop_for(requests)
        # The judge wants a check for each question, and these run none of the reference's code.
        idle = "".join(f"def test_{q.name}(student): repr(student.{q.name})\n" for q in questions)
        with Pool(self.jobs) as pool:
            self._start(pool, replace(exercise, checks_source=idle))
            tasks = [(self.name, probes.explore, question.name, calls) for question in questions]
            trials = list(pool.share("apply", tasks))
        self._stop_for(filter(None, map(objection, questions, trials)))
        checks = checks_source(exercise, trials, say(self.lang, "authoring.checks_header"))
        with Pool(self.jobs) as pool:
            self._start(pool, replace(exercise, checks_source=checks))
        return checks

    def _start(self, pool: Pool, exercise: Exercise) -> None:
        """Raises unless every check passes on the reference."""
        Grading(pool, [exercise], copies=1, sandbox=self.sandbox, tell=self.tell)

    def _stop_for(self, requests: Iterable[Message]) -> None:
        if text := "\n".join(request.render(self.lang) for request in requests):
            message = Message("authoring.requests", file=self.path, name=self.name, requests=text)
            raise GraderError(message)
