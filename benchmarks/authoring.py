"""Measures the CPU time of `grader new` and `grader verify`, on one input and on ten times more."""

import argparse
import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from grading import forget_inputs
from measure import GRADER, fresh_folder, machine, print_header, print_row, run, timed

_FUNCTION = '''\
def score_{n}(notes, seuil):
    """Ajoute les notes qui dépassent le seuil."""
    total = {n}
    for note in notes:
        if note > seuil:
            total += note
    return total
'''
_API = "from grader.api import create; create('tp', 'tp.py', course='.', jobs=1)"
# The functions, the asserts on each, and whether it is a notebook with text.
_INPUTS = {"functions": (3, 3, False), "asserts": (1, 20, False), "cells": (3, 3, True)}


def _parts(functions: int, asserts: int) -> Iterator[tuple[str, str]]:
    for n in range(functions):
        yield "markdown", f"## Exercice {n + 1}\n\nÉcrire la fonction `score_{n}`."
        yield "code", _FUNCTION.format(n=n)
        tests = (f"assert score_{n}([{k + 5}, 1, 3], 2) == {n + k + 8}" for k in range(asserts))
        yield "code", "\n".join([*tests, f"print(score_{n}([4, 9], 4))"])


def _write(folder: Path, functions: int, asserts: int, is_a_notebook: bool) -> str:
    parts = list(_parts(functions, asserts))
    cells = [{"cell_type": kind, "source": text, "metadata": {}} for kind, text in parts]
    script = "\n\n".join(text for kind, text in parts if kind == "code")
    name, text = ("tp.ipynb", json.dumps({"cells": cells})) if is_a_notebook else ("tp.py", script)
    (folder / "solutions").mkdir()
    (folder / name).write_text(text, "utf-8")
    return name


def _seconds(functions: int, asserts: int, is_a_notebook: bool) -> dict[str, float]:
    def cpu(folder: Path, *command: object) -> float:
        return timed(partial(run, *command, cwd=folder, accepted=(0, 1))).cpu

    forget_inputs()
    with fresh_folder() as folder:
        name = _write(folder, functions, asserts, is_a_notebook)
        spent = {"`grader new`": cpu(folder, GRADER, "new", "tp", "--from", name, "--jobs", 1)}
        spent["`grader verify`"] = cpu(folder, GRADER, "verify", "tp", "--jobs", 1)
    forget_inputs()
    with fresh_folder() as folder:
        call = _API.replace("tp.py", _write(folder, functions, asserts, is_a_notebook))
        return spent | {"`api.create`": cpu(folder, sys.executable, "-c", call)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"{', '.join(_INPUTS)} (default: all)")
    names = parser.parse_args().names or _INPUTS
    if unknown := {*names} - {*_INPUTS}:
        parser.error(f"nothing named {', '.join(unknown)}: choose among {', '.join(_INPUTS)}")
    print(machine(), end="\n\n")
    print_header("what grows", "command", "small", "ten times more", "ratio")
    for name in names:
        functions, asserts, is_a_notebook = _INPUTS[name]
        more = (functions, 10 * asserts) if name == "asserts" else (10 * functions, asserts)
        small, large = _seconds(functions, asserts, is_a_notebook), _seconds(*more, is_a_notebook)
        for command, first in small.items():
            second = large[command]
            print_row(name, command, f"{first:.1f} s", f"{second:.1f} s", f"{second / first:.1f}")


if __name__ == "__main__":
    main()
