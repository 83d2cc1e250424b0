"""Preparing: an exercise from a corrected file, what it gives and checks, and its handout."""

import io
import tempfile
import zipfile
from pathlib import Path
from textwrap import dedent
from typing import Any

from flask import Blueprint, Response, abort, url_for

from grader import api
from grader.course import Exercise
from grader.desk import uploads
from grader.desk.tasks import Task
from grader.desk.views.common import desk, download, field, files, page, start
from grader.handout.generate import pupil_files, write_generated
from grader.intake.sources import read_with_prose
from grader.messages import GraderError, Message
from grader.records import Source
from grader.text import words

routes = Blueprint("exercises", __name__, url_prefix="/exercises")
_EXTRAS = ("statement", "starter", "tests")


@routes.get("/")
def index() -> Response:
    course, found = desk().course, dict[str, Exercise | Message]()
    for name in course.names:
        try:
            found[name] = course.exercise(name)
        except GraderError as error:
            found[name] = error.message
    return page("exercises.html", found=found, extras=_EXTRAS)


@routes.post("/")
def create() -> Response:
    state = desk()
    if not files("corrected"):
        raise GraderError(Message("desk.no_file"))
    with state.starting():
        temporary = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
        place = Path(temporary.name)
        for file in files("beside"):
            uploads.save(file, place)
        source = uploads.save(files("corrected")[0], place)
        extras: dict[str, Any] = {
            name: uploads.save(files(name)[0], place) for name in _EXTRAS if files(name)
        }
        name = field("name") or "_".join(words(source.stem))

        def work(task: Task) -> None:
            with temporary:
                made = api.create(
                    name,
                    source,
                    **extras,
                    lang=state.lang,
                    tell=task.notices.append,
                    **state.judging,
                )
            state.notices += made.notices

        return start(
            Message("desk.preparing", title=name), work, url_for(".show", name=name or "_")
        )


@routes.get("/<name>")
def show(name: str) -> Response:
    from grader.authoring.report import report

    exercise, verification = _exercise(name), desk().verifications.get(name)
    if verification and verification.exercise not in (None, exercise):  # It was edited since.
        verification = None
    handout = pupil_files([exercise])
    notebook, prose = read_with_prose(f"{name}.ipynb", handout[f"{name}/{name}.ipynb"])
    cells = {
        n: Source("", (text,))
        for n, text in zip(notebook.cell_numbers, notebook.cells, strict=True)
    }
    return page(
        "exercise.html",
        exercise=exercise,
        names=[path.partition("/")[2] for path in handout],
        cells=[
            cell
            for _, cell in sorted(
                (cells | prose).items(),
                key=lambda item: item[0],
            )
        ],
        checks=Source("", (exercise.checks_source.rstrip(),)),
        verification=verification,
        verdict=verification and dedent(report(name, verification, desk().lang).partition("\n")[2]),
    )


@routes.post("/<name>/verify")
def verify(name: str) -> Response:
    state, exercise = desk(), _exercise(name)

    def work(task: Task) -> None:
        if (built := state.root / "exercises").is_dir():  # As `grader build` would.
            write_generated(built, pupil_files([exercise]))
        state.verifications[name] = api.verify(name, tell=task.notices.append, **state.judging)

    with state.starting():
        return start(Message("desk.verifying", title=name), work, url_for(".show", name=name))


@routes.get("/<name>/handout")
def handout(name: str) -> Response:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in pupil_files([_exercise(name)]).items():
            archive.writestr(path, content)
    return download(data.getvalue(), f"{name}.zip")


def _exercise(name: str) -> Exercise:
    course = desk().course
    return course.exercise(name) if name in course.names else abort(404)
