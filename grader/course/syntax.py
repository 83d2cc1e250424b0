"""Small questions about a teacher's code, which reading and drafting an exercise both ask."""

import ast
from collections.abc import Iterable, Iterator

from grader.source.names import IMPORTS, Names, origins, roots, walk


def parsed(source: str) -> ast.Module | None:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return None


def names_in(node: ast.AST) -> set[str]:
    """All that it spells, local or not."""
    return {part.id for part in walk(node) if isinstance(part, ast.Name)}


def reads(*nodes: ast.stmt) -> set[str]:
    """The top-level names that they use."""
    return Names(()).reach_from([*map(ast.fix_missing_locations, nodes)], set(), ()).names


def modules_in(nodes: Iterable[ast.AST]) -> set[str]:
    imports = (part for node in nodes for part in walk(node) if isinstance(part, IMPORTS))
    return roots(origin for node in imports for origin in origins(node).values())


def hints_in(node: ast.AST) -> Iterator[ast.expr]:
    found = (getattr(n, field, None) for n in walk(node) for field in ("annotation", "returns"))
    return filter(None, found)


def has_an_assert(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Assert) for part in walk(node))


def is_a_constant(node: ast.stmt) -> bool:
    """A statement that does nothing, such as a docstring."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
