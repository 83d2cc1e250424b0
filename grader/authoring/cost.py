"""How large an input may be before a right answer runs out of time or stack.

The reference's loops say what kind of problem it is, and the limits suit the slowest usual way of
solving that kind. A doubt lowers them, since a right copy must never fail.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property

from grader.source.names import Reach

# By the depth of the reference's loops. A right answer may nest one more, or recurse at each turn.
_LARGEST_BY_DEPTH = (400, 400, 130, 40)
_LARGEST_EXPONENT = 20
# Where calls double: in a pupil's answer, in the reference too, and with several parameters.
_LARGEST_RANK, _LARGEST_CALL_TREE, _LARGEST_AMONG_OTHERS = 18, 12, 10
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LOOPS = (ast.For, ast.While, *_COMPREHENSIONS)
_FAST_GROWING = {"factorial", "perm", "pow", "exp", "prod"}
_ENUMERATING = {"comb", "permutations", "combinations", "product"}


class Cost:
    def __init__(self, reach: Reach) -> None:
        self._nodes = reach.nodes
        self._functions = {n.name: n for n in reach.nodes if isinstance(n, ast.FunctionDef)}
        self._loops = [node for node in reach.nodes if isinstance(node, ast.For | ast.While)]

    def largest(self, is_only_parameter: bool) -> int:
        """The largest number of turns to ask for."""
        if self.branches:
            if not is_only_parameter:
                return _LARGEST_AMONG_OTHERS
            return _LARGEST_CALL_TREE if self._recursion_branches else _LARGEST_RANK
        if self._grows_fast:
            return _LARGEST_EXPONENT
        depth = max((self._depth(f, {name}) for name, f in self._functions.items()), default=0)
        if self._fills_a_table or depth >= len(_LARGEST_BY_DEPTH):
            return _LARGEST_BY_DEPTH[-1]
        return _LARGEST_BY_DEPTH[depth]

    @property
    def branches(self) -> bool:
        """Whether a right answer may be a recursion whose calls double at each level."""
        return self._recursion_branches or self._recurrence_branches

    @property
    def is_exponential(self) -> bool:
        """In the time of some right answer, or in the size of the result."""
        return self.branches or self._grows_fast

    @property
    def counts_turns(self) -> bool:
        """Whether a loop may last as long as a number says, rather than a list or a text."""
        ranges = (call for call in _calls(self._nodes) if _callee(call) == "range")
        return (
            any("len(" not in ast.unparse(call) for call in ranges)
            or any(isinstance(loop, ast.While) and _is_counted(loop) for loop in self._loops)
            or any(map(_repeats, self._nodes))
        )

    def _depth(self, node: ast.AST, callers: set[str]) -> int:
        """Of the loops within loops, through the functions called. A recursion is one loop."""
        inner = [self._depth(child, callers) for child in ast.iter_child_nodes(node)]
        if isinstance(node, ast.Call) and (name := _callee(node)) in self._functions:
            is_recursive = name in callers
            inner += [1 if is_recursive else self._depth(self._functions[name], {*callers, name})]
        own = (
            len(node.generators) if isinstance(node, _COMPREHENSIONS) else isinstance(node, _LOOPS)
        )
        return own + max(inner, default=0)

    @property
    def _fills_a_table(self) -> bool:
        """Such an answer is costly to send and too long to read."""
        loops = (node for node in self._nodes if isinstance(node, _LOOPS))
        inside = [part for loop in loops for part in ast.walk(loop) if part is not loop]
        return "print" in map(_callee, _calls(inside)) or any(
            isinstance(part, ast.List | ast.ListComp) or _repeats(part) for part in inside
        )

    @cached_property
    def _recursion_branches(self) -> bool:
        """A function may call itself twice, as in the towers of Hanoi or Pascal's rule."""
        for function in self._functions.values():
            parts = list(ast.walk(function))
            calls = _calls_to(function, function)
            by_return = [_calls_to(function, p) for p in parts if isinstance(p, ast.Return)]
            are_alternatives = sum(by_return) == calls and max(by_return, default=0) == 1
            is_in_a_loop = any(_calls_to(function, p) for p in parts if isinstance(p, _LOOPS))
            if is_in_a_loop or (calls > 1 and not are_alternatives):
                return True
        return bool(_ENUMERATING.intersection(map(_callee, _calls(self._nodes))))

    @cached_property
    def _recurrence_branches(self) -> bool:
        """A term uses earlier ones twice, as Fibonacci's do: a pupil's recursion would branch."""
        counted = filter(_is_counted, self._loops)
        return any(len(earlier) > 1 for loop in counted for _, earlier in _terms(loop))

    @cached_property
    def _grows_fast(self) -> bool:
        """A power, a factorial or a geometric sequence."""
        for node in self._nodes:
            match node:
                case ast.BinOp(_, ast.Pow() | ast.LShift(), exponent) if names_in([exponent]):
                    return True
                case ast.Call() if _callee(node) in _FAST_GROWING:
                    return True
                case ast.FunctionDef() if _calls_to(node, node):
                    results = (p.value for p in ast.walk(node) if isinstance(p, ast.Return))
                    if any(map(_multiplies, results)):
                        return True
                case ast.For() | ast.While():
                    for term, earlier in _terms(node):
                        squares = len(earlier) > len(set(earlier)) and isinstance(term, ast.BinOp)
                        if earlier and _multiplies(term) and (squares or _is_counted(node)):
                            return True
        return False


