"""The questions that wait for the teacher's ruling, each with the copies that it would settle."""

from collections.abc import Iterable
from dataclasses import dataclass

from grader.gradebook.entry import Entry
from grader.gradebook.marks import DISPUTED
from grader.records import CopyStatus, Difference, Gap


@dataclass(frozen=True)
class SharedAnswer:
    got: str
    gap: Gap
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Dispute:
    exercise: str
    question: str
    call: str
    expected: str
    line: str  # The test to paste into checks.py, if the copies are wrong.
    answers: tuple[SharedAnswer, ...]  # The most frequent first.

    @property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys(entry for answer in self.answers for entry in answer.entries))


def open_disputes(entries: Iterable[Entry], further: bool = False) -> list[Dispute]:
    """By question, the largest first. A copy that the teacher has confirmed is in none."""
    found: dict[tuple[str, str, str], list[tuple[Entry, Difference]]] = {}
    for entry in (entry for entry in entries if entry.status is CopyStatus.REVIEW):
        for copy in entry.copies_to_review:
            for question in copy.disputed:
                for one in (one for one in question.differences if one.is_further == further):
                    key = copy.exercise, question.name, one.line
                    found.setdefault(key, []).append((entry, one))
    disputes = [
        Dispute(exercise, name, own[0][1].call, own[0][1].expected, line, _answers(own))
        for (exercise, name, line), own in found.items()
    ]
    return sorted(disputes, key=lambda d: (d.exercise, d.question, -len(d.entries), d.line))


def _answers(differences: list[tuple[Entry, Difference]]) -> tuple[SharedAnswer, ...]:
    groups: dict[tuple[str, Gap], dict[Entry, None]] = {}
    for entry, one in differences:
        groups.setdefault((one.got, one.gap), {})[entry] = None
    answers = (SharedAnswer(got, gap, tuple(entries)) for (got, gap), entries in groups.items())
    return tuple(sorted(answers, key=lambda answer: -len(answer.entries)))


def is_only_disputed(entry: Entry) -> bool:
    reasons = {reason.key for copy in entry.copies for reason in copy.reasons}
    is_mixed = any(attempt.is_mixed for attempt in entry.attempts)
    return reasons == {DISPUTED} and not is_mixed and not entry.has_changed
