"""Compiles loops so that the worker can watch them turn, at almost no cost."""

import ast
import contextlib
from collections.abc import Iterator, Sequence

from grader.source.names import walk

# Built-ins that the worker supplies.
TURNS, EACH = "__turns__", "__each__"
_AWAY: dict[tuple[type, ...], str] = {
    **{(ast.Add, sign): ">" for sign in (ast.NotEq, ast.Gt, ast.GtE)},
    **{(ast.Sub, sign): "<" for sign in (ast.NotEq, ast.Lt, ast.LtE)},
}
_ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.JoinedStr, ast.FormattedValue, ast.Tuple, ast.List)


@contextlib.contextmanager
def watched(nodes: Sequence[ast.AST], with_for_loops: bool) -> Iterator[None]:
    """Within the block, each `while` takes its turns from `TURNS`, and each `for` from `EACH`."""
    undo: list[tuple[ast.AST, str, object]] = []
    signs = {n: (_steering(n), _runaway(n)) for n in nodes if type(n) is ast.While}
    for node in reversed(nodes) if with_for_loops or signs else ():
        if with_for_loops and isinstance(node, (ast.For, ast.comprehension)):
            undo.append((node, "iter", node.iter))
            node.iter = _call(EACH, node.iter, node.iter)
        for block in ("body", "orelse", "finalbody"):
            body = getattr(node, block, None)
            if type(body) is list and ast.While in map(type, body):
                undo.append((node, block, body))
                setattr(node, block, [_as_for(s, signs[s]) if s in signs else s for s in body])
    try:
        yield
    finally:
        for node, attribute, original in undo:
            setattr(node, attribute, original)


def _call(name: str, argument: ast.expr, place: ast.AST) -> ast.expr:
    callee = ast.copy_location(ast.Name(name, ast.Load()), place)
    return ast.copy_location(ast.Call(callee, [argument], []), place)


def _as_for(loop: ast.While, signs: tuple[object, str]) -> ast.stmt:
    """The same loop, for a `for` keeps its own count each time that it is entered."""
    closing = (part for statement in loop.orelse for part in walk(statement))
    if any(isinstance(part, (ast.Break, ast.Continue)) for part in closing):
        return loop  # They would mean this loop instead of the one around it.
    place = loop.test
    argument = ast.copy_location(ast.Constant(signs), place)  # type: ignore[arg-type]
    turn = ast.copy_location(ast.Name("__turn__", ast.Store()), place)
    ending = [*loop.orelse, ast.copy_location(ast.Break(), place)]
    test = ast.copy_location(ast.If(loop.test, loop.body, ending), place)
    return ast.copy_location(ast.For(turn, _call(TURNS, argument, place), [test], []), place)


def _steering(loop: ast.While) -> tuple[str, ...] | None:
    """The names on which the loop's end depends: all but those that it only adds to or prints.

    None if it hands control to other code, which may well end it.
    """
    steering: set[str] = set()
    feeding: dict[str, set[str]] = {}
    parts: list[tuple[ast.AST, set[str]]] = [(loop, steering)]
    for node, into in parts:
        match node:
            case ast.Yield() | ast.YieldFrom() | ast.Await() | ast.Import() | ast.ImportFrom():
                return None
            case ast.Name(name):
                into.add(name)
            case ast.Attribute(ast.Name(name), attribute):
                steering.add(f"{name}.{attribute}")
            case (
                ast.AugAssign(ast.Name(name), _, value)
                | ast.Assign([ast.Name(name)], value)
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [value]))
            ):
                parts.append((value, feeding.setdefault(name, set())))
            case ast.Call(ast.Name("print"), shown, options):
                parts += [(value, set()) for value in shown] + [(o, steering) for o in options]
            case _:
                into = into if isinstance(node, _ARITHMETIC) else steering
                parts += [(child, into) for child in ast.iter_child_nodes(node)]
    reached = list(steering)
    for name in reached:
        reached += feeding.pop(name.partition(".")[0], ())
    return tuple(sorted(set(reached)))


def _runaway(loop: ast.While) -> str:
    """For a loop that only its counter can end, and that counts one way: when it never will.

    The answer is a Python expression, such as `k > n` for `while k != n: k += 1`.
    """
    match loop.test:
        case ast.Compare(ast.Name(counter), [sign], [ast.Name() | ast.Constant() as bound]):
            pass
        case _:
            return ""
    moves: dict[ast.AST, type] = {}
    for node in (nodes := walk(loop)):
        match node:
            case ast.AugAssign(ast.Name(name) as target, move, ast.Constant(int(step))) if (
                name == counter and step
            ):
                moves[target] = type(move)
            case ast.Assign(
                [ast.Name(name) as target], ast.BinOp(ast.Name(same), move, ast.Constant(int(step)))
            ) if name == same == counter and step:
                moves[target] = type(move)
            case ast.Call(ast.Name("print" | "range" | "abs")):
                pass
            case (
                ast.Break()
                | ast.Return()
                | ast.Raise()
                | ast.Assert()
                | ast.Call()
                | ast.Subscript()
            ):
                return ""
    watched = (counter, getattr(bound, "id", ""))
    stores = {
        n
        for n in nodes
        if isinstance(n, ast.Name) and n.id in watched and type(n.ctx) is not ast.Load
    }
    away = _AWAY.get((*{*moves.values()}, type(sign))) if stores == moves.keys() else None
    return f"{counter} {away} {ast.unparse(bound)}" if away else ""
