"""The practice site, as a zip for a static host."""

import shutil
import tempfile
from pathlib import Path

from flask import Blueprint, Response, abort, request, url_for

from grader import api
from grader.desk.tasks import Task
from grader.desk.views.finding import desk
from grader.desk.views.forms import start
from grader.desk.views.showing import download, page
from grader.messages import GraderError, Message

routes = Blueprint("practice", __name__, url_prefix="/site")


@routes.get("/")
def index() -> Response:
    return page("practice.html", names=desk().course.names, built=desk().site[0])


@routes.post("/")
def build() -> Response:
    state, names = desk(), request.form.getlist("exercise")
    if not names:
        raise GraderError(Message("desk.site_empty"))

    def work(task: Task) -> None:
        state.site = [], b""
        with tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True) as place:
            folder = Path(place, "site")
            api.site(folder, *names, course=state.root, tell=task.notices.append)
            state.site = names, Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()
        state.notices += [notice for notice in task.notices if notice.key != "site.building"]

    with state.starting():
        return start(Message("desk.site"), work, url_for(".index"))


@routes.get("/zip")
def archive() -> Response:
    return download(desk().site[1] or abort(404), name="site.zip")
