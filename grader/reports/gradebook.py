"""marks.csv and marks.xlsx: a row for each pupil, in the order of the class list."""

import csv
import io
from collections.abc import Iterable, Sequence

from grader.records import CopyStatus
from grader.reports.harmless import inert_cell, visible
from grader.reports.marks import Copy, Sheet, sheets
from grader.reports.scale import hundredths
from grader.reports.wording import Words

Cell = str | float | None


def rows(copies: Sequence[Copy], words: Words) -> list[list[Cell]]:
    header: list[Cell] = [words("student")]
    table: dict[str, list[Cell]] = {copy.student: [copy.student] for copy in copies}
    unrecognised = {copy.student for copy in copies if not copy.exercise and copy.mark is None}
    all_sheets = sheets(copies)
    for sheet in all_sheets:
        titles = _titles(sheet, words)
        several = len(all_sheets) > 1
        header += [words.labelled(words.title(sheet), t) if several else t for t in titles]
        by_student = {copy.student: copy for copy in sheet.copies}
        for student, row in table.items():
            if student in by_student:
                row += _cells(by_student[student], sheet, words)
            else:
                status = words("copy_review" if student in unrecognised else "copy_missing")
                row += [None, status if sheet.exercise else None, *[None] * (len(titles) - 2)]
    return [header, *table.values()]


def _titles(sheet: Sheet, words: Words) -> list[str]:
    mark = f"{words('mark')} /{words.number(sheet.out_of)}"
    questions = [f"{q.name} /{words.number(q.max_score)}" for q in sheet.questions]
    return [mark, words("state"), *questions, words("comment")]


def _cells(copy: Copy, sheet: Sheet, words: Words) -> list[Cell]:
    counted = copy.result.questions if copy.status is CopyStatus.GRADED else ()
    points = {question.name: hundredths(copy.points(question)) for question in counted}
    remarks = [*words.alerts(copy), *words.handing_in(copy), *words.teacher_summary(copy)]
    return [
        copy.mark,
        words.status(copy),
        *(points.get(question.name) for question in sheet.questions),
        " ".join(remarks),
    ]


def csv_bytes(table: Iterable[Sequence[Cell]], words: Words) -> bytes:
    """As a spreadsheet in that language opens it by a double click; the BOM is for Excel."""
    text = io.StringIO()
    csv.writer(text, delimiter=";" if words.lang == "fr" else ",").writerows(
        [words.number(c) if isinstance(c, float | int) else inert_cell(c or "") for c in row]
        for row in table
    )
    return text.getvalue().encode("utf-8-sig")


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
