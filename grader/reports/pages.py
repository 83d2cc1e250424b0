"""The HTML reports: a page for each pupil, and the teacher's view of the class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import median

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader.records import Run
from grader.reports import overview
from grader.reports.difference import difference
from grader.reports.folder import PAGES
from grader.reports.harmless import visible
from grader.reports.listing import excerpt, listing
from grader.reports.marks import Copy, sheets
from grader.reports.wording import Words
from grader.reports.writing import digest

TEMPLATES = Path(__file__).parent / "templates"
# The names that Windows keeps for devices.
_RESERVED = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?", re.I)


def page_names(students: Iterable[str]) -> dict[str, str]:
    """For each pupil, a path that is valid and distinct on Windows, macOS and Linux."""
    stems = {}
    for student in students:
        stem = re.sub(r'[<>:"/\\|?*\s]+', " ", unicodedata.normalize("NFC", visible(student)))
        stem = stem.encode()[:100].decode(errors="ignore").strip(". ")
        stems[student] = f"_{stem}" if not stem or _RESERVED.fullmatch(stem) else stem
    uses = Counter(stem.upper().casefold() for stem in stems.values())
    for student, stem in stems.items():
        if uses[stem.upper().casefold()] > 1:
            stems[student] = f"{stem} {digest(ascii(student).encode())[:8]}"
    return {student: f"{PAGES}/{stem}.html" for student, stem in stems.items()}


def pupil_page(copies: Sequence[Copy], words: Words) -> bytes:
    """The page of one pupil, made from that pupil's copies and nothing else."""
    return visible(_environment(words).get_template("pupil.html").render(copies=copies)).encode()


def class_page(run: Run, copies: Sequence[Copy], words: Words) -> Iterator[bytes]:
    template = _environment(words).get_template("index.html")
    stream = template.stream(
        run=run,
        copies=copies,
        sheets=sheets(copies),
        number_of={copy: number for number, copy in enumerate(copies)},
        pages=page_names(copy.student for copy in copies),
    )
    stream.enable_buffering(500)
    return (visible(chunk).encode() for chunk in stream)


@cache
def _environment(words: Words) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        auto_reload=False,
        optimized=False,  # Folding constants costs more than it saves in one run.
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        words=words,
        asset=_asset,
        difference=difference,
        excerpt=excerpt,
        listing=listing,
        median=median,
        overview=overview,
    )
    return environment


@cache
def _asset(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text("utf-8"))
