"""What a test has patched, put in place around the copy."""

import random
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

_NOTHING = object()


class Patches:
    def __init__(self) -> None:
        self._undo: list[tuple[dict[str, Any], str, Any]] = []
        self._depth = 0

    def undo(self) -> None:
        if self._depth:
            sys.setrecursionlimit(self._depth)
            self._depth = 0
        self._unpatch()

    def limit_depth(self, depth: int) -> None:
        self._depth = sys.getrecursionlimit()
        sys.setrecursionlimit(depth)

    def _unpatch(self) -> None:
        while self._undo:
            scope, name, old = self._undo.pop()
            scope[name] = old
            if old is _NOTHING:
                del scope[name]

    def apply(self, own: dict[str, Any], patches: Sequence[Sequence[Any]], chance: Any) -> None:
        """`own` holds the copy's names. They follow a patch, however they were imported."""
        self._unpatch()
        if chance:
            random.setstate(chance)
        scopes = {"": own, "builtins": own["__builtins__"]}
        for module, name, value in patches:
            scope = scopes.get(module) or vars(import_module(module))
            old = scope.get(name) if module else None
            places = [(own, alias) for alias in own if callable(old) and own[alias] is old]
            for place, key in [(scope, name), *places]:
                self._undo.append((place, key, place.get(key, _NOTHING)))
                place[key] = value
