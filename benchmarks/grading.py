"""Has grader mark a generated class, and makes sure that it really did."""

import compileall
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import hand_in
from copies import Copy, warm_up_copy
from measure import GRADER, ROOT, Timing, fresh_folder, run, timed

from grader.cache import cache_folder

Results = dict[str, dict[str, Any]]  # The submissions of our JSON, by student.


def forget_inputs() -> None:
    shutil.rmtree(cache_folder() / "inputs", ignore_errors=True)


def check(*arguments: object, warm: bool = False) -> tuple[Timing, Results]:
    """Runs `grader check` in a fresh folder, where relative paths of reports end up."""
    if not warm:
        forget_inputs()
    with fresh_folder() as folder:
        command = (GRADER, "check", *arguments, "--json", "marks.json")
        return timed(lambda: run(*command, cwd=folder)), read_results(folder / "marks.json")


def grade(
    copies: Sequence[Copy],
    *options: object,
    form: hand_in.Form = hand_in.scripts,
    warm: bool = False,
) -> tuple[Timing, Results]:
    with fresh_folder() as folder:
        timing, results = check(*form(copies, folder), *options, warm=warm)
    require_plausible(copies, results)
    return timing, results


def warm_up(*options: str) -> None:
    # As an installation would: a judge writes no bytecode, so grading a copy is not enough.
    compileall.compile_dir(ROOT / "grader", quiet=1)
    grade([warm_up_copy()], *options)


def read_results(path: Path) -> Results:
    return {copy["student"]: copy for copy in json.loads(path.read_text())["submissions"]}


def require_plausible(copies: Sequence[Copy], results: Results) -> None:
    """A run that went astray must not pass for a fast one."""
    for copy in copies:
        result = results.get(copy.name, {"status": "absent"})
        if result["status"] != "graded" or (result["score"] < result["max_score"]) != copy.is_wrong:
            kind = "wrong" if copy.is_wrong else "right"
            raise SystemExit(f"{copy.name} was generated {kind}, but its result is {result}")
