"""Has pytest collect the teacher's checks, then run any of them on demand, as often as needed."""

import inspect
import linecache
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from grader.course import Exercise, Kind, Question
from grader.course.examples import Example, examples_of, try_example
from grader.course.exercise import owner
from grader.course.markers import at
from grader.course.reference import copy_data, load_reference
from grader.judge.checks import EXAMPLES, Check
from grader.judge.files import Files
from grader.judge.fresh_data import FreshData
from grader.judge.session import Session, Student
from grader.messages import GraderError, Message
from grader.wire.peer import CHECKS_MODULE, SOLUTION_MODULE
from grader.worker.scratch import Scratch

_UNUSED_PLUGINS = (
    "cacheprovider doctest faulthandler junitxml legacypath logging pastebin setuponly "
    "setupplan stepwise terminal terminalprogress threadexception unraisableexception warnings"
).split()


class Suite:
    """One exercise's checks, with the reference and the data folder that they run beside."""

    def __init__(self, exercise: Exercise, folder: Path) -> None:
        self.exercise = exercise
        self.checks: list[Check] = []
        os.chdir(copy_data(exercise, folder))
        self.scratch = Scratch(exercise.files)
        self.module = ModuleType(CHECKS_MODULE)
        self.reload_reference()
        self.data = FreshData(())

    def reload_reference(self) -> None:
        try:
            self.solution = load_reference(self.exercise)
        except (Exception, SystemExit) as error:
            path = self.exercise.solution_path
            raise blame(path, error, "course.reference_does_not_load") from None
        self.scratch.keep_what_is_there()

    def enter(self) -> None:
        os.chdir(self.scratch.folder)
        sys.modules.update({SOLUTION_MODULE: self.solution, CHECKS_MODULE: self.module})

    def import_checks(self) -> ModuleType:
        """From the decoded text, so the file's encoding doesn't matter."""
        path, source = self.exercise.checks_path, self.exercise.checks_source
        self.enter()
        self.module.__file__ = str(path)
        linecache.cache[str(path)] = (len(source), None, source.splitlines(True), str(path))
        exec(compile(source, path, "exec"), vars(self.module))
        return self.module


def blame(path: Path, error: BaseException, key: str, line: int = 1, **params: Any) -> GraderError:
    """The error, placed at its last line in a file of the teacher's."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines.append(error.lineno)
    text = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}".rstrip(": ")
    return at(path, (lines and lines[-1]) or line, key, error=text[:300], **params)


def with_suites(
    exercises: Sequence[Exercise], folder: Path, work: Callable[[list[Suite]], None]
) -> None:
    """Calls `work` from within pytest's run, once everything is collected."""
    plugin = _Plugin([Suite(e, folder / str(n)) for n, e in enumerate(exercises)], work)
    solutions = exercises[0].folder.parent
    (config := folder / "pytest.ini").write_text("[pytest]\n")
    options = [
        f"--rootdir={solutions}",
        f"--confcutdir={solutions}",
        f"--basetemp={folder / 'tmp'}",
    ]
    options += [word for name in _UNUSED_PLUGINS for word in ("-p", f"no:{name}")]
    options += ["-c", str(config), "-s", "--assert=plain", "--import-mode=importlib"]
    os.chdir(solutions)  # pytest reads `[` and `::` in a path as part of a test's name.
    paths = [f"{exercise.name}/checks.py" for exercise in exercises]
    code = pytest.main([*options, "--disable-plugin-autoload", *paths], [plugin])
    if plugin.crash is not None:
        raise plugin.crash
    if code != pytest.ExitCode.OK:
        raise GraderError(Message("judge.pytest_failed", path=solutions, code=code))


class _Module(pytest.Module):
    suite: Suite

    def _getobj(self) -> ModuleType:
        return self.suite.import_checks()