def names_in(nodes: Iterable[ast.AST]) -> list[str]:
    return [part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)]


def _calls(nodes: Iterable[ast.AST]) -> Iterator[ast.Call]:
    return (node for node in nodes if isinstance(node, ast.Call))


def _callee(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _calls_to(function: ast.FunctionDef, node: ast.AST) -> int:
    counts = [_calls_to(function, child) for child in ast.iter_child_nodes(node)]
    if isinstance(node, ast.IfExp):
        test, body, otherwise = counts
        return test + max(body, otherwise)
    return sum(counts) + (isinstance(node, ast.Call) and _callee(node) == function.name)


def _repeats(node: ast.AST) -> bool:
    """As in `[0] * n` or `n * "-"`."""
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Mult):
        return False
    return any(ast.unparse(side).startswith(("[", "'")) for side in (node.left, node.right))


def _multiplies(node: ast.expr | None) -> bool:
    match node:
        case ast.BinOp(left, operator, right):
            is_product = isinstance(operator, ast.Mult | ast.Div | ast.Pow)
            return is_product or _multiplies(left) or _multiplies(right)
        case ast.IfExp(_, body, otherwise):
            return _multiplies(body) or _multiplies(otherwise)
    return False


def _assignments(loop: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Each variable or list that a loop changes, with the new value."""
    for node in ast.walk(loop):
        pairs: Iterable[tuple[ast.expr, ast.expr]] = ()
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = zip(targets, values, strict=False)
            case ast.Assign([target], value) | ast.Call(ast.Attribute(target, "append"), [value]):
                pairs = [(target, value)]
            case ast.AugAssign(target, operator, value):
                pairs = [(target, ast.BinOp(target, operator, value))]
        for target, value in pairs:
            yield ast.unparse(target).partition("[")[0], value


def _counters(loop: ast.AST) -> set[str]:
    counters = set()
    for name, value in _assignments(loop):
        match value:
            case ast.BinOp(ast.Name(same), ast.Add() | ast.Sub(), ast.Constant()) if same == name:
                counters.add(name)
    return counters


def _is_counted(loop: ast.For | ast.While) -> bool:
    """Whether it makes a given number of turns, unlike Euclid's algorithm."""
    return isinstance(loop, ast.For) or bool({"len", *_counters(loop)} & {*names_in([loop.test])})


def _terms(loop: ast.AST) -> list[tuple[ast.expr, list[str]]]:
    """What a loop computes, each with its uses of what earlier turns computed."""
    assignments = list(_assignments(loop))
    changed = {name for name, _ in assignments} - _counters(loop)
    carried = {name for name, value in assignments if changed.intersection(names_in([value]))}
    carried &= changed
    return [(value, [n for n in names_in([value]) if n in carried]) for _, value in assignments]
