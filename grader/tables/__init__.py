"""A CSV file or a workbook as the rows that a spreadsheet would show."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from grader.messages import GraderError, Message
from grader.text import decode, squash

MAX_MEGABYTES = 50
MAX_ROWS = 100_000
# In order of preference: a comma is also a decimal mark, and common in names and comments.
DELIMITERS = "\t;,|"
_ZIP, _XLS = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_ODS = b"vnd.oasis.opendocument"  # Its first entry says so, uncompressed.
# Accents in Excel's CSV for Macintosh and for MS-DOS: no word holds these in UTF-8 or Windows-1252.
_OLD_ACCENTS = re.compile(
    rb"[A-Za-z][\x81-\x83\x87\x89\x8b\x8d\x8f\x90]|[a-z][\x8a\x8e]|[A-Z][\x8a\x8e][a-z]"
    rb"|[a-z][\x8c\x95\x99][a-z]|(?<![\x80-\xff])[\x83\x90][a-z]"
)


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]  # rows[i] is the spreadsheet's row i + 1. Lengths may differ.
    delimiter: str  # A comma for a workbook.
    other_sheets: tuple[list[list[str]], ...] = ()  # Only read for marks.


def read_table(path: Path, *, for_marks: bool = True) -> Table:
    """Marks can't come from .ods or .xls files, where `75%` would read as 0.75."""
    try:
        with path.open("rb") as file:
            data = file.read((MAX_MEGABYTES << 20) + 1)
    except OSError as error:
        raise GraderError(Message("tables.unreadable", path=path, cause=error.strerror)) from None
    if len(data) > MAX_MEGABYTES << 20:
        raise _too_big(path)
    if for_marks and (data.startswith(_XLS) or (data.startswith(_ZIP) and _ODS in data[:100])):
        raise GraderError(Message("tables.not_a_table", path=path))
    is_workbook = data.startswith((_ZIP, _XLS))
    table = _read_workbook(path, data, for_marks) if is_workbook else _read_csv(path, data)
    if len(table.rows) > MAX_ROWS:
        raise _too_big(path)
    return table


def csv_bytes(rows: Iterable[Iterable[str]], delimiter: str = ",") -> bytes:
    """With the byte-order mark that Excel needs."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def delimiter_for(lang: str) -> str:
    """What a spreadsheet in that language expects of a file that is double-clicked."""
    return ";" if lang == "fr" else ","


def column_roles(header: Iterable[str], headings: Mapping[str, str]) -> list[str | None]:
    """What each column holds. `headings` gives each role's squashed spellings, between spaces."""
    roles = {spelling: role for role, text in headings.items() for spelling in text.split()}
    return [roles.get(squash(cell)) for cell in header]


def _too_big(path: Path) -> GraderError:
    return GraderError(Message("tables.too_big", path=path, size=MAX_MEGABYTES, rows=MAX_ROWS))


def _read_csv(path: Path, data: bytes) -> Table:
    if b"\0" not in data and not data.startswith(b"%PDF") and _OLD_ACCENTS.search(data):
        raise GraderError(Message("tables.old_encoding", path=path))
    text = decode(data)
    if text is None or "\0" in text or re.match(r"(?i)%PDF|\s*<[!?a-z]", text):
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


def _read_workbook(path: Path, data: bytes, whole: bool) -> Table:
    from grader.tables import workbooks

    try:
        sheets = workbooks.read_sheets(data)
        return Table(next(sheets), ",", tuple(sheets) if whole else ())
    except workbooks.TooManyCellsError:
        raise _too_big(path) from None
    except workbooks.SeveralSheetsError:
        raise GraderError(Message("tables.several_sheets", path=path)) from None
    except KeyboardInterrupt:
        raise
    except BaseException:  # A damaged file can make calamine panic, which is no `Exception`.
        raise GraderError(Message("tables.not_a_table", path=path)) from None
