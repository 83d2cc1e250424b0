"""overrides.csv as a file: we create it, then only ever read it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.messages import GraderError, Message
from grader.records import Submission
from grader.reports.gradebook import csv_bytes
from grader.reports.marks import Verdict
from grader.reports.scale import parse_number
from grader.reports.wording import Words
from grader.reports.writing import digest
from grader.tables import column_roles, read_table
from grader.text import fold, squash

# Teachers' files use these words for good: add to them, never take one away.
_HEADINGS = {
    "student": "student pupil name eleve etudiant nom",
    "exercise": "exercise exercice",
    "question": "question",
    "points": "points mark score grade note",
    "comment": "comment comments commentaire commentaires appreciation",
    "version": "version",
}
_VERDICTS = {
    **dict.fromkeys(["ok", "oui", "yes"], Verdict.CONFIRMED),
    **dict.fromkeys(["abs", "absent", "absente"], Verdict.ABSENT),
}


@dataclass(frozen=True)
class Row:
    path: Path
    number: int
    student: str = ""
    exercise: str = ""
    question: str = ""
    points: str = ""
    comment: str = ""
    version: str = ""

    def error(self, problem: str, /, **params: object) -> GraderError:
        key = f"outputs.overrides_{problem}"
        return GraderError(Message(key, path=self.path, row=self.number, **params))

    @property
    def value(self) -> tuple[float, float | None] | Verdict | None:
        """What the `points` cell says; `7/10` gives (7, 10) and `7` gives (7, None)."""
        if not self.points:
            return None
        if squash(self.points) in _VERDICTS and not self.question:
            return _VERDICTS[squash(self.points)]
        earned, slash, total = self.points.partition("/")
        points, out_of = parse_number(earned), parse_number(total)
        if points is None or (slash and not out_of):
            raise self.error("number", text=self.points)
        return points, out_of

    @property
    def key(self) -> str:
        """The same for as long as the row says the same, however it is saved."""
        said = (fold(self.student), fold(self.question), self.value, fold(self.comment))
        return digest(ascii((said, fold(self.exercise))).encode())


def template(submissions: Sequence[Submission], words: Words) -> bytes:
    header = words("overrides_columns").split()
    rows = [[s.student, s.exercise or "", "", "", "", ""] for s in submissions]
    return csv_bytes([header, *rows], words)


def read_rows(folder: Path) -> list[Row]:
    """The rows that say something. A spreadsheet readily saves the file as a workbook."""
    rows: list[Row] = []
    for path in sorted(folder.glob("*")):
        if re.fullmatch(r"overrides(\.csv)?\.(csv|xlsx)", path.name, re.IGNORECASE):
            rows += _rows(path)
        elif re.fullmatch(r"overrides(\.csv)?\.(ods|xls|numbers|txt)", path.name, re.IGNORECASE):
            raise GraderError(Message("outputs.overrides_format", path=path))
    return rows


def _rows(path: Path) -> Iterator[Row]:
    table = read_table(path)
    rows = [[cell.strip() for cell in row] for row in table.rows]
    if not any(map(any, rows)):
        return
    lines = enumerate(rows, 1)
    for _, header in lines:
        columns = column_roles(header, _HEADINGS)
        if "student" in columns and ("points" in columns or "comment" in columns):
            break
    else:
        raise GraderError(Message("outputs.overrides_header", path=path))

    for number, cells in lines:
        if cells == header:
            continue
        row = _filled(Row(path, number), cells, header, columns)
        # `12,5` typed without quotes between commas would read as 12, and a comment of 5.
        after_points = dict(zip(columns, cells[1:], strict=False)).get("points", "")
        joined = f"{row.points},{after_points}"
        if table.delimiter == "," and re.fullmatch(r"\d+,\d+(/\d+)?", joined):
            raise row.error("split", text=joined)
        if row.points or row.comment:
            yield row


def _filled(
    row: Row, cells: Sequence[str], header: Sequence[str], columns: Sequence[str | None]
) -> Row:
    # Unless ours are all there, a strange column may be one of them, misspelt.
    complete = {"question", "points", "comment"} <= set(columns)
    fields: dict[str, str] = {}
    for index, cell in enumerate(cells):
        title, column = (header[index], columns[index]) if index < len(header) else ("", None)
        if not cell or (title and complete and not column):
            continue
        if not column or column in fields:
            raise row.error("column", text=cell)
        fields[column] = cell
    return Row(row.path, row.number, **fields)
