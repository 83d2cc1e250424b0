"""From submissions to results: chooses the sandbox, has the inputs drawn, then grades."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from grader.course import Exercise
from grader.course.reader import TOTAL_POINTS
from grader.judge.pool import Pool
from grader.messages import GraderError, Message
from grader.records import CopyStatus, Note, Result, Submission, Verdict, Work
from grader.sandbox.base import UnavailableError


class Grading:
    """Prepares the judges for some exercises, then grades any number of batches of copies."""

    def __init__(
        self,
        pool: Pool,
        exercises: Sequence[Exercise],
        *,
        copies: int,
        sandbox: str = "auto",
        tell: Callable[[Message], None] = lambda message: None,
    ) -> None:
        self._pool, self._asked, self._tell = pool, sandbox, tell
        self._exercises = {exercise.name: exercise for exercise in exercises}
        for exercise in exercises:
            for library in exercise.libraries:
                if find_spec(library.partition(".")[0]) is None:
                    raise _library_error("course.library_not_installed", exercise, library)
        pool.brief(copies, list(exercises))
        self.sandbox = self._first_sandbox(("native", "wasm") if sandbox == "auto" else (sandbox,))
        checks = pool.on_each("list_checks")[0]
        pool.on_each("learn", list(pool.share("record", checks)))

    def _first_sandbox(self, names: Sequence[str]) -> str:
        reasons = []
        for name in names:
            if not (reason := self._start(name)):
                return name
            reasons.append(f"{name}: {reason}")
        raise GraderError(Message("judge.no_sandbox", reasons="; ".join(reasons)))

    def _start(self, name: str, rebuilt: bool = False) -> str:
        component: Path | None = None
        if name == "wasm":
            from grader.sandbox.wasm.component import ensure_component

            for exercise in self._exercises.values():
                for library in exercise.libraries:
                    raise _library_error("course.library_not_in_wasm", exercise, library)
            try:
                component = ensure_component(lambda: self._tell(Message("judge.building_wasm")))
            except UnavailableError as error:
                return str(error)
        reason = next(filter(None, self._pool.on_each("start_sandbox", name, component)), "")
        if component and component.name in reason and not rebuilt:  # The cached file is damaged.
            component.unlink(missing_ok=True)
            return self._start(name, rebuilt=True)
        return reason

    def grade(
        self, submissions: Sequence[Submission], advance: Callable[[], None] = lambda: None
    ) -> list[Result]:
        """Calls `advance` once for each of `distinct(submissions)`."""
        work = distinct(submissions)
        verdicts = self._verdicts(work, self.sandbox, advance)
        newer = [item for item in work if verdicts[item][0].needs_newer_python]
        has_libraries = any(exercise.libraries for exercise in self._exercises.values())
        if newer and self._asked == "auto" and self.sandbox == "native" and not has_libraries:
            if not self._start("wasm"):  # Its Python is more recent.
                verdicts |= self._verdicts(newer, "wasm", lambda: None)
            self._first_sandbox([self.sandbox])
        return [
            result_of(s, self._exercises.get(s.exercise or ""), *verdicts.get(_work(s), (None, "")))
            for s in submissions
        ]

    def _verdicts(
        self, work: list[Work], sandbox: str, advance: Callable[[], None]
    ) -> dict[Work | None, tuple[Verdict, str]]:
        verdicts = self._pool.share("grade", [(item,) for item in work], advance)
        return {item: (verdict, sandbox) for item, verdict in zip(work, verdicts, strict=True)}


def distinct(submissions: Sequence[Submission]) -> list[Work]:
    """Equal copies, such as a pair's, are graded once. Those of one exercise come together."""
    found = filter(None, dict.fromkeys(map(_work, submissions)))
    return sorted(found, key=lambda work: work.exercise)


def _work(submission: Submission) -> Work | None:
    if submission.source is None or submission.exercise is None:
        return None
    source, helpers, files = submission.source, submission.helpers, submission.files
    return Work(
        submission.exercise, source.cells, source.run_counts, (*helpers.items(),), (*files.items(),)
    )


def result_of(
    submission: Submission, exercise: Exercise | None, verdict: Verdict | None, sandbox: str
) -> Result:
    verdict = verdict or Verdict(CopyStatus.MISSING)
    return Result(
        submission=submission,
        status=CopyStatus.REVIEW if submission.review else verdict.status,
        max_score=exercise.max_score if exercise else TOTAL_POINTS,
        questions=verdict.questions,
        review=(*submission.review, *verdict.review),
        notes=(*map(Note, submission.notes), *verdict.notes),
        sandbox=sandbox,
    )


def _library_error(key: str, exercise: Exercise, library: str) -> GraderError:
    return GraderError(Message(key, exercise=exercise.name, library=library))
