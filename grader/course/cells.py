"""The cells of a teacher's notebook, with their lines counted as in one script."""

import json
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grader.messages import GraderError, Message
from grader.text import decode, plain_newlines

END_OF_CELL = "# %%"


@dataclass(frozen=True)
class Cell:
    kind: str  # "code", "markdown" or "raw".
    text: str
    line: int  # Its first. One more line follows each cell, for END_OF_CELL.
    attachments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def end(self) -> int:
        return self.line + self.text.count("\n") + 1


def read_text(path: Path) -> str:
    if not path.is_file():
        raise GraderError(Message("course.file_missing", path=path))
    if (text := decode(path.read_bytes())) is None:
        raise GraderError(Message("course.not_text", path=path))
    return unicodedata.normalize("NFC", text)  # As a copy is: é may be typed as two characters.


def read_cells(path: Path) -> list[Cell]:
    """Outputs and metadata are never read. Nor is nbformat, whose import would slow each run."""
    cells: list[Cell] = []
    try:
        for cell in json.loads(read_text(path))["cells"]:
            text = unicodedata.normalize("NFC", plain_newlines("".join(cell["source"])))
            attachments = {
                name: {kind: "".join(data) for kind, data in bundle.items()}
                for name, bundle in (cell.get("attachments") or {}).items()
            }
            line = cells[-1].end + 1 if cells else 1
            cells.append(Cell(str(cell["cell_type"]), text, line, attachments))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        problem = Message("document.not_a_notebook")
        raise GraderError(Message("course.at", path=path, line=1, problem=problem)) from None
    return cells


def place_in(path: Path, line: int, shown_as: str = "") -> tuple[object, int]:
    """What a teacher calls that line: a notebook's are counted within each cell."""
    if path.suffix == ".ipynb" and path.is_file():
        for number, cell in enumerate(read_cells(path), 1):
            if line <= cell.end:
                place = Message("document.cell", path=shown_as or path, number=number)
                return place, line - cell.line + 1
    return shown_as or path, line
