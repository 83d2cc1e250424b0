"""A site's pages, and the list of its files for a browser to keep."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import quote

import nh3
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.course import Exercise
from grader.handout.generate import pupil_files
from grader.handout.language import language_of
from grader.handout.notebook import docstring_as_markdown, summary_of
from grader.handout.pieces import pieces
from grader.handout.script import script
from grader.handout.self_check import fixed_text
from grader.handout.stub import Part
from grader.messages import LANGUAGES, Message, catalogue
from grader.site import vendor
from grader.site.statement import StatementRenderer, short_digest

_TEMPLATES = Path(__file__).parent / "templates"
_ON_A_PAGE = "page_"  # The messages that the pages' scripts get.


@dataclass(frozen=True)
class PaneBlock:
    """A piece of the statement's pane: text, given code, or the way to an answer in the editor."""

    text: str = ""
    code: str = ""
    question: str = ""
    written: str = ""


@dataclass(frozen=True)
class Page:
    exercise: Exercise
    starter: str
    statement: StatementRenderer
    blocks: list[PaneBlock]

    @property
    def title(self) -> Markup:
        """With its formulas, and no other tag."""
        first = re.search(r"<h\d\b[^>]*>(.*?)</h\d>", self.blocks[0].text, re.DOTALL)
        kept = nh3.clean(first[1] if first else "", {"span"}, allowed_classes={"span": {"formula"}})
        return Markup(kept.strip()) or escape(self.exercise.name)

    @property
    def link(self) -> str:
        return f"exercises/{quote(self.exercise.name)}/index.html"

    @property
    def facts(self) -> dict[str, object]:
        """What both pages' scripts know. Progress counts only for the same `edition`."""
        exercise = self.exercise
        tests = [test.text.text for test in exercise.tests]
        return {
            "name": exercise.name,
            "questions": [question.name for question in exercise.questions],
            "edition": short_digest(
                json.dumps([self.starter, exercise.checks_source, tests]).encode()
            ),
        }


def page_of(exercise: Exercise, tell: Callable[[Message], None]) -> Page:
    pupil_files([exercise])  # What stops a handout stops a site.
    statement = StatementRenderer(exercise, tell)
    blocks = list(_blocks(exercise, statement))
    return Page(exercise, script(exercise, on_a_page=True), statement, blocks)


def _blocks(exercise: Exercise, statement: StatementRenderer) -> Iterator[PaneBlock]:
    if not exercise.prose:
        yield PaneBlock(statement.of_docstring(docstring_as_markdown(exercise)))
    for piece in pieces(exercise):
        if isinstance(piece, list):
            yield from (_block(part, exercise, statement) for part in piece if not part.is_demo)
        else:
            yield PaneBlock(statement.of_prose(piece))


def _block(part: Part, exercise: Exercise, statement: StatementRenderer) -> PaneBlock:
    if part.written:
        return PaneBlock(statement.of_docstring(part.code), written=part.written)
    if not part.question:
        return PaneBlock(code=part.code if exercise.prose else "")
    question = exercise.question(part.question)
    summary = "" if exercise.prose else summary_of(question, fixed_text(exercise))
    return PaneBlock(statement.of_docstring(summary), question=question.name)


def write_pages(pages: Sequence[Page], out: Path, lang: str) -> None:
    """Comes last: the version is a digest of everything in `out`."""
    for page in pages:
        (folder := out / "exercises" / page.exercise.name).mkdir(parents=True)
        for name, content in page.statement.files.items():
            (folder / name).write_bytes(content)
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    words = {language: _words(language) for language in LANGUAGES}
    templates.globals.update(lang=lang, words=words, pages=pages, language_of=language_of)
    own = distribution("classroom-grader-kit").read_text("licenses/LICENSE") or "MIT"
    licences = templates.get_template("licences.txt").render(vendor=vendor, own=Markup(own))
    (out / "licences.txt").write_bytes(licences.encode())
    worker = (_TEMPLATES / "sw.js").read_text("utf-8")
    files = _digests(out)
    unstamped = _html(templates, pages, version="")
    version = short_digest(json.dumps([files, unstamped, worker]).encode())
    for name, text in _html(templates, pages, version).items():
        (out / name).write_bytes(content := text.encode())
        files[name] = short_digest(content)
    listing = json.dumps({"version": version, "files": files}, indent=1)
    (out / "site.json").write_bytes(listing.encode())
    (out / "sw.js").write_bytes(f"const SITE = {listing};\n{worker}".encode())


def _html(templates: Environment, pages: Sequence[Page], version: str) -> dict[str, str]:
    front, inner = map(templates.get_template, ("index.html", "exercise.html"))
    return {"index.html": front.render(root="./", version=version)} | {
        f"exercises/{page.exercise.name}/index.html": inner.render(
            root="../../", version=version, page=page
        )
        for page in pages
    }


def _words(lang: str) -> dict[str, str]:
    entries = catalogue(lang, "site").items()
    return {k.removeprefix(_ON_A_PAGE): text for k, text in entries if k.startswith(_ON_A_PAGE)}


def _digests(out: Path) -> dict[str, str]:
    files = sorted(path for path in out.rglob("[!.]*") if path.is_file())
    return {path.relative_to(out).as_posix(): short_digest(path.read_bytes()) for path in files}
