"""A copy's points once the teacher has had the last word."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, lru_cache

from grader.gradebook.scale import hundredths
from grader.messages import Message
from grader.records import CopyStatus, QuestionResult, Result, Source, Status, Submission

WHOLE = ""  # In place of a question's name: the whole copy, or the whole mark.
TO_MARK = "document.to_mark"  # The key of the reason for review that marking by hand removes.
DISPUTED = "disputes.review"  # The key of a disputed copy's reason for review.


class Decision(Enum):
    """A word in place of points."""

    CONFIRMED = 1
    ABSENT = 2

    def __repr__(self) -> str:
        return f"<Verdict.{self.name}: {self.value}>"  # It is in the keys of grader-state.json.


@dataclass(frozen=True)
class Override:
    points: float | Decision | None = None
    adjustment: float | None = None  # Added to the points, whether automatic or the teacher's.
    comment: str = ""
    outdated: bool = False  # The copy has changed since the teacher wrote this.
    sets_exercise: bool = False  # The teacher said which exercise the copy answers.
    allows: frozenset[str] = frozenset()  # The disputed answers that an `ok` was said of.

    @property
    def changes_points(self) -> bool:
        return isinstance(self.points, float) or bool(self.adjustment)


NO_OVERRIDE = Override()


def version(submission: Submission) -> str:
    """A short name for the copy's contents."""
    source = submission.source
    cells = (*(source.cells or [""]), *(cell for _, cell in source.prose)) if source else ()
    return _version(cells, (*sorted(submission.helpers.items()),), bool(submission.review))


@lru_cache(2048)  # The desk lays the gradebook out again for each mark.
def _version(cells: tuple[str, ...], helpers: tuple[tuple[str, str], ...], is_flagged: bool) -> str:
    return code_for(("\n".join(cells), [*helpers], is_flagged))


def code_for(contents: object) -> str:
    """The letter stops spreadsheets reading a number."""
    return "v" + hashlib.sha256(ascii(contents).encode()).hexdigest()[:8]


def within(points: float, maximum: float) -> float:
    return min(max(0.0, points), maximum)


class Marked(ABC):
    """What a row of overrides.csv can be about: one copy, or a mark made of several."""

    overrides: Mapping[str, Override]  # By question, or WHOLE.
    student: str

    @property
    @abstractmethod
    def place(self) -> str:
        """Tells it from the pupil's others, in the saved state too."""

    @property
    @abstractmethod
    def version(self) -> str: ...

    @property
    @abstractmethod
    def max_score(self) -> float: ...

    @property
    @abstractmethod
    def found(self) -> CopyStatus:
        """The status without the teacher's word on the whole."""

    @property
    @abstractmethod
    def earned(self) -> float | None:
        """The points without the teacher's word on the whole. A bonus may exceed the maximum."""

    @property
    @abstractmethod
    def awaits_points(self) -> bool:
        """An answer is still to mark by hand, which a mere "ok" would count for 0 unread."""

    @property
    @abstractmethod
    def losing(self) -> dict[str, str]:
        """The questions that lose points to the checks, each by its `answer_id`."""

    @cached_property
    def contradictions(self) -> list[Message]:
        """The teacher has said that an answer is right too, and then added a test that it fails."""
        allowed = {one for override in self.overrides.values() for one in override.allows}
        names = (name for one, name in self.losing.items() if one in allowed) if allowed else ()
        return [Message("disputes.contradicted", name=name) for name in names]

    def override(self, name: str = WHOLE) -> Override:
        return self.overrides.get(name, NO_OVERRIDE)

    @cached_property
    def status(self) -> CopyStatus:
        whole = self.override()
        if whole.points is Decision.ABSENT:
            return CopyStatus.MISSING
        if isinstance(whole.points, float):
            return CopyStatus.GRADED
        if self.is_confirmed(WHOLE) and not self.awaits_points:
            return CopyStatus.GRADED
        is_in_doubt = self.contradictions or (whole.sets_exercise and whole.outdated)
        return CopyStatus.REVIEW if is_in_doubt else self.found

    def is_confirmed(self, name: str) -> bool:
        """An `ok` vouches for what the teacher saw: neither a later copy, nor a later loss."""
        override = self.override(name)
        stands = override.points is Decision.CONFIRMED and not override.outdated
        return stands and override.allows.isdisjoint(self.losing)

    @cached_property
    def unbounded(self) -> float | None:
        """What it brings to a mark of several exercises, where one can make up for another."""
        whole = self.override()
        points = whole.points if isinstance(whole.points, float) else self.earned
        if points is None or self.status is CopyStatus.MISSING:
            return None
        return within(points, self.max_score) + whole.adjustment if whole.adjustment else points

    @property
    def total(self) -> float | None:
        """Unrounded points, provisional while there is something to review."""
        return None if self.unbounded is None else within(self.unbounded, self.max_score)

    @property
    def score(self) -> float | None:
        return None if self.total is None else hundredths(self.total)

    @property
    def automatic_score(self) -> float | None:
        return None if self.earned is None else hundredths(within(self.earned, self.max_score))

    @property
    def outdated(self) -> bool:
        return any(override.outdated for override in self.overrides.values())


