"""How each peer is installed and made to grade a class. Only the grading is timed."""

import ast
import json
import os
import sqlite3
import sys
import zipfile
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import nbformat
from copies import Copy
from lesson import TESTS, write_kit
from measure import CORES, Timing, fresh_folder, run, timed
from nbformat.v4 import new_code_cell, new_notebook
from platformdirs import user_cache_path
from uv import find_uv_bin

Item = TypeVar("Item")
Passed = dict[str, dict[str, bool]]  # By copy, then by test.
_UNUSED_PLUGINS = (
    "cacheprovider doctest faulthandler junitxml legacypath logging pastebin setuponly setupplan "
    "stepwise threadexception unraisableexception warnings"
).split()
# In a kernel, the copy's functions are those of the main module.
_IN_KERNEL = "__import__('suite').run({test!r}, __import__('__main__'))"
_CHECK50_CHECK = '''
@check50.check()
def {test}():
    """{test}"""
    try:
        suite.run("{test}", suite.load(Path("answer.py")))
    except Exception as error:
        raise check50.Failure(repr(error))
'''
_OTTER_TEST = f"""
from otter.test_files import test_case
OK_FORMAT = False
name = {{test!r}}
@test_case(points=1)
def case():
    {_IN_KERNEL}
"""
_NBGRADER_MARKS = """
    SELECT submitted_assignment.student_id, base_cell.name, grade.auto_score > 0 FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
"""


@dataclass(frozen=True)
class Bench:
    """One run of one peer."""

    programs: Path
    folder: Path
    kit: Path
    at_once: int

    def job(self, program: str, *args: object, cwd: Path, **options: Any) -> Callable[[], str]:
        variables = {
            "PATH": f"{self.programs}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(self.kit),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "CHECK50_WORKERS": "1",  # The cores are shared among copies, which costs less.
            # Leave out the user's own kernels and settings.
            **dict.fromkeys(("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"), str(self.folder)),
            "IPYTHONDIR": str(cwd),
        }
        return partial(run, self.programs / program, *args, cwd=cwd, env=variables, **options)

    def homes(self, copies: Sequence[Copy]) -> list[Path]:
        return [_write(self.folder / c.name / "answer.py", _without_demo(c)).parent for c in copies]


def _pytest(bench: Bench, copies: Sequence[Copy], lean: bool = True) -> tuple[Timing, Passed]:
    options = ["-p", "baseline", "-c", _write(bench.kit / "pytest.ini", "[pytest]\n")]
    if lean:
        options += ["-q", "--tb=line", *(f"-pno:{name}" for name in _UNUSED_PLUGINS)]
    else:
        options += ["-p", "_hypothesis_pytestplugin", "--hypothesis-profile=default"]
    files = bench.kit / "baseline.py", bench.kit / "checks.py"
    homes = bench.homes(copies)
    jobs = (bench.job("pytest", *options, *files, cwd=home, accepted=(0, 1)) for home in homes)
    return timed(*jobs, at_once=bench.at_once), _read_passed(homes)


def _check50(bench: Bench, copies: Sequence[Copy]) -> tuple[Timing, Passed]:
    checks = bench.folder / "checks"
    _write(checks / ".cs50.yml", "check50: true\n")
    source = "".join(_CHECK50_CHECK.format(test=test) for test in TESTS)
    _write(checks / "__init__.py", f"from pathlib import Path\nimport check50, suite\n{source}")
    options = ("--dev", checks, "--log-level", "error", "-o", "json", "--output-file", "out.json")
    homes = bench.homes(copies)
    jobs = (bench.job("check50", *options, cwd=home, accepted=(0, 1)) for home in homes)
    timing = timed(*jobs, at_once=bench.at_once)
    reports = {home.name: json.loads((home / "out.json").read_text()) for home in homes}
    return timing, {
        name: {check["name"]: bool(check["passed"]) for check in report["results"]}
        for name, report in reports.items()
    }


