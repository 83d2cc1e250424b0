"""Handing back: the gradebook, Moodle's files, and the pupils' pages as one document."""

from flask import Blueprint, Response, abort, url_for

from grader import api
from grader.desk import uploads
from grader.desk.views.finding import desk, marks_of
from grader.desk.views.forms import files, go
from grader.desk.views.showing import download, page
from grader.gradebook.book import Gradebook
from grader.gradebook.entry import Entry
from grader.messages import GraderError, Message
from grader.records import CopyStatus
from grader.reports import moodle, spreadsheets
from grader.reports.pages import pupil_pages
from grader.reports.wording import Words

routes = Blueprint("handing", __name__, url_prefix="/a/<key>/hand-back")


@routes.get("/")
def choices(key: str) -> Response:
    folder, now = marks_of(key)
    from_moodle = any(s.moodle_folder for s in now.book.run.intake.submissions)
    ready = len(_sheets(now.book))
    return page("hand_back.html", folder=folder, now=now, from_moodle=from_moodle, ready=ready)


@routes.get("/marks.<kind>")
def marks(key: str, kind: str) -> Response:
    folder, now = marks_of(key)
    words = Words(desk().lang)
    return table_file(spreadsheets.rows(now.book, words), folder.label.title, kind)


@routes.get("/sheets")
def sheets(key: str) -> Response:
    folder, now = marks_of(key)
    document = pupil_pages(_sheets(now.book), folder.label.title, Words(now.book.lang))
    return Response(document, mimetype="text/html")


@routes.post("/worksheet")
def worksheet(key: str) -> Response:
    folder, _ = marks_of(key)
    if not files("worksheet"):
        raise GraderError(Message("desk.no_file"))
    path = uploads.save(files("worksheet")[0], uploads.next_place(folder.path))
    api.report(folder.path, moodle_worksheet=path, tell=desk().notices.append)
    return go(url_for(".choices", key=key), "saved")


@routes.get("/moodle/<name>")
def for_moodle(key: str, name: str) -> Response:
    """Through the store, which remembers the grades that Moodle was offered."""
    folder, _ = marks_of(key)
    if name not in (moodle.WORKSHEET, moodle.FEEDBACK):
        abort(404)
    api.report(folder.path, tell=desk().notices.append)
    path = folder.path / name
    return download(path.read_bytes(), name) if path.is_file() else abort(404)


def table_file(table: list[list[spreadsheets.Cell]], title: str, kind: str) -> Response:
    write = {"csv": spreadsheets.csv_bytes, "xlsx": spreadsheets.xlsx_bytes}.get(kind) or abort(404)
    return download(write(table, Words(desk().lang)), f"{title}.{kind}")


def _sheets(book: Gradebook) -> list[list[Entry]]:
    """Nothing is handed back about a copy that the teacher has yet to confirm."""
    own = map(book.handed_in_by, book.rows)
    statuses = ((entries, {entry.status for entry in entries}) for entries in own)
    return [
        entries
        for entries, found in statuses
        if CopyStatus.GRADED in found and CopyStatus.REVIEW not in found
    ]
