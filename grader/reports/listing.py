"""A pupil's code as HTML, with the lines at fault marked."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest

from markupsafe import Markup

from grader.records import Passage, QuestionResult, Source

# A pasted image or table must not make the reports huge.
_LONGEST_LINE = 400
_LONGEST_LISTING = 60_000
_LONGEST_EXCERPT = 40


def excerpt(source: Source, question: QuestionResult) -> Markup:
    """The pupil's definition, and the line at fault even if it lies elsewhere."""
    line = question.finding.line if question.finding else None
    first, last = question.lines or (0, -1)
    numbers = set(range(first, min(last + 1, first + _LONGEST_EXCERPT)))
    if line and line not in numbers:
        numbers |= set(range(line - 2, line + 3))
    return _code(source, sorted(numbers), {line}) if numbers else Markup()


def listing(source: Source, questions: Sequence[QuestionResult]) -> Markup:
    numbers = range(1, len(_lines(source)) + 1)
    return _code(source, numbers, {q.finding.line for q in questions if q.finding})


def passage(source: Source, lines: Passage) -> Markup:
    return _code(source, lines.shown, {*lines.shared}, "shared")


@lru_cache(maxsize=8)  # Each question of a copy asks in turn.
def _lines(source: Source) -> list[tuple[str, int, str]]:
    """Each line's cell (as an attribute), its number in that cell, and its escaped text."""
    labels = [f' data-cell="{number}"' for number in source.cell_numbers]
    return [
        (label, number, line if len(line) <= _LONGEST_LINE else _shortened(line))
        for label, cell in zip_longest(labels, source.cells, fillvalue="")
        for number, line in enumerate(html.escape(cell, quote=False).split("\n"), 1)
    ]


def _shortened(escaped: str) -> str:
    return re.sub(r"&\w*$", "", escaped[:_LONGEST_LINE]) + "…"  # Never half an entity.


def _code(
    source: Source, numbers: Iterable[int], faults: set[int | None], style: str = "fault"
) -> Markup:
    """Lines as lists, numbered as the pupil sees them: a notebook's start again in each cell."""
    lines = _lines(source)
    cells = defaultdict(list)
    size = previous = 0
    for number in numbers:
        if 1 <= number <= len(lines) and size <= _LONGEST_LISTING:
            label, local, text = lines[number - 1]
            value = f' value="{local}"' if number != previous + 1 else ""
            fault = f' class="{style}"' if number in faults else ""
            cells[label].append(f"<li{value}{fault}>{text}")
            size, previous = size + len(text) + 10, number
    lists = "".join(f"<ol{label}>{''.join(items)}</ol>" for label, items in cells.items())
    ending = "<p>…</p>" if size > _LONGEST_LISTING else ""
    return Markup(f'<div class="code">{lists}{ending}</div>')
