"""Adds to a result what the teacher marks: the pupil's written answers, and criteria on the code.

An answer is blank only if the copy holds no words of the pupil's that could be it.
"""

import keyword
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from grader.course import Exercise
from grader.course.exercise import HandQuestion
from grader.course.slots import Row, rows_of, slots_in
from grader.gradebook.marks import TO_MARK
from grader.handout.notebook import notebook_cells
from grader.handout.script import script
from grader.messages import Message
from grader.records import ByHand, Finding, QuestionResult, Result, Source, Status
from grader.text import fold

_LONGEST = 20_000  # Characters.
# How many words in a row may be an answer: near its label, or anywhere when the label is gone;
# and far from a label that is still there, where a name or a remark on the code is likelier.
_A_PHRASE, _A_SENTENCE = 3, 5
_UNREAD = ("judge.lost", "judge.unloadable")  # Then the code is not known to be missing.
_WORD = re.compile(r"[^\W_]++|[=(\[{]")


class HandMarking:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        cells = "\n".join(str(cell["source"]) for cell in notebook_cells(exercise))
        as_script, as_notebook = (map(_key, t.split("\n")) for t in (script(exercise), cells))
        self._handed = Counter(as_script) | Counter(as_notebook)

    def added_to(self, result: Result) -> Result:
        if (source := result.submission.source) is None:
            return result
        exercise = self._exercise
        copy = _Copy(source, exercise.written, self._handed)
        found = [
            _criterion(question, result, source)
            if question.about
            else _result(question, *copy.answer(question.name))
            for question in exercise.by_hand
        ]
        waiting = [question.name for question in found if question.status is Status.TO_MARK]
        is_unread = any(reason.key in _UNREAD for reason in result.review)
        if not result.questions and (is_unread or not waiting):
            return result
        lines = {q.name: q.line for q in exercise.questions}
        lines |= {q.name: q.line for q in exercise.by_hand}
        asked = (*(result.questions or _unanswered(exercise)), *found)
        result = replace(result, questions=tuple(sorted(asked, key=lambda q: lines[q.name])))
        return result.flagged(Message(TO_MARK, names=", ".join(waiting))) if waiting else result


class _Copy:
    def __init__(self, source: Source, names: list[str], handed: Counter[str]) -> None:
        self._rows = rows_of(source)
        # A line of the handout's that is there once more may be a choice, copied as the answer.
        seen = Counter(_key(row.text) for row in self._rows)
        self._handed = {key for key, count in seen.items() if key and count <= handed[key]}
        self._slots = list(slots_in(self._rows, names))
        self._taken = {n for slot in self._slots for n in range(slot.start, slot.stop)}
        self._near = {slot.start: list(self._after(slot.stop)) for slot in self._slots}

    def answer(self, name: str) -> tuple[str, bool]:
        """The text, and whether it may be something else than the answer."""
        slots = [slot for slot in self._slots if slot.name == name]
        texts = [slot.text for slot in slots]
        near = [self._text(self._near[slot.start]) for slot in slots]
        is_in_place = any(texts)
        if not is_in_place:
            claimed = self._taken.union(*self._near.values())
            others = (n for n in range(len(self._rows)) if n not in claimed)
            near += [self._text([n for n in others if self._may_be_it(n, bool(slots))])]
        text = "\n\n".join(dict.fromkeys(filter(None, [*texts, *near])))
        return text, bool(text) and not is_in_place

    def _after(self, start: int) -> Iterator[int]:
        """The pupil's own lines that follow a slot, up to the handout's or to some code."""
        is_in_a_string = False
        for index in range(start, len(self._rows)):
            row = self._rows[index]
            if index in self._taken or _key(row.text) in self._handed:
                return
            quotes = len(re.findall("\"\"\"|'''", row.text)) if row.is_code else 0
            is_text = not row.is_code or row.is_comment or is_in_a_string or quotes
            if row.text.strip() and not (is_text or _words_in_a_row(row) >= _A_PHRASE):
                return
            is_in_a_string ^= bool(quotes % 2)
            yield index

    def _may_be_it(self, index: int, has_a_label: bool) -> bool:
        row = self._rows[index]
        if not row.words.strip() or _key(row.text) in self._handed:
            return False
        if not has_a_label:
            return not row.is_code or row.is_comment or _words_in_a_row(row) >= _A_PHRASE
        if row.is_code:
            return not row.text[0].isspace() and _words_in_a_row(row) >= _A_SENTENCE
        return not re.match(r"\W*(nom|pr[ée]nom|classe|name|class)\b[^:]{0,20}:", row.text, re.I)

    def _text(self, indices: list[int]) -> str:
        return "\n".join(self._rows[index].words for index in indices).strip()


def _key(line: str) -> str:
    return fold(line.lstrip("# \t"))


def _words_in_a_row(row: Row) -> int:
    """Python's own words and signs break the run, unless it is a comment."""
    words = _WORD.findall(row.text.replace("_", ""))
    if row.is_comment:
        return len(words)
    runs = groupby(words, lambda word: word.isalpha() and not keyword.iskeyword(word))
    is_a_statement = bool(words) and words[0] in ("def", "class", "import", "from", "for", "assert")
    spaced = len(re.findall(r"\w ++\w", row.text)) + 1  # The items of a list have commas.
    longest = max((len(list(run)) for is_prose, run in runs if is_prose), default=0)
    return 0 if is_a_statement else min(longest, spaced)


def _criterion(question: HandQuestion, result: Result, source: Source) -> QuestionResult:
    code = next((q for q in result.questions if q.name == question.about), None)
    if code is None or code.status is Status.MISSING:
        return _result(question, "", False)
    first, last = code.lines or (1, source.text.count("\n") + 1)
    text = "\n".join(source.text.split("\n")[first - 1 : last])
    return replace(_result(question, text, code.lines is None), lines=code.lines)


def _result(question: HandQuestion, text: str, is_unsure: bool) -> QuestionResult:
    shown = text[:_LONGEST] + "…" * (len(text) > _LONGEST)
    return QuestionResult(
        question.name,
        Status.TO_MARK if text else Status.MISSING,
        0.0,
        question.points,
        by_hand=ByHand(question.prompt, shown, question.notes, question.about, is_unsure),
    )


def _unanswered(exercise: Exercise) -> Iterator[QuestionResult]:
    for q in exercise.questions:
        finding = Finding(Message("finding.untouched", name=q.name))
        yield QuestionResult(q.name, Status.MISSING, 0.0, q.points, finding, is_bonus=q.is_bonus)