class _Plugin:
    def __init__(self, suites: list[Suite], work: Callable[[list[Suite]], None]) -> None:
        self._suites = {suite.exercise.checks_path: suite for suite in suites}
        self._work = work
        self.crash: BaseException | None = None
        self._error: BaseException | None = None

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> _Module:
        module = _Module.from_parent(parent, path=module_path)
        module.suite = self._suites[module_path]
        return module

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo and self.crash is None:
            self.crash = blame(node.path, call.excinfo.value, "course.checks_do_not_load")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            for suite in self._suites.values() if self.crash is None else ():
                items = [item for item in session.items if item.path == suite.exercise.checks_path]
                suite.checks = list(self._checks(suite, items))
                values = [getattr(getattr(item, "callspec", None), "params", ()) for item in items]
                suite.data = FreshData([vars(suite.module), vars(suite.solution), values])
            if self.crash is None:
                self._work(list(self._suites.values()))
        except BaseException as error:
            self.crash = error
        return True

    def _checks(self, suite: Suite, items: list[pytest.Item]) -> Iterator[Check]:
        exercise = suite.exercise
        names = [question.name for question in exercise.questions]
        if not items:
            raise at(exercise.checks_path, 1, "course.no_test", name=names[0])
        for item in items:
            if item.get_closest_marker("xfail"):  # Like a skipped test, it carries no points.
                continue
            assert isinstance(item, pytest.Function)
            function = getattr(getattr(item.obj, "hypothesis", None), "inner_test", item.obj)
            code = inspect.unwrap(function).__code__
            # In `TestStack = Machine.TestCase`, only the variable's name is the teacher's.
            line = code.co_firstlineno if code.co_filename == str(item.path) else 1
            group = item.parent.name if item.cls and item.parent else ""
            titles = (title[4:].lstrip("_") for title in (item.originalname, group))
            question = next(filter(None, (owner(title, names) for title in titles)), None)
            if question is None:
                known = ", ".join(f"test_{name}" for name in names)
                raise at(item.path, line, "course.orphan_test", name=item.originalname, known=known)
            yield Check(
                name=item.nodeid.partition("::")[2],
                question=question,
                test=f"{group}.{item.originalname}",
                rule=" ".join((function.__doc__ or "").split()),
                line=line,
                is_property=hasattr(item.obj, "hypothesis"),
                run=partial(self._run_item, suite, item),
            )
        for asked in exercise.questions:
            if examples := examples_of(exercise, asked):
                run = partial(_run_examples, suite, asked, examples)
                yield Check(
                    f"{EXAMPLES} {asked.name}", asked.name, EXAMPLES, "", asked.line, False, run
                )

    def _run_item(self, suite: Suite, item: pytest.Item, session: Session) -> None:
        self._suite, self._session, self._error = suite, session, None
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        if self._error is not None:
            raise self._error

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Any:
        """Keeps the error, and spares pytest the formatting of a traceback that nobody reads."""
        if call.excinfo and self._error is None:
            self._error = call.excinfo.value
        outcome: Any = "skipped" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, ("", 0, ""), call.when)

    @pytest.fixture(scope="module")
    def student(self) -> Student:
        return Student(self._session)

    @pytest.fixture(scope="module")
    def solution(self) -> ModuleType:
        return self._suite.solution

    @pytest.fixture(scope="module")
    def files(self) -> Files:
        return Files(self._suite.scratch, self._session)


class _Scope(dict[str, Any]):
    """The globals of an example: the copy's functions, over whatever the solution imports."""

    def __init__(self, suite: Suite, student: Student) -> None:
        from grader import run

        super().__init__(vars(suite.solution))
        self._student = student
        public = suite.exercise.callables & suite.exercise.public_names
        self.update({name: getattr(student, name) for name in public})
        for question in suite.exercise.questions:
            if question.kind is Kind.VARIABLE:
                self.pop(question.name, None)
            elif question.kind is Kind.PROGRAM:
                program = getattr(student, question.name)
                self[question.name] = lambda *typed, program=program: print(
                    run(program, inputs=typed).output
                )
        self._variables = {q.name for q in suite.exercise.questions if q.kind is Kind.VARIABLE}

    def __missing__(self, name: str) -> Any:
        if name not in self._variables:
            raise KeyError(name)
        return getattr(self._student, name)


def _run_examples(suite: Suite, asked: Question, examples: list[Example], session: Session) -> None:
    scope = _Scope(suite, Student(session))
    for source, wanted in examples:
        if try_example(source, wanted, scope, asked.prints) is not None:
            raise AssertionError(f">>> {source}\n{wanted}".strip())
