"""A CSV or xlsx file as the rows that a spreadsheet would show."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from grader.messages import GraderError, Message
from grader.text import decode, squash

MAX_MEGABYTES = 50
MAX_ROWS = 100_000
MAX_COLUMNS = 500
MAX_UNZIPPED_BYTES = 200 << 20
# In order of preference: a comma is also a decimal mark, and common in names and comments.
DELIMITERS = "\t;,|"


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]  # rows[i] is the spreadsheet's row i + 1. Lengths may differ.
    delimiter: str  # A comma for a workbook.


def read_table(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read((MAX_MEGABYTES << 20) + 1)
    except OSError as error:
        raise GraderError(Message("tables.unreadable", path=path, cause=error.strerror)) from None
    if len(data) > MAX_MEGABYTES << 20:
        raise _too_big(path)
    table = _read_workbook(path, data) if data.startswith(b"PK\3\4") else _read_csv(path, data)
    if len(table.rows) > MAX_ROWS:
        raise _too_big(path)
    return table


def column_roles(header: Iterable[str], headings: Mapping[str, str]) -> list[str | None]:
    """What each column holds. `headings` gives each role's squashed spellings, between spaces."""
    roles = {spelling: role for role, text in headings.items() for spelling in text.split()}
    return [roles.get(squash(cell)) for cell in header]


def _too_big(path: Path) -> GraderError:
    return GraderError(Message("tables.too_big", path=path, size=MAX_MEGABYTES, rows=MAX_ROWS))


def _read_csv(path: Path, data: bytes) -> Table:
    text = decode(data)
    if text is None or "\0" in text or text.startswith("%PDF"):
        raise GraderError(Message("tables.not_a_table", path=path))
    text = text.removesuffix("\x1a")  # The end-of-file mark of DOS.
    csv.field_size_limit(MAX_MEGABYTES << 20)  # A Moodle worksheet holds whole answers in a cell.
    if declared := re.match(r'"?sep=([\t;,|])"?\n', text, re.IGNORECASE):  # Excel hides this line.
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _rows_split(text, candidate))
    # The last line is ours: if it is swallowed, a quote was left open and rows would be lost.
    reader = csv.reader(io.StringIO(text.removesuffix("\n") + "\nend"), delimiter=delimiter)
    rows: list[list[str]] = []
    try:
        rows.extend(islice(reader, MAX_ROWS + 2))
    except csv.Error:
        raise GraderError(Message("tables.open_quote", path=path, row=len(rows) + 1)) from None
    if len(rows) <= MAX_ROWS and rows[-1] != ["end"]:
        raise GraderError(Message("tables.open_quote", path=path, row=len(rows)))
    return Table(rows[:-1], delimiter)


def _rows_split(text: str, delimiter: str) -> tuple[int, bool]:
    """The longest run of rows that it splits, then whether it occurs at all.

    `csv.Sniffer` is misled by a title or by `12,5`.
    """
    sample = csv.reader(io.StringIO(text[:50_000]), delimiter=delimiter)
    runs = groupby(any(map(str.strip, row[1:])) for row in sample if any(row))
    filled = max((len(list(run)) for split, run in runs if split), default=0)
    return filled, delimiter in text


def _read_workbook(path: Path, data: bytes) -> Table:
    import zipfile

    from openpyxl import load_workbook

    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(part.file_size for part in parts) > MAX_UNZIPPED_BYTES:
            raise _too_big(path)
        with warnings.catch_warnings(action="ignore"):  # About styles, which we don't read.
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            # The sheet that the teacher sees on opening the file, unless it is empty.
            for sheet in sorted(book.worksheets, key=lambda sheet: sheet is not book.active):
                sheet.reset_dimensions()  # Exports misstate them.
                rows = [
                    [_shown(cell.value, cell.number_format) for cell in row[:MAX_COLUMNS]]
                    for row in islice(sheet.iter_rows(), MAX_ROWS + 1)
                ]
                if any(map(any, rows)):
                    return Table(rows, ",")
    except GraderError:
        raise
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise.
        raise GraderError(Message("tables.not_a_table", path=path)) from None
    return Table([], ",")


def _shown(value: object, number_format: str | None) -> str:
    # Typing `75%` stores 0.75, which must not pass for a number of points.
    if isinstance(value, int | float) and "%" in (number_format or ""):
        return f"{100 * value:.15g}%"
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)
