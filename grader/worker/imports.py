"""What a copy can import: its helpers, the standard library and the exercise's libraries."""

import builtins
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any

# They draw, open windows or talk to a notebook platform: nothing that a mark depends on.
INERT_MODULES = frozenset(
    "matplotlib mpl_toolkits pylab seaborn plotly folium graphviz tkinter turtle pygame pyxel p5 "
    "IPython ipywidgets ipythonblocks basthon capytale js pyodide micropip piplite tutor "
    "webbrowser antigravity".split()
)


class Inert:
    """Accepts anything and does nothing."""

    __all__: tuple[str, ...] = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter((self, self))  # For `figure, axes = plt.subplots()`.

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (Inert,)

    def _itself(self, *args: Any, **kwargs: Any) -> Any:
        return self

    def _nothing(self, *args: Any) -> None:
        pass

    __call__ = __getitem__ = __enter__ = __add__ = __radd__ = __sub__ = __mul__ = _itself
    __setitem__ = __exit__ = _nothing


INERT = Inert()


class Importer:
    """The copy's own `__import__`, which gives the same answers under every sandbox."""

    def __init__(
        self,
        own_builtins: ModuleType,
        helpers: Mapping[str, Callable[[ModuleType], None]],
        libraries: Collection[str],
    ) -> None:
        self._helpers, self._libraries = helpers, libraries
        self._modules = {"builtins": own_builtins}
        self._roots = {name.partition(".")[0] for name in helpers}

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
        if root in self._roots or root == "builtins":
            module = self._helper(name)
            for member in fromlist or ():
                if f"{name}.{member}" in self._helpers:
                    self._helper(f"{name}.{member}")
            return module if fromlist else self._modules[root]
        if root in INERT_MODULES and root not in self._libraries:
            return INERT
        if root in sys.stdlib_module_names or root in self._libraries or root == "__main__":
            return builtins.__import__(name, None, None, fromlist)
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
