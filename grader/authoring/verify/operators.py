"""The small changes that make a mutant, as edits of the text, so that all else stays as written."""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

# What replaces the bytes between two offsets.
Edit = tuple[int, int, str]

_FEW_TURNS = 4
_SIGN_OR_COMMENT = re.compile(rb"#.*|(not\s+in|is\s+not|[a-z]+|[-+*/%<>=!&|^@]+)")


def _both_ways(pairs: str) -> dict[str, str]:
    couples = [pair.split(":") for pair in pairs.split(", ")]
    return {one: other for a, b in couples for one, other in ((a, b), (b, a))}


_SIGNS = _both_ways("+:-, *:/, <<:>>, &:|, and:or, <:<=, >:>=, ==:!=, in:not in, is:is not")
_SIGNS |= {"//": "/", "%": "/", "**": "*", "^": "&"}
_FUNCTIONS = _both_ways("min:max, any:all")
_METHODS = _both_ways(
    "lower:upper, lstrip:rstrip, find:rfind, index:rindex, ljust:rjust, partition:rpartition, "
    "removeprefix:removesuffix"
)
_SPLITS = _both_ways("split:rsplit")  # They differ only when the cuts are counted.
_FORGETTABLE = ("abs", "sorted", "reversed", "round", "int", "float")
_TECHNICAL = ("encoding", "newline", "strict")

_Placed = ast.expr | ast.stmt | ast.keyword | ast.pattern


def is_technical(node: ast.AST) -> bool:
    return isinstance(node, ast.keyword) and node.arg in _TECHNICAL


def letters_in(node: ast.AST) -> ast.Constant | None:
    """The string of `c in "aeiou"`."""
    match node:
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[ast.Constant(str()) as text]):
            return text
    return None


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


