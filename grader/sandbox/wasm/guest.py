"""The component's entry point. Its memory is frozen just after this module is imported."""

import contextlib
import pkgutil
import sys
import warnings
from importlib import import_module

import wit_world

from grader.worker.server import Server

_LEFT_OUT = (
    "__main__ __phello__ _pyrepl antigravity ensurepip idlelib pydoc_data site test this tkinter "
    "turtle turtledemo venv"
).split()


def _import_all(name: str) -> None:
    """No module can be read later, so each one that a pupil may want is imported now."""
    if name.rpartition(".")[2] not in _LEFT_OUT:
        with contextlib.suppress(Exception):  # WebAssembly lacks sockets, processes and ctypes.
            for module in pkgutil.iter_modules(getattr(import_module(name), "__path__", ())):
                _import_all(f"{name}.{module.name}")


with warnings.catch_warnings(action="ignore"):
    for _name in sorted(sys.stdlib_module_names):
        _import_all(_name)


class WitWorld(wit_world.WitWorld):  # type: ignore[misc]
    def run(self) -> None:
        Server(wit_world.send, wit_world.receive).serve_forever()
