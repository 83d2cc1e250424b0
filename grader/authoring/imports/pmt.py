"""Reads an exercise of Pyodide-MkDocs-Theme: one script cut into sections, and its page."""

import re
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.imports.material import Material, Piece, Role, starter
from grader.course.cells import read_text
from grader.messages import Message

HEADING = re.compile(r"^\s*#[\s-]*(?:PMT|PYODIDE)\s*:", re.M)
_SECTION = re.compile(
    r"^#[\t ]*-+[\t ]*(?:PMT|PYODIDE)[\t ]*:[\t ]*(\w+)[\t ]*-+[\t ]*#[\t ]*$", re.M
)
_ROLES = {"env": Role.SUPPORT, "corr": Role.ANSWER, "tests": Role.SHOWN, "secrets": Role.SECRET}
_UNUSED = ("ignore", "env_term", "post_term", "post", "REM", "VIS_REM")
_INCLUSION = re.compile(r"^##\s*\{\{", re.M)
_AUTO_RUN = re.compile(r"^@auto_run\b.*\ndef (\w+)", re.M)
_EDITOR = re.compile(r"""\{\{\s*IDEv?\(\s*['"]([^'"]+)""")
_FOR_THE_SITE = re.compile(r"\A---\n.*?\n---\n|\{\{\s*(?:IDEv?|terminal|run)\(.*?\}\}", re.S)


def read(path: Path, text: str) -> Material:
    material = Material(path, [])
    for index, line in enumerate(
        text.split("\n")
    ):  # It would leave secret tests among public ones.
        if HEADING.match(line) and not _SECTION.match(line):
            raise Piece(Role.ASIDE, text, path).error(index, Message("imports.bad_section"))
    sections = list(_sections(path, text))
    if not any(name == "corr" and piece.text.strip() for name, piece in sections):
        raise sections[0][1].error(0, Message("imports.no_corr"))
    for name, piece in sections:
        if name not in (*_ROLES, "code", *_UNUSED):
            raise piece.error(-1, Message("imports.unknown_section", name=name))
        if name not in _UNUSED and (found := _INCLUSION.search(piece.text)):
            index = piece.text.count("\n", 0, found.start())
            raise piece.error(index, Message("imports.inclusion"))
    for wanted in ("env", "corr", "tests", "secrets"):  # As the theme runs them.
        for piece in (piece for name, piece in sections if name == wanted):
            piece.role, piece.text = _ROLES[wanted], _AUTO_RUN.sub(_as_a_test, piece.text)
            material.pieces.append(piece)
    material.pieces += [starter(p.text, path, line=p.line) for n, p in sections if n == "code"]
    return material


def _sections(path: Path, text: str) -> Iterator[tuple[str, Piece]]:
    heads = list(_SECTION.finditer(text))
    for head, end in zip(heads, [*(h.start() for h in heads[1:]), len(text)], strict=True):
        line = text.count("\n", 0, head.end()) + 2
        yield head[1], Piece(Role.ASIDE, text[head.end() + 1 : end].rstrip(), path, line=line)


def _as_a_test(match: re.Match[str]) -> str:
    """The theme calls such a function, then forgets it: several may have one name."""
    return f"\ndef test_{match[1].strip('_')}_{match.start()}"


def page_of(path: Path) -> Path | None:
    """The page that shows this exercise and no other."""
    for page in (
        *sorted(path.parent.glob("*.md")),
        *sorted(path.resolve().parent.parent.glob("*.md")),
    ):
        shown = _EDITOR.findall(page.read_text("utf-8", errors="replace"))
        places = ((page.parent / folder / f"{shown[0]}.py") for folder in ("", "scripts") if shown)
        if len(shown) == 1 and path.resolve() in map(Path.resolve, places):
            return page
    return None


def statement_of(page: Path) -> str:
    return _FOR_THE_SITE.sub(lambda match: "\n" * match[0].count("\n"), read_text(page))