def _nbgrader(bench: Bench, copies: Sequence[Copy]) -> tuple[Timing, Passed]:
    """One course per process, so that none waits for another's database."""
    courses = []
    for number, share in enumerate(_dealt(copies, bench.at_once)):
        courses.append(course := bench.folder / f"course{number}")
        _write(course / "source/lesson/lesson.ipynb", nbformat.writes(_nbgrader_source()))
        bench.job("nbgrader", "generate_assignment", "lesson", cwd=course)()
        notebook = nbformat.read(course / "release/lesson/lesson.ipynb", as_version=4)
        for copy in share:
            notebook.cells[0].source = _without_demo(copy)
            path = course / "submitted" / copy.name / "lesson/lesson.ipynb"
            _write(path, nbformat.writes(notebook))
    jobs = (bench.job("nbgrader", "autograde", "lesson", cwd=course) for course in courses)
    timing = timed(*jobs, at_once=bench.at_once)
    passed: Passed = {copy.name: {} for copy in copies}
    for course in courses:
        with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
            for student, test, has_points in gradebook.execute(_NBGRADER_MARKS):
                passed[student][test] = bool(has_points)
    return timing, passed


def _nbgrader_source() -> nbformat.NotebookNode:
    def cell(name: str, source: str, is_test: bool) -> nbformat.NotebookNode:
        flags = {"grade": is_test, "locked": is_test, "solution": not is_test, "task": False}
        points = {"points": 1} if is_test else {}
        metadata = {"schema_version": 3, "grade_id": name, **flags, **points}
        return new_code_cell(source, metadata={"nbgrader": metadata})

    tests = (cell(test, _IN_KERNEL.format(test=test), is_test=True) for test in TESTS)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(
        cells=[cell("answer", "", is_test=False), *tests], metadata={"kernelspec": kernel}
    )


def _otter(bench: Bench, copies: Sequence[Copy]) -> tuple[Timing, Passed]:
    autograder = bench.folder / "autograder.zip"
    with zipfile.ZipFile(autograder, "w") as archive:
        archive.writestr("otter_config.json", '{"print_summary": false, "print_score": false}')
        for test in TESTS:
            archive.writestr(f"tests/{test}.py", _OTTER_TEST.format(test=test))
    homes = bench.homes(copies)
    script = bench.kit / "otter_batch.py"
    jobs = (
        bench.job("python", script, autograder, *(h / "answer.py" for h in share), cwd=share[0])
        for share in _dealt(homes, bench.at_once)
    )
    return timed(*jobs, at_once=bench.at_once), _read_passed(homes)


@dataclass(frozen=True)
class Peer:
    name: str
    requirements: tuple[str, ...]
    method: Callable[[Bench, Sequence[Copy]], tuple[Timing, Passed]]
    per_core: int = 1  # More for those that spend time waiting for a kernel.

    @property
    def title(self) -> str:
        return self.requirements[0].replace("==", " ") if self.requirements else "lean pytest"

    @property
    def programs(self) -> Path:
        return user_cache_path("grader-benchmarks") / f"{self.name}-{sys.version.split()[0]}/bin"

    def install(self) -> None:
        uv, ours = find_uv_bin(), (f"{name}=={version(name)}" for name in ("pytest", "hypothesis"))
        if not self.programs.exists():
            run(uv, "venv", "--no-project", "--python", sys.executable, self.programs.parent)
        target = ("--python", self.programs / "python", "--compile-bytecode")
        run(uv, "pip", "install", *target, *ours, *self.requirements)

    def grade(self, copies: Sequence[Copy], per_core: int | None = None) -> tuple[Timing, Passed]:
        with fresh_folder() as folder:
            at_once = CORES * (per_core or self.per_core)
            return self.method(Bench(self.programs, folder, write_kit(folder), at_once), copies)


PEERS = {
    peer.name: peer
    for peer in (
        Peer("pytest", (), _pytest),
        Peer("check50", ("check50==3.5.0",), _check50),
        Peer("nbgrader", ("nbgrader==0.9.6",), _nbgrader, per_core=2),
        Peer("otter", ("otter-grader==7.0.0", "ipykernel"), _otter, per_core=2),
    )
}
# With pytest's and Hypothesis's default settings, as one would run it on a single copy.
PLAIN_PYTEST = Peer("pytest", (), partial(_pytest, lean=False))


def _without_demo(copy: Copy) -> str:
    """A kernel would run the `__main__` blocks, which we do not."""
    first = next(node for node in ast.parse(copy.text).body if isinstance(node, ast.If))
    return "".join(copy.text.splitlines(keepends=True)[: first.lineno - 1])


def _dealt(items: Sequence[Item], hands: int) -> list[Sequence[Item]]:
    return [items[start::hands] for start in range(min(hands, len(items)))]


def _read_passed(homes: Sequence[Path]) -> Passed:
    return {home.name: json.loads((home / "passed.json").read_text()) for home in homes}


def _write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
