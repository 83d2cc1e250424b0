"""A question's answers, those that are the same but for names, comments and layout as one."""

import keyword
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.desk.shelf import key_of
from grader.desk.waiting import is_unmatched
from grader.gradebook.entry import Entry
from grader.gradebook.marks import Decision, MarkedCopy
from grader.records import QuestionResult, Status
from grader.store.edits import Comment, Target, comment_of
from grader.store.snapshot import Snapshot

_NAME = re.compile(rf"\b(?!(?:{'|'.join(keyword.kwlist)})\b)[^\W\d]\w*")


class PupilAnswer(NamedTuple):
    entry: Entry
    copy: MarkedCopy
    question: QuestionResult

    @property
    def target(self) -> Target:
        return Target(self.entry, self.copy, self.question.name)

    @property
    def is_blank(self) -> bool:
        """A definition under a near name is something to read."""
        finding = self.question.finding
        return self.question.status is Status.MISSING and not (finding and finding.line)

    @property
    def awaits_points(self) -> bool:
        has_points = self.copy.override(self.question.name).changes_points
        return self.question.status is Status.TO_MARK and not has_points

    @property
    def is_done(self) -> bool:
        if self.question.status is Status.TO_MARK:
            return self.question not in self.copy.to_mark
        override = self.copy.overrides.get(self.question.name)
        return not override.outdated if override else self.is_blank

    @property
    def is_open(self) -> bool:
        """A total set by hand would hide its points, and a copy with no pupil has no row yet."""
        totals = (layer.override().points for layer in (self.copy, self.entry))
        is_final = any(total not in (None, Decision.CONFIRMED) for total in totals)
        return not (is_final or is_unmatched(self.entry))


@dataclass(frozen=True, eq=False)
class AnswerGroup:
    answers: Sequence[PupilAnswer]  # The first is shown.

    @cached_property
    def key(self) -> str:
        return answer_key(self.answers[0])

    @cached_property
    def seen(self) -> str:
        """A form gives it back, so that no mark reaches an answer that its page did not hold."""
        return key_of(*((a.entry.student, a.copy.place, a.copy.version) for a in self.answers))

    @cached_property
    def is_done(self) -> bool:
        return all(answer.is_done for answer in self.answers)

    @cached_property
    def awaits_points(self) -> bool:
        return any(answer.awaits_points for answer in self.answers)

    @cached_property
    def points(self) -> list[float]:
        return sorted({round(a.copy.points(a.question), 6) for a in self.answers})

    def targets(self, line: int | None = None) -> list[Target]:
        """`line` is one of the first answer's."""
        first = self.answers[0]
        return [
            answer.target._replace(line=line and _same_line(first, line, answer))
            for answer in self.answers
        ]

    def comments(self, now: Snapshot) -> dict[Comment, int]:
        """How many of its answers have each."""
        counts: dict[Comment, int] = defaultdict(int)
        for answer in self.answers:
            for comment in {*comments_on(now, answer)}:
                counts[comment] += 1
        return dict(counts)


@dataclass(frozen=True, eq=False)
class Pile:
    """All the answers to one question."""

    key: str
    label: str
    answers: Sequence[PupilAnswer]

    @property
    def question(self) -> QuestionResult:
        return self.answers[0].question

    @cached_property
    def groups(self) -> list[AnswerGroup]:
        """The largest first, and the blank ones last."""
        alike = defaultdict(list)
        for answer in self.answers:
            if answer.is_open:
                alike[_likeness(answer)].append(answer)
        ordered = sorted(alike.values(), key=lambda same: (same[0].is_blank, -len(same)))
        return [*map(AnswerGroup, ordered)]

    @cached_property
    def left(self) -> list[int]:
        return [index for index, group in enumerate(self.groups) if not group.is_done]

    @cached_property
    def places(self) -> dict[str, tuple[int, PupilAnswer]]:
        """Each answer by its key, with the position of its group."""
        numbered = enumerate(self.groups)
        return {answer_key(a): (index, a) for index, group in numbered for a in group.answers}

    def next_left(self, after: int = -1) -> AnswerGroup | None:
        index = next((i for i in self.left if i > after), self.left[0] if self.left else None)
        return None if index is None else self.groups[index]


def answer_key(answer: PupilAnswer) -> str:
    return key_of(answer.entry.student, answer.copy.place)


def pile_key(copy: MarkedCopy, question: QuestionResult) -> str:
    return key_of(copy.exercise, question.name)


def piles(now: Snapshot) -> dict[str, Pile]:
    found = defaultdict(list)
    for entry in now.book.entries:
        for copy in entry.copies:
            for question in copy.result.questions:
                found[copy.exercise, question.name].append(PupilAnswer(entry, copy, question))
    is_mixed = len({exercise for exercise, _ in found}) > 1
    made = (
        Pile(key_of(*key), ".".join(key) if is_mixed else key[1], answers)
        for key, answers in found.items()
    )
    return {pile.key: pile for pile in made}


def comments_on(now: Snapshot, answer: PupilAnswer) -> Iterator[Comment]:
    return (comment_of(r) for r in now.rows_about(answer.copy, answer.question.name) if r.line)


def comments_in_use(now: Snapshot, pile: Pile) -> dict[Comment, int]:
    return AnswerGroup(pile.answers).comments(now)


def _likeness(answer: PupilAnswer) -> object:
    """The code's form comes from the worker. What the judge saw of it must be equal too."""
    question, submission = answer.question, answer.copy.result.submission
    if answer.is_blank:
        return None
    if by_hand := question.by_hand:
        # A criterion may well be about names, comments or layout.
        return (by_hand.text if by_hand.about else " ".join(by_hand.text.split())) or answer.entry
    code = question.form or (submission.source and submission.source.cells)
    seen = question.status, question.score, question.behaviour, question.differences
    return code, seen, (*submission.helpers.items(),)


def _same_line(shown: PupilAnswer, line: int, other: PupilAnswer) -> int | None:
    """The line that reads the same but for its names. In doubt, the comment goes on no line."""
    if other.copy.source == shown.copy.source:
        return line
    first, last = shown.question.lines or (0, 0)
    own, theirs = (_outlines(answer, first <= line <= last) for answer in (shown, other))
    ours, same = ([n for n, text in lines.items() if text == own[line]] for lines in (own, theirs))
    return same[ours.index(line)] if own[line] and len(ours) == len(same) else None


def _outlines(answer: PupilAnswer, in_definition: bool) -> dict[int, str]:
    lines = answer.copy.source.text.split("\n") if answer.copy.source else []
    first, last = (in_definition and answer.question.lines) or (1, len(lines))
    return {
        number: "".join(_NAME.sub("_", text.partition("#")[0]).split())
        for number, text in enumerate(lines[first - 1 : last], first)
    }
