"""Adds to a result what the teacher marks: the pupil's written answers, and criteria on the code.

An answer is blank only if the copy holds no words of the pupil's that could be it.
"""

import keyword
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, takewhile

from grader.course import Exercise
from grader.course.exercise import HandQuestion
from grader.course.slots import Row, Slot, rows_of, slots_in
from grader.gradebook.marks import TO_MARK
from grader.handout.notebook import notebook_cells
from grader.handout.script import script
from grader.messages import LANGUAGES, Message, catalogue
from grader.records import ByHand, Finding, QuestionResult, Result, Source, Status
from grader.source.starters import remarks
from grader.text import fold, squash

_LONGEST = 20_000  # Characters.
# How many words in a row may be an answer: anywhere when the label is gone;
# and in a line of code, where a message is likelier.
_A_PHRASE, _A_SENTENCE = 3, 5
_UNREAD = ("judge.lost", "judge.unloadable")  # Then the code is not known to be missing.
_QUOTES = ('"""', "'''", '"', "'")
_WORD = re.compile(r"[^\W_]++|[=(\[{]")
_DEFINES = re.compile(r"(?:def|class) ++(\w++)|(\w++) *+(?::[^=]*+)?=(?!=)")
_IMPORT = re.compile(r"import \w|from [\w.]++ import ")
# Comments that are code, or an editor's.
_SET_ASIDE = re.compile(r"[#\s]*+(print\(|(assert|return|import|def) |pass\s*$|!/|.*coding:)")
_TOLD = re.compile(r"""print\(["'][^\w"']*+\w[^"']*+["']\)|(\w++) *+=.++""")
_CHOICE = re.compile(r"\s*(?:[-*+]|\w[.)]) ")
_IDENTITY = re.compile(r"\W*(nom|pr[ée]nom|classe|name|class)\b[^:]{0,20}:", re.I)


