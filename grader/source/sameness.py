"""A code that two answers share only if they differ by names, comments and layout alone."""

import ast
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from types import CodeType

from grader.source.names import BUILTINS, walk
from grader.source.script import Script
from grader.source.statements import Statement

# With these, code can see its own names and docstrings.
_MIRRORS = frozenset(
    "locals globals vars dir eval exec help inspect doctest _getframe __doc__ __code__".split()
)
_NAMED = (ast.Name, ast.arg)
_LONGEST = 1000  # Lines.


def form_of(script: Script, statements: Sequence[Statement]) -> str:
    """Empty if it can't be told. Unlike the traits of similar copies, it overlooks no operation."""
    ordered = sorted(statements, key=lambda statement: statement.first)
    if (
        not all(s.node and s.code for s in ordered)
        or sum(s.last - s.first for s in ordered) > _LONGEST
    ):
        return ""
    nodes = [node for s in ordered for node in s.nodes]
    shared = [{*_global_names(s.code)} for s in ordered if s.code]
    if any(names & _MIRRORS or "*" in s.names for s, names in zip(ordered, shared, strict=True)):
        return ""
    kept = {*_spelt_elsewhere(nodes, [s.node for s in ordered])}
    bound = {name for statement in ordered for name in statement.names}
    private = bound - kept - BUILTINS - {*script.given, *script.question_named}
    own: dict[str, str] = {}
    texts = [repr([ordered.index(s) for s in sorted(ordered, key=script.ran)])]
    try:
        for statement, names in zip(ordered, shared, strict=True):
            texts.append(str(statement.is_guarded))
            texts += _words(statement.node, _Numbering(kept | names, private, own))
    except ValueError:  # A number too long to write.
        return ""
    return blake2b("\n".join(texts).encode(), digest_size=12).hexdigest()


def _global_names(code: CodeType) -> Iterator[str]:
    """With the attributes, which costs only a group that could have been larger."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _spelt_elsewhere(nodes: Sequence[ast.AST], tops: Sequence[ast.AST | None]) -> Iterator[str]:
    """Names that also occur where we don't rename: keywords, imports, attributes, classes."""
    unpacks = any(isinstance(node, ast.keyword) and not node.arg for node in nodes)
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            members = (s for s in node.body if not isinstance(s, ast.FunctionDef))
            yield from (n.id for s in members for n in walk(s) if isinstance(n, ast.Name))
        if isinstance(node, ast.Constant):
            if isinstance(node.value, str) and unpacks:
                yield node.value  # It may be a parameter's name, as in `f(**{"x": 1})`.
        elif not (isinstance(node, ast.Name | ast.arg) or _is_top_function(node, tops)):
            for value in vars(node).values():
                for item in value if isinstance(value, list) else [value]:
                    if isinstance(item, str):
                        yield item.partition(".")[0]


def _is_top_function(node: ast.AST, tops: Sequence[ast.AST | None]) -> bool:
    return isinstance(node, ast.FunctionDef) and node in tops


class _Numbering:
    """Puts a number in the place of each name that the pupil chose, in one statement."""

    def __init__(self, kept: set[str], private: set[str], own: dict[str, str]) -> None:
        self._kept, self._private, self._globals = kept, private, own
        self._locals: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        if name.startswith("__"):
            return name
        if name not in self._kept:
            return self._locals.setdefault(name, f"<local {len(self._locals)}>")
        if name in self._private:
            return self._globals.setdefault(name, f"<global {len(self._globals)}>")
        return name


def _words(top: object, numbered: _Numbering) -> Iterator[str]:
    """The tree, level by level. Each word tells how many of the later ones are its parts."""
    parts = [top]
    for part in parts:
        if isinstance(part, ast.AST):
            yield type(part).__name__
            fields = [getattr(part, name, None) for name in part._fields]
            if type(part) in _NAMED or (part is top and type(part) is ast.FunctionDef):
                fields[0] = numbered(str(fields[0]))
            parts += fields
        elif type(part) is list:
            parts += (items := [item for item in part if not _is_prose(item)])
            yield f"[{len(items)}"
        else:
            yield ascii(part)


def _is_prose(node: object) -> bool:
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)
