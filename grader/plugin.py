"""The pytest plugin: `pytest solutions/x/checks.py` runs the checks on the reference."""

import contextlib
import sys
import unittest
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from grader.course import Exercise
    from grader.judge.suite.fixtures import Files


class _Checks(pytest.Module):
    helpers: Mapping[str, ModuleType] = {}

    @cached_property
    def exercise(self) -> "Exercise":
        from grader.course import Course

        return Course(self.path.parents[2]).exercise(self.path.parent.name)

    @cached_property
    def folder(self) -> Path:
        from grader.course.reference import copy_data

        self.config.add_cleanup((temporary := TemporaryDirectory()).cleanup)
        return copy_data(self.exercise, Path(temporary.name))

    @cached_property
    def solution(self) -> ModuleType:
        from grader.course.reference import load_reference

        return load_reference(self.exercise)

    def _getobj(self) -> Any:
        self.config.option.importmode = "importlib"  # Every such file has the same name.
        self.add_marker(pytest.mark.usefixtures("solution"))
        with self.reference():
            return super()._getobj()  # type: ignore[no-untyped-call]

    def istestfunction(self, obj: object, name: str) -> bool:
        """A question may well be called `tester`."""
        return obj is not vars(self.solution).get(name) and super().istestfunction(obj, name)

    @contextlib.contextmanager
    def reference(self) -> Iterator[ModuleType]:
        """Within the block, importing the exercise or `solution` gives it."""
        from grader.course.names import helpers_of_the_checks, names_of_the_copy

        with contextlib.chdir(self.folder), pytest.MonkeyPatch.context() as patch:
            solution = self.solution
            for name in ("solution", *names_of_the_copy(self.exercise)):
                patch.setitem(sys.modules, name, solution)
            patch.syspath_prepend(self.path.parent)
            helpers = helpers_of_the_checks(self.exercise)
            sys.modules.update(self.helpers)
            try:
                yield solution
            finally:  # Another exercise may have helpers of the same names.
                self.helpers = {n: sys.modules.pop(n) for n in helpers if n in sys.modules}


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "weight(n): for grader, this test counts as n tests")


def _is_checks(path: Path) -> bool:
    return path.name == "checks.py" and path.parents[1].name == "solutions"


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    found_in_a_folder = _is_checks(file_path) and not parent.session.isinitpath(file_path)
    return pytest_pycollect_makemodule(file_path, parent) if found_in_a_folder else None


def pytest_pycollect_makemodule(
    module_path: Path, parent: pytest.Collector
) -> pytest.Module | None:
    return _Checks.from_parent(parent, path=module_path) if _is_checks(module_path) else None


# Hypothesis objects to fixtures of a narrower scope than these.
@pytest.fixture(scope="module")
def solution(request: pytest.FixtureRequest) -> Iterator[ModuleType]:
    """The reference solution."""
    from grader.worker.scratch import Scratch

    with request.node.reference() as module:
        request.node.scratch = Scratch(request.node.exercise.files)
        request.node.scratch.keep_what_is_there()
        yield module
    del request.node.scratch


@pytest.fixture(scope="module")
def student(solution: ModuleType) -> ModuleType:
    """The pupil's copy. Under plain pytest, the reference plays that part."""
    return solution


@pytest.fixture(scope="module")
def files(request: pytest.FixtureRequest, solution: ModuleType) -> "Files":
    """The files that the pupil's code and the reference see."""
    from grader.judge.suite.fixtures import Files

    return Files(request.node.scratch)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    if scratch := getattr(item.getparent(_Checks), "scratch", None):
        scratch.keep_what_is_there()  # A module's fixture is set up only once here.
        if isinstance(item, pytest.Function) and isinstance(item.instance, unittest.TestCase):
            for name in ("student", "solution", "files"):
                vars(item.instance)[name] = item._request.getfixturevalue(name)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item: pytest.Item) -> None:
    if scratch := getattr(item.getparent(_Checks), "scratch", None):
        scratch.restore()
