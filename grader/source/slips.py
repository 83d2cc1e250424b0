"""Slips of the pen that may explain a failure. None of them bears on a mark."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from grader.source.names import walk
from grader.source.script import does_nothing
from grader.source.statements import Statement

# Each slip is one of these kinds, the name that it is about, what the pupil wrote, and a line.
MISNAMED, NO_SELF, LOCAL, METHOD = "misnamed", "no_self", "local", "method"
Slip = tuple[str, str, str, int]
_OUT_OF_PLACE = ("outside function", "unexpected indent", "unindent does not match")
_SHORTEST_STEM = 3


def nearest(name: str, others: Iterable[object]) -> str:
    """The one that differs from it only by a slip, if any."""
    from difflib import get_close_matches

    known = {o.lower(): o for o in others if type(o) is str and o != name and o[:2] != "__"}
    close = get_close_matches(name.lower(), known, 1, 0.79)
    return known[close[0]] if close else ""


def resembles(name: str, other: str) -> bool:
    """As `dist` and `calcul_distance` resemble `distance`."""
    short, long = sorted((name.lower(), other.lower()), key=len)
    return len(short) >= _SHORTEST_STEM and short in long


def stray_body(statements: Sequence[Statement], definition: Statement) -> Statement | None:
    """The end of a definition, which Python refuses because a line of it is not indented."""
    if not isinstance(definition.node, (ast.FunctionDef, ast.ClassDef)):
        return None
    for statement in statements[statements.index(definition) + 1 :]:
        if statement.cell != definition.cell or statement.is_definition or statement.is_guarded:
            return None
        if statement.error:
            is_stray = any(words in statement.error.msg for words in _OUT_OF_PLACE)
            return statement if is_stray and not statement.is_heading else None
    return None


def slips_in(node: ast.AST | None) -> Iterator[Slip]:
    """Those of a class's methods."""
    if not isinstance(node, ast.ClassDef):
        return
    methods = {part.name: part for part in node.body if isinstance(part, ast.FunctionDef)}
    written = {name: method for name, method in methods.items() if not does_nothing(method)}
    for name, method in written.items():
        yield METHOD, name, name, method.lineno
        special = "__init__" if name.strip("_").lower() in ("init", "int", "innit") else ""
        meant = special or nearest(name, methods.keys() - written.keys())
        if meant and meant not in written:
            yield MISNAMED, meant, name, method.lineno
        parts = walk(method)
        first = next((parameter.arg for parameter in method.args.args), "")
        owners = {getattr(p.value, "id", "") for p in parts if isinstance(p, ast.Attribute)}
        used = [part for part in parts if isinstance(part, ast.Name)]
        is_renamed = first in owners and all(part.id != "self" for part in used)
        if first != "self" and not is_renamed and not method.decorator_list:
            yield NO_SELF, name, name, method.lineno
        for part in used if name == "__init__" else ():
            if isinstance(part.ctx, ast.Store):
                yield LOCAL, part.id, part.id, part.lineno
