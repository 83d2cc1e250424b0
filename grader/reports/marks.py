"""The marks once the teacher has had the last word: what every report shows."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from grader.records import CopyStatus, QuestionResult, Result, Run, Source, Status, Submission
from grader.reports.scale import Scale, hundredths

WHOLE = ""  # In place of a question's name: the whole copy.
USUAL_MAXIMUM = 20.0  # For a copy whose exercise is unknown.


class Verdict(Enum):
    """A word in place of points. Its repr goes into the keys of grader-state.json: keep it."""

    CONFIRMED = 1
    ABSENT = 2


@dataclass(frozen=True)
class Override:
    points: float | Verdict | None  # None for a comment alone.
    comment: str = ""
    outdated: bool = False  # The copy has changed since the teacher wrote this.


NO_OVERRIDE = Override(None)


def version(submission: Submission) -> str:
    """A short name for the copy's contents. The letter stops spreadsheets reading a number."""
    text = submission.source.text if submission.source else ""
    contents = ascii((text, sorted(submission.helpers.items()), bool(submission.review)))
    return "v" + hashlib.sha256(contents.encode()).hexdigest()[:8]


@dataclass(frozen=True, eq=False)
class Copy:
    """A result with the teacher's overrides and scale."""

    result: Result
    scale: Scale = field(default_factory=Scale)
    overrides: Mapping[str, Override] = field(default_factory=dict)  # By question, or WHOLE.

    @property
    def student(self) -> str:
        return self.result.submission.student

    @property
    def exercise(self) -> str:
        return self.result.submission.exercise or ""

    @property
    def source(self) -> Source | None:
        return self.result.submission.source

    @property
    def max_score(self) -> float:
        return self.result.max_score or USUAL_MAXIMUM

    @property
    def out_of(self) -> float:
        return self.scale.out_of or self.max_score

    @property
    def outdated(self) -> bool:
        return any(override.outdated for override in self.overrides.values())

    @property
    def adjusted(self) -> bool:
        return any(override.points is not None for override in self.overrides.values())

    def override(self, name: str = WHOLE) -> Override:
        return self.overrides.get(name, NO_OVERRIDE)

    def points(self, question: QuestionResult) -> float:
        points = self.override(question.name).points
        return points if isinstance(points, float) else question.score

    def succeeded(self, question: QuestionResult) -> bool:
        if self.override(question.name).points is None:
            return question.status is Status.PASSED
        return self.points(question) >= question.max_score

    def share(self, question: QuestionResult) -> str:
        """How much of the question's points the copy earned: "full", "some" or "none"."""
        return "full" if self.succeeded(question) else "some" if self.points(question) else "none"

    @cached_property
    def status(self) -> CopyStatus:
        whole = self.override()
        if whole.points is Verdict.ABSENT:
            return CopyStatus.MISSING
        if isinstance(whole.points, float):
            return CopyStatus.GRADED
        # A confirmation vouches for the copy that the teacher saw, not for a later one.
        if whole.points is Verdict.CONFIRMED and not whole.outdated:
            return CopyStatus.GRADED
        return self.result.status

    @cached_property
    def total(self) -> float | None:
        """Unrounded points, provisional while the copy is to review."""
        if isinstance(points := self.override().points, float):
            return points
        if self.status is CopyStatus.MISSING or self.result.score is None:
            return None
        earned = sum(self.points(question) for question in self.result.questions)
        return max(0.0, earned - self.result.submission.late_penalty)

    @property
    def score(self) -> float | None:
        return None if self.total is None else hundredths(self.total)

    @property
    def automatic_score(self) -> float | None:
        """The score without the overrides."""
        return None if self.result.score is None else hundredths(self.result.score)

    @property
    def scaled(self) -> float | None:
        return None if self.total is None else self.scale.convert(self.total, self.max_score)

    @cached_property
    def mark(self) -> float | None:
        """What goes in the gradebook: nothing for a missing or unconfirmed copy."""
        return self.scaled if self.status is CopyStatus.GRADED else None


@dataclass(frozen=True)
class Sheet:
    """The copies of one exercise, a pupil at most once unless `exercise` is "" (unknown)."""

    exercise: str
    copies: Sequence[Copy]

    @cached_property
    def questions(self) -> tuple[QuestionResult, ...]:
        """Any copy's questions, for their names, points and reminders."""
        return next((c.result.questions for c in self.copies if c.result.questions), ())

    @cached_property
    def marks(self) -> list[float]:
        return [copy.mark for copy in self.copies if copy.mark is not None]

    @property
    def mean(self) -> float:
        return sum(self.marks) / len(self.marks)

    @property
    def adjusted(self) -> bool:
        return any(copy.adjusted for copy in self.copies)

    def count(self, status: str) -> int:
        return sum(copy.status == status for copy in self.copies)

    @cached_property
    def out_of(self) -> float:
        return next((c for c in self.copies if c.exercise), self.copies[0]).out_of

    @cached_property
    def to_read(self) -> dict[str, str]:
        return {q.name: q.to_read for c in self.copies for q in c.result.questions if q.to_read}


@dataclass(frozen=True)
class Gradebook:
    run: Run
    copies: Sequence[Copy]
    lang: str


def sheets(copies: Sequence[Copy]) -> list[Sheet]:
    """One sheet an exercise. If there is only one, unrecognised copies stand in it too."""
    exercises = {copy.exercise for copy in copies} - {""}
    sole = exercises.pop() if len(exercises) == 1 else ""
    placed = {copy.student for copy in copies if copy.exercise}
    grouped = defaultdict(list)
    for copy in copies:
        grouped[copy.exercise or ("" if copy.student in placed else sole)].append(copy)
        placed.add(copy.student)
    return [Sheet(name, grouped[name]) for name in sorted(grouped, key=lambda name: not name)]
