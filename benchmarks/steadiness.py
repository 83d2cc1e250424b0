"""Marks must not depend on how a class is graded, nor on processes dying meanwhile."""

import contextlib
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import hand_in
import psutil
from copies import lesson_copies
from grading import Results, check, forget_inputs, grade, read_results, warm_up
from measure import CORES, fresh_folder
from rows import Row, Sizes
from watching import Watched, watch

from grader.store.verdicts import VERDICTS

_JOBS = (1, 2, 3, 4, 8)
_KILLS_OF_WORKERS = 10  # On average, in the time of an undisturbed run.


def same_marks(sizes: Sizes) -> Iterator[Row]:
    copies, sandboxes = lesson_copies(sizes.copies, loops=1), sizes.sandboxes.split(",")
    for sandbox in sandboxes:
        warm_up("--sandbox", sandbox)
    _, quiet = grade(copies)
    changed = []
    with _all_cores_busy():
        for number in range(sizes.runs):
            # Names decide the order, so the copies swap names.
            names = Random(number).sample([copy.name for copy in copies], len(copies))
            shuffled = [replace(copy, name=name) for copy, name in zip(copies, names, strict=True)]
            jobs, sandbox = _JOBS[number % len(_JOBS)], sandboxes[number % len(sandboxes)]
            with fresh_folder() as folder:
                paths = hand_in.scripts(shuffled, folder)
                _, results = check(*paths, "--jobs", jobs, "--sandbox", sandbox)
            changed += [
                f"{copy.name} in run {number} ({sandbox}, {jobs} jobs)"
                for copy, name in zip(copies, names, strict=True)
                if _marks(results, name) != _marks(quiet, copy.name)
            ]
    yield Row(
        f"{sizes.runs} runs of {len(copies)} copies: shuffled, `--jobs` among "
        f"{_JOBS[: sizes.runs]}, {' and '.join(sandboxes)}, all cores busy",
        f"marks changed: {', '.join(changed)}" if changed else "identical marks",
        is_fault=bool(changed),
    )


def kills(sizes: Sizes) -> Iterator[Row]:
    """Each run writes over the reports of an undisturbed one."""
    copies = lesson_copies(sizes.copies)
    for victims in ("workers", "judges"):
        outcomes, found_fault, killed = Counter[str](), False, 0
        with fresh_folder() as folder, fresh_folder() as out:
            arguments = *hand_in.scripts(copies, folder), "--out", out
            timing, right = check(*arguments)
            for number in range(sizes.runs):
                (out / VERDICTS).unlink(missing_ok=True)  # Or no copy would run.
                forget_inputs()
                before, killer = _contents(out), _Killer(victims, timing.wall, Random(number))
                run = watch(*arguments, look=killer.look, limit=30 + 10 * timing.wall)
                killed += killer.killed
                outcome, is_fault = _outcome(run, out, before, right)
                outcomes[outcome] += 1
                found_fault |= is_fault
        told = "; ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
        what = f"{sizes.runs} runs of {len(copies)} copies, {killed} {victims} killed"
        yield Row(what, told, is_fault=found_fault or not killed)


class _Killer:
    """Kills only descendants of the run: one judge, or any number of what the judges started."""

    def __init__(self, victims: str, usual_seconds: float, random: Random) -> None:
        self._wants_judge, self._random = victims == "judges", random
        self._longest_wait = usual_seconds * (1 if self._wants_judge else 2 / _KILLS_OF_WORKERS)
        self._has_waited = False
        self.killed = 0

    def look(self, main: psutil.Process, _: Path) -> float:
        candidates = [
            process
            for process in main.children(recursive=True)
            if ("grader.judge.process" in " ".join(process.cmdline())) == self._wants_judge
        ]
        if candidates and self._has_waited and not (self._wants_judge and self.killed):
            self._random.choice(candidates).kill()
            self.killed += 1
        self._has_waited = True
        return self._random.uniform(0, self._longest_wait)


def _outcome(
    run: Watched, out: Path, before: dict[Path, bytes], right: Results
) -> tuple[str, bool]:
    if run.code not in (0, 2):
        return ("hung" if run.code is None else f"ended with code {run.code}"), True
    if run.processes_left or run.files_left:
        return "left a process or a temporary folder", True
    if run.code == 2:
        if _contents(out) != before:
            return "stopped and damaged the earlier reports", True
        reason = run.errors.strip().rpartition("\n")[2]
        return f"stopped, the earlier reports whole ({reason})", False
    results = read_results(out / "results.json")
    final = [name for name in right if results[name]["status"] != "review"]
    if any(_marks(results, name) != _marks(right, name) for name in final):
        return "gave a wrong mark as final", True
    return "gave the same marks" + (", but for copies in review" * (len(final) < len(right))), False


def _marks(results: Results, name: str) -> object:
    copy = results[name]
    questions = [(q["name"], q["status"], q["score"]) for q in copy["questions"]]
    return copy["status"], copy["score"], questions


def _contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextlib.contextmanager
def _all_cores_busy() -> Iterator[None]:
    spin = f"import os\nwhile os.getppid() == {psutil.Process().pid}: pass"
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(CORES)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def steadiness(sizes: Sizes) -> Iterator[Row]:
    yield from same_marks(sizes)
    yield from kills(sizes)
