"""What Moodle takes back: the teacher's grading worksheet, and a zip of feedback files."""

import html
import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.gradebook.book import Column
from grader.gradebook.entry import Entry
from grader.messages import GraderError, Message
from grader.moodle_names import ANONYMOUS, group_key, may_be_same_person, name_in
from grader.records import Intake, Submission
from grader.reports.harmless import inert_cell, visible
from grader.reports.wording import Words
from grader.tables import column_roles, csv_bytes, read_table
from grader.text import parse_number, sorted_words

WORKSHEET = "moodle-worksheet.csv"
FEEDBACK = "moodle-feedback.zip"
_HEADINGS = {
    "id": "identifier identifiant",
    "name": "fullname nomcomplet",
    "group": "group groupe",
    "grade": "grade note",
    "maximum": "maximumgrade notemaximale",
    "comment": "feedbackcomments feedbackparcommentaires",
}


@dataclass(frozen=True)
class Worksheet:
    header: list[str]
    rows: list[list[str]]
    columns: Mapping[str, int]
    rows_of: Mapping[str, list[int]]  # By pupil or team.


def read_worksheet(path: Path, intake: Intake) -> Worksheet:
    submissions = intake.submissions
    exercises = [assignment.name for assignment in intake.assignments]
    if len(exercises) > 1:
        raise GraderError(Message("outputs.moodle_exercises", exercises=", ".join(exercises)))
    lines = enumerate(read_table(path).rows, 1)
    for _, header in lines:
        roles = column_roles(header, _HEADINGS)
        columns = {role: index for index, role in enumerate(roles) if role}
        if {"id", "grade", "maximum"} <= columns.keys():
            break
    else:
        raise GraderError(Message("outputs.moodle_header", path=path))

    rows = []
    for number, cells in lines:
        row = cells + [""] * (len(header) - len(cells))
        if not _identifier(row[columns["id"]]):
            continue
        if any(cell.strip() for cell in row[len(header) :]):
            raise GraderError(Message("outputs.moodle_cells", path=path, row=number))
        text = row[columns["maximum"]]
        if (parse_number(text) or 0) <= 0:
            raise GraderError(Message("outputs.moodle_maximum", path=path, row=number, text=text))
        rows.append(row[: len(header)])
    rows_of = _match(rows, columns, submissions)
    if not rows_of:
        raise GraderError(Message("outputs.moodle_nobody", path=path))
    return Worksheet(header, rows, columns, rows_of)


def _identifier(cell: str) -> str:
    match = re.fullmatch(r"\D*(\d+)\s*", cell)
    return match[1] if match else ""


def _match(
    rows: Sequence[Sequence[str]], columns: Mapping[str, int], submissions: Sequence[Submission]
) -> dict[str, list[int]]:
    """By group or identifier. Other copies go by name, where it is one pupil's on both sides."""
    cells = [{role: row[place] for role, place in columns.items()} for row in rows]
    accounts = {s.student: s for s in submissions if s.moodle_folder}
    by_id = {_identifier(row["id"]): index for index, row in enumerate(cells)}
    groups = defaultdict(list)
    for index, row in enumerate(cells):
        if key := group_key(row.get("group", "")):
            groups[key].append(index)
    teams = {
        student: key
        for student, account in accounts.items()
        if (key := group_key(name_in(account.moodle_folder))) in groups
    }
    rows_of = {
        student: [by_id[account.platform_id]]
        for student, account in accounts.items()
        if student not in teams
        and account.platform_id in by_id
        and _is_theirs(cells[by_id[account.platform_id]], account)
    }
    taken = {index for [index] in rows_of.values()}

    theirs = [sorted_words(row.get("name", "")) for row in cells]
    ours = {s.student: sorted_words(s.student) for s in submissions}
    row_counts, copy_counts = Counter(theirs), Counter(ours.values())
    by_name = {key: index for index, key in enumerate(theirs)}
    for student, key in ours.items():
        unique = key and row_counts[key] == copy_counts[key] == 1
        if unique and student not in accounts and by_name[key] not in taken:
            rows_of[student] = [by_name[key]]
            taken.add(by_name[key])

    folders = Counter(teams.values())
    for student, key in teams.items():
        if folders[key] == len({cells[index]["group"] for index in groups[key]}) == 1:
            rows_of[student] = [index for index in groups[key] if index not in taken]
    return {student: indexes for student, indexes in rows_of.items() if indexes}


