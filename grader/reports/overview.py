"""What a class found hard: its figures, and its mistakes grouped by behaviour."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from grader.gradebook.book import Column
from grader.gradebook.entry import Entry
from grader.gradebook.marks import MarkedCopy
from grader.records import QuestionResult, Status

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


class Member(NamedTuple):
    entry: Entry
    copy: MarkedCopy
    question: QuestionResult


@dataclass(frozen=True)
class Group:
    """Pupils whose answer to a question goes wrong in the same way."""

    members: list[Member]

    @property
    def example(self) -> Member:
        """The shortest answer, as the easiest to project."""

        def length(member: Member) -> float:
            lines = member.question.lines
            return lines[1] - lines[0] if lines else float("inf")

        return min(self.members, key=length)


def histogram(column: Column) -> list[int]:
    counts = [0] * BINS
    for mark in column.marks:
        counts[min(BINS - 1, int(round(mark * BINS / column.out_of, 6)))] += 1
    return counts


def successes(column: Column) -> list[Success]:
    counts = {key: {"full": 0, "some": 0, "none": 0} for key in column.questions}
    for entry in column.entries:
        if entry.mark is not None:
            for key, (copy, question) in entry.answers.items():
                counts[key][copy.share(question)] += 1
    return [Success(column.label(*key), **count) for key, count in counts.items()]


def mistakes(column: Column) -> list[Group]:
    """Largest first. No answer is no mistake, nor is one that the teacher accepted."""
    groups = defaultdict(list)
    for entry in column.entries:
        for key, (copy, question) in entry.answers.items():
            answered = question.status is not Status.MISSING
            if answered and question.finding and not copy.succeeded(question):
                groups[key, question.behaviour or copy].append(Member(entry, copy, question))
    return [Group(members) for members in sorted(groups.values(), key=len, reverse=True)]
