"""The `# grader: word ...` comments of a solution, and the statements that they stand above."""

import ast
import builtins
import io
import re
import tokenize
from dataclasses import dataclass, field
from pathlib import Path

from grader.messages import GraderError, Message

MARKER = re.compile(r"#\s*grader\s*:\s*(\S*)\s*(.*)", re.IGNORECASE)
_FILE_WORDS = ("data", "library", "module", "questions")
_WORDS = (*"given question program points bonus ban require alias read".split(), *_FILE_WORDS)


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

    def of(self, node: ast.stmt) -> Markers:
        return self.above.get(node) or Markers()

    def given_text(self, node: ast.stmt) -> str:
        """A given statement, with the comments between its marker and itself."""
        if isinstance(node, ast.ClassDef) and not self.above[node].line:  # An unmarked exception.
            bases = ", ".join(map(ast.unparse, node.bases))
            body = node.body[0] if ast.get_docstring(node) else ast.Pass()
            return ast.unparse(ast.parse(f"class {node.name}({bases}): {ast.unparse(body)}"))
        lines = self.lines[self.above[node].line - 1 : node.end_lineno]
        return "\n".join(line for line in lines if not MARKER.match(line.strip()))


def parse(source: str, path: Path) -> ast.Module:
    try:
        return ast.parse(source, str(path))
    except SyntaxError as error:
        raise at(path, error.lineno or 1, "course.syntax", error=error.msg) from None


def at(path: Path, line: int, key: str, /, **params: object) -> GraderError:
    return GraderError(Message("course.at", path=path, line=line, problem=Message(key, **params)))


def read_markers(source: str, path: Path) -> MarkedSource:
    """Refuses any marker whose target is not certain, since a guess could publish an answer."""
    marked = MarkedSource(parse(source, path), source.split("\n"), Markers(), None, {})
    blocks = _read_comments(marked, source, path)
    classes = [node for node in marked.tree.body if isinstance(node, ast.ClassDef)]
    targets = [*marked.tree.body, *(member for node in classes for member in node.body)]
    for below, block in blocks.items():
        nodes = [node for node in targets if _first_line(node) == below]
        if "program" in block and marked.program is None:
            marked.program = block
        elif len(nodes) == 1 and not _shares_last_line(nodes[0], marked.tree):
            marked.above[nodes[0]] = block
        else:
            raise at(path, block.line, "course.stray_marker")
    _give_exceptions(marked, classes)
    return marked


def _read_comments(marked: MarkedSource, source: str, path: Path) -> dict[int, Markers]:
    """Notes the whole file's markers, and returns the others by the line that they stand above."""
    blocks: dict[int, Markers] = {}
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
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
        block = (
            marked.whole_file if word in _FILE_WORDS else blocks.setdefault(below, Markers(line))
        )
        block.texts.setdefault(word, []).append(match[2].strip())
    return blocks


def _give_exceptions(marked: MarkedSource, classes: list[ast.ClassDef]) -> None:
    """There is nothing to grade in one, and the questions that raise it need it."""
    exceptions = {
        n for n, v in vars(builtins).items() if isinstance(v, type) and issubclass(v, Exception)
    }
    for node in classes:
        if exceptions.intersection(map(ast.unparse, node.bases)) and not node.name.startswith("_"):
            exceptions.add(node.name)
            marked.above.setdefault(node, Markers(texts={"given": []}))


def _first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _shares_last_line(node: ast.stmt, tree: ast.Module) -> bool:
    return any(other is not node and other.lineno == node.end_lineno for other in tree.body)
