"""Two claims, as properties: the reports can't disagree, and no typed cell is passed over."""

import csv
import html
import io
import json
import re
import tempfile
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import replace
from operator import or_
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from reports.samples import deliver, graded, missing, run_of, to_review, unreadable

from grader.messages import GraderError
from grader.records import CopyStatus, Result, Submission
from grader.reports.results_json import results_json
from grader.reports.wording import Words
from grader.store.delivery import open_gradebook
from grader.store.settings import Settings

PUPILS = ("ana", "ben", "cyd", "dan")
STATUSES = {"graded": "graded", "to review": "review", "missing": "missing"}


@st.composite
def work(draw, pupil, attempt):
    if draw(st.integers(0, 3)) == 0:
        absent = Result(Submission(pupil, None, attempt=attempt), CopyStatus.MISSING, 20.0)
        return [draw(st.sampled_from([absent, unreadable(pupil, attempt=attempt)]))]
    results = []
    for name in draw(st.sampled_from([["lists"], ["lists"], ["loops"], ["lists", "loops"]])):
        own = {
            "exercise": name,
            "attempt": attempt,
            "late_penalty": draw(st.sampled_from([0, 1.5])),
        }
        points = draw(st.sampled_from([0, 3.125, 10 / 3, 10]))
        kinds = [graded(pupil, points, **own)] * 4 + [
            to_review(pupil, **own),
            missing(pupil, **own),
        ]
        results.append(draw(st.sampled_from(kinds)))
    return results


@st.composite
def classes(draw):
    chances = draw(st.sampled_from([(1,), (1,), (1, 2)]))
    return [result for pupil in PUPILS for n in chances for result in draw(work(pupil, n))]


ROWS = st.tuples(
    st.sampled_from(PUPILS),
    st.sampled_from(["", "lists", "loops"]),
    st.sampled_from([";ok", ";abs", ";7/10", ";+1 out of 20", ";-2 out of 20", "evens;4"]),
).map(";".join)


def number(text):
    return float(text) if text not in ("", None) else None


def from_sheet(rows):
    header, *body = rows
    starts = [i for i, title in enumerate(header) if re.search(r"(^|: )Mark /", title)]
    return [[(row[0], STATUSES[row[i + 1]], number(row[i])) for row in body] for i in starts]


def from_json(results):
    columns = {}
    for entry in results["gradebook"]:
        cell = entry["student"], entry["status"], entry["mark"]
        columns.setdefault(entry["assignment"], []).append(cell)
    return list(columns.values())


def from_page(page):
    row = r'(?s)<tr class="(\w+)".*?class="private">(.*?)<.*?<td[^>]*>(?:<b>([\d.]+)|<em>)'
    tables = re.findall(r"(?s)<tbody>.*?</tbody>", page)
    return [[(html.unescape(n), s, number(m)) for s, n, m in re.findall(row, t)] for t in tables]


def from_terminal(text):
    def cell(line):
        status = next((s for shown, s in STATUSES.items() if line.endswith(shown)), "graded")
        mark = number(line.split()[-1].rstrip("*")) if status == "graded" else None
        return line.split()[0], status, mark

    tables = re.findall(r"(?sm)^Pupil .*?^Graded", text)
    return [[cell(line) for line in t.split("\n") if line.startswith(PUPILS)] for t in tables]


