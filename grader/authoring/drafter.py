"""Tries things out for `grader new`: the corrected file, then each draft, in the sandbox."""

import ast
import contextlib
import pickle
import random
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.authoring import rehearsal, stage
from grader.authoring.corrected import Corrected
from grader.authoring.extraction import file_markers, files_named
from grader.authoring.folder import write_exercise
from grader.authoring.rehearsal import Effect
from grader.course import Course, Exercise
from grader.course.exercise import Test
from grader.course.syntax import modules_in
from grader.grading import Grading
from grader.handout.generate import pupil_files
from grader.judge.examiner import Examiner
from grader.judge.pool import Pool
from grader.judge.suite import Suite
from grader.judge.suite.examples import is_a_result
from grader.messages import GraderError, Message
from grader.source.names import IMPORTS, bound_by

_DRAWS = 100
_CHANCE = {"random", "secrets", "time", "datetime", "numpy"}

ExerciseFiles = dict[str, bytes]  # Those of `solutions/NAME`.
Drafted = tuple[ExerciseFiles, list[Message]]  # With what the teacher should know about them.


@dataclass(frozen=True)
class Drafter:
    name: str
    path: Path
    lang: str
    jobs: int | None
    sandbox: str
    tell: Callable[[Message], None]

    @contextlib.contextmanager
    def staged(self, files: ExerciseFiles) -> Iterator[tuple[Pool, list[Exercise]]]:
        """In a temporary course. It must make a handout."""
        with tempfile.TemporaryDirectory() as temporary, Pool(self.jobs) as pool:
            course = Course(Path(temporary).resolve())
            write_exercise(course.root / "solutions" / self.name, files)
            pupil_files(exercises := course.exercises(self.name))
            yield pool, exercises

    @contextlib.contextmanager
    def tried(self, files: ExerciseFiles) -> Iterator["DraftGrading"]:
        def tell(message: Message) -> None:
            if message.key != "course.at":
                self.tell(message)

        with self.staged(files) as (pool, exercises):
            yield DraftGrading(pool, exercises, copies=1, sandbox=self.sandbox, tell=tell)

    def rehearsed(self, file: Corrected) -> dict[ast.stmt, Effect]:
        """Imports and definitions run first, in case the cells are out of order, then in place."""
        everything, trials = list(file.statements), [trial.node for trial in file.trials]
        top: list[ast.stmt] = [t.node for t in file.top_level if isinstance(t.node, IMPORTS)]
        top += (definitions := list(file.definitions.values()))
        placed = [
            *((t.line, t.node) for t in file.top_level),
            *((d.lineno, d) for d in definitions),
        ]
        ordered = [node for _, node in sorted(placed, key=lambda pair: pair[0])]
        start, end = len(file.helpers), len(file.helpers) + len(file.top_level)
        nodes = [*top, *trials[:start], *ordered, *trials[end:]]
        data = files_named([*everything, *trials], self.path)
        source = Path(stage.__file__).read_text("utf-8") + file_markers(everything, data) + "\n"
        files = {path.name: path.read_bytes() for path in data}
        files |= {"solution.py": source.encode(), "checks.py": rehearsal.CHECKS.encode()}
        names = sorted({name for node in trials for name in bound_by(node)} - {*file.definitions})
        kept = sorted({*file.definitions, *file.reserved})
        has_chance = not _CHANCE.isdisjoint(modules_in([*everything, *trials]))
        with self.tried(files) as grading:
            (seen,) = grading.each(rehearsal.rehearse, [(nodes, names, kept, has_chance)])
        return dict(zip(nodes, seen, strict=True))


class DraftGrading(Grading):
    """Finds all the tests that the reference fails, rather than stopping at the first."""

    def _prepare(self) -> None:
        (failures,) = self.each(_failures, [()])
        self.failures: dict[str, str] = failures
        if not failures:
            super()._prepare()

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many inputs are proposed for each question."""
        drawn = (pair for questions in self.proposals.values() for pair in questions.items())
        return {name: len(pickle.loads(pickled)) for name, pickled in drawn}


def _failures(examiner: Examiner) -> dict[str, str]:
    found = {}
    for check in examiner.suite.checks:
        try:
            examiner.record(check)
        except GraderError as error:
            problem = problem_in(error) or error.message
            found[check.name] = str(dict(problem.params).get("error", problem.key))
    examples = {(t.text.path, t.line): t for t in examiner.exercise.tests if t.wanted}
    for check in examiner.suite.checks:
        example = examples.get((check.path, check.line)) if check.path else None
        if example and check.name not in found and _holds_by_luck(example, examiner.suite):
            found[check.name] = "AssertionError"
    return found


def _holds_by_luck(example: Test, suite: Suite) -> bool:
    """Such an example would fail a right copy that draws its numbers another way."""
    found = set()
    for seed in range(_DRAWS):
        random.seed(seed)
        state = random.getstate()
        found.add(is_a_result(example, vars(suite.solution)))
        suite.restore()
        if len(found) > 1 or random.getstate() == state:
            break
    return len(found) > 1


def problem_in(error: GraderError) -> Message | None:
    """What is wrong, less its place in the temporary course."""
    problem = dict(error.message.params).get("problem")
    return problem if isinstance(problem, Message) else None
