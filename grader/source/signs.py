"""Shapes of code that bear on how it is run, or on what its author is told."""

import ast
from collections.abc import Collection, Iterable, Sequence

from grader.source.names import walk
from grader.source.statements import Statement


def pauses_in(statements: Sequence[Statement]) -> set[int]:
    """The lines that call `input()` and never look at what is typed."""
    asking = any("input" in s.uses.all for s in statements)
    nodes = [node for s in statements if asking for node in s.nodes]
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    lines = set()
    for node in nodes:
        match node:
            case ast.Expr(ast.Call(ast.Name("input"))):
                lines.add(node.lineno)
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("input"))) if name not in read:
                lines.add(node.lineno)
    return lines


def shown_by_cells(statements: Iterable[Statement]) -> dict[Statement, ast.expr]:
    """The expressions that end a cell, whose value a notebook displays."""
    last = {statement.cell: statement for statement in statements}.values()
    found = {s: s.node.value for s in last if s.code and isinstance(s.node, ast.Expr)}
    return {s: e for s, e in found.items() if getattr(getattr(e, "func", e), "id", "") != "print"}


def texts_in(statements: Iterable[Statement]) -> set[str]:
    """The words that they spell out."""
    nodes = (node for s in statements for node in s.nodes)
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    return {text.strip() for text in texts if isinstance(text, str) and any(map(str.isalpha, text))}


def returns_a_value(nodes: Iterable[ast.AST]) -> bool:
    for node in nodes:
        match node:
            case ast.Return(None | ast.Constant(None) | ast.Call(ast.Name("print"))):
                pass
            case ast.Return():
                return True
    return False


def returns_one_literal(nodes: Sequence[ast.AST], defined: Collection[str]) -> bool:
    """Whether all the `return`s that could succeed spell out the same value."""
    known = {*defined, *(n.arg for n in nodes if isinstance(n, ast.arg))}
    known |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    values = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    values = [v for v in values if not isinstance(v, ast.Name) or v.id in known]
    is_computed = any(isinstance(part, ast.Name) for value in values for part in walk(value))
    return not is_computed and len({*map(ast.dump, values)}) <= 1


def return_that_ends_a_loop(nodes: Iterable[ast.AST]) -> int | None:
    """The line of a `return` that keeps a loop from ever starting its second turn."""
    for node in nodes:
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
