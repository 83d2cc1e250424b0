"""Following a class across its assignments."""

from flask import Blueprint, Response, abort

from grader.desk.shelf import key_of
from grader.desk.views.finding import Opened, desk, opened
from grader.desk.views.handing import table_file
from grader.desk.views.showing import page
from grader.gradebook import term
from grader.gradebook.entry import Entry
from grader.messages import GraderError, Message
from grader.reports.spreadsheets import Cell
from grader.reports.wording import Words

routes = Blueprint("classes", __name__, url_prefix="/classes")


@routes.get("/")
@routes.get("/<group>")
def follow(group: str = "") -> Response:
    groups = _groups()
    if not groups:
        return page("term.html", groups=groups)
    group = group or next(iter(groups))
    found = _opened(group)
    assignments = _assignments(found)
    return page(
        "term.html",
        groups=groups,
        group=group,
        unread=[each for each in found if each.problem],
        assignments=assignments,
        records=term.records([*assignments]),
    )


@routes.get("/<group>/marks.<kind>")
def export(group: str, kind: str) -> Response:
    found, words = _opened(group), Words(desk().lang)
    for each in found:
        if each.problem:  # An average without it would be wrong, and would not say so.
            title = each.folder.label.title
            raise GraderError(Message("desk.left_out", title=title, cause=each.problem))
    assignments = [*_assignments(found)]

    titles = (
        f"{a.title} /{words.number(a.column.out_of)} (×{words.number(a.weight)})"
        for a in assignments
    )
    table: list[list[Cell]] = [
        [words("student"), words.say("desk.average"), *titles, words.say("desk.to_watch")]
    ]
    for record in term.records(assignments):
        marks = [_cell(entry, words) for entry in record.entries]
        worries = ", ".join(
            words.say(f"desk.worry_{name}", count=record.missing) for name in record.worries
        )
        table.append([record.student, record.average, *marks, worries])
    return table_file(table, _groups()[group] or words("marks"), kind)


def _cell(entry: Entry | None, words: Words) -> Cell:
    if entry is None:
        return None
    return words.status(entry) if entry.mark is None else entry.mark


def _groups() -> dict[str, str]:
    """The class of the latest assignment comes first."""
    return {key_of(f.label.group): f.label.group for f in reversed(desk().folders())}


def _opened(group: str) -> list[Opened]:
    own = [folder for folder in desk().folders() if key_of(folder.label.group) == group]
    return [*map(opened, own)] or abort(404)


def _assignments(found: list[Opened]) -> dict[term.Weighted, str]:
    """Each with its folder's key."""
    assignments = {}
    for folder, now, _ in found:
        for column in now.book.columns if now else ():
            is_alone = not (now and now.book.columns[1:])
            title = folder.label.title + ("" if is_alone else f" ({column.assignment.name})")
            assignments[term.Weighted(title, folder.label.weight, column)] = folder.key
    return assignments
