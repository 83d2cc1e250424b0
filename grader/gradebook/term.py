"""One class across its assignments: weighted averages, and who is falling behind."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.gradebook.book import Column
from grader.gradebook.entry import Entry
from grader.gradebook.scale import hundredths
from grader.records import CopyStatus
from grader.text import sorted_words

OUT_OF = 20.0
_LOW, _DROP, _MOST_MISSING = 10.0, 4.0, 1


@dataclass(frozen=True, eq=False)
class Weighted:
    title: str
    weight: float
    column: Column


@dataclass(frozen=True)
class Record:
    student: str
    assignments: Sequence[Weighted]  # The oldest first.
    entries: Sequence[Entry | None]  # None where the pupil is not listed.

    @cached_property
    def _marks(self) -> list[tuple[float, float]]:
        """Out of 20, with their weights. A copy that has no mark never counts for 0."""
        return [
            (entry.mark * OUT_OF / entry.out_of, assignment.weight)
            for assignment, entry in zip(self.assignments, self.entries, strict=True)
            if entry and entry.mark is not None and assignment.weight
        ]

    @cached_property
    def average(self) -> float | None:
        return _mean(self._marks)

    @property
    def missing(self) -> int:
        return sum(not entry or entry.status is CopyStatus.MISSING for entry in self.entries)

    @cached_property
    def worries(self) -> list[str]:
        before = _mean(self._marks[:-1])
        signs = {
            "low": self.average is not None and self.average < _LOW,
            "drop": before is not None and self._marks[-1][0] <= before - _DROP,
            "missing": self.missing > _MOST_MISSING,
        }
        return [name for name, holds in signs.items() if holds]


def records(assignments: Sequence[Weighted]) -> list[Record]:
    """A name is the same in any order, case and accents, unless that would join two pupils."""
    counts = (Counter(sorted_words(e.student) for e in a.column.entries) for a in assignments)
    shared = {"", *(name for count in counts for name in count if count[name] > 1)}
    rows: dict[tuple[str, str], list[Entry | None]] = {}
    for index, assignment in enumerate(assignments):
        for entry in assignment.column.entries:
            name = sorted_words(entry.student)
            key = name, entry.student if name in shared else ""
            rows.setdefault(key, [None] * len(assignments))[index] = entry
    return [Record(next(filter(None, row)).student, assignments, row) for row in rows.values()]


def _mean(marks: Iterable[tuple[float, float]]) -> float | None:
    marks = list(marks)
    total = sum(weight for _, weight in marks)
    return hundredths(sum(mark * weight for mark, weight in marks) / total) if total else None
