"""overrides.csv as a file: its template, and its reading. No cell is passed over."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from grader.gradebook.book import Gradebook
from grader.messages import GraderError, Message
from grader.records import Intake
from grader.reports.spreadsheets import csv_bytes
from grader.reports.wording import Words
from grader.store.addressing import Pupils
from grader.store.override_row import OverrideRow, reads_as_a_mark
from grader.tables import Table, column_roles, read_table
from grader.text import fold

# Teachers' files use these words for good: add to them, never take one away.
_HEADINGS = {
    "student": "student pupil name eleve etudiant nom",
    "exercise": "exercise exercice",
    "question": "question",
    "points": "points mark score grade note",
    "comment": "comment comments commentaire commentaires appreciation",
    "version": "version",
    "adjustment": "plusorminus plusoumoins adjustment ajustement",
    "grade_as": "gradeas corrigercomme",
    "line": "line ligne",
    "class": "class classe",  # It only helps the teacher to find a pupil.
}
_MAIN = re.compile(r"overrides(\.csv)?\.(csv|xlsx)", re.IGNORECASE)
# As `Save as`, a download or a synchronised folder names it. `~$` and `.` begin a program's own.
_ALIKE = re.compile(r"(?![.~]).*overrides.*\.(csv|tsv|txt|xls[xmb]?|f?ods|numbers)", re.IGNORECASE)
_VERSION = re.compile(r"v[0-9a-f]{8}")


def template(book: Gradebook, words: Words) -> bytes:
    header = words("overrides_columns").split(", ")
    blanks = [""] * (len(header) - 2)
    rows = [
        [pupil, name, *blanks] for pupil in book.rows for name in offered_exercises(book, pupil)
    ]
    return csv_bytes([header, *rows], words)


def offered_exercises(book: Gradebook, student: str) -> list[str]:
    """What we write in the `exercise` column, on each of the pupil's rows."""
    names = (
        entry.assignment.name if copy.is_recognised or len(book.columns) == 1 else ""
        for entry, copy in book.copies_of(student)
    )
    return list(dict.fromkeys(names))


def tables_in(folder: Path) -> list[Path]:
    """A spreadsheet readily saves the file as a workbook, or under another name."""
    return [path for path in sorted(folder.glob("*")) if _ALIKE.fullmatch(path.name)]


def read_rows(folder: Path, intake: Intake, drafts: Mapping[Path, Table] = {}) -> list[OverrideRow]:
    """All those that aren't empty. `drafts` stand in for files that have yet to be written."""
    paths = sorted({*tables_in(folder), *drafts})
    for path in paths:
        if path.suffix.lower() not in (".csv", ".xlsx"):
            raise GraderError(Message("outputs.overrides_format", path=path))
    rows: list[OverrideRow] = []
    aside: list[OverrideRow] = []
    pupils = Pupils(intake.submissions)
    for path in paths:
        table = drafts.get(path) or read_table(path)
        (rows if _MAIN.fullmatch(path.name) else aside).extend(_rows(path, table, pupils))
        for sheet in filter(find_header, table.other_sheets):
            aside += _rows(path, replace(table, rows=sheet), pupils)
    # Another file or sheet may hold the latest marks, or be a backup of some since withdrawn.
    known = {row.key for row in rows} if aside else set()
    for row in aside:
        if row.says_something and row.key not in known:
            raise row.error("other_sheet" if _MAIN.fullmatch(row.path.name) else "elsewhere")
    for row in rows:
        pupils.of(row)  # A name that fits nobody is known before any copy runs.
    return rows


def _rows(path: Path, table: Table, pupils: Pupils) -> Iterator[OverrideRow]:
    rows = [tuple(map(str.strip, row)) for row in table.rows]
    if not any(map(any, rows)):
        return
    if (found := find_header(rows)) is None:
        raise GraderError(Message("outputs.overrides_header", path=path))
    start, columns = found[0], tuple(found[1])
    header = rows[start]
    for number, cells in enumerate(rows, 1):
        if not any(cells) or cells == header:
            continue
        # Above the header is a title, unless sorting the sheet has put a pupil's row there.
        if number > start or pupils.named("".join(cells[columns.index("student") :][:1])):
            yield _row(path, number, cells, columns, table.delimiter)


def find_header(rows: Sequence[Sequence[str]]) -> tuple[int, list[str | None]] | None:
    for index, row in enumerate(rows):
        columns = column_roles(row, _HEADINGS)
        if "student" in columns and {"points", "comment", "adjustment", "grade_as"} & set(columns):
            return index, columns
    return None


@lru_cache(16_384)  # The desk reads the whole file again for each mark.
def _row(
    path: Path, number: int, cells: tuple[str, ...], columns: tuple[str | None, ...], delimiter: str
) -> OverrideRow:
    row = OverrideRow(path, number)
    fields: dict[str, str] = {}
    for index, cell in enumerate(cells):
        column = columns[index] if index < len(columns) else None
        if not cell or (column == "class" and not reads_as_a_mark(cell)):
            continue
        if not column or column == "class" or column in fields:
            raise row.error("column", text=cell)
        fields[column] = cell
    row = OverrideRow(path, number, **fields)
    if row.version and not _VERSION.fullmatch(fold(row.version)):
        raise row.error("version", text=row.version)
    if row.question and not row.says_something:
        raise row.error("no_points", text=row.question)
    if row.question and row.grade_as:
        raise row.error("grade_as_question")
    if row.line and not (row.comment and row.value is None and not row.grade_as):
        raise row.error("line_alone")
    if delimiter == ",":
        _refuse_cut_numbers(row, cells, columns)
    return row


def _refuse_cut_numbers(
    row: OverrideRow, cells: Sequence[str], columns: Sequence[str | None]
) -> None:
    """`12,5` typed without quotes between commas would read as 12, and a comment of 5."""
    for role, cell, next_role, following in zip(
        columns, cells, [*columns[1:], None], cells[1:], strict=False
    ):
        joined = "" if next_role == "line" and row.comment else f"{cell},{following}"
        if role in ("points", "adjustment") and re.fullmatch(r"[-+]?\d+,\d+( ?(/|sur).*)?", joined):
            raise row.error("split", text=joined)