@settings(max_examples=60)
@given(
    classes(),
    st.sampled_from([None, "lists+loops", "lists/loops"]),
    st.sampled_from(["", "--scale 10 --round 0.5", "--keep last"]),
    st.lists(ROWS, max_size=2),
)
def test_every_report_shows_the_same_table(results, versions, options, rows):
    with tempfile.TemporaryDirectory() as name:
        out, terminal = Path(name), io.StringIO()
        for typed in (rows, rows[:1], []):  # Until none is refused.
            (out / "overrides.csv").write_text("\n".join(["name;exercise;question;points", *typed]))
            try:
                with redirect_stdout(terminal):
                    deliver(results, "--out", out, *options.split(), versions=versions)
                break
            except GraderError as error:
                assert typed and "overrides.csv, row" in str(error)
        saved = json.loads((out / "results.json").read_bytes())
        page = (out / "index.html").read_text("utf-8")
        sheet = list(csv.reader((out / "marks.csv").read_text("utf-8-sig").splitlines()))
        workbook = list(load_workbook(out / "marks.xlsx").active.values)

    table = from_json(saved)
    assert all([pupil for pupil, *_ in column] == list(PUPILS) for column in table)
    assert from_sheet(sheet) == from_sheet(workbook) == table
    assert from_page(page) == from_terminal(terminal.getvalue()) == table
    counts = [Counter(status for _, status, _ in column) for column in table]
    shown = [str(count[status]) for count in counts for status in STATUSES.values()]
    assert re.findall(r"(?:Graded|To review|Missing): (\d+)", terminal.getvalue()) == shown
    assert re.findall(r"<dt>(?:Graded|To review|Missing)</dt><dd>(\d+)", page) == shown
    for copy in saved["submissions"]:
        cells = [cell for column in table for cell in column]
        assert (copy["student"], copy["status"], copy["mark"]) in cells or copy["score"] is None
    assert all(0 <= (entry["mark"] or 0) <= entry["mark_out_of"] for entry in saved["gradebook"])


# No mark is full or nil, so that any point added or taken off shows.
CLASS = [graded("ana", 5, origin="a"), to_review("ben"), unreadable("cyd"), missing("dan")]
CLASS += [replace(CLASS[0], submission=replace(CLASS[0].submission, student="eve"))]
HEADER = "student;exercise;question;points;comment;version;plus or minus;grade as;added"
TYPED = st.sampled_from(["3", "12,5", "+1", "-2", "ok", "abs", "evens", "Good", "Good; but slow"])


def outcome(rows):
    """What the reports would say, or None if the run stops and names a row."""
    with tempfile.TemporaryDirectory() as name:
        lines = [HEADER, *(";".join(row.get(i, "") for i in range(10)) for row in rows)]
        (Path(name) / "overrides.csv").write_text("\n".join(lines), "utf-8")
        try:
            book = open_gradebook(run_of(CLASS), Settings("en"), Path(name))
        except GraderError as error:
            assert 2 <= int(re.search(r"overrides\.csv, row (\d+):", str(error))[1]) <= len(lines)
            return None
    return [(entry.status, entry.total) for entry in book.entries], results_json(book, Words("en"))


NUMBERS = st.sampled_from(["3", "12,5", "+1", "-2"])
SENSIBLE = st.fixed_dictionaries(
    {0: st.sampled_from(["ana", "ana", "eve", "ben", "cyd", "dan"])},
    optional={
        2: st.just("evens"),
        3: NUMBERS | st.sampled_from(["ok", "abs"]),
        4: st.just("Good"),
        6: NUMBERS,
    },
)
SLIPS = st.dictionaries(st.integers(1, 9), TYPED, max_size=1)


@settings(max_examples=500)
@given(st.lists(SENSIBLE | st.builds(or_, SENSIBLE, SLIPS), min_size=1, max_size=2))
def test_every_typed_cell_is_applied_or_stops_the_run(rows):
    # A cell that another row repeats is applied, though taking it away changes nothing.
    cells = [cell for row in rows for cell in row.items() if cell[0] not in (0, 2)]
    assume(len({text for _, text in cells}) == len(cells))
    if (whole := outcome(rows)) is None:
        return
    marks, report = whole
    for index, row in enumerate(rows):
        for column in row.keys() - {0}:
            without = [dict(other) for other in rows]
            del without[index][column]
            other = outcome(without)
            assert other != whole
            if column == 4:
                assert row[column] in report.decode()
            is_capped = any(total in (0, 20) for _, total in marks)
            if row[column][-1].isdigit() and other and not is_capped:
                assert other[0] != marks
