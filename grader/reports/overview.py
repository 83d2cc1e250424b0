"""What a class found hard: its figures, and its mistakes grouped by behaviour."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from grader.gradebook.book import Column, Gradebook
from grader.gradebook.entry import Entry
from grader.gradebook.marks import MarkedCopy
from grader.records import QuestionResult, Status
from grader.reports.wording import Words
from grader.text import words as words_of

BINS = 10
_LONGEST_VALUE = 60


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


@dataclass(frozen=True, eq=False)
class CommonMistake:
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
                counts[key][copy.share(question)] += question not in copy.to_mark
    return [Success(column.label(*key), **count) for key, count in counts.items()]


def filters(column: Column, words: Words) -> list[tuple[str, str]]:
    """The selectors of the grid's rows, with their names. Its third cell is the first question."""
    found = [("", words("all_copies"))]
    found += [(f".{status}", words(f"count_{status}")) for status in ("review", "missing")]
    for cell, key in enumerate(column.questions, 3):
        name = words("lost_points_on", name=column.label(*key))
        found.append((f":has(> :nth-child({cell}):is(.some, .none))", name))
    return found


def mistakes(column: Column) -> list[CommonMistake]:
    """Largest first. No answer is no mistake, nor is one that the teacher accepted."""
    groups = defaultdict(list)
    for entry in column.entries:
        for key, (copy, question) in entry.answers.items():
            answered = question.status is not Status.MISSING
            if answered and question.finding and not copy.succeeded(question):
                groups[key, question.behaviour or copy].append(Member(entry, copy, question))
    return [CommonMistake(members) for members in sorted(groups.values(), key=len, reverse=True)]


class Caption(NamedTuple):
    title: str
    detail: str


def captions(groups: list[CommonMistake], words: Words) -> dict[CommonMistake, Caption]:
    """Several mistakes may break one rule: each also says what it gives, so that they differ."""
    found, uses = {}, Counter[tuple[str, str, str]]()
    for group in groups:
        question = group.example.question
        finding = question.finding
        assert finding
        title = words.render(finding.hints[0]) if finding.hints else finding.rule
        outcome = finding.got or finding.printed or words.headline(question)
        detail = " → ".join(_short(part) for part in (finding.call, outcome) if part)
        if not title:
            title, detail = words.headline(question), detail if finding.got else ""
        uses[question.name, title, detail] += 1
        if (number := uses[question.name, title, detail]) > 1:
            detail = f"{detail} {words('other_way', number=number)}".strip()
        found[group] = Caption(title, detail)
    return found


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"


def name_words(book: Gradebook) -> str:
    """What to hide in pupils' code. A file's name may also hold the exercise's."""
    asked = (name for column in book.columns for key in column.questions for name in key)
    ours = {word for name in asked for word in words_of(name)}
    found = {*words_of(" ".join(book.rows))} - ours
    return " ".join(sorted(word for word in found if word[1:] and not word.isdigit()))
