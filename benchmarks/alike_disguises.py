"""What a pupil may do to a copied answer, as changes to its tree."""

import ast
from collections.abc import Callable, Iterator, Sequence
from random import Random

Step = Callable[[ast.FunctionDef, Random], None]
_NAMES = "val tmp cur acc item thing data out elem aux var obj nxt box foo u v w z q".split()
_MIRROR = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
_MIRROR |= {ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}
_PADDING = ("unused = 0", "debug = False", "if False:\n    print('debug')", "pass", "check = []")
_NOISE = (
    "steps = 0\nsteps = steps + 1",
    "if {0} is None:\n    return None",
    "print('start', {0})",
    "log = []\nlog.append({0})",
)


def disguised(text: str, steps: Sequence[Step], random: Random) -> str:
    if not steps:
        return text
    tree = ast.parse(text)
    for function in tree.body:
        for step in steps:
            step(function, random)
    return ast.unparse(ast.fix_missing_locations(tree)) + "\n"


def _blocks(function: ast.FunctionDef) -> Iterator[list[ast.stmt]]:
    for node in list(ast.walk(function)):
        for field in ("body", "orelse"):
            if isinstance(block := getattr(node, field, None), list) and block:
                yield block


def _rewrite(function: ast.FunctionDef, new: Callable[[ast.stmt], str | None]) -> None:
    for block in reversed(list(_blocks(function))):
        texts = [(node, new(node)) for node in block]
        block[:] = [n for node, text in texts for n in (ast.parse(text).body if text else [node])]


def _code(node: ast.AST | list[ast.stmt], indent: str = "") -> str:
    text = ast.unparse(ast.Module(node, []) if isinstance(node, list) else node)
    return indent + text.replace("\n", f"\n{indent}")


def rename(function: ast.FunctionDef, random: Random) -> None:
    nodes = list(ast.walk(function))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    new = dict(zip(sorted(own), random.sample(_NAMES, len(own)), strict=True))
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = new[node.arg]


def flip(function: ast.FunctionDef, random: Random) -> None:
    for node in ast.walk(function):
        match node:
            case ast.Compare(left, [operator], [right]) if type(operator) in _MIRROR:
                node.left, node.ops, node.comparators = right, [_MIRROR[type(operator)]()], [left]
            case ast.If(test, body, [_, *_] as other) if random.random() < 0.5:
                node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), test), other, body


def add_variables(function: ast.FunctionDef, random: Random) -> None:
    def new(node: ast.stmt) -> str | None:
        name = f"{random.choice(_NAMES)}_{random.randrange(100)}"
        match node:
            case ast.Return(value) if value:
                return f"answer = {_code(value)}\nreturn answer"
            case ast.AugAssign(target, ast.Add(), ast.Constant(value)):
                return f"{_code(target)} = {_code(target)} + {value!r}"
            case ast.If() | ast.For() if random.random() < 0.4:
                field = "test" if isinstance(node, ast.If) else "iter"
                value = _code(getattr(node, field))
                setattr(node, field, ast.Name(name))
                return f"{name} = {value}\n{_code(node)}"
        return None

    _rewrite(function, new)


def pad(function: ast.FunctionDef, random: Random) -> None:
    for block in random.choices(list(_blocks(function)), k=2):
        block.insert(random.randrange(len(block)), ast.parse(random.choice(_PADDING)).body[0])


def add_noise(function: ast.FunctionDef, random: Random) -> None:
    """Padding that runs."""
    function.body[:0] = ast.parse(random.choice(_NOISE).format(function.args.args[0].arg)).body


def restate(function: ast.FunctionDef, random: Random) -> None:
    """Other loops, and other ways to append and to return."""

    def new(node: ast.stmt) -> str | None:
        match node:
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), [bound]), body):
                if "continue" not in _code(node):
                    loop = f"while {name} < {_code(bound)}:\n{_code(body, '    ')}"
                    return f"{name} = 0\n{loop}\n    {name} += 1"
            case ast.For(ast.Name(name), ast.Name(items), body) if random.random() < 0.5:
                start = f"for at_{name} in range(len({items})):\n    {name} = {items}[at_{name}]"
                return f"{start}\n{_code(body, '    ')}"
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item])):
                return f"{name} += [{_code(item)}]"
            case ast.Return(ast.Compare() as test):
                return f"if {_code(test)}:\n    return True\nreturn False"
        return None

    _rewrite(function, new)


# The steps, and how many of the five tasks are copied. The others are the pupil's own.
DISGUISES: dict[str, tuple[Sequence[Step], int]] = {
    "renamed": ((rename,), 5),
    "reworked": ((rename, flip, add_variables, pad), 5),
    "rewritten": ((rename, restate, flip, add_variables, add_noise), 5),
    "three tasks, reworked": ((rename, flip, add_variables, pad), 3),
    "two tasks, renamed": ((rename,), 2),
    "two tasks, as they are": ((), 2),
}
