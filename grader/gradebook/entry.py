"""One cell of the gradebook: a pupil's mark for an assignment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from grader.gradebook.marks import Marked, MarkedCopy, Override, code_for, version, within
from grader.gradebook.scale import Scale
from grader.messages import Message
from grader.records import Assignment, CopyStatus, QuestionResult, Submission

WHOLE_MARK = "="  # Before an assignment's name, in a place: the mark, not the copy of that name.
NO_COPY = version(Submission("", None))


@dataclass(frozen=True, eq=False)
class Chance:
    """What a pupil handed in at one chance."""

    parts: tuple[MarkedCopy, ...]  # One for each exercise of the version that they answered.
    others: tuple[MarkedCopy, ...] = ()  # For another version.

    @property
    def is_mixed(self) -> bool:
        return any(copy.status is not CopyStatus.MISSING for copy in self.others)

    @cached_property
    def status(self) -> CopyStatus:
        found = {copy.status for copy in self.parts}
        if self.is_mixed or CopyStatus.REVIEW in found:
            return CopyStatus.REVIEW
        return CopyStatus.GRADED if CopyStatus.GRADED in found else CopyStatus.MISSING

    @cached_property
    def max_score(self) -> float:
        return round(sum(copy.max_score for copy in self.parts), 6)

    @cached_property
    def earned(self) -> float | None:
        points = [copy.unbounded for copy in self.parts if copy.unbounded is not None]
        return sum(points) if points else None

    @property
    def total(self) -> float | None:
        return None if self.earned is None else within(self.earned, self.max_score)


@dataclass(frozen=True, eq=False)
class Entry(Marked):
    student: str
    assignment: Assignment
    attempts: tuple[Chance, ...]
    out_of: float
    scale: Scale
    keep: str
    overrides: Mapping[str, Override]  # Only if it has several copies.

    @cached_property
    def copies(self) -> tuple[MarkedCopy, ...]:
        return tuple(copy for attempt in self.attempts for copy in attempt.parts + attempt.others)

    @property
    def is_composite(self) -> bool:
        return len(self.copies) > 1

    @property
    def whole(self) -> Marked:
        """What carries the teacher's word on this mark."""
        return self if self.is_composite else self.copies[0]

    @property
    def layers(self) -> tuple[Marked, ...]:
        return (*self.copies, self) if self.is_composite else self.copies

    @cached_property
    def _contenders(self) -> list[Chance]:
        made = [attempt for attempt in self.attempts if attempt.status is not CopyStatus.MISSING]
        return (made[-1:] if self.keep == "last" else made) or [self.attempts[0]]

    @cached_property
    def kept(self) -> Chance:
        return max(self._contenders, key=lambda a: -1 if a.total is None else a.total / a.max_score)

    @property
    def place(self) -> str:
        return WHOLE_MARK + self.assignment.name

    @property
    def version(self) -> str:
        return joint_version(copy.version for copy in self.copies)

    @property
    def max_score(self) -> float:
        return self.kept.max_score

    @property
    def found(self) -> CopyStatus:
        is_open = any(attempt.status is CopyStatus.REVIEW for attempt in self._contenders)
        return CopyStatus.REVIEW if is_open else self.kept.status

    @property
    def awaits_points(self) -> bool:
        copies = (copy for attempt in self._contenders for copy in attempt.parts)
        return any(copy.awaits_points and copy.status is CopyStatus.REVIEW for copy in copies)

    @property
    def losing(self) -> dict[str, str]:
        return {one: name for copy in self.kept.parts for one, name in copy.losing.items()}

    @property
    def earned(self) -> float | None:
        return self.kept.earned

    @cached_property
    def provisional(self) -> float | None:
        """The mark as it would be if the teacher confirmed it."""
        if self.total is None:
            return None
        return self.scale.convert(self.total, self.max_score, self.out_of)

    @property
    def mark(self) -> float | None:
        """Nothing for a missing or unconfirmed copy."""
        return self.provisional if self.status is CopyStatus.GRADED else None

    def mark_out_of(self, maximum: float) -> float | None:
        """For a platform that has a maximum of its own."""
        if self.mark is None or self.total is None:
            return None
        if self.scale.step == Scale.step:  # No rounding was chosen, so round only once.
            return Scale(maximum).convert(self.total, self.max_score)
        return Scale(maximum).convert(self.mark, self.out_of)

    @cached_property
    def all_overrides(self) -> list[Override]:
        return [override for layer in self.layers for override in layer.overrides.values()]

    @property
    def adjusted(self) -> bool:
        return any(o.points is not None or o.changes_points for o in self.all_overrides)

    @property
    def has_changed(self) -> bool:
        """Since the teacher wrote about it."""
        return any(override.outdated for override in self.all_overrides)

    @cached_property
    def copies_to_review(self) -> list[MarkedCopy]:
        return [copy for copy in self.copies if copy.status is CopyStatus.REVIEW]

    @property
    def reasons(self) -> list[Message]:
        """Why the teacher must look. They may name other pupils."""
        if self.status is not CopyStatus.REVIEW:
            return []
        reasons = [reason for copy in self.copies_to_review for reason in copy.reasons]
        reasons += self.contradictions
        for attempt in (attempt for attempt in self.attempts if attempt.is_mixed):
            names = (c.exercise for c in attempt.parts + attempt.others if c.is_recognised)
            reasons.append(Message("report.mixed_versions", names=", ".join(names)))
        return reasons

    def status_of(self, copy: MarkedCopy) -> CopyStatus:
        """A copy that is part of a mark waits, or is settled, with that mark."""
        return copy.status if copy.status is CopyStatus.MISSING else self.status

    @cached_property
    def answers(self) -> dict[tuple[str, str], tuple[MarkedCopy, QuestionResult]]:
        """Those that count, by exercise and question."""
        return {(c.exercise, q.name): (c, q) for c in self.kept.parts for q in c.result.questions}


def joint_version(versions: Iterable[str]) -> str:
    return code_for(sorted(set(versions) - {NO_COPY}))
