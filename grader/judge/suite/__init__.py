"""Has pytest collect the teacher's checks, then run any of them on demand, as often as needed."""

import inspect
import math
import os
import re
import sys
import traceback
import unittest
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from grader.course import Exercise, Kind, Question
from grader.course.examples import Example, are_in_the_checks, examples_of, try_example
from grader.course.exercise import Test, owner
from grader.course.markers import at
from grader.course.names import uses_student
from grader.course.reference import copy_data, load_reference
from grader.feedback.findings import Failure
from grader.judge.copy import RunningCopy
from grader.judge.kinds.written_tests import check_catches, mistakes_for
from grader.judge.suite.checks_module import ChecksModule
from grader.judge.suite.document_tests import is_a_result, run_test
from grader.judge.suite.fixtures import Files, FreshData, Student
from grader.messages import GraderError, Message
from grader.sandbox.channel import Stopped
from grader.source.names import roots
from grader.wire.codec import TooBigError
from grader.wire.errors import SOLUTION_MODULE, raised
from grader.worker.console import run_here
from grader.worker.scratch import Scratch

EXAMPLES = ">>>"
_TIMING = ("time", "timeit", "threading", "concurrent")  # Threads call in no fixed order.
_UNUSED_PLUGINS = (
    "cacheprovider doctest faulthandler junitxml legacypath logging pastebin setuponly "
    "setupplan stepwise terminal terminalprogress threadexception unraisableexception warnings"
).split()


@dataclass(frozen=True)
class Check:
    """One pytest item, or the docstring examples of a question."""

    name: str
    question: str  # "" until the reference has shown which ones it uses.
    test: str  # Shared by the cases of a parametrised test.
    rule: str
    line: int
    is_property: bool
    run: Callable[[RunningCopy], None]  # Raises if it fails.
    weight: float = 1.0
    is_on_the_reference: bool = False  # It asks for `solution`, and not for `student`.
    path: Path | None = None  # Of the document that holds it, if checks.py does not.


class Suite:
    """One exercise's checks, with the reference and the data folder that they run beside."""

    seed = ""  # Any other draws other inputs than the marked ones.
    outlives_pytest = False  # Its checks are still run once `with_suites` has returned.

    def __init__(self, exercise: Exercise, folder: Path) -> None:
        self.exercise = exercise
        self.checks: list[Check] = []
        os.chdir(copy_data(exercise, folder))
        self.scratch = Scratch(exercise.files)
        self.reload_reference()
        self.file = ChecksModule(exercise, lambda: self.solution)
        self.data = FreshData(())

    def reload_reference(self) -> None:
        try:
            self.solution = self.reference_module()
        except (Exception, SystemExit) as error:
            path = self.exercise.solution_path
            problem = blame(path, error, "course.reference_does_not_load")
            raise self._with_data_named(problem) from None
        self.scratch.keep_what_is_there()

    def reference_module(self) -> ModuleType:
        return load_reference(self.exercise)

    def before_input(self, check: Check, position: int) -> None:
        """Also called as the check starts, with -1."""

    def enter(self) -> None:
        os.chdir(self.scratch.folder)
        sys.modules[SOLUTION_MODULE] = self.solution
        self.file.enter()

    def import_checks(self) -> ModuleType:
        self.enter()
        module, uses = self.file.load(), self.file.uses
        words = {word for name in uses.all | uses.imported for word in name.split(".")}
        self.steers_the_draw = not words.isdisjoint(("assume", "reject", "target", "xfail"))
        self.reads_the_clock = not roots(uses.imported).isdisjoint(_TIMING)
        return module

    def questions_in(self, check: Check, uses: frozenset[str]) -> list[str]:
        """Refuses a check that the reference passes only because it is the reference."""
        exercise = self.exercise
        for name in sorted(uses - exercise.public_names):
            path = check.path or exercise.checks_path
            raise at(path, check.line, "course.uses_withheld", test=check.name, name=name)
        return [q.name for q in exercise.questions if not uses.isdisjoint((q.name, *q.aliases))]

    def blame_for(self, check: Check, failure: Failure) -> GraderError:
        """Why a check fails on the reference."""
        exercise, error = self.exercise, failure.error
        path = exercise.solution_path if check.test == EXAMPLES else exercise.checks_path
        path = check.path or path
        touched = [exchange.lenient_detail.touched.partition(" ") for exchange in failure.log]
        for cause, _, name in touched:
            if cause == "library":
                key = "course.reference_does_not_load"
                return at(exercise.solution_path, 1, key, error=f"import {name}")
        key = "course.fails_on_reference"
        if any(exchange.has_handles for exchange in failure.log):
            key = "course.fails_with_objects"
        if raised(error) and isinstance(error, OSError):
            key = "course.fails_on_a_file"
        if isinstance(error, TooBigError):
            key = "course.too_big_to_send"
        if isinstance(error, Stopped):
            return at(path, check.line, key, name=check.name, error=error.cause)
        return self._with_data_named(blame(path, error, key, check.line, name=check.name))

    def _with_data_named(self, error: GraderError) -> GraderError:
        for path in self.exercise.files.values():
            if path.suffix in (".csv", ".txt", ".tsv", ".json"):
                data = path.read_bytes()
                if data.decode("utf-8-sig", "replace").encode() != data:
                    return GraderError(
                        Message("course.data_not_utf8", error=error.message, path=path)
                    )
        return error


