"""The `# grader: word ...` comments of a solution, and the statements that they stand above."""

import ast
import builtins
import io
import re
import tokenize
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from grader.course.cells import END_OF_CELL, place_in
from grader.messages import GraderError, Message

MARKER = re.compile(r"#\s*grader\s*:\s*(\S*)\s*(.*)", re.IGNORECASE)
_FILE_WORDS = ("data", "library", "module", "questions", "language")
_WORDS = (
    *"given question program points bonus ban require alias read criterion tests".split(),
    *("public", "secret", "written", *_FILE_WORDS),
)


@dataclass
class Markers:
    """The markers of one block of comments."""

    line: int = 0
    texts: dict[str, list[str]] = field(default_factory=dict)

    def __contains__(self, word: str) -> bool:
        return word in self.texts

    def text(self, word: str) -> str:
        return " ".join(self.texts.get(word, ()))

    def items(self, word: str) -> tuple[str, ...]:
        return tuple(re.findall(r"[^\s,]+", self.text(word)))


@dataclass
class MarkedSource:
    tree: ast.Module
    lines: list[str]
    whole_file: Markers
    program: Markers | None
    above: dict[ast.stmt, Markers]
    tests: dict[int, str] = field(default_factory=dict)  # By line: "public" or "secret".
    written: dict[range, str] = field(default_factory=dict)  # With the comments below the marker.
    given_cells: list[range] = field(default_factory=list)
    stops: list[int] = field(default_factory=list)  # The lines of markers and of cells' ends.

    def of(self, node: ast.stmt) -> Markers:
        return self.above.get(node) or Markers()

    def is_in_a_statement(self, line: int) -> bool:
        return any(node.lineno < line <= (node.end_lineno or 0) for node in self.tree.body)

    def given_text(self, node: ast.stmt) -> str:
        """A given statement, with the comments between its marker and itself."""
        if isinstance(node, ast.ClassDef) and not self.above[node].line:  # An unmarked exception.
            bases = ", ".join(map(ast.unparse, node.bases))
            body = node.body[0] if ast.get_docstring(node) else ast.Pass()
            return ast.unparse(ast.parse(f"class {node.name}({bases}): {ast.unparse(body)}"))
        return self.text_of(range(self.above[node].line, (node.end_lineno or 0) + 1))

    def text_of(self, numbers: range) -> str:
        lines = self.lines[numbers.start - 1 : numbers.stop - 1]
        return "\n".join(line for line in lines if not MARKER.match(line.strip())).strip("\n")

    def without(self, parts: Iterable[range]) -> str:
        """The other lines keep their numbers, and the markers of the whole file stay.

        So does the end that a marker put to a given cell, which must not reach the next answer.
        """
        gone = {n: END_OF_CELL * (n in self.stops) for part in parts for n in part}
        return "\n".join(
            line if _is_for_the_file(line) else gone.get(number, line)
            for number, line in enumerate(self.lines, 1)
        )


def _is_for_the_file(line: str) -> bool:
    return bool((match := MARKER.match(line.strip())) and match[1].lower() in _FILE_WORDS)


def parse(source: str, path: Path) -> ast.Module:
    try:
        return ast.parse(source, str(path))
    except SyntaxError as error:
        raise at(path, error.lineno or 1, "course.syntax", error=error.msg) from None


def at(path: Path, line: int, key: str, /, **params: object) -> GraderError:
    place, line = place_in(path, line)
    return GraderError(Message("course.at", path=place, line=line, problem=Message(key, **params)))


def read_markers(source: str, path: Path) -> MarkedSource:
    """Refuses any marker whose target is not certain, since a guess could publish an answer."""
    marked = MarkedSource(parse(source, path), source.split("\n"), Markers(), None, {})
    blocks = _read_comments(marked, source, path) if MARKER.search(source) else {}
    classes = [node for node in marked.tree.body if isinstance(node, ast.ClassDef)]
    targets = [*marked.tree.body, *(member for node in classes for member in node.body)]
    for below, block in blocks.items():
        nodes = [node for node in targets if first_line(node) == below]
        if "program" not in block and END_OF_CELL in marked.lines[block.line : below - 1]:
            nodes = [node for node in nodes if path.suffix == ".py"]  # Not into the next cell.
        if "program" in block and marked.program is None:
            marked.program = block
        elif len(nodes) == 1 and not _shares_last_line(nodes[0], marked.tree):
            marked.above[nodes[0]] = block
        else:
            raise at(path, block.line, "course.stray_marker")
    _give_cells(marked, path)
    _give_exceptions(marked, classes)
    return marked


def _read_comments(marked: MarkedSource, source: str, path: Path) -> dict[int, Markers]:
    """Notes the whole file's markers, and returns the others by the line that they stand above."""
    blocks: dict[int, Markers] = {}
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and token.line.startswith(END_OF_CELL):
            marked.stops.append(token.start[0])
        if token.type != tokenize.COMMENT or not (match := MARKER.match(token.string)):
            continue
        (line, column), word = token.start, match[1].lower()
        if word not in _WORDS:
            raise at(path, line, "course.unknown_marker", word=word, known=", ".join(_WORDS))
        if token.line[:column].strip():
            raise at(path, line, "course.stray_marker")
        below = line + 1
        while below <= len(marked.lines) and marked.lines[below - 1].lstrip().startswith("#"):
            below += 1
        text = match[2].strip()
        marked.stops += [line] * (word not in _FILE_WORDS)
        if word in ("public", "secret"):
            marked.tests[line] = word
        elif word == "written":
            ends = (n for n in range(line + 1, below) if _is_a_stop(marked.lines[n - 1]))
            marked.written[range(line, next(ends, below))] = text
        elif (word, text.lower()) == ("given", "cell"):
            marked.given_cells.append(range(line, line))
        elif word in _FILE_WORDS:
            marked.whole_file.texts.setdefault(word, []).append(text)
        else:
            blocks.setdefault(below, Markers(line)).texts.setdefault(word, []).append(text)
    return blocks


def _is_a_stop(line: str) -> bool:
    return line.startswith(END_OF_CELL) or bool(MARKER.match(line.strip()))


def _give_cells(marked: MarkedSource, path: Path) -> None:
    """Each one ends with its cell, or at the next marker."""
    for index, start in enumerate(cell.start for cell in marked.given_cells):
        stops = [line for line in marked.stops if line > start]
        has_an_end = any(marked.lines[line - 1].startswith(END_OF_CELL) for line in stops)
        if marked.is_in_a_statement(start) or not has_an_end:
            raise at(path, start, "document.not_a_cell")
        marked.given_cells[index] = range(start, stops[0])
        for node in marked.tree.body:
            if start < first_line(node) < stops[0]:
                if (node.end_lineno or 0) > stops[0]:
                    raise at(path, stops[0], "course.stray_marker")
                marked.above[node] = Markers(first_line(node), {"given": []})


def _give_exceptions(marked: MarkedSource, classes: list[ast.ClassDef]) -> None:
    """There is nothing to grade in one, and the questions that raise it need it."""
    exceptions = {
        n for n, v in vars(builtins).items() if isinstance(v, type) and issubclass(v, Exception)
    }
    for node in classes:
        if exceptions.intersection(map(ast.unparse, node.bases)) and not node.name.startswith("_"):
            exceptions.add(node.name)
            marked.above.setdefault(node, Markers(texts={"given": []}))


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _shares_last_line(node: ast.stmt, tree: ast.Module) -> bool:
    return any(other is not node and other.lineno == node.end_lineno for other in tree.body)
