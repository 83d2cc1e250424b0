"""Changes some rows of overrides.csv, and leaves the teacher's other rows and columns alone."""

from collections.abc import Sequence
from pathlib import Path

from grader.messages import GraderError, Message
from grader.reports.wording import Words
from grader.reports.writing import write_durably
from grader.store.override_row import CELLS, OverrideRow
from grader.store.overrides_csv import find_header
from grader.tables import Table, csv_bytes


def edited(
    table: Table, removed: Sequence[OverrideRow], added: Sequence[OverrideRow], words: Words
) -> Table:
    """`removed` are rows of this table. A new row takes the place of one of the same pupil."""
    rows = [list(row) for row in table.rows]
    names = dict(zip(CELLS, [*words("overrides_columns").split(", "), words("line")], strict=True))
    if not any(map(any, rows)):
        rows = [list(names.values())]
    found = find_header(rows)
    assert found, "a table without a header is refused when it is read"
    start, columns = found
    header = list(rows[start])
    for role in (role for role in CELLS if role not in columns):
        if any(getattr(row, role) for row in added):
            columns.append(role)
            for row in (row for row in rows if row == header):  # It may come again, lower down.
                row.append(names[role])
            header.append(names[role])

    freed: dict[str, list[int]] = {}
    for old in removed:
        freed.setdefault(old.student, []).append(old.number - 1)
    for new in added:
        if freed.get(new.student):
            cells = rows[freed[new.student].pop(0)]
        else:
            rows.append(cells := [])
        cells += [""] * (len(columns) - len(cells))
        for index, column in enumerate(columns):
            if column in CELLS:  # Of two columns for one thing, only the first is filled.
                cells[index] = getattr(new, column) if columns.index(column) == index else ""
    gone = {index for indexes in freed.values() for index in indexes}
    return Table([row for index, row in enumerate(rows) if index not in gone], table.delimiter)


def write_table(path: Path, table: Table) -> None:
    """A spreadsheet that has the file open would save its older rows over these."""
    for lock in (path.with_name(f".~lock.{path.name}#"), path.with_name(f"~${path.name}")):
        if lock.exists():
            raise GraderError(Message("outputs.in_spreadsheet", path=path, lock=lock.name))
    write_durably(path, csv_bytes(table.rows, table.delimiter))