def blame(path: Path, error: BaseException, key: str, line: int = 1, **params: Any) -> GraderError:
    """The error, placed at its last line in a file of the teacher's."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines.append(error.lineno)
    text = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}".rstrip(": ")
    return at(path, (lines and lines[-1]) or line, key, error=text[:300], **params)


def with_suites(
    exercises: Sequence[Exercise],
    folder: Path,
    work: Callable[[list[Suite]], None],
    suite_of: Callable[[Exercise, Path], Suite] = Suite,
) -> None:
    """Calls `work` from within pytest's run, once everything is collected."""
    plugin = _Plugin([suite_of(e, folder / str(n)) for n, e in enumerate(exercises)], work)
    solutions = exercises[0].folder.parent
    (config := folder / "pytest.ini").write_text("[pytest]\nmarkers = weight\n")
    options = [
        f"--rootdir={solutions}",
        f"--confcutdir={solutions}",
        f"--basetemp={folder / 'tmp'}",
    ]
    options += [word for name in _UNUSED_PLUGINS for word in ("-p", f"no:{name}")]
    options += ["-c", str(config), "-s", "--assert=plain", "--import-mode=importlib"]
    os.chdir(solutions)  # pytest reads `[` and `::` in a path as part of a test's name.
    paths = [f"{e.name}/checks.py" for e in exercises if e.checks_path.exists()]
    options += [] if paths else ["--ignore-glob=*"]
    code = pytest.main([*options, "--disable-plugin-autoload", *paths], [plugin])
    if plugin.crash is not None:
        raise plugin.crash
    if code not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise GraderError(Message("judge.pytest_failed", path=solutions, code=code))


class _Module(pytest.Module):
    load: Callable[[], ModuleType]

    def _getobj(self) -> ModuleType:
        return self.load()


