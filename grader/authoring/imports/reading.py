"""Reads the files that `grader new` is given, each by its format."""

import re
from pathlib import Path

from grader.authoring.imports import markdown, notebooks, pmt
from grader.authoring.imports.assertions import with_asserts
from grader.authoring.imports.material import Material, Piece, Role, starter
from grader.authoring.imports.starters import find_starters, lift_demos, lift_shown_code
from grader.course.cells import read_text
from grader.course.markers import MARKER
from grader.intake import read_source
from grader.messages import GraderError, Message

_MARKDOWN = (".md", ".markdown", ".txt")
_TEXTS = (*_MARKDOWN, ".py")


def read_material(path: Path, statement: Path | None, start: Path | None) -> Material | None:
    """None for a correction that is only code, with nothing else to hand out."""
    for file in (path, statement, start):
        if file and not file.is_file():
            raise GraderError(Message("imports.no_such_file", path=file))
    for file in (statement, start):
        if file and file.suffix.lower() in _TEXTS and not read_text(file).strip():
            raise GraderError(Message("imports.empty", path=file))
    material = _correction(path)
    if pmt.HEADING.search("" if material.is_notebook else read_text(path)):
        statement = statement or pmt.page_of(path)
    if statement:
        if statement.suffix.lower() not in _MARKDOWN:
            raise GraderError(Message("imports.not_markdown", path=statement))
        text = Piece(Role.TEXT, pmt.statement_of(statement), statement)
        material.pieces.insert(0, text)
    if start:
        material.pieces = [piece for piece in material.pieces if not piece.is_starter]
        cells = read_source(start.name, start.read_bytes()).cells
        material.pieces.append(starter(_code_of(start) or "\n\n".join(cells), start))
    if all(map(_is_only_code, material.pieces)) and path.suffix.lower() != ".md":
        return None
    if not any(piece.is_code for piece in material.pieces):
        raise GraderError(Message("imports.no_code", path=path))
    for piece in material.pieces:
        if piece.role in (Role.SHOWN, Role.SECRET):
            piece.text = with_asserts(piece.text)
    markdown.withhold_answers(material)
    markdown.mend_examples(material)
    markdown.gather_figures(material)
    find_starters(material)
    lift_shown_code(material)
    lift_demos(material)
    return material


def _is_only_code(piece: Piece) -> bool:
    words = {marker[1].lower() for marker in MARKER.finditer(piece.text)}
    return piece.role is Role.OWN and "written" not in words


def _correction(path: Path) -> Material:
    source = read_source(path.name, path.read_bytes())  # It names what is wrong with a file.
    if source.cell_numbers or re.match(r'\s*\{\s*"', read_text(path)):
        return notebooks.read(path)
    if path.suffix.lower() == ".md":
        return Material(path, _blocks(path))
    if pmt.HEADING.search(source.text):
        return pmt.read(path, source.text)
    return Material(path, notebooks.split_code(Piece(Role.OWN, source.text, path), False, Role.OWN))


def _blocks(path: Path) -> list[Piece]:
    return list(markdown.blocks_in(Piece(Role.TEXT, read_text(path), path), Role.OWN))


def _code_of(path: Path) -> str:
    """That of a Markdown file."""
    return "\n\n".join(b.text for b in _blocks(path)) if path.suffix.lower() == ".md" else ""
