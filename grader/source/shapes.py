"""What is left of some code once its names, its order and its padding are taken away.

Each statement becomes a text in prefix form. Two ways of saying the same thing give the same text:
`a > b` and `b < a`, `x += 1` and `x = 1 + x`, a value and a variable that only carries it.
"""

import ast
import re
from binascii import crc32
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from grader.source.names import IMPORTS, walk

_DEEPEST, _LONGEST = 40, 200
_LEAVES = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)
_CHANGERS = frozenset(
    "add append clear extend insert pop popleft remove reverse sort update".split()
)
# Each comparison as one of four: its sign, whether the sides trade places, whether it is denied.
_COMPARISONS: dict[type, tuple[str, bool, bool]] = {
    ast.Lt: ("<", False, False),
    ast.Gt: ("<", True, False),
    ast.GtE: ("<", False, True),
    ast.LtE: ("<", True, True),
    ast.Eq: ("==", False, False),
    ast.NotEq: ("==", False, True),
    ast.Is: ("==", False, False),
    ast.IsNot: ("==", False, True),
    ast.In: ("in", False, False),
    ast.NotIn: ("in", False, True),
}
_TEST = re.compile(r"!|(<|==|in|and)\(")
_BY_INDEX = re.compile(r"range\(len\(([^,]*)\)\)|enumerate\(([^,]*)\)")
_NEVER = frozenset(("False", "0", "None", "!True", "!1"))


def digest(text: str) -> int:
    return crc32(text.encode("utf-8", "replace"))


