"""A very large class with all reports: time per copy, memory and leaks."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import hand_in
import psutil
from copies import lesson_copies
from grading import forget_inputs, read_results, require_plausible
from measure import fresh_folder
from rows import Row, Sizes
from watching import watch

_SECONDS_BETWEEN_LOOKS = 0.25


class _Use(NamedTuple):
    memory: int
    processes: int
    descriptors: int
    scratch_folders: int


def scale(sizes: Sizes) -> Iterator[Row]:
    for count in (sizes.large, sizes.scale):
        yield from _class_of(count)


def _class_of(count: int) -> Iterator[Row]:
    copies, uses = lesson_copies(count), list[_Use]()

    def look(main: psutil.Process, temporary: Path) -> float:
        uses.append(_use(main, temporary))
        return _SECONDS_BETWEEN_LOOKS

    with fresh_folder() as folder, fresh_folder() as out:
        reports = "--out", out / "results", "--junit", out / "junit.xml"
        forget_inputs()
        run = watch(*hand_in.scripts(copies, folder), *reports, look=look, limit=60 + count)
        if run.code != 0:
            raise SystemExit(f"grader check ended with code {run.code}: {run.errors}")
        require_plausible(copies, read_results(out / "results/results.json"))
    title = f"{count} copies, all reports"
    yield Row(title, f"{run.wall:.2f} s, {1000 * run.wall / count:.1f} ms a copy")
    yield Row(f"{title}: peak memory, sum of PSS", f"{max(u.memory for u in uses) / 1e6:.0f} MB")
    quarters = [uses[len(uses) * n // 4 : len(uses) * (n + 1) // 4] for n in range(4)]
    for name in _Use._fields[1:]:
        peaks = (max((getattr(use, name) for use in part), default="-") for part in quarters)
        what = f"{title}: most {name.replace('_', ' ')} in each quarter of the run"
        yield Row(what, ", ".join(map(str, peaks)))
    left = f"{run.processes_left} processes, {run.files_left} temporary files or folders"
    yield Row(f"{title}: left behind", left, is_fault=bool(run.processes_left or run.files_left))


def _use(main: psutil.Process, temporary: Path) -> _Use:
    tree, memory, descriptors = [main, *main.children(recursive=True)], 0, 0
    for process in tree:
        with contextlib.suppress(psutil.NoSuchProcess):
            memory += process.memory_full_info().pss
            descriptors += process.num_fds()
    return _Use(memory, len(tree), descriptors, sum(1 for _ in os.walk(temporary)) - 1)
