"""Repeats in the copy what a test does to its own process: `mock.patch` and `random.seed`."""

import builtins
import random
import re
import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from grader.course import Exercise
from grader.judge.copy import RunningCopy
from grader.wire.errors import is_teachers
from grader.wire.remote import Remote

_JUST_SEEDED = 624  # The position in the generator's state.
# What the copy prints comes back to this side anyway.
_LEFT_ALONE = {"stdout", "stderr"}


class Mirror:
    """Made as a check starts. Before each request, it sends what has changed since."""

    def __init__(self, exercise: Exercise, words: set[str], own: Mapping[str, Any]) -> None:
        self._imports, self._own = exercise.imports, own
        names = ({"builtins", *words} & sys.stdlib_module_names & sys.modules.keys()) - {"unittest"}
        patches = not words.isdisjoint(("patch", "monkeypatch", "setattr", "stdin"))
        self._before = {n: dict(vars(sys.modules[n])) for n in sorted(names)} if patches else {}
        if self._before and "os" in words:
            self._before["os.path"] = dict(vars(sys.modules["os.path"]))
        self._words, self._seeds = words, "seed" in words
        # The copy's limit is higher, but a test that reads this one counts on reaching it.
        self._depth = sys.getrecursionlimit() * ("getrecursionlimit" in words)
        self._sent: list[tuple[str, str, Any]] = []

    def catch_up(self, copy: RunningCopy) -> None:
        patches, state = self._patches(), None
        if self._seeds and random.getstate()[1][-1] == _JUST_SEEDED:
            state = random.getstate()
            random.getrandbits(1)  # Seeding again will show.
        if state or self._depth or _identities(patches) != _identities(self._sent):
            self._sent, depth, self._depth = patches, self._depth, 0
            copy.request("patch", patches, state, depth)

    def _patches(self) -> list[tuple[str, str, Any]]:
        found = []
        for module, before in self._before.items():
            for name in sorted(self._words.intersection(before) - _LEFT_ALONE):
                if (value := vars(sys.modules[module]).get(name)) is not before[name]:
                    found.append((module, name, value))
        if any(patch[:2] == ("sys", "stdin") for patch in found):
            found.insert(0, ("builtins", "input", _read_a_line))
        for name, value in self._own.items():
            if not name.startswith("__") and not isinstance(value, Remote):
                found.append(("", name, value))
                # The pupil may write `random.randint` where the reference has `randint`.
                module, _, origin = self._imports.get(name, "").rpartition(".")
                found += [(module, origin, value)] * (module in sys.stdlib_module_names)
        return [patch for patch in found if not _runs_a_library(patch[2])]


def words_of(exercise: Exercise) -> set[str]:
    return set(
        re.findall(r"\w+", f"{exercise.checks_source} {' '.join(exercise.imports.values())}")
    )


def _identities(patches: list[tuple[str, str, Any]]) -> list[tuple[str, str, int]]:
    return [(module, name, id(value)) for module, name, value in patches]


def _runs_a_library(value: Any) -> bool:
    """A spy on `open` would lend the copy this side's `open`."""
    if type(value).__module__ != "unittest.mock":
        return isinstance(value, ModuleType) or (callable(value) and not _is_lendable(value))
    behind = (vars(value).get(name) for name in ("_mock_wraps", "_mock_side_effect"))
    return any(part is not None and _runs_a_library(part) for part in behind)


def _is_lendable(function: Any) -> bool:
    is_an_error = isinstance(function, type) and issubclass(function, BaseException)
    if inner := getattr(function, "__dict__", {}).get("mock"):  # What `autospec` makes.
        return not _runs_a_library(inner)
    module = getattr(function, "__module__", "")
    return (
        is_an_error or function is _read_a_line or is_teachers(module) or module == "unittest.mock"
    )


def _read_a_line(prompt: object = "") -> str:
    return builtins.input(prompt)