class HandMarking:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        cells = "\n".join(str(cell["source"]) for cell in notebook_cells(exercise))
        as_script, as_notebook = (map(_key, t.split("\n")) for t in (script(exercise), cells))
        self._handed = Counter(as_script) | Counter(as_notebook)
        self._remarks = {_key(remark) for _, remark in remarks(script(exercise))}

    def added_to(self, result: Result) -> Result:
        if (source := result.submission.source) is None:
            return result
        exercise = self._exercise
        copy = _AnswerFinder(source, exercise, self._handed, self._remarks)
        found = [
            _criterion(question, result, source)
            if question.about
            else _result(question, *copy.answer(question))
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


class _AnswerFinder:
    def __init__(
        self, source: Source, exercise: Exercise, handed: Counter[str], handed_remarks: set[str]
    ) -> None:
        self._rows = rows_of(source)
        # A line of the handout's that is there once more may be a choice, copied as the answer.
        seen = Counter(_key(row.text) for row in self._rows)
        self._handed = {key for key, count in seen.items() if key and count <= handed[key]}
        self._slots = list(slots_in(self._rows, exercise.written))
        self._taken = {n for slot in self._slots for n in range(slot.start, slot.stop)}
        self._asked = {name for q in exercise.questions for name in q.names}
        self._named = {*map(squash, exercise.written)}
        self._code = _code_of(self._rows, self._asked)
        self._code_cells = {r.cell for r in self._rows if r.text.strip() and not r.is_comment}
        self._asides = {*_asides_of(self._rows)}
        self._remarked = {*_remarked(self._rows, handed_remarks)}
        self._near = {slot.start: list(self._after(slot.stop)) for slot in self._slots}

    def answer(self, question: HandQuestion) -> tuple[str, bool]:
        """The text, and whether it may be something else than the answer."""
        slots = [slot for slot in self._slots if slot.name == question.name]
        texts = [slot.text for slot in slots]
        near = [self._text(self._near[slot.start]) for slot in slots]
        is_in_place = any(texts)
        if not is_in_place:
            above = [list(self._above(slot.start))[::-1] for slot in slots]
            claimed = self._taken.union(*self._near.values(), *above)
            others = (n for n in range(len(self._rows)) if n not in claimed)
            near += map(self._text, above)
            near += [self._text([n for n in others if self._may_be_it(n, bool(slots))])]
            near += [] if slots else [self._text(list(self._below(question)))]
        text = "\n\n".join(dict.fromkeys(filter(None, [*texts, *near])))
        # Whoever removed the invitation meant to answer, perhaps where we cannot tell.
        begun = (self._rows[slot.start].words for slot in slots if not self._invites(slot))
        text = text or next(begun, "") or (self._choices_left(question) if slots else "")
        return text, bool(text) and not is_in_place

    def _below(self, question: HandQuestion) -> Iterator[int]:
        """The pupil's lines under the question's last one, where its label used to be."""
        last = _key(question.prompt.strip().rpartition("\n")[2])
        for index, row in enumerate(self._rows if last else ()):
            if _key(row.text) == last:
                yield from self._after(index + 1)

    def _choices_left(self, question: HandQuestion) -> str:
        """Of a list in the question, if the pupil has struck some out."""
        choices = [line for line in question.prompt.split("\n") if _CHOICE.match(line)]
        left = [line for line in choices if _key(line) in self._handed]
        return "\n".join(left) if len(left) < len(choices) else ""

    def _invites(self, slot: Slot) -> bool:
        rows = (*range(slot.start, slot.stop), *self._near[slot.start])
        invitations = [catalogue(lang, "handout")["write_here"] for lang in LANGUAGES]
        return any(words in self._rows[n].text for n in rows for words in invitations)

    def _is_handed(self, index: int) -> bool:
        row = self._rows[index]
        return bool(row.words.strip()) and _key(row.text) in self._handed

    def _after(self, start: int) -> Iterator[int]:
        """The pupil's own lines that follow a slot, up to the handout's or to a question."""
        is_in_code = False
        for index in range(start, len(self._rows)):
            if index in self._taken or self._is_handed(index):
                return
            if self._code.get(index) in self._asked:
                return
            # An indented comment belongs to the code that it stands in.
            if index in self._code or not self._rows[index].text[:1].isspace():
                is_in_code = index in self._code or (is_in_code and not self._rows[index].text)
            if not is_in_code:
                yield index

    def _above(self, label: int) -> Iterator[int]:
        """The pupil's comments next to a label or to its question, from the nearest."""
        is_touching = True
        for index in reversed(range(label)):
            row = self._rows[index]
            if not row.text.strip():
                is_touching = False
            elif index in self._taken or not row.is_code or row.text[0].isspace():
                return
            elif self._is_handed(index):
                if not (is_touching and row.is_comment):
                    return
            elif not row.is_comment and (index in self._code or not is_touching):
                return
            elif not _IDENTITY.match(row.text):
                yield index

    def _may_be_it(self, index: int, has_a_label: bool) -> bool:
        row = self._rows[index]
        if not row.words.strip() or _key(row.text) in self._handed:
            return False
        if index in self._remarked:
            return True
        if not has_a_label:
            is_remarked = "#" in row.text and index not in self._code
            is_prose = not row.is_code or _words_in_a_row(row) >= _A_PHRASE
            return is_prose or is_remarked
        is_among_code = row.is_code and row.cell in self._code_cells
        if is_among_code and index not in self._asides:
            told = _TOLD.fullmatch(row.text.rstrip())
            if told and index not in self._code and (not told[1] or squash(told[1]) in self._named):
                return True
            return _words_in_a_row(row) >= _A_SENTENCE
        return not _IDENTITY.match(row.text)

    def _text(self, indices: list[int]) -> str:
        return "\n".join(self._rows[index].words for index in indices).strip()


def _code_of(rows: list[Row], asked: set[str]) -> dict[int, str]:
    """The rows that serve a question of code, with the name that each helps to define."""
    blocks: dict[str, list[int]] = {}
    name = ""
    for index, row in enumerate(rows):
        if not row.is_code or not row.text.strip() or row.is_comment:
            continue
        if row.text[0] not in " \t)]}":
            found = _DEFINES.match(row.text)
            name = found[1] or found[2] if found else "import" * bool(_IMPORT.match(row.text))
        if name:
            blocks.setdefault(name, []).append(index)
    code: dict[int, str] = {}
    pending = [*asked, "import"]
    while pending:
        for index in blocks.pop(name := pending.pop(), ()):
            code[index] = name
            pending += re.findall(r"\w+", rows[index].text.partition("#")[0])
    return code


def _remarked(rows: list[Row], handed: set[str]) -> Iterator[int]:
    """The rows with a comment or a docstring of the pupil's, other than a name atop the file."""
    head = len([*takewhile(lambda row: row.is_comment and _key(row.text) not in handed, rows)])
    for _, cell in groupby(enumerate(rows), lambda pair: pair[1].cell):
        code = [(index, row.text) for index, row in cell if row.is_code]
        for line, remark in remarks("\n".join(text for _, text in code)):
            is_words = re.search(r"\w", remark) and not _SET_ASIDE.match(remark)
            is_own = _key(remark) not in handed and not _IDENTITY.match(remark)
            is_signed = code[line][0] < head and _is_a_signature(remark)
            if is_words and is_own and not is_signed:
                yield code[line][0]


def _is_a_signature(remark: str) -> bool:
    """As `Exemple Un, 1G3` is."""
    words = re.split(r"[ ,-]+", remark.strip("# \t"))
    return len(words) > 1 and all(w[1:] and w.isalnum() and not w[0].islower() for w in words)


def _asides_of(rows: list[Row]) -> Iterator[int]:
    """Comments and strings that stand apart. Others head the file or some code, as a title does."""
    is_in_a_string, run = False, list[int]()
    for index, row in enumerate([*rows, Row("", 0, False)]):
        is_quoted = is_in_a_string or row.text.startswith(_QUOTES)
        if is_quoted or row.text.startswith("#"):
            is_in_a_string ^= is_quoted and sum(map(row.text.count, _QUOTES[:2])) % 2 == 1
            run.append(index)
        else:
            yield from run if run and run[0] and not (row.is_code and row.text.strip()) else ()
            run = []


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
