"""What the reference's code shows about its parameters, which it knows by their names."""

import ast
import builtins
import math
from typing import Any

from grader.authoring.cost import names_in
from grader.source.names import Reach, bound_by

_LETTERS_FOR_METHODS = {
    ("lower", "upper", "isupper", "islower"): "AaEe",
    ("split", "strip"): " ",
    ("isdigit", "isalpha"): "a7 ",
}
_LEAST_THRESHOLD = 4


class Usage:
    def __init__(self, reach: Reach) -> None:
        self._nodes = reach.nodes
        self._is_recursive = any(
            isinstance(part, ast.Name) and part.id == node.name and isinstance(part.ctx, ast.Load)
            for node in reach.nodes
            if isinstance(node, ast.FunctionDef)
            for part in ast.walk(node)
        )

    def constants(self, *kinds: type) -> set[Any]:
        """Less docstrings and what is only ever shown."""
        shown: list[ast.AST] = []
        for node in self._nodes:
            match node:
                case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.Raise():
                    shown += ast.walk(node)
                case ast.Return(ast.Constant() | ast.JoinedStr()) | ast.arg():
                    shown += ast.walk(node)
                case ast.Assert(_, ast.expr() as message):
                    shown += ast.walk(message)
        used = (node for node in set(self._nodes) - set(shown) if isinstance(node, ast.Constant))
        return {n.value for n in used if type(n.value) in kinds and n.value not in ("", math.inf)}

    @property
    def letters(self) -> str:
        """Those that its string methods treat in a way of their own."""
        used = {node.attr for node in self._nodes if isinstance(node, ast.Attribute)}
        return "".join(text for names, text in _LETTERS_FOR_METHODS.items() if used & {*names})

    @property
    def has_thresholds(self) -> bool:
        """Its own numbers then give the scale, as 10 and 16 do for a mark."""
        comparisons = (node for node in self._nodes if isinstance(node, ast.Compare))
        sides = (side for node in comparisons for side in (node.left, *node.comparators))
        values = (side.value for side in sides if isinstance(side, ast.Constant))
        return any(isinstance(v, int | float) and v >= _LEAST_THRESHOLD for v in values)

    @property
    def walks_in_step(self) -> bool:
        return any(call.startswith(("zip(", "range(len(")) for call in self._code(ast.Call))

    def looks_inside(self, name: str) -> bool:
        """Whether it takes the length, an item or a slice of it, or loops over it."""
        loops = (node for node in self._nodes if isinstance(node, ast.For | ast.comprehension))
        parts = (f"{name}[", f"len({name})")
        return name in names_in(loop.iter for loop in loops) or any(
            code.startswith(parts) for code in self._code(ast.Subscript, ast.Call)
        )

    def fixed_length(self, name: str) -> int:
        """Of a list that is only read at fixed places, else 0."""
        length = 0
        for node in self._nodes:
            match node:
                case ast.Subscript(ast.Name(used), ast.Constant(int(place))) if used == name:
                    length = max(length, place + 1)
                case ast.Assign([ast.Tuple(targets)], ast.Name(used)) if used == name:
                    length = max(length, len(targets))
                case ast.Subscript(ast.Name(used)) | ast.For(_, ast.Name(used)) if used == name:
                    return 0
                case ast.comprehension(_, ast.Name(used)) if used == name:
                    return 0
                case ast.Call(ast.Name(function), [ast.Name(used), *_]) if used == name:
                    if hasattr(builtins, function):
                        return 0
        return length

    def counts(self, name: str) -> bool:
        """Whether it is a size, a rank or a number of turns, rather than any number."""
        sizes: list[ast.expr] = []
        for node in self._nodes:
            match node:
                case ast.Call(ast.Name("range" | "comb") | ast.Attribute(_, "comb"), arguments):
                    sizes += arguments
                case ast.Call(_, arguments) if self._is_recursive:
                    sizes += [argument for argument in arguments if isinstance(argument, ast.BinOp)]
                case ast.BinOp(_, ast.Pow(), size) | ast.Subscript(_, size):
                    sizes.append(size)
        return name in names_in(sizes) or self.wears_down(name)

    def wears_down(self, name: str) -> bool:
        """Whether a `while` loop assigns it, as Euclid's algorithm does both of its own."""
        return any(name in bound_by(node) for node in self._nodes if isinstance(node, ast.While))

    def is_an_index(self, name: str) -> bool:
        return any(code.endswith(f"[{name}]") for code in self._code(ast.Subscript))

    def minds_the_sign(self, name: str) -> bool:
        return bool(self._code(ast.Compare, ast.Call) & {f"{name} < 0", f"abs({name})"})

    def reads_digits(self, name: str) -> bool:
        splits = {f"{name} // 10", f"{name} //= 10", f"divmod({name}, 10)"}
        if not (self.wears_down(name) or self._is_recursive):
            splits = set()  # Only the tens are wanted, and a pupil may count them one by one.
        spells = {f"str({name})", f"str(abs({name}))", f"bin({name})", f"hex({name})"}
        sums = (node for node in self._nodes if isinstance(node, ast.BinOp))
        in_a_sentence = {ast.unparse(side) for node in sums for side in (node.left, node.right)}
        code = self._code(ast.BinOp, ast.AugAssign, ast.Call)
        return bool(code & (splits | (spells - in_a_sentence)))

    def _code(self, *kinds: type[ast.AST]) -> set[str]:
        return {ast.unparse(node) for node in self._nodes if isinstance(node, kinds)}
