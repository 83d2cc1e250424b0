"""What a solution may remember from one call to the next."""

import ast
from collections.abc import Iterable

from grader.worker.names import DEFINITIONS, bound_by, is_main_guard

_MUTABLE = (ast.List, ast.Dict, ast.Set, ast.Call, ast.comprehension)
_CHANGING_METHODS = (
    "append appendleft extend insert pop popleft popitem remove discard clear sort reverse add "
    "update setdefault"
).split()


def changed_names(tree: ast.Module) -> set[str]:
    """The names that a function rebinds as globals, or whose value it changes in place."""
    names = set()
    definitions = (node for node in tree.body if isinstance(node, DEFINITIONS))
    for node in (part for definition in definitions for part in ast.walk(definition)):
        match node:
            case ast.Global(declared):
                names.update(declared)
            case ast.Subscript(owner, _, ast.Store() | ast.Del()) | ast.Attribute(
                owner, _, ast.Store()
            ):
                names.add(_root(owner))
            case ast.Attribute(owner, method) if method in _CHANGING_METHODS:
                names.add(_root(owner))
    return names


def _root(value: ast.expr) -> str:
    while isinstance(value, ast.Subscript | ast.Attribute):
        value = value.value
    return getattr(value, "id", "")


def keeps_state(tree: ast.Module) -> bool:
    """Errs towards yes, which only costs speed: the checks then run call by call."""
    definitions = [node for node in tree.body if isinstance(node, DEFINITIONS)]
    mutable = changeable(node for node in tree.body if not is_main_guard(node))
    lasting = {node.name for node in definitions} | {"cls", "type(self)", "self.__class__"}
    for node in (part for definition in definitions for part in ast.walk(definition)):
        match node:
            case ast.Global():
                return True
            case ast.Name(name) if name in mutable:
                return True
            case ast.Attribute(owner, _, ast.Store()) if ast.unparse(owner) in lasting:
                return True
            case ast.arguments() if any(map(_is_mutable, [*node.defaults, *node.kw_defaults])):
                return True
            case ast.ClassDef() if changeable(node.body):
                return True
    return False


def changeable(statements: Iterable[ast.stmt]) -> set[str]:
    """The names that they bind to a mutable value, within an `if` or a `with` too."""
    code = (statement for statement in statements if not isinstance(statement, DEFINITIONS))
    return {
        name
        for statement in code
        for node in ast.walk(statement)
        if isinstance(node, ast.Assign | ast.AnnAssign) and _is_mutable(node.value)
        for name in bound_by(node)
    }


def _is_mutable(value: ast.expr | None) -> bool:
    return value is not None and any(isinstance(part, _MUTABLE) for part in ast.walk(value))
