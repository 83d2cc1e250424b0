"""The list of assignments, a task's progress, and what belongs to no screen."""

from flask import Blueprint, Response, abort, jsonify, redirect, request, url_for
from werkzeug.wrappers import Response as Redirection

from grader.desk.shelf import Folder
from grader.desk.views.finding import desk, opened
from grader.desk.views.forms import field, go
from grader.desk.views.showing import page
from grader.desk.waiting import waiting
from grader.messages import LANGUAGES, Message
from grader.store.snapshot import Snapshot

routes = Blueprint("home", __name__)


@routes.get("/")
def index() -> Response:
    found = [opened(folder) for folder in reversed(desk().folders())]

    def waiting_in(folder: Folder, now: Snapshot) -> int:
        return len(now.derived(waiting, desk().ledger(folder).called_fine))

    return page("home.html", found=found, waiting_in=waiting_in)


@routes.get("/task")
def task() -> Response | Redirection:
    current = desk().task
    if current is None or (current.finished.is_set() and not current.error):
        return redirect(current.then if current else url_for(".index"))
    return page("task.html", task=current)


@routes.get("/task/progress")
def progress() -> Response:
    current = desk().task or abort(404)
    is_over = current.finished.wait(0.25)
    notice = current.notices[-1].render(desk().lang) if current.notices else ""
    return jsonify(done=current.done, total=current.total, notice=notice, over=is_over)


@routes.post("/task/cancel")
def cancel() -> Response:
    (desk().task or abort(404)).is_cancelled = True
    return go(url_for(".task"))


@routes.post("/language")
def language() -> Response:
    desk().lang = field("lang") if field("lang") in LANGUAGES else abort(400)
    return go(request.script_root + (field("page") or "/"))


@routes.post("/quit")
def stop() -> Response:
    state = desk()
    with state.starting():
        state.notices.clear()
        state.refresh()
    said = [notice.render(state.lang) for notice in (*state.notices, Message("desk.goodbye"))]
    response = jsonify(goodbye=" ".join(said))
    response.call_on_close(state.quitting.set)
    return response
