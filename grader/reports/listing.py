"""A pupil's code as HTML, with the lines at fault marked."""

import html
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise, zip_longest

from markupsafe import Markup

from grader.records import Passage, QuestionResult, Source

# A pasted image or table must not make the reports huge.
_LONGEST_LINE = 400
_LONGEST_LISTING = 60_000
_LONGEST_EXCERPT = 40
_GAP = '<li class="gap">⋯'
# It is found in the text, so that it is also left out of code that Python cannot read.
_DOCSTRING = re.compile(
    r""":[ \t]*\n([ \t]+r?(\"{3}|'{3})(?:(?!\2)[\s\S]){0,8000}\2[ \t]*)$""", re.MULTILINE
)


def excerpt(source: Source, question: QuestionResult, marks: Mapping[int, str] = {}) -> Markup:
    """The pupil's own code for a question. `marks` says what the mark on each line means."""
    spans = [*(question.finding.parts if question.finding else ()), question.lines or (0, -1)]
    count = len(_lines(source))
    numbers = {n for first, last in spans for n in range(first, min(last, count) + 1)}
    for line in marks.keys() - numbers:
        numbers |= set(range(max(1, line - 2), min(line + 2, count) + 1))
    own = sorted(numbers - _docstrings(source) | marks.keys())
    centre = next(iter(marks), question.lines[0] if question.lines else 0)
    start = max(0, min(bisect(own, centre) - _LONGEST_EXCERPT // 2, len(own) - _LONGEST_EXCERPT))
    shown = sorted({*own[start : start + _LONGEST_EXCERPT], *marks})
    if not shown:
        return Markup()
    cuts = {before for before, n in pairwise([0, *own]) if n not in shown and before in shown}
    return _code(source, shown, {*marks}, meanings=marks, cuts=cuts | {0} if start else cuts)


def listing(source: Source, marks: Mapping[int, str] = {}) -> Markup:
    return _code(source, range(1, len(_lines(source)) + 1), {*marks}, meanings=marks)


@lru_cache(maxsize=8)
def _docstrings(source: Source) -> set[int]:
    """The lines of the handout's statement, which its reader has already."""
    text, lines, line, position = source.text, set[int](), 1, 0
    for found in _DOCSTRING.finditer(text):
        line, position = line + text.count("\n", position, found.start(1)), found.start(1)
        lines.update(range(line, line + found[1].count("\n") + 1))
    return lines


def passage(source: Source, lines: Passage) -> Markup:
    return _code(source, lines.shown, {*lines.shared}, "shared")


@lru_cache(maxsize=8)  # Each question of a copy asks in turn.
def _lines(source: Source) -> list[tuple[str, int, str]]:
    """Each line's cell (as an attribute), its number in that cell, and its escaped text."""
    labels = [
        f' data-cell="{number}" data-name="{html.escape(source.cell_name(index))}"'
        for index, number in enumerate(source.cell_numbers)
    ]
    return [
        (label, number, line if len(line) <= _LONGEST_LINE else _shortened(line))
        for label, cell in zip_longest(labels, source.cells, fillvalue="")
        for number, line in enumerate(html.escape(cell, quote=False).split("\n"), 1)
    ]


def _shortened(escaped: str) -> str:
    return re.sub(r"&\w*$", "", escaped[:_LONGEST_LINE]) + "…"  # Never half an entity.


def _code(
    source: Source,
    numbers: Iterable[int],
    faults: Collection[int],
    style: str = "fault",
    *,
    meanings: Mapping[int, str] = {},
    cuts: Collection[int] = (),
) -> Markup:
    """Lines as lists, numbered as the pupil sees them: a notebook's start again in each cell.

    `cuts` are the lines after which some are left out, 0 standing for the start.
    """
    lines = _lines(source)
    cells = defaultdict(list)
    size = previous = 0
    for number in numbers:
        if 1 <= number <= len(lines) and size <= _LONGEST_LISTING:
            label, local, text = lines[number - 1]
            value = f' value="{local}"' if number != previous + 1 or previous in cuts else ""
            fault = f' class="{style}"' if number in faults else ""
            if meaning := meanings.get(number):
                fault += f' data-meaning="{html.escape(meaning)}"'
            before, after = _GAP * (0 in cuts and not previous), _GAP * (number in cuts)
            cells[label].append(f"{before}<li{value}{fault}>{text}{after}")
            size, previous = size + len(text) + 10, number
    lists = "".join(f"<ol{label}>{''.join(items)}</ol>" for label, items in cells.items())
    ending = "<p>…</p>" if size > _LONGEST_LISTING else ""
    return Markup(f'<div class="code">{lists}{ending}</div>')
