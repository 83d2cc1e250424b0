"""What the screens share: finding an assignment, showing a page, and starting a task."""

import io
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from flask import Response, abort, current_app, jsonify, request, send_file, url_for
from jinja2 import ChoiceLoader, Environment, FileSystemLoader
from markdown_it import MarkdownIt
from markupsafe import Markup
from werkzeug.datastructures import FileStorage

from grader import api
from grader.desk import uploads
from grader.desk.shelf import Folder, key_of
from grader.desk.state import Desk
from grader.desk.tasks import Task
from grader.desk.waiting import reasons_of, waiting
from grader.gradebook.entry import Entry
from grader.messages import GraderError, Message, catalogue
from grader.reports import overview, pages
from grader.reports.harmless import visible
from grader.reports.wording import Words
from grader.store.history import Step
from grader.store.request import Request
from grader.store.snapshot import Snapshot
from grader.text import parse_number

_TEMPLATES = Path(__file__).parents[1] / "templates"


def desk() -> Desk:
    found: Desk = current_app.config["DESK"]
    return found


def folder_of(key: str) -> Folder:
    return desk().folder(key) or abort(404)


def marks_of(key: str) -> tuple[Folder, Snapshot]:
    folder = folder_of(key)
    if not folder.is_graded:
        raise GraderError(Message("desk.not_graded"))
    return folder, desk().ledger(folder).read()


def entry_key(entry: Entry) -> str:
    return key_of(entry.student, entry.assignment.name)


def entry_places(now: Snapshot) -> dict[str, int]:
    return {entry_key(entry): index for index, entry in enumerate(now.book.entries)}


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


def page(template: str, /, **values: Any) -> Response:
    state, folder = desk(), values.get("folder")
    notices, state.notices = state.notices, []
    values = {"folder": None, "now": None, "step": None, "drift": Step()} | values
    if folder:
        ledger = state.ledger(folder)
        values["step"] = ledger.last_step
        if now := values["now"]:
            values |= {"drift": ledger.drift(now), "waiting": now.derived(waiting)}
    text = (
        environment(state.lang)
        .get_template(template)
        .render(desk=state, notices=notices, here=request.path, screen=request.blueprint, **values)
    )
    return Response(visible(text), mimetype="text/html")


@cache
def environment(lang: str) -> Environment:
    """The reports' own, with the desk's templates beside theirs."""
    shared = pages.environment(Words(lang))
    assert shared.loader
    found = shared.overlay(loader=ChoiceLoader([FileSystemLoader(_TEMPLATES), shared.loader]))

    def text(name: str, /, **params: object) -> str:
        """`name_one` is the singular, where there is one."""
        texts = catalogue(lang, "desk")
        return texts.get(f"{name}_one" if params.get("count") == 1 else "", texts[name]).format_map(
            params
        )

    found.globals = {
        **shared.globals,
        "t": text,
        "url": url_for,
        "entry_key": entry_key,
        "formatted": _formatted,
        "reasons_of": reasons_of,
        "exercise_names": lambda: desk().course.names,
        "name_words": _name_words,
        "day": lambda day: text("date", year=day[:4], month=day[5:7], day=day[8:]),
        "limits": {"bytes": uploads.MOST_BYTES, "files": uploads.MOST_FILES},
    }
    return found


def _formatted(text: str) -> Markup:
    """A statement may come from anywhere, so its HTML stays text and it links to nothing."""
    reader = MarkdownIt("js-default").disable(["link", "image", "autolink"])
    return Markup(reader.render(text))


def _name_words(now: Snapshot) -> str:
    return overview.name_words(now.book)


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


def download(data: bytes, name: str) -> Response:
    return send_file(io.BytesIO(data), as_attachment=True, download_name=uploads.safe_name(name))


def start(
    title: Message, work: Callable[[Task], None], then: str, undo: Callable[[], object] = bool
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
    undo: Callable[[], object] = bool,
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


def saved_request(folder: Folder) -> Request | None:
    with suppress(GraderError):
        if folder.is_graded and (found := desk().ledger(folder).saved()[1].request):
            return found.read_from(folder.path)
    return None


def request_of(folder: Folder) -> Request:
    if (found := saved_request(folder)) is None:
        raise GraderError(Message("desk.not_graded"))
    return found
