"""Cuts a copy into top-level statements, so that one broken part costs only itself."""

import __future__

import ast
import re
import sys
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

from grader.source.loops import watched
from grader.source.names import (
    DEFINITIONS,
    IMPORTS,
    SELF_CHECK,
    Uses,
    bound_by,
    changed_by,
    is_main_guard,
    uses_of,
    walk,
)
from grader.source.notebook import HARMLESS, as_python, command_in, python_lines, unwrapped

# The file names under which code is compiled, which tell a pupil's stack frames from others.
COPY, HELPER, GIVEN = "<copy>", "<copy helper>", "<given>"
# Annotations are never evaluated, as from Python 3.14 on: a wrong one costs nothing anywhere.
_FLAGS = __future__.annotations.compiler_flag
_MAY_LAST = (ast.Call, ast.While, ast.For, ast.comprehension, ast.Pow)
_CONTINUES = re.compile(r"(else|elif|except|finally)\b")
_DECORATOR = re.compile(r"@\s*\w")
_DEFINITION = re.compile(r"\s*(?!\s)(?:def\s+|class\s+|(?=.*:\s*$))(\w+)", re.IGNORECASE)
_NAMED = re.compile(r"(?:\s*(?:def|class)\s+)(\w+)|(\w+)\s*[=(]", re.IGNORECASE)
_OPEN_ENDED = re.compile("never closed|triple-quoted|EOF")
# It is never run here, so it is blanked out rather than parsed.
_SELF_CHECK_CODE = re.compile(rf"^def {SELF_CHECK}\(.*\n(?:    .*\n|\n)*    return \w.*$", re.M)
_SYNTAX_SINCE = {
    (3, 12): re.compile(
        r"""^\s*(type \w+.*=|(def|class) \w+\[)|\b[rR]?[fF][rR]?(["'])((?!\3).)*\{[^}]*(\3|\\|$)"""
    ),
    (3, 14): re.compile(r"""^\s*except [\w.]+,[\w., ]+:|\bt["']"""),
}


@dataclass(eq=False)
class Statement:
    first: int
    last: int
    names: tuple[str, ...]  # Those that it binds; `*` if it may bind any.
    node: ast.stmt | None = None
    code: CodeType | None = None
    error: SyntaxError | None = None
    maybe_newer: bool = False  # A later Python than this one may be able to read it.
    cell: int = 0
    is_guarded: bool = False  # It stands under `if __name__ == "__main__":`.
    is_heading: bool = False  # It cannot be read, and starts as a definition does.

    @cached_property
    def uses(self) -> Uses:
        return uses_of(self.code) if self.code else Uses()

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return walk(self.node) if self.node else []

    @cached_property
    def changes(self) -> tuple[set[str], set[str]]:
        return changed_by(self.node) if self.node else (set(), set())

    @cached_property
    def is_definition(self) -> bool:
        value = getattr(self.node, "value", None) if self.names else None
        return isinstance(self.node, DEFINITIONS + IMPORTS) or isinstance(value, ast.Lambda)

    @cached_property
    def does_work(self) -> bool:
        """Whether running it does more than give something a name."""
        if self.node is None or self.is_definition:
            return False
        return any(isinstance(node, _MAY_LAST) for node in self.nodes) or bool(self.changes[0])


def split(
    cells: Sequence[str], filename: str, wanted: Collection[str] = (), watch_for: bool = False
) -> list[Statement]:
    """`wanted` are the questions' names. Our own self-check is left out."""
    statements: list[Statement] = []
    offset = 0
    for number, cell in enumerate(cells):
        # A Mac may type é as two characters, which look the same and compare otherwise.
        cell = unicodedata.normalize("NFC", cell)
        cell = _SELF_CHECK_CODE.sub(lambda match: "\n" * match[0].count("\n"), cell)
        lines = python_lines(cell, in_notebook=len(cells) > 1)
        start = len(statements)
        for found in _Splitter(lines, offset, wanted).parts():
            if isinstance(found, Statement):
                statements.append(found)
                continue
            for node, is_guarded in _smallest(found, False):
                statements.append(_compiled(node, filename, watch_for))
                statements[-1].is_guarded = is_guarded
        for statement in statements[start:]:
            statement.cell = number
        offset += len(lines)
    return statements