def _is_theirs(row: Mapping[str, str], account: Submission) -> bool:
    """The same number is not enough: a group's may equal an unrelated participant's."""
    shown = name_in(account.moodle_folder)
    if group := group_key(row.get("group", "")):  # Earlier releases wrote `Group-Full Name`.
        return group_key(shown) in (group + group_key(n) for n in (row.get("name", ""), ANONYMOUS))
    name = row.get("name")
    return not name or any(may_be_same_person(name, known) for known in (shown, account.student))


def fill(
    sheet: Worksheet, column: Column, words: Words, proposals: dict[str, list[float]]
) -> tuple[bytes, list[Message]]:
    """The worksheet with our marks. The grades that we propose are added to `proposals`."""
    rows, columns = [list(row) for row in sheet.rows], sheet.columns
    notices, zeros = [], []
    for entry in column.entries:
        if entry.student not in sheet.rows_of and entry.mark is not None:
            notices.append(Message("outputs.moodle_unlisted", name=entry.student))
        for index in sheet.rows_of.get(entry.student, ()):
            row = rows[index]
            before = parse_number(row[columns["grade"]])
            notices += _fill_row(row, columns, entry, words, proposals)
            if parse_number(row[columns["grade"]]) == 0 != before:
                zeros.append(entry.student)
    if zeros:
        notices.append(Message("moodle.zeros", names=", ".join(dict.fromkeys(zeros))))
    notices.append(Message("moodle.how_to_upload", worksheet=WORKSHEET, feedback=FEEDBACK))
    return csv_bytes(_inert(row, columns.get("comment")) for row in (sheet.header, *rows)), notices


def _fill_row(
    row: list[str],
    columns: Mapping[str, int],
    entry: Entry,
    words: Words,
    proposals: dict[str, list[float]],
) -> list[Message]:
    if "comment" in columns:
        row[columns["comment"]] = _with_comments(row[columns["comment"]], entry, words)
    grade = entry.mark_out_of(parse_number(row[columns["maximum"]]) or entry.out_of)
    if grade is None:
        return []
    proposed = proposals.setdefault(_identifier(row[columns["id"]]), [])
    typed = row[columns["grade"]].strip()
    # An `ok` only confirms our mark: it doesn't outrank one that the teacher typed in Moodle.
    chosen = any(override.changes_points for override in entry.all_overrides)
    if typed and parse_number(typed) not in [grade, *proposed] and not chosen:
        name = (row[columns["name"]] if "name" in columns else "") or entry.student
        return [Message("outputs.moodle_kept", name=name, grade=typed, ours=words.number(grade))]
    row[columns["grade"]] = f"{grade:.2f}"  # In English, Moodle reads `12,5` as 12.
    if grade not in proposed:
        proposed.append(grade)
    return []


def _inert(row: Sequence[str], comment: int | None) -> list[str]:
    """Moodle reads back the comment, and the dash that stands for no date."""
    return [c if c == "-" or index == comment else inert_cell(c) for index, c in enumerate(row)]


def _with_comments(existing: str, entry: Entry, words: Words) -> str:
    """Moodle's comment, which is HTML, followed by those of overrides.csv that it lacks."""
    for name, override in (item for layer in entry.layers for item in layer.overrides.items()):
        text = visible(words.labelled(name, override.comment) if name else override.comment)
        if override.comment and text not in html.unescape(existing):
            existing += f"<p>{html.escape(text, quote=False)}</p>"
    return existing


def feedback_zip(pages: Iterable[tuple[str, bytes]]) -> bytes:
    """Each page in the folder that Moodle named."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for folder, page in pages:
            name = re.sub(r"[/\\]", "-", visible(folder))
            archive.writestr(f"{name}/feedback.html", page)
    return data.getvalue()
