"""What a copy can import: its helpers, the standard library and the exercise's libraries."""

import builtins
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from types import ModuleType
from typing import Any

from grader.source.names import roots
from grader.worker.pytest_in_a_copy import Pytest
from grader.worker.withheld import INERT_MODULES, Absent, touch

_SECRET = ("solution", "solutions", "checks", "mistakes", "grader", "exercises")


class Importer:
    """The copy's own `__import__`, which gives the same answers under every sandbox."""

    def __init__(
        self,
        own_builtins: ModuleType,
        helpers: Mapping[str, Callable[[ModuleType], None]],
        libraries: Collection[str],
        is_ready_for_failure: Callable[[], bool],
        on_import: Callable[[str], None],
    ) -> None:
        self._helpers, self._libraries = helpers, libraries
        self._is_ready_for_failure, self._on_import = is_ready_for_failure, on_import
        self.missing: list[str] = []
        self._modules = {"builtins": own_builtins}

    def __call__(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if level:
            package = str((globals or {}).get("__package__") or "").split(".")
            name = ".".join(filter(None, [*package[: len(package) - level + 1], name]))
        root = name.partition(".")[0]
        if root not in INERT_MODULES:
            self._on_import(root)
        if root in roots(self._helpers) or root == "builtins":
            module = self._helper(name)
            for member in fromlist or ():
                if f"{name}.{member}" in self._helpers:
                    self._helper(f"{name}.{member}")
            return module if fromlist else self._modules[root]
        is_standard = root in sys.stdlib_module_names and root not in INERT_MODULES
        if is_standard or root in self._libraries or root == "__main__":
            try:
                return builtins.__import__(name, None, None, fromlist)
            except ModuleNotFoundError:  # Not on this system.
                if root in sys.modules:
                    raise
        if root in INERT_MODULES:
            return Absent(root)
        if name == "pytest":
            return Pytest(name)
        self.missing.append(root)
        if root not in _SECRET:
            if not self._is_ready_for_failure():
                return Absent(root)
            touch("library", root)
        raise ModuleNotFoundError(f"No module named {root!r}", name=root)

    def _helper(self, name: str) -> ModuleType:
        if name not in self._modules:
            is_package = any(other.startswith(f"{name}.") for other in self._helpers)
            if name not in self._helpers and not is_package:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            parent, _, child = name.rpartition(".")
            module = self._modules[name] = ModuleType(name)
            module.__package__ = name if is_package else parent
            sys.modules.setdefault(name, module)
            if parent:
                setattr(self._helper(parent), child, module)
            if name in self._helpers:
                self._helpers[name](module)
        return self._modules[name]
