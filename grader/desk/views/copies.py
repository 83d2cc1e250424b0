"""Grading: a new assignment, its class, and the copies and options that change afterwards."""

import shutil
from dataclasses import replace
from pathlib import Path

from flask import Blueprint, Response, abort, request, url_for

from grader import api
from grader.desk import uploads
from grader.desk.shelf import Folder, FolderLabel, new_folder
from grader.desk.views.finding import (
    desk,
    entry_key,
    folder_of,
    marks_of,
    opened,
    request_of,
    saved_request,
)
from grader.desk.views.forms import field, files, go, number, start_grading
from grader.desk.views.showing import page
from grader.messages import GraderError, Message
from grader.store.delivery import Delivery, saved_run
from grader.store.request import Request
from grader.store.snapshot import Snapshot

routes = Blueprint("copies", __name__)


@routes.post("/assignments")
def create() -> Response:
    state = desk()
    if not files("copies"):
        raise GraderError(Message("desk.no_copies"))
    with state.starting():
        label = _label()
        roster = _last_roster(label.group)
        folder = new_folder(state.root, label)
        try:
            place = uploads.next_place(folder.path)
            path = uploads.save_copies(files("copies"), place)
            if roster and not files("roster"):  # A copy, so that each folder stands alone.
                (place / "list").mkdir()
                roster = shutil.copy(roster, str(place / "list"))
            wanted = Request(
                (str(path),), field("exercise") or None, "class", _roster(place) or roster
            )
        except BaseException:
            shutil.rmtree(folder.path, ignore_errors=True)
            raise

        def give_up() -> None:
            if not folder.is_graded:
                shutil.rmtree(folder.path, ignore_errors=True)

        then = url_for(".overview", key=folder.key)
        return start_grading(folder, then, wanted, give_up, lang=state.lang)


@routes.get("/a/<key>/")
def overview(key: str) -> Response:
    folder, now = marks_of(key)
    book, numbers = now.book, now.derived(_numbers)
    return page("class.html", folder=folder, now=now, book=book, run=book.run, number_of=numbers)


@routes.get("/a/<key>/copies")
def inputs(key: str) -> Response:
    """It opens whatever state the folder is in, since it is the way to mend one."""
    folder, now, _ = opened(folder_of(key))
    return page("copies.html", folder=folder, now=now, asked=saved_request(folder), Path=Path)


@routes.post("/a/<key>/copies")
def add(key: str) -> Response:
    folder, pupil, how = folder_of(key), field("pupil"), field("how")
    with desk().starting():
        earlier = saved_request(folder)
        if how != "all" and earlier is None:
            raise GraderError(Message("desk.not_graded"))
        earlier = earlier or Request(reading="class")
        place = uploads.next_place(folder.path)

        def give_up() -> None:
            shutil.rmtree(place, ignore_errors=True)

        try:
            wanted = replace(earlier, roster=_roster(place) or earlier.roster)
            if files("copies") or not (files("roster") and earlier.paths):
                prefix = f"{pupil} - " if pupil and how == "late" else ""
                path = str(uploads.save_copies(files("copies"), place, prefix))
                if how == "all":
                    wanted = replace(wanted, paths=(path,), late=(), owners={}, reading="class")
                elif how == "second":
                    wanted = replace(wanted, second_chance=(*wanted.second_chance, path))
                else:
                    wanted = replace(wanted, late=(*wanted.late, (path, pupil)))
        except BaseException:
            give_up()
            raise
        options = {} if folder.is_graded else {"lang": desk().lang}
        then = url_for(".overview", key=key)
        return start_grading(folder, then, wanted, give_up, **options)


@routes.post("/a/<key>/withdraw")
def withdraw(key: str) -> Response:
    """Takes back a late copy, a second chance or a choice of pupil. The file stays."""
    folder, what = folder_of(key), field("what")
    with desk().starting():
        asked = request_of(folder)
        wanted = replace(
            asked,
            late=tuple(late for late in asked.late if late[0] != what),
            second_chance=tuple(path for path in asked.second_chance if path != what),
            owners={origin: name for origin, name in asked.owners.items() if origin != what},
        )
        return start_grading(folder, url_for(".inputs", key=key), wanted)


@routes.post("/a/<key>/regrade")
def regrade(key: str) -> Response:
    folder = folder_of(key)
    with desk().starting():
        wanted = request_of(folder)
        if "exercise" in request.form:
            wanted = replace(wanted, exercise=field("exercise") or None)
        return start_grading(folder, url_for(".overview", key=key), wanted, afresh=True)


@routes.post("/a/<key>/settings")
def settings(key: str) -> Response:
    folder = folder_of(key)
    label = replace(_label(), day=field("day") or folder.label.day, made=folder.label.made)
    chosen: dict[str, object] = {"scale": number("scale"), "round": number("round")}
    chosen |= {name: field(name) or None for name in ("rounding", "keep")}
    if folder.is_graded and any(value is not None for value in chosen.values()):
        api.report(folder.path, tell=desk().notices.append, **chosen)
    if "scale" in request.form and chosen["scale"] is None and folder.is_graded:
        with saved_run(folder.path) as (run, saved):  # To the API, None keeps the scale.
            if saved.scale:
                Delivery(replace(saved, scale=None), folder.path).write(run, desk().notices.append)
    folder.relabel(label)
    return go(url_for(".inputs", key=key), "saved")


@routes.post("/a/<key>/delete")
def delete(key: str) -> Response:
    state, folder = desk(), folder_of(key)
    with state.starting():
        others = (other.path for other in state.folders() if other.path != folder.path)
        if any(path.is_relative_to(folder.path) for path in (state.root, *others)):
            raise GraderError(Message("desk.holds_others"))
        state.delete(folder.label.title, folder.path)
    return go(url_for("home.index"))


def _numbers(now: Snapshot) -> dict[object, str]:
    return {entry: entry_key(entry) for entry in now.book.entries}


def _label() -> FolderLabel:
    weight = number("weight", 1.0)
    if weight is None or weight < 0:
        raise GraderError(Message("outputs.not_a_number", text=field("weight")))
    return FolderLabel(field("title") or abort(400), field("group"), weight)


def _roster(place: Path) -> str | None:
    given = files("roster")
    return str(uploads.save(given[0], place / "list")) if given else None


def _last_roster(group: str) -> str | None:
    """A class's list is dropped once."""
    own: list[Folder] = [f for f in desk().folders() if group and f.label.group == group]
    lists = (asked.roster for asked in map(saved_request, reversed(own)) if asked)
    return next((path for path in lists if path and Path(path).is_file()), None)
