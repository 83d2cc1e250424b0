"""The calls that a teacher's demos, tests and docstring examples make with plain values."""

import ast
import contextlib
import copy
import doctest
from collections.abc import Iterable, Iterator

from grader.authoring.domain import KnownCall, literal
from grader.source.names import DEFINITIONS, bound_by


def examples_in(statements: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for node in (part for statement in statements for part in ast.walk(statement)):
        if isinstance(node, DEFINITIONS):
            with contextlib.suppress(ValueError, SyntaxError):  # Loading the exercise reports it.
                for example in doctest.DocTestParser().get_examples(ast.get_docstring(node) or ""):
                    yield from ast.parse(example.source).body


def known_calls(demos: Iterable[ast.stmt]) -> list[KnownCall]:
    reader = _Reader()
    for statement in demos:
        reader.visit(statement)
    return reader.calls


class _Reader(ast.NodeVisitor):
    """Follows plain variables, so that `marks = [8, 12]` then `mean(marks)` is a known call."""

    def __init__(self) -> None:
        self.calls: list[KnownCall] = []
        self._values: dict[str, ast.expr] = {}

    def _resolved(self, node: ast.expr) -> ast.expr:
        resolved: ast.expr = _Substitution(self._values).visit(copy.deepcopy(node))
        return resolved

    def _bind(self, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ast.Name(name), _ if literal(value) is not ...:
                self._values[name] = value
            case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
                for pair in zip(targets, values, strict=True):
                    self._bind(*pair)
            case _:
                for name in bound_by(target):
                    self._values.pop(name, None)

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        self._bind(node.targets[0], self._resolved(node.value))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.visit_Assign(ast.Assign([node.target], node.value))

    def visit_For(self, node: ast.For) -> None:
        self._loop(node, node.body)

    def visit_ListComp(self, node: ast.ListComp) -> None:
        self._loop(node.generators[0], [node.elt, *node.generators[0].ifs])

    def _loop(self, loop: ast.For | ast.comprehension, body: Iterable[ast.AST]) -> None:
        self.visit(loop.iter)
        items: list[ast.expr] = [loop.iter]
        match self._resolved(loop.iter):
            case ast.List(listed) | ast.Tuple(listed):
                items = listed
            case ast.Call(ast.Name("range"), bounds) if bounds:
                with contextlib.suppress(TypeError, ValueError):
                    items = [ast.Constant(n) for n in range(*map(literal, bounds))[:3]]
        for item in items:
            self._bind(loop.target, item)
            for part in body:
                self.visit(part)

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        args = [literal(self._resolved(argument)) for argument in node.args]
        kwargs = {k.arg: literal(self._resolved(k.value)) for k in node.keywords if k.arg}
        self.calls.append(KnownCall(ast.unparse(node.func).rpartition(".")[2], args, kwargs))


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr]) -> None:
        self._values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._values.get(node.id, node)