@dataclass(frozen=True, eq=False)
class MarkedCopy(Marked):
    """A result with the teacher's overrides."""

    result: Result
    student: str
    exercise: str  # "" if no copy of the run was recognised.
    overrides: Mapping[str, Override] = field(default_factory=dict)

    @property
    def is_recognised(self) -> bool:
        """Otherwise it holds the place of a copy that is missing, or that could not be read."""
        return self.result.submission.exercise is not None

    @property
    def source(self) -> Source | None:
        return self.result.submission.source

    @property
    def attempt(self) -> int:
        return self.result.submission.attempt

    @property
    def place(self) -> str:
        return place_of(self.exercise, self.attempt)

    @cached_property
    def version(self) -> str:
        return version(self.result.submission)

    @property
    def max_score(self) -> float:
        return self.result.max_score

    @property
    def found(self) -> CopyStatus:
        is_settled = self.result.review and not self.reasons
        return CopyStatus.GRADED if is_settled else self.result.status

    @cached_property
    def reasons(self) -> list[Message]:
        """Why a person must look, less the answers that have been marked or ruled on since."""
        names = ", ".join(question.name for question in self.to_mark)
        ruled = [q.name for q in self.result.questions if q.differences and q not in self.disputed]
        settled = [Message(DISPUTED, name=name) for name in ruled]
        others = [r for r in self.result.review if r.key != TO_MARK and r not in settled]
        return others + self.contradictions + [Message(TO_MARK, names=names)] * bool(names)

    def answer_id(self, question: QuestionResult) -> str:
        return f"{self.place}.{question.name} {self.version}"

    @property
    def losing(self) -> dict[str, str]:
        return {
            self.answer_id(question): question.name
            for question in self.result.questions
            if question.status is not Status.PASSED
            if not self.override(question.name).changes_points
        }

    @property
    def awaits_points(self) -> bool:
        return bool(self.to_mark) and not isinstance(self.override().points, float)

    @cached_property
    def to_mark(self) -> list[QuestionResult]:
        """The answers that still await the teacher's points. Those for an earlier copy lapse."""
        return [
            question
            for question in self.result.questions
            if question.status is Status.TO_MARK
            if not (override := self.override(question.name)).changes_points or override.outdated
        ]

    @cached_property
    def disputed(self) -> list[QuestionResult]:
        """`ok` on a question, or points, settles its disputes for this version of the copy."""
        return [
            question
            for question in self.result.questions
            if question.differences
            if (override := self.override(question.name)).points is None or override.outdated
        ]

    @property
    def earned(self) -> float | None:
        if self.result.score is None:
            return None
        return self.result.less_penalty(sum(map(self.points, self.result.questions)))

    @property
    def automatic_score(self) -> float | None:
        """Without any override, not even a question's."""
        return None if self.result.score is None else hundredths(self.result.score)

    def points(self, question: QuestionResult) -> float:
        override = self.override(question.name)
        points = override.points if isinstance(override.points, float) else question.score
        return within(points + (override.adjustment or 0), question.max_score)

    def succeeded(self, question: QuestionResult) -> bool:
        if not self.override(question.name).changes_points:
            return question.status is Status.PASSED
        return hundredths(self.points(question)) >= hundredths(question.max_score)

    def share(self, question: QuestionResult) -> str:
        """How much of the question's points the copy earned: "full", "some" or "none"."""
        return "full" if self.succeeded(question) else "some" if self.points(question) else "none"


def place_of(exercise: str, attempt: int) -> str:
    return exercise if attempt == 1 else f"{exercise} ({attempt})"
