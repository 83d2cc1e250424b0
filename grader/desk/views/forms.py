"""Reads a form, and answers it: by a save, or by starting a task."""

from collections.abc import Callable
from typing import Any

from flask import Response, jsonify, request, url_for
from werkzeug.datastructures import FileStorage

from grader import api
from grader.desk.shelf import Folder
from grader.desk.tasks import Task
from grader.desk.views.finding import desk
from grader.messages import GraderError, Message
from grader.store.history import Step
from grader.store.request import Request
from grader.store.snapshot import Snapshot
from grader.text import parse_number


def field(name: str) -> str:
    return request.form.get(name, "").replace("\r\n", "\n").strip()


def number(name: str, default: float | None = None) -> float | None:
    text = field(name).replace("−", "-").removeprefix("+")
    if not text:
        return default
    if (value := parse_number(text)) is None or value != round(value, 2):
        raise GraderError(Message("outputs.not_a_number", text=field(name)))
    return value


def files(name: str) -> list[FileStorage]:
    return [file for file in request.files.getlist(name) if file.filename]


def go(address: str, said: str = "") -> Response:
    """The answer to a form. It is sent only once the change is on the disk."""
    return jsonify(go=address, said=said and Message(f"desk.{said}").render(desk().lang))


def origin_page() -> str:
    """The page that holds the form, as a path that outlives this launch."""
    path = field("page")
    return path if path.startswith("/a/") else "/"


def save(folder: Folder, make: Callable[[Snapshot], Step]) -> Response:
    desk().ledger(folder).change(make, origin_page())
    return go(request.script_root + origin_page(), "saved")


def check_seen(seen: str) -> None:
    if field("seen") != seen:
        raise GraderError(Message("desk.changed_meanwhile"))


def start(
    title: Message,
    work: Callable[[Task], None],
    then: str,
    undo: Callable[[], object] = lambda: None,
) -> Response:
    """To be called under `Desk.starting`."""
    task = Task(title, then, request.script_root + (field("page") or "/"))
    desk().task = task
    task.start(work, undo)
    return go(url_for("home.task"))


def start_grading(
    folder: Folder,
    then: str,
    wanted: Request | None = None,
    undo: Callable[[], object] = lambda: None,
    **options: Any,
) -> Response:
    state = desk()

    def work(task: Task) -> None:
        with api.regrade(
            folder.path, request=wanted, tell=task.notices.append, **state.judging, **options
        ) as job:
            task.total = len(job)
            for _ in job:
                task.advance()
        state.notices += [n for n in task.notices if n.key != "judge.building_wasm"]

    return start(Message("desk.grading", title=folder.label.title), work, then, undo)
