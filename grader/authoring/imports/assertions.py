"""Tests that are written without the word `assert`, rewritten with it so that they count."""

import ast
import re

from grader.source.names import DEFINITIONS
from grader.source.statements import GIVEN, split

_SIGNS = {
    "equal": "==",
    "equals": "==",
    "not_equal": "!=",
    "in": "in",
    "not_in": "not in",
    "is": "is",
    "is_not": "is not",
    "less": "<",
    "greater": ">",
    "less_equal": "<=",
    "greater_equal": ">=",
}
# nose, which nbgrader's first examples used, no longer runs.
_NOSE = {f"{word}/2": f"assert ({{0}}) {sign} ({{1}})" for word, sign in _SIGNS.items()} | {
    "true/1": "assert ({0})",
    "false/1": "assert not ({0})",
    "is_none/1": "assert ({0}) is None",
    "is_instance/2": "assert isinstance({0}, {1})",
    "almost_equal/2": "assert round(({0}) - ({1}), 7) == 0",
    "almost_equal/3": "assert round(({0}) - ({1}), {2}) == 0",
}
_RAISES = "try:\n    {1}({2})\nexcept {0}:\n    pass\nelse:\n    assert False"
_FROM_NOSE = re.compile(r"^from nose\.tools import .*", re.MULTILINE)


def with_asserts(code: str) -> str:
    """For code that only holds tests. A helper that raises is left as it is."""
    lines = code.split("\n")
    nodes = [s.node for s in split([code], GIVEN) if s.node]
    nodes = [n for n in nodes if not isinstance(n, DEFINITIONS) or n.name.startswith("test")]
    parts = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.stmt))
    for part in sorted(parts, key=lambda part: -part.lineno):
        start, end = part.lineno - 1, part.end_lineno or part.lineno
        margin = lines[start][: part.col_offset]
        if (test := _as_an_assert(part)) and not margin.strip():
            new = [margin + line for line in test.split("\n")]
            lines[start:end] = [*new, *[""] * (end - start - len(new))]
    return _FROM_NOSE.sub("", "\n".join(lines))


def _as_an_assert(node: ast.stmt) -> str:
    match node:
        case ast.Raise(ast.Name("AssertionError")):
            return "assert False"
        case ast.Raise(ast.Call(ast.Name("AssertionError"), reasons)):
            return ", ".join(["assert False", *map(ast.unparse, reasons[:1])])
        case ast.Expr(ast.Call(ast.Name(name), args, keywords)) if name.startswith("assert_"):
            texts = [ast.unparse(arg) for arg in args]
            if name == "assert_raises" and len(texts) > 1:
                rest = ", ".join([*texts[2:], *map(ast.unparse, keywords)])
                return _RAISES.format(*texts[:2], rest)
            texts += [ast.unparse(k.value) for k in keywords if k.arg == "places"]
            form = _NOSE.get(f"{name[7:]}/{len(texts)}")
            if form and all(keyword.arg in ("places", "msg") for keyword in keywords):
                return ast.unparse(ast.parse(form.format(*texts)))
    match node:  # Those of NumPy and pandas raise, or else give nothing.
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(_, name))) if name[:7] == "assert_":
            return f"assert {ast.unparse(node)} is None"
    return ""