class _Plugin:
    def __init__(self, suites: list[Suite], work: Callable[[list[Suite]], None]) -> None:
        self._suites = {suite.exercise.checks_path.resolve(): suite for suite in suites}
        self._work = work
        self.crash: BaseException | None = None
        self._error: BaseException | None = None

    def pytest_ignore_collect(self, collection_path: Path) -> bool:
        return collection_path.is_file() and collection_path.resolve() not in self._suites

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> _Module:
        module = _Module.from_parent(parent, path=module_path)
        module.load = self._suites[module_path.resolve()].import_checks
        return module

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo and self.crash is None:
            self.crash = blame(node.path, call.excinfo.value, "course.checks_do_not_load")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            for suite in self._suites.values() if self.crash is None else ():
                items = [
                    item for item in session.items if self._suites[item.path.resolve()] is suite
                ]
                if not suite.exercise.checks_path.exists():
                    suite.import_checks()
                values = [getattr(getattr(item, "callspec", None), "params", ()) for item in items]
                suite.data = FreshData([vars(suite.file.module), vars(suite.solution), values])
                suite.enter()
                suite.checks = list(self._checks(suite, items))
                if suite.outlives_pytest:
                    vars(session.config)["_ensure_unconfigure"] = lambda: None
            if self.crash is None:
                self._work(list(self._suites.values()))
        except BaseException as error:
            self.crash = error
        return True

    def _checks(self, suite: Suite, items: list[pytest.Item]) -> Iterator[Check]:
        exercise = suite.exercise
        names = [question.name for question in exercise.questions]
        # Where no naming rule was followed, `test_rouge` is about `couleur(ROUGE)`, not `ROUGE`.
        is_ours = uses_student(exercise)
        claimants = [q.name for q in exercise.questions if is_ours or q.kind is not Kind.VARIABLE]
        assertions = suite.file.assertions()
        testers = [question for question in exercise.questions if question.tests_of]
        if not (items or assertions or exercise.tests or testers):
            raise at(exercise.checks_path, 1, "course.no_test", name=names[0])
        for line, needed in assertions:
            run = partial(self._run, suite, partial(suite.file.load_again, needed, True))
            yield Check(f"assert:{line}", "", f"assert:{line}", "", line, False, run)
        for item in items:
            assert isinstance(item, pytest.Function)
            is_expected = getattr(item.obj, "__unittest_expecting_failure__", False)
            if is_expected or item.get_closest_marker("xfail"):  # As if it were skipped.
                continue
            function = getattr(getattr(item.obj, "hypothesis", None), "inner_test", item.obj)
            code = inspect.unwrap(function).__code__
            # In `TestStack = Machine.TestCase`, only the variable's name is the teacher's.
            line = code.co_firstlineno if code.co_filename == str(exercise.checks_path) else 1
            group = item.parent.name if item.cls and item.parent else ""
            titles = (re.sub(r"(?i)^test_*", "", title) for title in (item.originalname, group))
            question = next(filter(None, (owner(title, claimants) for title in titles)), "")
            play = partial(self._run_item, item)
            if needed := suite.file.needed_by(item.originalname, group, item.fixturenames):
                cases = _cases_like(item, items)
                play = partial(self._run_anew, item, needed, cases.index(item), len(cases))
            yield Check(
                name=item.nodeid.partition("::")[2],
                question=names[0] if len(names) == 1 else question,
                test=f"{group}.{item.originalname}",
                rule=" ".join((function.__doc__ or "").split()),
                line=line,
                is_property=hasattr(item.obj, "hypothesis"),
                run=partial(self._run, suite, play),
                weight=_weight(item, line),
                is_on_the_reference={"solution", "student"} & {*item.fixturenames} == {"solution"},
            )
        for tester in testers:
            for mistake in mistakes_for(exercise, tester):
                name, path = f"{tester.name}({mistake.name})", exercise.solution_path
                run = partial(check_catches, tester, mistake)
                yield Check(name, tester.name, name, "", tester.line, False, run, path=path)
        for test in exercise.tests:
            is_an_example = bool(test.wanted) or test.is_silent
            prints = is_an_example and not is_a_result(test, vars(suite.solution))
            suite.scratch.restore()
            suite.data.restore()
            if prints and test.is_silent:  # The statement has only left the result out.
                continue
            name = " ".join(test.text.text.split())[:60] + f" ({test.text.path.name}:{test.line})"
            question = test.questions[0] if len(test.questions) == 1 else ""
            run = partial(_run_document_test, suite, test, prints)
            yield Check(name, question, name, "", test.line, False, run, path=test.text.path)
        for asked in exercise.questions:
            examples = examples_of(exercise, asked)
            if examples and not are_in_the_checks(exercise, examples):
                shown = list(zip(examples, _printing(suite, asked, examples), strict=True))
                suite.scratch.restore()
                suite.data.restore()
                run = partial(_run_examples, suite, shown)
                yield Check(
                    f"{EXAMPLES} {asked.name}", asked.name, EXAMPLES, "", asked.line, False, run
                )

    def _run(self, suite: Suite, play: Callable[[], object], copy: RunningCopy) -> None:
        self._suite, self._copy = suite, copy
        with suite.file.checking(copy):
            play()

    def _run_anew(self, item: pytest.Function, needed: set[int], case: int, count: int) -> None:
        """Collects the test again, since its values come from the copy. So may its cases."""
        old, loaded = item.getparent(_Module), self._suite.file.load_again(needed)
        assert old and old.parent
        module = _Module.from_parent(old.parent, path=old.path)
        module.load = lambda: loaded
        try:
            cases = _cases_like(item, _items_of(module))[
                case : case + 1 if case + 1 < count else None
            ]
            if not cases:
                raise AssertionError
            for found in cases:
                self._run_item(found)
        finally:
            manager = item.session._fixturemanager
            tables: list[dict[Any, Any]] = [*manager._arg2node2fixturedefs.values()]
            for by_node in (manager._node_autousenames, *tables):
                for node in [node for node in by_node if module in node.listchain()]:
                    del by_node[node]

    def _run_item(self, item: pytest.Item) -> None:
        self._error = None
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        if self._error is not None:
            raise self._error

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, Any]:
        """pytest tears down a fixture that has failed, but not one that we have interrupted."""
        try:
            return (yield)
        except BaseException as error:
            fixturedef.cached_result = None, fixturedef.cache_key(request), (error, None)
            raise

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Any:
        """Keeps the error, and spares pytest the formatting of a traceback that nobody reads.

        It comes after the hook that puts a `unittest` failure in `call`.
        """
        if call.excinfo and self._error is None:
            self._error = call.excinfo.value
        outcome: Any = "skipped" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, ("", 0, ""), call.when)

    def pytest_runtest_call(self, item: pytest.Item) -> None:
        """A `unittest` method takes no fixture, so it finds them on `self`."""
        if isinstance(case := getattr(item, "instance", None), unittest.TestCase):
            files = Files(self._suite.scratch, self._copy)
            fixtures = {
                "student": Student(self._copy),
                "solution": self._suite.solution,
                "files": files,
            }
            vars(case).update(fixtures)

    @pytest.fixture(scope="module")
    def student(self) -> Student:
        return Student(self._copy)

    @pytest.fixture(scope="module")
    def solution(self) -> ModuleType:
        return self._suite.solution

    @pytest.fixture(scope="module")
    def files(self) -> Files:
        return Files(self._suite.scratch, self._copy)


