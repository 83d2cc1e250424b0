"""A class's marks as a table that fits the terminal."""

from collections.abc import Iterator

from rich.cells import cell_len

from grader.records import QuestionResult, Status
from grader.reports.harmless import one_line
from grader.reports.marks import Copy, Sheet
from grader.reports.screen import BLANK, SHARE_STYLES, STATUS_STYLES, Line, line_width, paragraph
from grader.reports.wording import Words

_SIGNS = {"full": "+", "some": "~", "none": "0"}
_SIGN_WIDTH = 2
_LONGEST_NAME = 32


def class_table(sheet: Sheet, words: Words) -> Iterator[Line]:
    names = [one_line(copy.student) for copy in sheet.copies]
    label = words("student")
    total_heading = f"{words('mark')}/{words.number(sheet.out_of)}"
    room = line_width() - len(f"  {total_heading} {words('copy_review')}")
    longest = min(_LONGEST_NAME, room - _SIGN_WIDTH * len(sheet.questions))
    name_width = max(len(label), min(max(map(cell_len, names)), longest))
    room -= name_width

    yield BLANK
    yield [(words.title(sheet), "bold")]
    # For want of room, the questions get numbers, and then their points become signs.
    headings = [question.name for question in sheet.questions]
    if sum(_widths(headings)) > room:
        key = [f"Q{number}={name}" for number, name in enumerate(headings, 1)]
        yield from paragraph("  ".join(key), "dim")
        headings = [f"Q{number}" for number in range(1, len(headings) + 1)]
    widths = _widths(headings)
    if signs := sum(widths) > room:
        yield from paragraph(words("signs"), "dim")
        headings = [str(number % 10) for number in range(1, len(headings) + 1)]
        widths = [_SIGN_WIDTH] * len(headings)
    columns = "".join(map(str.rjust, headings, widths))
    yield [(f"{label:<{name_width}}{columns}  {total_heading}", "bold")]
    if sheet.questions and not signs:
        maxima = [f"/{words.number(question.max_score)} " for question in sheet.questions]
        yield [(" " * name_width + "".join(map(str.rjust, maxima, widths)), "dim")]

    for name, copy in zip(names, sheet.copies, strict=True):
        if cell_len(name) > name_width:  # Cut short, two names could read the same.
            yield [(name, "")]
            name = ""
        yield [
            (name + " " * (name_width - cell_len(name)), ""),
            *_cells(copy, widths, words, signs=signs),
            (_total(copy, words, len(total_heading) + 2), STATUS_STYLES[copy.status]),
        ]
    yield from paragraph(words.statistics(sheet))
    if sheet.adjusted:
        yield from paragraph(words("star"), "dim")


def _widths(headings: list[str]) -> list[int]:
    return [max(len("12.34*"), len(heading)) + 1 for heading in headings]


def _cells(copy: Copy, widths: list[int], words: Words, *, signs: bool) -> Line:
    if not copy.result.questions:
        return [(" " * sum(widths), "")]
    cells = []
    for question, width in zip(copy.result.questions, widths, strict=False):
        share = copy.share(question)
        text = _SIGNS[share] if signs else _points(copy, question, words)
        cells.append((text.rjust(width), SHARE_STYLES[share]))
    return cells


def _points(copy: Copy, question: QuestionResult, words: Words) -> str:
    if copy.override(question.name).points is not None:
        return words.number(copy.points(question)) + "*"
    return "- " if question.status is Status.MISSING else words.number(question.score) + " "


def _total(copy: Copy, words: Words, width: int) -> str:
    if copy.mark is not None:
        return (words.number(copy.mark) + ("*" if copy.adjusted else " ")).rjust(width)
    text = "" if copy.scaled is None else f"({words.number(copy.scaled)})"
    return f"{text:>{width}} {words.status(copy)}"
