"""Shapes of code that bear on how it is run, or on what its author is told."""

import ast
import builtins
from collections.abc import Iterable
from typing import Any

from grader.worker.names import Reach, walk
from grader.worker.rules import line_of_recursion


def signs_in(reach: Reach) -> dict[str, Any]:
    nodes = reach.nodes
    asks_for_types = not reach.outside.keys().isdisjoint(("isinstance", "type"))
    return {
        "early_return": _return_that_ends_a_loop(reach),
        "has_while": ast.While in map(type, nodes) and not line_of_recursion(reach),
        "tests_types": asks_for_types and any(map(_tests_for_a_class, nodes)),
        "may_remember": any(map(_may_remember, nodes)),
    }


def pauses_in(statements: Iterable[ast.stmt]) -> set[int]:
    """The lines that call `input()` and drop what is typed."""
    nodes = (node for statement in statements for node in walk(statement))
    calls = (node.value for node in nodes if isinstance(node, ast.Expr))
    return {
        call.lineno
        for call in calls
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "input"
    }


def _tests_for_a_class(node: ast.AST) -> bool:
    """One of the copy's own, as in `isinstance(a, Noeud)` or `type(a) == Noeud`."""
    match node:
        case ast.Call(ast.Name("isinstance"), [_, kinds]) | ast.Compare(
            ast.Call(ast.Name("type")), _, [kinds]
        ):
            return any(isinstance(n, ast.Name) and not hasattr(builtins, n.id) for n in walk(kinds))
    return False


def _may_remember(node: ast.AST) -> bool:
    """A `global` statement, or a default value that all the calls share."""
    if type(node) is ast.arguments:
        return any(isinstance(value, (ast.List, ast.Dict, ast.Call)) for value in node.defaults)
    return type(node) is ast.Global


def _return_that_ends_a_loop(reach: Reach) -> int | None:
    """The line of a `return` that keeps a loop from ever starting its second turn."""
    for node in reach.nodes:
        line = _always_returns(node.body) if isinstance(node, (ast.For, ast.While)) else None
        if line and not any(isinstance(part, ast.Continue) for part in walk(node)):
            return line
    return None


def _always_returns(body: list[ast.stmt]) -> int | None:
    match body:
        case [*_, ast.Return() as last]:
            return last.lineno
        case [*_, ast.If(_, then, otherwise)]:
            return _always_returns(then) and _always_returns(otherwise)
    return None
