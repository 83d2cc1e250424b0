"""Runs a corrected file's statements one by one, and says what each did.

The text of this module is run in a worker, as if it were a solution, so it stands alone.
"""

import ast
import contextlib
import copy
import functools
import io
import random
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

_MODULE, _MOST_CALLS, _LONGEST_CALL, _MOST_ITEMS = "corrected", 30, 300, 200_000
_ATOMS = (type(None), bool, int, float, complex, str, bytes, range)
_module = ModuleType(_MODULE)
_scope = vars(_module)
_calls: list[tuple[str, tuple[Any, ...], Any]] = []
_running: set[str] = set()


def start(seed: int) -> None:
    sys.modules[_MODULE] = _module  # `dataclass` looks there.
    _scope["__builtins__"] = globals()["__builtins__"]
    random.seed(seed)


def define(source: str, name: str) -> str:
    """Gives the error, if any."""
    error = str(perform(source, [], [])["error"])
    if not error and type(_scope.get(name)) is FunctionType:
        _scope[name] = _watched(name, _scope[name])
    return error


def perform(source: str, names: list[str], kept: list[str]) -> dict[str, Any]:
    """`names` are the variables to watch. Those in `kept` cannot be bound again."""
    before = {name: _state(_scope[name]) for name in names if name in _scope}
    saved = {name: _scope[name] for name in kept if name in _scope}
    node, value, error = ast.parse(source).body[0], None, ""
    _calls.clear()
    try:
        with contextlib.redirect_stdout(io.StringIO()) as screen:
            if isinstance(node, ast.Expr):
                value = eval(source, _scope)
            else:
                future = "from __future__ import annotations\n"
                exec(source if "__future__" in source else future + source, _scope)
                if isinstance(node, ast.Assign):
                    value = _scope.get(getattr(node.targets[0], "id", ""))
    except (Exception, SystemExit) as caught:
        error = f"{type(caught).__name__}: {caught}".rstrip(": ")[:200]
    for name in kept:
        _scope.pop(name, None)
    _scope.update(saved)
    changed = [name for name in before if _state(_scope.get(name)) != before[name]]
    kinds = {name: type(_scope[name]) for name in names if name in _scope}
    return {
        "error": error,
        "value": [value] if _is_plain(value) else [],
        "texts": _texts(value),
        "printed": screen.getvalue(),
        "changed": {n: [_scope[n]] if _is_plain(_scope.get(n, start)) else [] for n in changed},
        "objects": {n: kind.__name__ for n, kind in kinds.items() if kind.__module__ == _MODULE},
        "calls": _calls.copy(),
    }


def _watched(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def watched(*args: Any, **keywords: Any) -> Any:
        if name in _running:
            return function(*args, **keywords)
        is_wanted = not keywords and sum(call[0] == name for call in _calls) < _MOST_CALLS
        before = copy.deepcopy(args) if is_wanted and _is_small(args) else None
        _running.add(name)
        _scope[name] = function  # Recursion goes as deep as it would without us.
        try:
            value = function(*args, **keywords)
        finally:
            _running.discard(name)
            _scope[name] = watched
        if before is not None:
            _calls.append((name, before, copy.deepcopy(value) if _is_small(value) else None))
        return value

    return watched


def _texts(value: Any) -> dict[str, str]:
    """How it is shown, where its class says so."""
    found = {}
    for show in (repr, str):
        with contextlib.suppress(Exception):
            if " at 0x" not in (text := show(value)) and len(text) < _MOST_ITEMS:
                found[show.__name__] = text
    return found


def _parts(value: Any, most: int) -> list[Any]:
    parts, seen = [value], set()
    for part in parts:
        if id(part) not in seen and len(parts) < most and not isinstance(part, _ATOMS):
            seen.add(id(part))
            if isinstance(part, dict):
                parts += [*part, *part.values()]
            elif isinstance(part, list | tuple | set | frozenset) or type(part).__name__ == "deque":
                parts += part
            if not isinstance(part, type | ModuleType | FunctionType):
                parts += vars(part).values() if type(part).__dictoffset__ else ()
            parts.append(len(parts))  # Where its items end.
    return parts


def _is_plain(value: Any, most: int = _MOST_ITEMS) -> bool:
    parts = _parts(value, most)
    return len(parts) < most and all(
        isinstance(part, (*_ATOMS, list, tuple, dict, set, frozenset))
        and (type(part).__module__ != _MODULE or isinstance(part, tuple))
        for part in parts
    )


def _is_small(value: Any) -> bool:
    try:
        return _is_plain(value, _LONGEST_CALL) and len(repr(value)) < _LONGEST_CALL
    except ValueError:  # Too many digits.
        return False


def _state(value: Any) -> object:
    """Unequal before and after a change. An iterator is always taken to have changed."""
    return [
        part
        if isinstance(part, _ATOMS)
        else object()
        if hasattr(type(part), "__next__")
        else _id(part)
        for part in _parts(value, _MOST_ITEMS)
    ]


def _id(part: Any) -> object:
    is_array = type(part).__module__.startswith(("numpy", "pandas"))
    return repr(part) if is_array else id(part)
