"""Which pupil, copy and question a row of overrides.csv is about. It is never guessed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache

from grader.gradebook.entry import WHOLE_MARK, Entry
from grader.gradebook.marks import Marked, MarkedCopy
from grader.records import QuestionResult, Submission
from grader.reports.harmless import inert_cell
from grader.store.override_row import OverrideRow, reads_as_a_mark
from grader.text import fold, sorted_words, squash


class Pupils:
    def __init__(self, submissions: Iterable[Submission]) -> None:
        self._names = list(dict.fromkeys(submission.student for submission in submissions))
        self._by_spelling: dict[tuple[int, str], list[str]] = defaultdict(list)
        for name in self._names:
            for spelling in _spellings(name):
                self._by_spelling[spelling].append(name)

    def of(self, row: OverrideRow) -> list[str]:
        """Those whom the row may name. A name alone says nothing, and may be one who has left."""
        found = self.named(row.student)
        if not found and self._holds_a_whole_row(row.student):
            raise row.error("one_cell", text=row.student)
        if found or not row.says_something:
            return found
        if close := get_close_matches(row.student, self._names, n=1):
            raise row.error("nobody_close", name=row.student, close=close[0])
        raise row.error("nobody", name=row.student)

    def named(self, text: str) -> list[str]:
        keys = (key for key in _spellings(text) if key in self._by_spelling)
        return next((self._by_spelling[key] for key in keys), [])

    def _holds_a_whole_row(self, cell: str) -> bool:
        first, *others = re.split(r"[;,\t|]", cell)
        name, _, last = cell.rpartition(" ")
        has_mark = reads_as_a_mark(last) and self.named(name)
        return bool(has_mark or others[1:] or (others and self.named(first)))


@lru_cache(4096)  # Each row asks, at each mark that is saved.
def _spellings(name: str) -> list[tuple[int, str]]:
    """From the strictest reading of a name to the loosest: its words in any order."""
    spellings = [inert_cell(name).strip(), fold(name), sorted_words(name)]
    return [(rank, spelling) for rank, spelling in enumerate(spellings) if spelling]


def file_meant(row: OverrideRow, own: Sequence[Submission]) -> Submission:
    """The one of the pupil's files that is to be graded as another exercise."""
    own = [submission for submission in own if submission.origin]
    found = [s for s in own if fold(row.exercise) in _spelt(s.exercise or "?", s.attempt)] or own
    if not found:
        raise row.error("grade_as_nothing")
    if len({(submission.attempt, submission.origin) for submission in found}) > 1:
        copies = ", ".join(f"{s.student} / {s.exercise or '?'} ({s.attempt})" for s in found)
        raise row.error("several", name=row.student, copies=copies)
    return found[0]


def _spelt(exercise: str, attempt: int) -> tuple[str, str]:
    return fold(exercise), fold(f"{exercise} ({attempt})")


def target(row: OverrideRow, entries: Sequence[Entry], remembered: str) -> tuple[Entry, Marked]:
    """Among its pupil's entries. A row stays with the place that it first applied to."""
    found = _settled(row, entries) if row.grade_as else _named(row, entries, remembered)
    if row.question:
        copies = [(e, c) for e, layer in found for c in e.copies if layer in (e, c)]
        found = [*([(e, c) for e, c in copies if _questions(row, c)] or copies[:1])]
    if len(found) > 1:
        listed = ", ".join(f"{e.student} / {exercise_cell(e, layer) or '?'}" for e, layer in found)
        raise row.error("several", name=row.student, copies=listed)
    return found[0]


def _settled(row: OverrideRow, entries: Sequence[Entry]) -> list[tuple[Entry, Marked]]:
    found: list[tuple[Entry, Marked]] = [
        (entry, copy)
        for entry in entries
        for copy in entry.copies
        if copy.result.submission.is_settled and fold(copy.exercise) == fold(row.grade_as)
    ]
    if not found:
        raise row.error("grade_as_needs_run")
    return found


def _named(
    row: OverrideRow, entries: Sequence[Entry], remembered: str
) -> list[tuple[Entry, Marked]]:
    if found := [
        (e, layer) for e in entries for layer in e.layers if layer.place == remembered != ""
    ]:
        return found
    wanted = row.exercise or remembered.removeprefix(WHOLE_MARK)
    if not wanted:
        own = [entry for entry in entries if any(copy.is_recognised for copy in entry.copies)]
        return [(entry, entry.whole) for entry in own or entries]
    if found := [(entry, layer) for entry in entries for layer in called(wanted, entry)]:
        return found
    raise row.error("exercise", name=row.student, exercise=wanted)


def called(name: str, entry: Entry) -> Iterator[Marked]:
    """What an `exercise` cell means in this entry."""
    assignment, wanted = entry.assignment, fold(name)
    is_empty = not any(copy.is_recognised for copy in entry.copies)
    # With nothing to go by, the teacher knows best which exercise or version it is.
    is_open = is_empty and not entry.is_composite
    aliases = [assignment.name, *(assignment.exercises if is_open else ())]
    if wanted in map(fold, aliases) or (is_open and not assignment.name):
        yield entry.whole
        return
    for copy in entry.copies:
        if wanted in _spelt(copy.exercise, copy.attempt):
            yield copy


def exercise_cell(entry: Entry, layer: Marked) -> str:
    """What names it in the `exercise` column."""
    if not isinstance(layer, MarkedCopy):
        return entry.assignment.name
    return f"{layer.exercise} ({layer.attempt})" if entry.attempts[1:] else layer.exercise


def question(row: OverrideRow, copy: MarkedCopy) -> QuestionResult:
    if copy.result.score is None:
        raise row.error("no_questions")
    matches = _questions(row, copy)
    if len(matches) != 1:
        names = ", ".join(question.name for question in copy.result.questions)
        raise row.error("question", question=row.question, questions=names)
    return matches[0]


def _questions(row: OverrideRow, copy: MarkedCopy) -> list[QuestionResult]:
    questions = copy.result.questions
    return [q for q in questions if q.name == row.question] or [
        q
        for number, q in enumerate(questions, 1)
        if squash(row.question) in (squash(q.name), f"q{number}", squash(copy.exercise + q.name))
    ]