class Shapes:
    """Reads statements, and changes none of them."""

    def __init__(self, public: Collection[str], helpers: Collection[str]) -> None:
        """`public` are the handout's names, and `helpers` the pupil's other global ones."""
        self._public, self._helpers = public, helpers
        self.live: list[tuple[str, int]] = []  # Each with its line.
        self.dead: list[tuple[str, int]] = []  # Code that does nothing.
        self.names: dict[str, int] = {}  # Those that the pupil chose, and where.
        self.whole = 0  # A digest of all that is live, in any order.
        self._attributes: set[str] = set()
        self._depth = self._loops = 0

    def read(self, nodes: Sequence[ast.stmt]) -> None:
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                stores = (n for n in walk(node) if isinstance(n, ast.Attribute))
                self._attributes = {n.attr for n in stores if isinstance(n.ctx, ast.Store)}
                self.read(node.body)
            elif isinstance(node, _FUNCTIONS):
                self._scope(node.body, is_global=False)
                self._function(node)
        if rest := [node for node in nodes if not isinstance(node, (ast.ClassDef, *_FUNCTIONS))]:
            self._scope(rest, is_global=True)
            self._block(rest, "")

    def _scope(self, body: Sequence[ast.stmt], is_global: bool) -> None:
        reads, stores, inward, self._changed = [], [], [], set()
        for node in walk(ast.Module(list(body), [])):
            if type(node) is ast.Name:
                if type(node.ctx) is ast.Load:
                    reads.append(node.id)
                else:
                    stores.append(node.id)
            elif type(node) is ast.Attribute or type(node) is ast.Subscript:
                if type(node.ctx) is not ast.Load or getattr(node, "attr", "") in _CHANGERS:
                    self._changed.add(getattr(node.value, "id", ""))
            elif type(node) is ast.Expr or type(node) is ast.Assign:
                inward += _changes_itself(node)
            elif type(node) is ast.Global or type(node) is ast.Nonlocal:
                reads += node.names
                self._changed.update(node.names)
        self._reads, self._stores, self._inward = Counter(reads), Counter(stores), Counter(inward)
        self._kept = self._public if is_global else ()
        self._roles: dict[str, str] = {}  # What stands for each variable.
        self._carriers: set[str] = set()
        self._items: dict[tuple[str, str], str] = {}  # `items[i]`, in a loop over `items`.

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        if node.name not in self._public:
            self.names.setdefault(node.name, node.lineno)
        for number, parameter in enumerate(node.args.args):
            self._roles[parameter.arg] = f"p{number}"
            self._stores[parameter.arg] += 1
        self._block(node.body, "")

    def _say(self, text: str, within: str, line: int) -> None:
        if not self._loops and not text.startswith("return"):
            within = ""  # One more early `return` must not change all that follows.
        self.live.append((text, line))
        self._note(f"{within}:{text}", line)

    def _note(self, text: str, line: int) -> None:
        """By itself, it notes one of two ways to say a thing, which then differ by that alone."""
        self.live.append((text, line))
        self.whole += digest(text)

    def _block(self, body: Sequence[ast.stmt], within: str) -> None:
        if self._depth > _DEEPEST:
            return
        self._depth += 1
        has_left = False
        followers: list[ast.stmt | None] = [None]
        for node in reversed(body[1:]):
            followers.append(followers[-1] if self._is_padding(node) else node)
        for node, following in zip(body, reversed(followers), strict=False):
            start, whole = len(self.live), self.whole
            if type(node) is ast.If:
                within = self._branches(node, within)
            else:
                self._statement(node, following, within)
            if has_left:
                self._bury(start, whole)
            has_left = has_left or isinstance(node, _LEAVES)
        self._depth -= 1

    def _is_padding(self, node: ast.stmt) -> bool:
        match node:
            case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
                return self._reads[name] == self._inward[name]
            case ast.If(ast.Constant(value), orelse=[]) | ast.While(ast.Constant(value)):
                return not value
            case ast.For(body=[ast.Pass()]) | ast.Expr(ast.Constant()) | ast.Pass() | ast.Assert():
                return True
        return False

    def _bury(self, start: int, whole: int) -> None:
        self.dead += self.live[start:]
        del self.live[start:]
        self.whole = whole

    def _branches(self, node: ast.If, within: str) -> str:
        """Gives what holds afterwards, so that an `else` after a `return` changes nothing."""
        start, whole = len(self.live), self.whole
        test, after = self._text(node.test), within
        is_constant, heading = test.lstrip("!") in ("True", "False", "0", "1"), len(self.live)
        for body, holds in ((node.body, test), (node.orelse, _denied(test))):
            before = len(self.live), self.whole
            self._block(body, within if is_constant else holds)
            if holds in _NEVER:
                self._bury(*before)
            elif body and isinstance(body[-1], _LEAVES) and not is_constant:
                after = _denied(holds)
        if len(self.live) == heading and after == within:
            self._bury(start, whole)
        elif not is_constant:
            self._say(f"if {test.lstrip('!')}", within, node.lineno)
        return after

    def _statement(self, node: ast.stmt, following: ast.stmt | None, within: str) -> None:
        before = len(self.live), self.whole
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value:
                    self._assign(name, value, following, within)
            case ast.AugAssign(ast.Name(name) as target, operator, value):
                total = ast.copy_location(ast.BinOp(target, operator, value), node)
                self._assign(name, total, None, within)
            case ast.AugAssign(target, operator, value):
                total = ast.copy_location(ast.BinOp(target, operator, value), node)
                self._say(f"=({self._text(target)},{self._text(total)})", within, node.lineno)
            case ast.Assign([target, *_], value):
                text = self._text(value)
                self._bind(target, "v", afresh=False)
                self._say(f"=({self._text(target)},{text})", within, node.lineno)
            case ast.Return(value):
                self._return(self._text(value), within, node.lineno)
            case ast.For() | ast.While():
                self._loop(node, within)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._roles[node.name], outer = "own", self._roles
                self._roles = dict(outer)
                self._function(node)
                self._roles = outer
            case ast.Pass() | ast.Continue() | ast.Expr(ast.Constant() | ast.Name()):
                pass
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))) if self._is_idle(name):
                self._say(self._text(node.value), within, node.lineno)
                self._bury(*before)
            case ast.Expr(value):
                self._say(self._text(value), within, node.lineno)
            case ast.Assert() | ast.Delete([ast.Name()]):
                self._say(self._parts(node), within, node.lineno)
                self._bury(*before)
            case ast.With(items, body):
                for item in items:
                    self._say(f"with {self._text(item.context_expr)}", within, node.lineno)
                    self._bind(item.optional_vars, "v")
                self._block(body, within)
            case _ if not isinstance(node, (*IMPORTS, ast.Global, ast.Nonlocal)):
                self._say(type(node).__name__, within, node.lineno)
                for part in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
                    for field in ("body", "orelse", "finalbody"):
                        self._block(getattr(part, field, ()), within)

    def _return(self, text: str, within: str, line: int) -> None:
        if not _TEST.match(text):
            return self._say(f"return {text}", within, line)
        self._note("returns a test", line)
        self._say(f"if {text.lstrip('!')}", within, line)
        self._say("return True", text, line)
        self._say("return False", _denied(text), line)

    def _assign(self, name: str, value: ast.expr, following: ast.stmt | None, within: str) -> None:
        start, whole, line = len(self.live), self.whole, value.lineno
        if getattr(value, "id", "") == name or _is_counted(name, value, following):
            return
        match value:
            case ast.BinOp(ast.Name(same), ast.Add(), ast.List([item]) | ast.Tuple([item])):
                if same == name:
                    self._note("adds a sequence", line)
                    callee = ast.Attribute(value.left, "append")
                    call = ast.copy_location(ast.Call(callee, [item], []), value)
                    return self._say(self._text(call), within, line)
        text = self._text(value)
        if name not in self._kept:
            if not self._roles.get(name, "").startswith("p"):  # The handout names the parameters.
                self.names.setdefault(name, line)
            if self._reads[name] and self._only_carries(name, value, following):
                self._roles[name] = text
                self._carriers.add(name)
                return
            if name not in self._roles or name in self._carriers:
                self._carriers.discard(name)
                self._roles[name] = "v" + (text if len(text) < 8 else text.partition("(")[0])
        self._say(f"=({self._roles.get(name, name)},{text})", within, line)
        if self._is_idle(name):
            self._bury(start, whole)

    def _is_idle(self, name: str) -> bool:
        """Whether a variable of the pupil's is only ever used to change itself."""
        is_own = self._roles.get(name, "").startswith("v") and name not in self._carriers
        return is_own and self._reads[name] == self._inward[name]

    def _only_carries(self, name: str, value: ast.expr, following: ast.stmt | None) -> bool:
        if self._stores[name] == 1:
            return name not in self._changed or isinstance(value, ast.Name)
        # One name may serve several times, each time for the very next statement.
        if isinstance(following, ast.Return):
            return getattr(following.value, "id", "") == name
        if self._reads[name] != self._stores[name] or not isinstance(following, ast.If):
            return False
        return any(getattr(part, "id", "") == name for part in walk(following.test))

    def _loop(self, node: ast.For | ast.While, within: str) -> None:
        start, whole, body = len(self.live), self.whole, node.body
        if isinstance(node, ast.For):
            head = self._over(node.target, node.iter)
        elif counted := _counting(node):
            count = ast.copy_location(ast.Call(ast.Name("range"), [counted[1]], []), node)
            head, body = self._over(counted[0], count), body[:-1]
        else:
            head = f"while {self._text(node.test)}"
        heading = len(self.live)
        self._loops += 1
        self._block(body, head)
        self._loops -= 1
        is_idle = len(self.live) == heading or head in ("while False", "for range(0)")
        self._say(head, within, node.lineno)
        if is_idle:
            self._bury(start, whole)
        self._block(node.orelse, within)

    def _over(self, target: ast.expr, items: ast.expr) -> str:
        start, text = len(self.live), self._text(items)
        index, item = f"i{self._loops}", f"e{self._loops}"
        self._bind(target, index if text.startswith("range(") else item)
        if not (whole := _BY_INDEX.fullmatch(text)):
            return f"for {text}"
        del self.live[start:]
        self._note(f"by {text[0]}", items.lineno)
        for part, role in zip(getattr(target, "elts", ()), (index, item), strict=False):
            self._bind(part, role)
        self._items[whole[1] or whole[2], index] = item
        return f"for {whole[1] or whole[2]}"

    def _bind(self, target: ast.expr | None, role: str, afresh: bool = True) -> None:
        if isinstance(target, ast.Name) and (afresh or target.id not in self._roles):
            self._roles[target.id] = role
            self.names.setdefault(target.id, target.lineno)
        for number, part in enumerate(getattr(target, "elts", ())):
            self._bind(part, f"{role}.{number}", afresh)

    def _text(self, node: Any) -> str:
        if type(node) is ast.Name:
            name = node.id
            return self._roles.get(name) or ("own" if name in self._helpers else name)
        if type(node) is ast.Constant:
            return _literal(node.value)
        if node is None or self._depth > _DEEPEST:
            return "None"
        self._depth += 1
        text = self._compound(node)
        self._depth -= 1
        if len(text) > _LONGEST:
            text = f"long({digest(text)})"
        if type(node) in (ast.Call, ast.BinOp, ast.Subscript) and text[-1] == ")":
            self.live.append((text, node.lineno))
        return text

    def _compound(self, node: ast.AST) -> str:
        text = self._text
        match node:
            case ast.Call(callee, arguments, keywords):
                name, parts = text(callee), [text(argument) for argument in arguments]
                if name == "range" and len(parts) == 2 and parts[0] == "0":
                    del parts[0]
                if name in ("list", "tuple", "dict") and not parts:
                    name = name.title()  # As `[]`, `()` and `{}` are written here.
                parts += sorted(f"{word.arg}={text(word.value)}" for word in keywords)
                return f"{name}({','.join(parts)})"
            case ast.Subscript(value, ast.Constant(int())):
                # Twin questions often differ by an index alone, and must not count twice.
                return f"item({text(value)})"
            case ast.Subscript(value, index):
                place = text(value), text(index)
                return self._items.get(place) or f"at({','.join(place)})"
            case ast.Attribute(value, name):
                if name in self._attributes:
                    self.names.setdefault(name, node.lineno)
                return f".{'own' if name in self._attributes else name}({text(value)})"
            case ast.BinOp(left, operator, right):
                parts = [text(left), text(right)]
                if isinstance(operator, (ast.Add, ast.Mult)):
                    parts.sort()
                return f"{type(operator).__name__}({','.join(parts)})"
            case ast.Compare(left, operators, others):
                parts = [text(side) for side in (left, *others)]
                tests = list(map(_comparison, operators, parts, parts[1:]))
                self.live += [(test.lstrip("!"), node.lineno) for test in tests]
                return _all(tests)
            case ast.BoolOp(ast.And(), values):
                return _all(map(text, values))
            case ast.BoolOp(_, values):
                return _denied(_all(_denied(text(value)) for value in values))
            case ast.UnaryOp(ast.Not(), value):
                return _denied(text(value))
            case ast.IfExp(test, yes, no):
                holds = text(test)
                parts = sorted((f"{holds}:{text(yes)}", f"{_denied(holds)}:{text(no)}"))
                return f"either({','.join(parts)})"
            case ast.Lambda(parameters, body):
                outer = self._roles
                self._roles = outer | {p.arg: f"l{n}" for n, p in enumerate(parameters.args)}
                result, self._roles = text(body), outer
                return f"lambda({result})"
        if isinstance(node, _COMPREHENSIONS):
            outer, self._roles, parts = self._roles, dict(self._roles), []
            for loop in node.generators:
                parts.append(self._over(loop.target, loop.iter))
                parts += [f"if {text(test)}" for test in loop.ifs]
            self.live += [(part, node.lineno) for part in parts]
            parts += [text(getattr(node, field, None)) for field in ("elt", "key", "value")]
            self._roles = outer
            return f"each({','.join(parts)})"
        return self._parts(node)

    def _parts(self, node: ast.AST) -> str:
        children = (c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.expr_context))
        return f"{type(node).__name__}({','.join(map(self._text, children))})"