class Operators:
    """The edits that suit each node of one source."""

    def __init__(self, source: str) -> None:
        self._bytes = source.encode()  # `ast` counts columns in bytes.
        self._line_starts = [0, *accumulate(map(len, self._bytes.splitlines(keepends=True)))]

    def applied(self, edit: Edit) -> str:
        start, end, text = edit
        return (self._bytes[:start] + text.encode() + self._bytes[end:]).decode(errors="replace")

    def text(self, node: _Placed) -> str:
        return self._bytes[self._start(node) : self._end(node)].decode(errors="replace")

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        if isinstance(node, ast.Call):
            yield from self._callee(node)
            yield from self._arguments(node)
        yield from self._statement(node)
        yield from self._loop(node)
        yield from self._value(node)
        yield from self._signs(node)

    def _start(self, node: _Placed) -> int:
        return self._line_starts[node.lineno - 1] + node.col_offset

    def _end(self, node: _Placed) -> int:
        return self._line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)

    def _swap(self, node: _Placed, text: str) -> Edit:
        return self._start(node), self._end(node), text

    def _statement(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                yield self._swap(value, '""' if _is_none(value) else "None")
            case ast.Return(value=ast.expr() as value):
                yield self._swap(value, "None")
            case ast.Expr(value=ast.Call() | ast.Yield() | ast.YieldFrom()) | ast.Raise():
                yield self._swap(node, "pass")
            case ast.Break():
                yield self._swap(node, "return")
            case ast.Continue():
                yield self._swap(node, "break")
            case ast.Match(cases=[_, _, *_] as cases):
                for case in cases:
                    start = self._line_starts[case.pattern.lineno - 1]
                    yield start, self._end(case.body[-1]), ""

    def _loop(self, node: ast.AST) -> Iterator[Edit]:
        """Giving up after a few turns stands for any answer that only suits small inputs."""
        match node:
            case ast.For(iter=turns) | ast.comprehension(iter=turns) if (
                isinstance(turns, ast.Call) and self.text(turns.func) == "range"
            ):
                yield self._swap(turns, f"{self.text(turns)}[:{_FEW_TURNS}]")
            case ast.While(test=test, body=[first, *_]):
                line = self._line_starts[first.lineno - 1]
                indent = self._bytes[line : self._start(first)].decode()
                if indent.isspace():
                    stop = f"{indent}if not ({self.text(test)}): break"
                    yield self._start(node), line, f"for _ in range({_FEW_TURNS}):\n{stop}\n"

    def _value(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Constant(bool(truth)) | ast.MatchSingleton(bool(truth)):
                yield self._swap(node, str(not truth))
            case ast.Constant(int(number) | float(number)):
                if isinstance(number, int) and number > 0:
                    yield self._swap(node, str(number - 1))
                yield self._swap(node, repr(number + 1))
            case ast.Constant(str() | bytes()):
                if quoted := re.fullmatch(r"""(?s)(\w*["'])(?!["']{2})(.*)(.)""", self.text(node)):
                    yield self._swap(node, "{}XX{}XX{}".format(*quoted.groups()))
            case ast.Name("deepcopy"):
                yield self._swap(node, "copy")
            case ast.Attribute(attr="deepcopy"):
                yield self._renamed(node, "copy")
            case ast.Lambda(body=body):
                yield self._swap(body, "0" if _is_none(body) else "None")
            case ast.IfExp(test=test):
                yield from (self._swap(test, truth) for truth in ("False", "True"))
        if letters := letters_in(node):
            yield self._swap(letters, repr(str(letters.value)[:-1]))

    def _signs(self, node: ast.AST) -> Iterator[Edit]:
        operands: list[ast.expr] = []
        match node:
            case ast.BinOp():
                operands = [node.left, node.right]
            case ast.BoolOp():
                operands = node.values
            case ast.Compare():
                operands = [node.left, *node.comparators]
            case ast.AugAssign():
                operands = [node.target, node.value]
            case ast.UnaryOp():
                sign = "not" if isinstance(node.op, ast.Not) else self.text(node)[0]
                rest = self.text(node).removeprefix(sign).lstrip()
                yield self._swap(node, _SIGNS.get(sign, "") + rest)
        for left, right in pairwise(operands):
            between = _SIGN_OR_COMMENT.finditer(self._bytes, self._end(left), self._start(right))
            for found in (found for found in between if found[1]):
                sign, end = " ".join(found[1].decode().split()), ""
                if isinstance(node, ast.AugAssign):
                    yield found.start(), found.end(), "="
                    sign, end = sign[:-1], "="
                if sign in _SIGNS:
                    yield found.start(), found.end(), _SIGNS[sign] + end

    def _callee(self, call: ast.Call) -> Iterator[Edit]:
        match call.func:
            case ast.Name(name) if name in _FUNCTIONS:
                yield self._swap(call.func, _FUNCTIONS[name])
            case ast.Name(name) if name in _FORGETTABLE and call.args:
                first = call.args[0]
                is_bracketed = isinstance(first, ast.GeneratorExp)
                yield self._swap(
                    call, self.text(first) if is_bracketed else f"({self.text(first)})"
                )
            case ast.Name("dict"):
                yield from (self._swap(k, f"XX{self.text(k)}") for k in call.keywords if k.arg)
            case ast.Attribute(attr=name) if name in _METHODS:
                yield self._renamed(call.func, _METHODS[name])
            case ast.Attribute(attr=name) if name in _SPLITS:
                if len(call.args) == 2 or "maxsplit" in (keyword.arg for keyword in call.keywords):
                    yield self._renamed(call.func, _SPLITS[name])

    def _renamed(self, node: ast.Attribute, name: str) -> Edit:
        return self._end(node) - len(node.attr), self._end(node), name

    def _arguments(self, call: ast.Call) -> Iterator[Edit]:
        given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        given.sort(key=self._start)
        for index, argument in enumerate(given):
            value = argument.value if isinstance(argument, ast.keyword) else argument
            if is_technical(argument):
                continue
            if not (_is_none(value) or self.text(argument).startswith("*")):
                # A generator that is the only argument owns the call's brackets.
                yield self._swap(value, "(None)" if self._end(value) == self._end(call) else "None")
            if len(given) > 1:
                kept = ", ".join(map(self.text, given[:index] + given[index + 1 :]))
                yield self._swap(call, f"{self.text(call.func)}({kept})")
