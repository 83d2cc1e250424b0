"""A workbook's sheets, as text. Calamine reads the values, and nothing else."""

import html
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

MAX_UNZIPPED_BYTES = 200 << 20
MAX_CELLS = 5_000_000  # Calamine holds the whole rectangle, up to the farthest value.
_XLSX_BOOK = "xl/workbook.xml"
_PERCENT_FORMATS = {"9", "10"}  # The built-in ones.


class TooManyCellsError(Exception):
    pass


class SeveralSheetsError(Exception):
    """The format doesn't tell us which one the teacher sees."""


def read_sheets(data: bytes) -> Iterator[list[list[str]]]:
    """Those that aren't empty, the one that it opens on first.

    Raises whatever calamine and the zip and XML readers raise.
    """
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    if archive and sum(part.file_size for part in archive.infolist()) > MAX_UNZIPPED_BYTES:
        raise TooManyCellsError
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    xlsx = archive if archive and _XLSX_BOOK in archive.namelist() else None
    active = _active_sheet(archive, book.sheet_names) if archive else None
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    ]
    sheets = (_rows(book, name, xlsx) for name in sorted(names, key=lambda name: name != active))
    filled = (rows for rows in sheets if any(map(any, rows)))
    first = next(filled, [])
    if active is None and next(filled, None):
        raise SeveralSheetsError
    yield first
    yield from filled


def _active_sheet(archive: zipfile.ZipFile, names: list[str]) -> str:
    if _XLSX_BOOK in archive.namelist():
        tab = re.search(rb"activeTab=.(\d+)", archive.read(_XLSX_BOOK))
        return names[int(tab[1])] if tab and int(tab[1]) < len(names) else ""
    settings = archive.read("settings.xml") if "settings.xml" in archive.namelist() else b""
    table = re.search(rb'"ActiveTable"[^>]*>([^<]*)', settings)
    return html.unescape(table[1].decode()) if table else ""


def _rows(book: CalamineWorkbook, name: str, xlsx: zipfile.ZipFile | None) -> list[list[str]]:
    percentages = set(_percentages(xlsx, name)) if xlsx else set()
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MAX_CELLS:
        raise TooManyCellsError
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [
        [_shown(value, (y, x) in percentages) for x, value in enumerate(row, 1)]
        for y, row in enumerate(rows, 1)
    ]


def _shown(value: object, is_percentage: bool) -> str:
    # Typing `75%` stores 0.75, which must not pass for a number of points.
    if isinstance(value, int | float) and is_percentage:
        return f"{100 * value:.15g}%"
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(getattr(value, "value", value))  # An error, such as #REF!, has its text there.


def _percentages(xlsx: zipfile.ZipFile, name: str) -> Iterator[tuple[int, int]]:
    """The row and column, from 1, of each value shown as one. Also refuses too wide a sheet."""
    styles = _percent_styles(xlsx)
    height = width = 0
    for _, row in ElementTree.iterparse(xlsx.open(_sheet_part(xlsx, name))):
        if row.tag.rpartition("}")[2] != "row":
            continue
        height, column = int(row.get("r", height + 1)), 0
        for cell in row:
            column = _column_number(cell.get("r", "")) or column + 1
            if len(cell):
                width = max(width, column)
                if height * width > MAX_CELLS:
                    raise TooManyCellsError
                if int(cell.get("s", 0)) in styles:
                    yield height, column
        row.clear()


def _column_number(reference: str) -> int:
    letters = reversed(reference.rstrip("0123456789").upper())
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(letters))


def _percent_styles(xlsx: zipfile.ZipFile) -> set[int]:
    if "xl/styles.xml" not in xlsx.namelist():
        return set()
    styles = ElementTree.fromstring(xlsx.read("xl/styles.xml"))
    custom = styles.iterfind("{*}numFmts/*")
    formats = _PERCENT_FORMATS | {
        f.get("numFmtId") for f in custom if "%" in f.attrib["formatCode"]
    }
    used = enumerate(styles.iterfind("{*}cellXfs/*"))
    return {index for index, style in used if style.get("numFmtId") in formats}


def _sheet_part(xlsx: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(xlsx.read(_XLSX_BOOK)).iterfind("{*}sheets/*")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(xlsx.read("xl/_rels/workbook.xml.rels"))
    target = next(item.attrib["Target"] for item in links if item.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
