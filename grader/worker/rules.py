"""Bans and requirements: found by reading the code, then by watching it run."""

import ast
import builtins
import re
import sys
from collections.abc import Callable, Collection, Iterable
from types import CodeType, FrameType
from typing import Any

from grader.worker.frames import is_pupils, pupils_line
from grader.worker.names import Reach, walk

CONSTRUCTS = ("recursion", "for", "while", "import")
_REFLECTION = (
    "getattr vars globals locals eval exec __dict__ __getattribute__ __import__ __builtins__ "
    "builtins __self__ __closure__ operator inspect importlib modules gc pickle pydoc pkgutil"
).split()
_TYPES = (list, tuple, str, dict, set)


def can_be_banned(word: str) -> bool:
    root, _, member = word.partition(".")
    if hasattr(builtins, root):
        return not member or hasattr(getattr(builtins, root), member)
    return word in CONSTRUCTS or root in (*sys.stdlib_module_names, "numpy", "pandas")


def line_of_use(word: str, reach: Reach) -> int | None:
    """Where the code uses a construct, a built-in, a method or a module."""
    if word == "recursion":
        return line_of_recursion(reach)
    if word == "import":
        return min(reach.imported.values(), default=None)
    if word in ("for", "while"):
        loops = (ast.For, ast.comprehension) if word == "for" else (ast.While,)
        found: list[Any] = [getattr(n, "target", n) for n in reach.nodes if isinstance(n, loops)]
        return min((node.lineno for node in found), default=None)
    lines = [line for name, line in reach.outside.items() if _covers(word, name)]
    # A method's name proves its type only if no other type, built-in or the pupil's, has it.
    root, _, method = word.partition(".")
    own = any(isinstance(n, ast.FunctionDef) and n.name == method for n in reach.nodes)
    from_module = any(name.endswith(f".{method}") for name in reach.imported)
    if [t.__name__ for t in _TYPES if hasattr(t, method)] == [root] and not (own or from_module):
        lines += [n.lineno for n in reach.nodes if getattr(n, "attr", None) == method]  # type: ignore[attr-defined]
    return min(lines, default=None)


def _covers(word: str, name: str) -> bool:
    return name == word or name.startswith(f"{word}.")


def line_of_recursion(reach: Reach, among: Collection[str] | None = None) -> int | None:
    """Where a function, of those named if any are, is called again from within its own call."""
    functions: dict[str, ast.AST] = {}
    for node in reach.nodes:
        match node:
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)], ast.Lambda()):
                functions[name] = node
    methods = {m for n in reach.nodes if isinstance(n, ast.ClassDef) for m in n.body}
    calls: dict[str, dict[str, int]] = {name: {} for name in functions}
    for name, function in functions.items():
        nodes = walk(function)
        inside = set(nodes[1:])
        hidden = {own for own in _variables(nodes) if functions.get(own) not in inside}
        for node in nodes:
            match node:
                case ast.Name(callee) if callee in functions and functions[callee] not in methods:
                    if isinstance(node.ctx, ast.Load) and callee not in hidden:
                        calls[name][callee] = node.lineno
                case ast.Call(ast.Attribute(_, callee)) if functions.get(callee) in methods:
                    calls[name][callee] = node.lineno
    for name in calls if among is None else filter(calls.__contains__, among):
        reached = [name]
        for caller in reached:
            if name in calls[caller]:
                return calls[caller][name]
            reached += [callee for callee in calls[caller] if callee not in reached]
    return None


def _variables(nodes: list[ast.AST]) -> set[str]:
    """A function's own, which may bear its name, as in `somme = somme + x`."""
    if not isinstance(nodes[0], ast.FunctionDef):
        return set()
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}


def may_reach_a_ban(bans: Collection[str], code: Iterable[CodeType], text: str) -> bool:
    """Whether code names a banned method or module, or any way of getting one without its name."""
    # A built-in function needs no profiler: it is disguised.
    means = {*_REFLECTION}
    for ban in bans:
        root, _, member = ban.partition(".")
        if not hasattr(builtins, root):
            means |= {root, f"_{root}"}
        elif re.search(rf"\.[\s\\]*{member}\b", text):  # Not a function of the pupil's so named.
            means.add(member)
    units = list(code)
    for unit in units:
        if means.intersection(unit.co_names):
            return True
        units += (constant for constant in unit.co_consts if isinstance(constant, CodeType))
    return False


class BanWatch:
    """Notices banned calls made by a pupil's own lines, however they got hold of the function."""

    def __init__(self) -> None:
        self.bans: Collection[str] = ()
        self.exempt: Collection[str] = ()  # Questions inside which the ban does not apply.
        self.needs_profiler = True  # It makes code three times slower.
        self.violation: tuple[str, int | None] | None = None
        self._verdicts: dict[tuple[object, str], str] = {}

    def arm(self, bans: Collection[str], exempt: Collection[str]) -> None:
        self.bans, self.exempt = [ban for ban in bans if ban not in CONSTRUCTS], exempt
        self.violation, self._verdicts = None, {}

    def disguise(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The profiler misses a built-in called by `map` or `partial`; this wrapper doesn't."""

        def watched(*args: Any, **kwargs: Any) -> Any:
            if function.__name__ in self.bans:
                self._report(function.__name__, sys._getframe(1))
            return function(*args, **kwargs)

        return watched

    def profile(self, frame: FrameType, event: str, callee: Any) -> None:
        caller: FrameType | None
        if event == "c_call":
            caller, key = frame, (callee.__module__, callee.__qualname__)
        elif event == "call":
            caller, key = frame.f_back, (frame.f_globals.get("__name__"), frame.f_code.co_qualname)
        else:
            return
        if (ban := self._verdicts.get(key)) is None:
            module = "" if key[0] in (None, "builtins") else f"{str(key[0]).lstrip('_')}."
            covering = (ban for ban in self.bans if _covers(ban, module + key[1]))
            ban = self._verdicts[key] = next(covering, "")
        if ban:
            self._report(ban, caller)

    def _report(self, ban: str, caller: FrameType | None) -> None:
        if caller is None or not is_pupils(caller):
            return
        frame: FrameType | None = caller
        while frame is not None:
            if frame.f_code.co_qualname.split(".")[0] in self.exempt:
                return
            frame = frame.f_back
        self.violation = self.violation or (ban, pupils_line(caller))
