"""marks.csv and marks.xlsx: a row for each pupil, in the order of the class list."""

import io
from collections.abc import Iterable, Sequence

from grader import tables
from grader.gradebook.book import Column, Gradebook
from grader.gradebook.entry import Entry
from grader.gradebook.scale import hundredths
from grader.records import CopyStatus
from grader.reports.harmless import inert_cell, visible
from grader.reports.wording import Words

Cell = str | float | None


def rows(book: Gradebook, words: Words) -> list[list[Cell]]:
    header: list[Cell] = [words("student")]
    table: list[list[Cell]] = [[student] for student in book.rows]
    for column in book.columns:
        titles = _titles(column, words)
        header += [
            words.labelled(words.title(column), t) if book.columns[1:] else t for t in titles
        ]
        for row, entry in zip(table, column.entries, strict=True):
            row += _cells(entry, column, words)
    return [header, *table]


def _titles(column: Column, words: Words) -> list[str]:
    mark = f"{words('mark')} /{words.number(column.out_of)}"
    questions = [f"{column.label(*key)} {words.worth(q)}" for key, q in column.questions.items()]
    return [mark, words("state"), *questions, words("comment")]


def _cells(entry: Entry, column: Column, words: Words) -> list[Cell]:
    counted = entry.answers if entry.status is CopyStatus.GRADED else {}
    points = {key: hundredths(c.points(q)) for key, (c, q) in counted.items() if q not in c.to_mark}
    remarks = [*words.alerts(entry), *words.handing_in(entry), *words.teacher_summary(entry)]
    return [entry.mark, words.status(entry), *map(points.get, column.questions), " ".join(remarks)]


def csv_bytes(table: Iterable[Sequence[Cell]], words: Words) -> bytes:
    texts = (
        [words.number(c) if isinstance(c, float | int) else inert_cell(c or "") for c in row]
        for row in table
    )
    return tables.csv_bytes(texts, tables.delimiter_for(words.lang))


def xlsx_bytes(table: Sequence[Sequence[Cell]], words: Words) -> bytes:
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    data = io.BytesIO()
    with Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet(words("marks"))
        bold = book.add_format({"bold": True, "bottom": 1})
        for y, row in enumerate(table):
            for x, cell in enumerate(row):
                if isinstance(cell, float | int):
                    sheet.write_number(y, x, cell)
                elif cell:  # `write` would make a formula of `=1+1`.
                    sheet.write_string(y, x, visible(cell), None if y else bold)
        for x, column in enumerate(zip(*table, strict=True)):
            sheet.set_column(x, x, min(50, 3 + max(len(str(cell)) for cell in column)))
        sheet.freeze_panes(1, 1)
    return data.getvalue()