def _items_of(collector: pytest.Collector) -> Iterator[pytest.Item]:
    for node in collector.collect():
        yield from [node] if isinstance(node, pytest.Item) else _items_of(node)


def _cases_like(test: pytest.Function, items: Iterable[pytest.Item]) -> list[pytest.Item]:
    return [
        item for item in items if item.nodeid.partition("[")[0] == test.nodeid.partition("[")[0]
    ]


def _weight(item: pytest.Function, line: int) -> float:
    match (mark := item.get_closest_marker("weight")) and (*mark.args, *mark.kwargs.values()):
        case None:
            return 1.0
        case [int() | float() as weight] if 0 < weight < math.inf:
            return weight
    raise at(item.path, line, "course.bad_weight", name=item.originalname)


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


def _printing(suite: Suite, asked: Question, examples: list[Example]) -> Iterator[bool]:
    """Which examples show printed text: the reference may print for its author alone."""
    scope = dict(vars(suite.solution))
    for example in examples:
        try:
            yield asked.prints and (
                asked.kind is Kind.PROGRAM
                or run_here(partial(try_example, *example, scope, False), ()).value is not None
            )
        except Exception:
            yield True


def _run_document_test(suite: Suite, test: Test, prints: bool, copy: RunningCopy) -> None:
    run_test(test, _Scope(suite, Student(copy)), prints)


def _run_examples(suite: Suite, examples: list[tuple[Example, bool]], copy: RunningCopy) -> None:
    scope = _Scope(suite, Student(copy))
    for (source, wanted), prints in examples:
        if try_example(source, wanted, scope, prints) is not None:
            raise AssertionError(f">>> {source}\n{wanted}".strip())