def _smallest(nodes: Sequence[ast.stmt], is_guarded: bool) -> Iterator[tuple[ast.stmt, bool]]:
    for node in (part for whole in nodes for part in unwrapped(whole)):
        match node:
            case ast.FunctionDef(name) | ast.Expr(ast.Call(ast.Name(name))) if name == SELF_CHECK:
                pass
            case ast.If(_, body) if is_main_guard(node):
                yield from _smallest(body, True)
            case ast.Import([_, _, *_] as aliases):  # A missing one must not take the others along.
                yield from ((ast.copy_location(ast.Import([a]), node), is_guarded) for a in aliases)
            case _:
                yield node, is_guarded


def _compiled(node: ast.stmt, filename: str, watch_for: bool) -> Statement:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    may_bind_any = (command := command_in(node)) and command[0] not in HARMLESS
    place = first, node.end_lineno or first, ("*",) if may_bind_any else tuple(bound_by(node))
    statement = Statement(*place, node)
    module = ast.Module([node], [])
    try:
        with watched([module, *statement.nodes], watch_for):
            statement.code = compile(module, filename, "exec", _FLAGS, dont_inherit=True)
    except (SyntaxError, RecursionError, MemoryError) as error:
        return Statement(*place, error=_as_syntax_error(error, first))
    return statement


def _as_syntax_error(error: Exception, line: int) -> SyntaxError:
    if not isinstance(error, SyntaxError):
        error = SyntaxError(str(error) or "too deeply nested")
    error.lineno = error.lineno or line
    return error


class _Splitter:
    def __init__(self, lines: list[str], offset: int, wanted: Collection[str]) -> None:
        self.lines, self.offset, self.wanted = lines, offset, wanted

    def parts(self) -> Iterator[list[ast.stmt] | Statement]:
        whole = self._parse(0, len(self.lines))
        if isinstance(whole, list):
            yield whole
            return
        starts = [0, *self._starts(), len(self.lines)]
        index = 0
        while index < len(starts) - 1:
            start, end = starts[index], index + 1
            first_try = found = self._parse(start, starts[end])
            # A string or a bracket may go on in column 0.
            while isinstance(found, SyntaxError) and _OPEN_ENDED.search(found.msg):
                if (end := end + 1) == len(starts):
                    break
                found = self._parse(start, starts[end])
            if isinstance(found, list):
                yield found
                index = end
            else:
                assert isinstance(first_try, SyntaxError)
                index += 1
                yield self._broken(start, starts[index], first_try)

    def _starts(self) -> Iterator[int]:
        """Lines in column 0, and those that define a question at a slipped indentation."""
        previous, in_class = "", False
        for number, line in enumerate(self.lines):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            if not line[0].isspace():
                starts = not _CONTINUES.match(line)
                in_class = line.startswith("class ")
            else:
                defined = _DEFINITION.match(line)
                starts = bool(defined and defined[1] in self.wanted and not in_class)
            if starts and number and not _DECORATOR.match(previous):
                yield number
            previous = line

    def _parse(self, start: int, end: int) -> list[ast.stmt] | SyntaxError:
        """Notebook commands are dropped only where Python rejects them, so `% 2` survives."""
        while True:
            text = "\n" * (self.offset + start) + "\n".join(self.lines[start:end]) + "\n"
            try:
                return ast.parse(text).body
            except (SyntaxError, ValueError, RecursionError, MemoryError) as caught:
                error = _as_syntax_error(caught, self.offset + start + 1)
            index = min(max((error.lineno or 0) - self.offset - 1, start), end - 1)
            error.lineno = self.offset + index + 1
            if (python := as_python(self.lines[index])) is None:
                return error
            self.lines[index] = python

    def _broken(self, start: int, end: int, error: SyntaxError) -> Statement:
        lines = self.lines[start:end]
        code = [line for line in lines if line.strip() and line.lstrip()[0] not in "#@"]
        named = _NAMED.match(code[0]) if code else None
        # `f(x):` lacks its `def`, whereas `f(x` is only a call.
        is_call = named and named[0].endswith("(") and not code[0].rstrip().endswith(":")
        names = (named[1] or named[2],) if named and not is_call else ()
        culprit = self.lines[(error.lineno or 1) - self.offset - 1][:1000]
        newer = (p for since, p in _SYNTAX_SINCE.items() if sys.version_info < since)
        last = max((n for n, line in enumerate(lines, 1) if line.strip()), default=1)
        statement = Statement(
            self.offset + start + 1,
            self.offset + start + last,
            names,
            error=error,
            maybe_newer=any(pattern.search(culprit) for pattern in newer),
            is_heading=bool(named and named[1]),
        )
        statement.uses.now.update({"input"}.intersection(re.findall(r"\w+", " ".join(code))))
        return statement
