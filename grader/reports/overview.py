"""What a class found hard: its figures, and its mistakes grouped by behaviour."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from grader.records import QuestionResult, Status
from grader.reports.marks import Copy, Sheet

BINS = 10


class Success(NamedTuple):
    """How many copies earned all, some or none of a question's points."""

    question: str
    full: int
    some: int
    none: int

    @property
    def total(self) -> int:
        return self.full + self.some + self.none


@dataclass(frozen=True)
class Group:
    """Pupils whose answer to a question goes wrong in the same way."""

    members: list[tuple[Copy, QuestionResult]]

    @property
    def example(self) -> tuple[Copy, QuestionResult]:
        """The shortest answer, as the easiest to project."""

        def length(member: tuple[Copy, QuestionResult]) -> float:
            lines = member[1].lines
            return lines[1] - lines[0] if lines else float("inf")

        return min(self.members, key=length)


def histogram(sheet: Sheet) -> list[int]:
    counts = [0] * BINS
    for mark in sheet.marks:
        counts[min(BINS - 1, int(round(mark * BINS / sheet.out_of, 6)))] += 1
    return counts


def successes(sheet: Sheet) -> list[Success]:
    counts = {question.name: {"full": 0, "some": 0, "none": 0} for question in sheet.questions}
    for copy in sheet.copies:
        if copy.mark is not None:
            for question in copy.result.questions:
                counts[question.name][copy.share(question)] += 1
    return [Success(name, **count) for name, count in counts.items()]


def mistakes(sheet: Sheet) -> list[Group]:
    """Largest first. No answer is no mistake, nor is one that the teacher accepted."""
    groups = defaultdict(list)
    for copy in sheet.copies:
        for question in copy.result.questions:
            answered = question.status is not Status.MISSING
            if answered and question.finding and not copy.succeeded(question):
                groups[question.name, question.behaviour or copy].append((copy, question))
    return [Group(members) for members in sorted(groups.values(), key=len, reverse=True)]
