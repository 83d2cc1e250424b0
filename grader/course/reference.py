"""The reference solution as the checks see it: a module, and a folder with the data."""

import ast
import contextlib
import os
import shutil
import sys
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType

from grader.course.cells import read_text
from grader.course.exercise import Exercise
from grader.source.names import DEFINITIONS, IMPORTS
from grader.wire.errors import SOLUTION_MODULE
from grader.worker.console import run_here
from grader.worker.scratch import LONG_AGO, open_as_saved


def copy_data(exercise: Exercise, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number, (name, path) in enumerate(exercise.files.items()):
        shutil.copyfile(path, folder / name)
        os.utime(folder / name, (LONG_AGO + 2 * number,) * 2)
    return folder


def load_reference(exercise: Exercise) -> ModuleType:
    """Runs the solution in this process. The current folder must hold its data."""
    path = str(exercise.solution_path)
    module = sys.modules[SOLUTION_MODULE] = ModuleType(SOLUTION_MODULE)
    module.__file__ = str(Path.cwd() / "solution.py")
    vars(module)["open"] = open_as_saved
    for file in exercise.files.values():
        if file.suffix == ".py":
            _load_helper(file)
    code = compile(exercise.source, path, "exec")
    if exercise.program is None:
        _run_in(module, code)
        return module
    for node in ast.parse(exercise.source).body:
        if isinstance(node, (*DEFINITIONS, *IMPORTS, ast.Assign, ast.AnnAssign)):
            with contextlib.suppress(EOFError, NameError):  # Those wait for the program's input.
                _run_in(module, compile(ast.Module([node], []), path, "exec"))
    setattr(module, exercise.program.name, partial(_run_program, code))
    return module


def _load_helper(path: Path) -> None:
    module = sys.modules[path.stem] = ModuleType(path.stem)
    vars(module)["open"] = open_as_saved
    _run_in(module, compile(read_text(path), path, "exec"))


def _run_in(module: ModuleType, code: CodeType) -> None:
    """With nothing to type, and with what it prints hidden."""
    run_here(partial(exec, code, vars(module)), ())


def _run_program(code: CodeType) -> None:
    with contextlib.suppress(SystemExit):
        exec(code, {"__name__": "__main__", "open": open_as_saved})
