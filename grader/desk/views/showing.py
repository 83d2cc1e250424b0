"""Answers a request with a page or a file."""

import io
from functools import cache
from pathlib import Path
from typing import Any

from flask import Response, request, send_file, url_for
from jinja2 import ChoiceLoader, Environment, FileSystemLoader
from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.desk import uploads
from grader.desk.views.finding import desk, entry_key
from grader.desk.waiting import reasons_of, waiting
from grader.messages import catalogue
from grader.reports import overview, pages
from grader.reports.harmless import visible
from grader.reports.wording import Words
from grader.store.history import Step
from grader.store.snapshot import Snapshot

_TEMPLATES = Path(__file__).parents[1] / "templates"


def page(template: str, /, **values: Any) -> Response:
    state, folder = desk(), values.get("folder")
    notices, state.notices = state.notices, []
    values = {"folder": None, "now": None, "step": None, "drift": Step()} | values
    if folder:
        ledger = state.ledger(folder)
        values["step"] = ledger.last_step
        if now := values["now"]:
            values["drift"] = ledger.drift(now)
            values["waiting"] = now.derived(waiting, ledger.called_fine)
    text = (
        _environment(state.lang)
        .get_template(template)
        .render(desk=state, notices=notices, here=request.path, screen=request.blueprint, **values)
    )
    return Response(visible(text), mimetype="text/html")


@cache
def _environment(lang: str) -> Environment:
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


def download(data: bytes, name: str) -> Response:
    return send_file(io.BytesIO(data), as_attachment=True, download_name=uploads.safe_name(name))
