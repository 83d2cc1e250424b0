"""Runs a corrected file's statements one by one, and says what each did.

The text of this module is run in a worker, as if it were a solution, so it stands alone.
"""

import ast
import contextlib
import copy
import functools
import inspect
import io
import random
import sys
from collections import Counter
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

_MODULE, _MOST_CALLS, _MOST_TRIES, _MOST_ITEMS = "corrected", 30, 100, 200_000
_LONGEST_UNNAMED, _LONGEST_CALL = 300, 2000
_ATOMS = (type(None), bool, int, float, complex, str, bytes, range)
_module = ModuleType(_MODULE)
_scope = vars(_module)
_calls: list[dict[str, Any]] = []
_tries: Counter[str] = Counter()
_loaded: dict[str, tuple[str, Any]] = {}  # By function: its last call on plain words, and result.
_states: dict[str, object] = {}  # Of those results when new, and of variables before a statement.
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
    _tries.clear()
    _states.update(before)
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
        _tries[name] += 1
        is_wanted = _tries[name] <= _MOST_TRIES
        is_wanted = is_wanted and sum(call["name"] == name for call in _calls) < _MOST_CALLS
        call = _call(function, args, keywords) if is_wanted else None
        _running.add(name)
        _scope[name] = function  # Recursion goes as deep as it would without us.
        try:
            value = function(*args, **keywords)
        finally:
            _running.discard(name)
            _scope[name] = watched
        if call is not None:
            is_small = _is_small(value)
            call["value"] = copy.deepcopy(value) if is_small else None
            call["is_long"] = not is_small and bool(call["tables"]) and _is_plain(value)
            _calls.append(call | {"name": name})
            if all(type(arg) is str for arg in call["args"] or [""]) and not call["tables"]:
                source = f"{name}({', '.join(map(repr, call['args']))})"
                _loaded[name], _states[source] = (source, value), _state(value)
        return value

    return watched


def _call(
    function: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]
) -> dict[str, Any] | None:
    """None if it cannot be written down."""
    if keywords:
        try:
            bound = inspect.signature(function).bind(*args, **keywords)
        except TypeError:
            return None
        if bound.kwargs:
            return None
        args = bound.args
    sources = {n: source for n, arg in enumerate(args) if (source := _source_of(arg))}
    tables = {n: s for n, s in sources.items() if not _is_small(args[n], _LONGEST_UNNAMED)}
    rest = tuple(None if n in tables else arg for n, arg in enumerate(args))
    if not _is_small(rest):
        return None
    is_named = all(n in sources or isinstance(arg, _ATOMS) for n, arg in enumerate(args))
    is_whole = _is_small(args)
    kept = copy.deepcopy(args if is_whole else rest)
    return {"args": kept, "is_whole": is_whole, "tables": tables, "is_named": is_named}


def _source_of(value: Any) -> str:
    """The variable that holds this very collection, or else the call that loaded it.

    Neither gives it once it has been changed in place, as when its numbers are converted.
    """
    if type(value) not in (list, tuple, dict, set):
        return ""
    known = (*_scope.items(), *_loaded.values())
    sources = (source for source, other in known if other is value)
    return next((s for s in sources if s not in _states or _states[s] == _state(value)), "")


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


def _is_small(value: Any, longest: int = _LONGEST_CALL) -> bool:
    try:
        return _is_plain(value, longest) and len(repr(value)) < longest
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
