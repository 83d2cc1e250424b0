"""A class's marks as a table that fits the terminal."""

from collections.abc import Iterator
from itertools import cycle, groupby

from rich.cells import cell_len

from grader.gradebook.book import Column
from grader.gradebook.entry import Entry
from grader.gradebook.marks import MarkedCopy
from grader.records import QuestionResult, Status
from grader.reports.harmless import one_line
from grader.reports.screen import BLANK, SHARE_STYLES, STATUS_STYLES, Line, line_width, paragraph
from grader.reports.wording import Words

_SIGNS = {"full": "+", "some": "~", "none": "0"}
_SIGN_WIDTH = 2
_LONGEST_NAME = 32


def class_table(column: Column, words: Words) -> Iterator[Line]:
    names = [one_line(entry.student) for entry in column.entries]
    label = words("student")
    total_heading = f"{words('mark')}/{words.number(column.out_of)}"
    room = line_width() - len(f"  {total_heading} {words('copy_review')}")
    longest = min(_LONGEST_NAME, room - _SIGN_WIDTH * len(column.questions))
    name_width = max(len(label), min(max(map(cell_len, names), default=0), longest))
    room -= name_width

    yield BLANK
    yield [(words.title(column), "bold")]
    # For want of room, the questions get numbers, and then their points become signs.
    headings = [column.label(*key) for key in column.questions]
    if sum(_widths(headings)) > room:
        codes = _codes(column)
        yield from paragraph("  ".join(map("{}={}".format, codes, headings)), "dim")
        headings = codes
    widths = _widths(headings)
    if signs := sum(widths) > room:
        yield from paragraph(words("signs"), "dim")
        headings = [code[-1] for code in _codes(column)]
        widths = [_SIGN_WIDTH] * len(headings)
    titles = "".join(map(str.rjust, headings, widths))
    yield [(f"{label:<{name_width}}{titles}  {total_heading}", "bold")]
    if column.questions and not signs:
        maxima = [f"{words.worth(question)} " for question in column.questions.values()]
        yield [(" " * name_width + "".join(map(str.rjust, maxima, widths)), "dim")]

    for name, entry in zip(names, column.entries, strict=True):
        if cell_len(name) > name_width:  # Cut short, two names could read the same.
            yield [(name, "")]
            name = ""
        yield [
            (name + " " * (name_width - cell_len(name)), ""),
            *_cells(entry, column, widths, words, signs=signs),
            (_total(entry, words, len(total_heading) + 2), STATUS_STYLES[entry.status]),
        ]
    yield from paragraph(words.statistics(column))
    if column.adjusted:
        yield from paragraph(words("star"), "dim")


def _codes(column: Column) -> list[str]:
    """`Q2` in overrides.csv counts within one exercise, so several exercises get other letters."""
    letters = cycle("ABCDEFGH" if column.assignment.exercises[1:] else "Q")
    exercises = groupby(exercise for exercise, _ in column.questions)
    return [
        f"{letter}{number}"
        for letter, (_, questions) in zip(letters, exercises, strict=False)
        for number, _ in enumerate(questions, 1)
    ]


def _widths(headings: list[str]) -> list[int]:
    return [max(len("12.34*"), len(heading)) + 1 for heading in headings]


def _cells(entry: Entry, column: Column, widths: list[int], words: Words, *, signs: bool) -> Line:
    cells = []
    for key, width in zip(column.questions, widths, strict=True):
        text = style = ""
        if key in entry.answers:
            copy, question = entry.answers[key]
            share = copy.share(question)
            text = _SIGNS[share] if signs else _points(copy, question, words)
            style = SHARE_STYLES[share]
            if question in copy.to_mark:
                text, style = "?" if signs else "? ", ""
        cells.append((text.rjust(width), style))
    return cells


def _points(copy: MarkedCopy, question: QuestionResult, words: Words) -> str:
    if copy.override(question.name).changes_points:
        return words.number(copy.points(question)) + "*"
    return "- " if question.status is Status.MISSING else words.number(question.score) + " "


def _total(entry: Entry, words: Words, width: int) -> str:
    if entry.mark is not None:
        return (words.number(entry.mark) + ("*" if entry.adjusted else " ")).rjust(width)
    text = "" if entry.provisional is None else f"({words.number(entry.provisional)})"
    return f"{text:>{width}} {words.status(entry)}"
