"""Preparing: an exercise from a corrected file, what it gives and checks, and its handout."""

import io
import re
import tempfile
import zipfile
from itertools import takewhile
from pathlib import Path
from textwrap import dedent
from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, abort, request, url_for

from grader import api
from grader.authoring.folder import free_folder
from grader.course import Exercise
from grader.desk import uploads
from grader.desk.checks_file import add_check
from grader.desk.shelf import key_of
from grader.desk.tasks import Task
from grader.desk.views.finding import desk, opened
from grader.desk.views.forms import field, files, go, start
from grader.desk.views.showing import download, page
from grader.handout.generate import pupil_files, write_generated
from grader.handout.self_check import in_the_notebook
from grader.intake.sources import read_with_prose
from grader.messages import GraderError, Message
from grader.records import Difference, Source
from grader.text import words

if TYPE_CHECKING:
    from grader.authoring.verify.verification import Verification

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
    name = _name(field("name"), Path(files("corrected")[0].filename or ""))
    free_folder(state.course, name)  # Refused now, the page still holds the dropped files.
    with state.starting():
        temporary = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
        place = Path(temporary.name)
        for file in files("beside"):
            uploads.save(file, place)
        source = uploads.save(files("corrected")[0], place)
        extras: dict[str, Any] = {
            name: uploads.save(files(name)[0], place) for name in _EXTRAS if files(name)
        }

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

        return start(Message("desk.preparing", title=name), work, url_for(".show", name=name))


@routes.get("/<name>")
def show(name: str) -> Response:
    exercise = _exercise(name)
    verification, handout = _verification(exercise), pupil_files([exercise])
    notebook, prose = read_with_prose(f"{name}.ipynb", handout[f"{name}/{name}.ipynb"])
    cells = {
        n: Source("", (text,))
        for n, text in zip(notebook.cell_numbers, notebook.cells, strict=True)
    }
    return page(
        "exercise.html",
        exercise=exercise,
        names=[path.partition("/")[2] for path in handout],
        cells=[cells.get(number) or prose[number] for number in sorted(cells | prose)],
        checks=Source("", (exercise.checks_source.rstrip(),)),
        verification=verification,
        details=verification and _details(name, verification),
        offers=_offers(verification),
        self_check=in_the_notebook(exercise).strip(),
    )


@routes.post("/<name>/verify")
def verify(name: str) -> Response:
    state, exercise = desk(), _exercise(name)

    def work(task: Task) -> None:
        if (built := state.root / "exercises").is_dir():  # As `grader build` would.
            write_generated(built, pupil_files([exercise]))
        state.verifications[name] = api.verify(name, tell=task.notices.append, **state.judging)

    with state.starting():
        offers, chosen = _offers(_verification(exercise)), request.form.getlist("offer")
        if set(chosen) - offers.keys():
            raise GraderError(Message("desk.verify_again"))
        for key in chosen:
            add_check(exercise.checks_path, offers[key].line)
        return start(Message("desk.verifying", title=name), work, url_for(".show", name=name))


@routes.get("/<name>/handout")
def handout(name: str) -> Response:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in pupil_files([_exercise(name)]).items():
            archive.writestr(path, content)
    return download(data.getvalue(), f"{name}.zip")


@routes.post("/<name>/delete")
def delete(name: str) -> Response:
    state, exercise = desk(), _exercise(name)
    with state.starting():
        # Graded again without it, their copies could be taken for another exercise.
        for folder, now, _ in map(opened, state.folders()):
            if now and any(c.exercise == name for e in now.book.entries for c in e.copies):
                raise GraderError(Message("desk.in_use", title=folder.label.title))
        state.delete(name, exercise.folder, state.root / "exercises" / name)
    return go(url_for(".index"))


def _name(typed: str, source: Path) -> str:
    """`Sujet A` becomes `sujet_a`."""
    is_plain = re.fullmatch(r"[\w-]+", typed, re.ASCII)
    return typed if is_plain else "_".join(words(typed or source.stem))


def _offers(verification: "Verification | None") -> dict[str, Difference]:
    """The tests that would catch the mutants which only a proposed input tells apart."""
    survivors = verification.survivors if verification else ()
    return {key_of(s.difference.line): s.difference for s in survivors if s.difference}


def _verification(exercise: Exercise) -> "Verification | None":
    """None if the exercise was edited since."""
    found = desk().verifications.get(exercise.name)
    return found if found and found.exercise in (None, exercise) else None


def _details(name: str, verification: "Verification") -> str:
    """The terminal's report, less its title and its lines to paste, which are not indented."""
    from grader.authoring.verify.report import report

    lines = report(name, verification, desk().lang).splitlines()[1:]
    return dedent("\n".join(takewhile(lambda line: not line[:1].strip(), lines))).rstrip()


def _exercise(name: str) -> Exercise:
    course = desk().course
    return course.exercise(name) if name in course.names else abort(404)
