"""Which names a piece of code defines, and which it leads to."""

import ast
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

SELF_CHECK = "auto_verification"  # The function that ends every stub.
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def bound_by(node: ast.AST) -> Iterator[str]:
    """The names that a statement binds in its own scope; `*` for a star import."""
    parts = [node]
    for part in parts:  # Not recursive: a copy may nest deeper than we could.
        if isinstance(part, DEFINITIONS):
            yield part.name
        elif isinstance(part, IMPORTS):
            yield from _origins(part)
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            yield part.id
        elif not isinstance(part, (*_SCOPES, ast.Expr)):
            parts += ast.iter_child_nodes(part)


def is_main_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False


def may_last(node: ast.AST) -> bool:
    slow = (ast.Call, ast.While, ast.For, ast.comprehension, ast.Pow)
    return any(isinstance(part, slow) for part in walk(node))


def does_work(node: ast.stmt | None) -> bool:
    """Whether importing this statement does more than define something."""
    if node is None or isinstance(node, DEFINITIONS + IMPORTS) or is_main_guard(node):
        return False
    return may_last(node)


def walk(root: ast.AST) -> list[ast.AST]:
    """`ast.walk` less the operators and contexts, and three times as fast."""
    nodes = [root]
    for node in nodes:
        for child in vars(node).values():
            if type(child) is list:
                nodes += [item for item in child if isinstance(item, ast.AST) and item._fields]
            elif isinstance(child, ast.AST) and child._fields:
                nodes.append(child)
    return nodes


def _origins(node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    if isinstance(node, ast.ImportFrom):
        return {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
    roots = [(alias, alias.name.split(".")[0]) for alias in node.names]
    return {a.asname or root: a.name if a.asname else root for a, root in roots}


@dataclass
class Reach:
    """All that running one top-level name may use, helpers included."""

    names: set[str] = field(default_factory=set)  # Global names, defined or not.
    outside: dict[str, int] = field(default_factory=dict)  # `sorted`, `math.sqrt`: a line of use.
    imported: dict[str, int] = field(default_factory=dict)  # Those that come from an import.
    nodes: list[ast.AST] = field(default_factory=list)


class Names:
    """The top-level names of a file. The last `def` of a name hides what came before."""

    def __init__(self, statements: Iterable[ast.stmt]) -> None:
        self.bindings: dict[str, list[ast.stmt]] = {}
        for node in statements:
            if is_main_guard(node):
                continue
            for name in bound_by(node):
                if isinstance(node, DEFINITIONS + IMPORTS):
                    self.bindings[name] = []
                self.bindings.setdefault(name, []).append(node)
        self._walk = cache(walk)

    def reach(self, name: str, stop_at: Collection[str] = ()) -> Reach:
        return self.reach_from(self.bindings.get(name, []), {name}, stop_at)

    def reach_from(self, roots: list[ast.stmt], names: set[str], stop_at: Collection[str]) -> Reach:
        reach = Reach(names)
        pending, seen = list(roots), set(roots)
        while pending:
            nodes = self._walk(pending.pop())
            reach.nodes += nodes
            for used in self._globals_used(nodes, reach):
                reach.names.add(used)
                if used not in stop_at:
                    new = [n for n in self.bindings.get(used, ()) if n not in seen]
                    seen.update(new)
                    pending += [n for n in new if not isinstance(n, IMPORTS)]
        return reach

    def _globals_used(self, nodes: list[ast.AST], reach: Reach) -> Iterator[str]:
        local: set[str] = set()
        declared: set[str] = set()
        origins: dict[str, str] = {}
        loads: list[ast.Name] = []
        attributes: dict[ast.AST, str] = {}
        for node in nodes:
            if isinstance(node, ast.Name):
                if isinstance(node.ctx, ast.Load):
                    loads.append(node)
                elif isinstance(nodes[0], DEFINITIONS):
                    local.add(node.id)
            elif isinstance(node, ast.Attribute):
                attributes[node.value] = f".{node.attr}"
            elif isinstance(node, ast.arg):
                local.add(node.arg)
            elif isinstance(node, ast.Global):
                declared.update(node.names)
            elif isinstance(node, IMPORTS):
                origins |= _origins(node)
            elif isinstance(node, ast.FunctionDef) and not isinstance(nodes[0], ast.ClassDef):
                local.update([node.name] if node is not nodes[0] else [])
        if isinstance(nodes[0], IMPORTS):  # A question answered by `from x import y`.
            reach.imported |= dict.fromkeys(origins.values(), nodes[0].lineno)
            reach.outside |= reach.imported
        for load in loads:
            origin = origins.get(load.id)
            if origin is None and load.id in local - declared:
                continue
            yield load.id
            last = self.bindings.get(load.id, [None])[-1]
            if origin is None and isinstance(last, IMPORTS):
                origin = _origins(last)[load.id]
            if origin is not None or last is None:
                dotted = (origin or load.id) + attributes.get(load, "")
                reach.outside.setdefault(dotted.removeprefix("builtins."), load.lineno)
                if origin is not None:
                    reach.imported.setdefault(dotted, load.lineno)