def _literal(value: object) -> str:
    """The same under every Python, which `repr` is not for a long number or a new character."""
    if isinstance(value, int) and value.bit_length() > 64:
        return "large"
    return ascii(value)[:_LONGEST]


def _denied(test: str) -> str:
    return test[1:] if test.startswith("!") else f"!{test}"


def _all(tests: Iterable[str]) -> str:
    parts = sorted(tests)
    return f"and({','.join(parts)})" if parts[1:] else parts[0]


def _comparison(operator: ast.cmpop, left: str, right: str) -> str:
    sign, is_swapped, is_denied = _COMPARISONS[type(operator)]
    if is_swapped or (sign == "==" and right < left):
        left, right = right, left
    return f"{'!' * is_denied}{sign}({left},{right})"


def _changes_itself(node: ast.stmt) -> list[str]:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "add"))):
            return [name]
        case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(same))) if same == name:
            return [name]
    return []


def _counting(node: ast.stmt | None) -> tuple[ast.Name, ast.expr] | None:
    """The counter and the bound of a `while` that does what a `for` would."""
    if not isinstance(node, ast.While):
        return None
    match node.body[-1]:
        case ast.AugAssign(ast.Name(name), ast.Add(), ast.Constant(1)) | ast.Assign(
            [ast.Name(name)], ast.BinOp(ast.Name(), ast.Add(), ast.Constant(1))
        ):
            match node.test:
                case ast.Compare(ast.Name() as counter, [ast.Lt()], [bound]) | ast.Compare(
                    bound, [ast.Gt()], [ast.Name() as counter]
                ) if counter.id == name:
                    return counter, bound
    return None


def _is_counted(name: str, value: ast.expr, following: ast.stmt | None) -> bool:
    """Whether `name = value` only starts the counter of such a loop."""
    counted = _counting(following)
    return bool(counted and counted[0].id == name and getattr(value, "value", None) == 0)
