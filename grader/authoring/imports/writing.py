"""Writes the material as an exercise's source: the same pieces, with markers among their lines."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from grader.authoring.imports.material import Material, Piece, Role
from grader.course.exercise import NOTEBOOK, STARTER, STATEMENT

Spot = tuple[Piece, int]  # A line, by its index in a piece.
_Line = tuple[str, Spot]
_OUR_OWN = re.compile(r"\s*#\s*grader\s*:\s*(public|secret|questions|starter)\b", re.IGNORECASE)
_KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}


@dataclass
class Edits:
    header: list[str] = field(default_factory=list)  # The markers of the whole file.
    above: dict[Spot, list[str]] = field(default_factory=lambda: defaultdict(list))
    replaced: dict[Spot, str] = field(default_factory=dict)
    disabled: set[Spot] = field(default_factory=set)
    starters: dict[Piece, str] = field(default_factory=dict)  # Those that pupils get.


class MarkedUp:
    def __init__(self, material: Material, edits: Edits) -> None:
        self._material, self._edits = material, edits
        self.files = dict(material.figures)
        self._parts: dict[str, list[list[_Line]]] = {}
        if material.is_notebook:
            self._notebook()
        else:
            self._script()

    def origin(self, file: str, line: int, cell: int = 0) -> Spot | None:
        """Where a line comes from. Without `cell`, lines are counted through all the cells."""
        parts = self._parts.get(file, [])
        lines = [spot for part in parts[max(cell - 1, 0) :] for _, spot in (*part, *part[-1:])]
        return lines[line - 1] if 0 < line <= len(lines) else None

    def _lines(self, piece: Piece) -> Iterator[_Line]:
        edits = self._edits
        if piece in edits.starters and self._material.is_notebook:
            yield "# grader: starter", (piece, 0)
        elif piece.is_starter and piece not in edits.starters:
            yield "# grader: ignore", (piece, 0)
        for index, line in enumerate(edits.starters.get(piece, piece.text).split("\n")):
            spot = piece, index
            yield from ((f"# grader: {marker}", spot) for marker in edits.above.get(spot, ()))
            if spot in edits.disabled:
                yield from [(f"## {line}".rstrip(), spot)] * self._material.is_notebook
            elif not ((piece.is_code or piece.is_starter) and _OUR_OWN.match(line)):
                yield edits.replaced.get(spot, line), spot

    def _header(self) -> list[_Line]:
        first = next(piece for piece in self._material.pieces if piece.is_code)
        return [(f"# grader: {marker}", (first, 0)) for marker in self._edits.header]

    def _script(self) -> None:
        pieces = self._material.pieces
        code = [self._header(), *([*self._lines(p)] for p in pieces if p.is_code)]
        starters = [[*self._lines(piece)] for piece in self._edits.starters]
        texts = [[*self._lines(piece)] for piece in self._material.texts]
        for name, parts in {"solution.py": code, STARTER: starters, STATEMENT: texts}.items():
            if parts := [*filter(None, map(_trimmed, parts))]:
                self._parts[name] = parts
                self.files[name] = ("\n\n".join(map(_text, parts)) + "\n").encode()

    def _notebook(self) -> None:
        found = [(piece, _trimmed([*self._lines(piece)])) for piece in self._material.pieces]
        header = self._header()
        found = [(piece, lines) for piece, lines in found if lines]
        found.append((header[0][1][0], header))
        self._parts[NOTEBOOK] = [lines for _, lines in found]
        cells = [_cell(piece, _text(lines)) for piece, lines in found]
        whole = {"cells": cells, "metadata": _KERNEL, "nbformat": 4, "nbformat_minor": 4}
        self.files[NOTEBOOK] = (json.dumps(whole, indent=1, ensure_ascii=False) + "\n").encode()


def _trimmed(lines: list[_Line]) -> list[_Line]:
    full = [index for index, (text, _) in enumerate(lines) if text.strip()]
    return lines[full[0] : full[-1] + 1] if full else []


def _text(lines: list[_Line]) -> str:
    return "\n".join(text for text, _ in lines)


def _cell(piece: Piece, text: str) -> dict[str, Any]:
    """A starter is a raw cell, so that running the whole notebook still gives the answers."""
    cell: dict[str, Any] = {"metadata": {}, "source": text.splitlines(keepends=True)}
    if piece.role is Role.TEXT:
        attachments = {"attachments": piece.attachments} if piece.attachments else {}
        return {"cell_type": "markdown", **cell, **attachments}
    if piece.role is Role.RAW or piece.is_starter:
        return {"cell_type": "raw", **cell}
    return {"cell_type": "code", **cell, "execution_count": None, "outputs": []}
