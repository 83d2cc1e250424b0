"""Takes the teacher's document apart: its text, its code, and what stands for neither."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.course.cells import END_OF_CELL, Cell, read_cells, read_text
from grader.course.exercise import NOTEBOOK, STARTER, STATEMENT, Excerpt, Prose
from grader.course.markers import MARKER, at
from grader.source.notebook import as_python, python_lines

COMMAND = "#>"  # Before a notebook's command, such as `%matplotlib`, which only pupils will run.
_HIDDEN_MARKER = re.compile(r"<!--\s*(grader\s*:.*?)\s*-->", re.IGNORECASE)
_ANY_MARKER = re.compile(r"(#|<!--)\s*grader\s*:", re.IGNORECASE)
_CODE_OR_COMMENT = re.compile(r"(```.*?```|`[^`\n]*`)|<!--.*?-->", re.DOTALL)
_CELL_WORDS = ("given", "ignore", "secret", "written")
_STATEMENT_WORDS = ("given", "here")


@dataclass
class Document:
    path: Path
    script: str = ""  # Its code and markers, each on the line that it has in the document.
    prose: list[Prose] = field(default_factory=list)
    code_cells: list[range] = field(default_factory=list)
    starters: list[Excerpt] = field(default_factory=list)


def read_document(folder: Path) -> Document:
    script, notebook, statement = folder / "solution.py", folder / NOTEBOOK, folder / STATEMENT
    if notebook.is_file():
        for other in filter(Path.exists, (script, statement)):
            raise at(other, 1, "document.two_sources", notebook=NOTEBOOK)
        document = _from_notebook(notebook)
    else:
        document = Document(script, read_text(script))
        document.prose += _sections(statement) if statement.exists() else ()
    if (starter := folder / STARTER).exists():
        document.starters.append(Excerpt(starter, 1, read_text(starter)))
    return document


def _from_notebook(path: Path) -> Document:
    document, lines = Document(path), []
    for cell in read_cells(path):
        code = _code_of(cell, document) if cell.kind == "code" else _text_of(cell, document)
        lines += [*code, *[""] * (cell.end - cell.line - len(code)), END_OF_CELL]
    document.script = "\n".join(lines) + "\n"
    return document


def _code_of(cell: Cell, document: Document) -> list[str]:
    lines = cell.text.split("\n")
    words = [_marker(line)[0] for line in lines]
    if "ignore" in words:
        return []
    if "starter" in words:
        if any(line.strip() for line in lines[: words.index("starter")]):
            raise at(document.path, cell.line + words.index("starter"), "document.starter_first")
        start = words.index("starter") + 1
        document.starters.append(
            Excerpt(document.path, cell.line + start, "\n".join(lines[start:]))
        )
        return []
    document.code_cells.append(range(cell.line, cell.end))
    python = [
        "" if line.startswith(END_OF_CELL) else line
        for line in python_lines(cell.text, in_notebook=True)
    ]
    if any(line.startswith("get_ipython().run_cell_magic(") for line in python):
        return [COMMAND + line for line in lines]
    while True:
        try:
            ast.parse("\n".join(python))
        except SyntaxError as error:
            index = min(error.lineno or 1, len(python)) - 1
            if (call := as_python(python[index])) is None:
                line = cell.line + index
                raise at(document.path, line, "document.broken_cell", error=error.msg) from None
            python[index] = COMMAND + python[index] if "get_ipython()" in call else call
        else:
            return python


def _text_of(cell: Cell, document: Document) -> list[str]:
    """Notes what pupils get of it. A written question becomes the comments of a script."""
    lines = cell.text.split("\n")
    if cell.kind == "raw" and any(_marker(line)[0] == "starter" for line in lines):
        return _code_of(cell, document)
    if any(_marker(line)[0] == "ignore" for line in lines):
        return []
    found = list(_markers(lines, document.path, cell.line, _CELL_WORDS))
    end = next((index for index, word, _ in found if word != "given"), len(lines))
    vouched = [index for index, word, _ in found if word == "given" and index < end]
    text = "\n".join(line for index, line in enumerate(lines[:end]) if index not in vouched)
    shown = replace(cell, text=_visible(text).rstrip())
    if shown.text:
        document.prose.append(Prose(document.path, shown, is_vouched=bool(vouched)))
    written = {index: rest for index, word, rest in found if word == "written"}
    start = min(written, default=len(lines))
    return [""] * start + [
        f"# grader: written {written[index]}" if index in written else f"#  {line}"
        for index, line in enumerate(lines[start:], start)
    ]


def _sections(path: Path) -> Iterator[Prose]:
    """A statement is cut wherever it asks for some of the script."""
    lines = read_text(path).split("\n")
    start, is_vouched = 0, False
    for index, word, rest in (*_markers(lines, path, 1, _STATEMENT_WORDS), (len(lines), "", "")):
        if word == "given":
            lines[index], is_vouched = "", True
        else:
            cell = Cell("markdown", _visible("\n".join(lines[start:index])), start + 1)
            yield Prose(path, cell, is_vouched, then=tuple(re.findall(r"[^\s,]+", rest)))
            start, is_vouched = index + 1, False


def _visible(text: str) -> str:
    """Its author does not see what a comment holds, once the text is displayed."""
    return _CODE_OR_COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)


def _markers(
    lines: list[str], path: Path, first: int, known: tuple[str, ...]
) -> Iterator[tuple[int, str, str]]:
    """Refuses one that is out of place, as it may be meant to hide an answer."""
    for index, line in enumerate(lines):
        word, rest = _marker(line)
        if word in known:
            yield index, word, rest
        elif _ANY_MARKER.search(line):
            raise at(path, first + index, "document.marker_in_text", known=", ".join(known))


def _marker(line: str) -> tuple[str, str]:
    hidden = _HIDDEN_MARKER.fullmatch(line.strip())
    match = MARKER.fullmatch(f"# {hidden[1]}" if hidden else line.strip())
    return (match[1].lower(), match[2].strip()) if match else ("", "")
