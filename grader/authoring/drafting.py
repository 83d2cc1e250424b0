"""Makes an exercise from a corrected file. Each draft is tried in a temporary course."""

import ast
import contextlib
import pickle
import random
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.authoring import rehearsal, stage
from grader.authoring.cases import Case, Cases
from grader.authoring.checks_writer import ChecksWriter, settings
from grader.authoring.corrected import Corrected, names_in
from grader.authoring.extraction import Extraction, file_markers, files_named, modules_in
from grader.authoring.folder import write_exercise
from grader.authoring.rehearsal import Seen
from grader.course import Course, Exercise
from grader.course.exercise import Test
from grader.course.reader import is_public
from grader.grading import Grading
from grader.handout.generate import pupil_files
from grader.intake import read_source
from grader.judge.examiner import Examiner
from grader.judge.pool import Pool
from grader.judge.suite import Suite
from grader.judge.suite.document_tests import is_a_result
from grader.messages import GraderError, Message, say
from grader.proposals.hints import hinted_calls
from grader.proposals.shape import distinct
from grader.source.names import IMPORTS, bound_by

_DRAWS = 100
_CHANCE = {"random", "secrets", "time", "datetime", "numpy"}
_MOST_CALLS = 6


@dataclass(frozen=True)
class Drafter:
    name: str
    path: Path
    lang: str
    jobs: int | None
    sandbox: str
    tell: Callable[[Message], None]

    def draft(self, chosen: Sequence[str] = ()) -> tuple[dict[str, bytes], list[Message]]:
        """The exercise's files, and what the teacher should know about them."""
        if not self.path.is_file():
            raise GraderError(Message("authoring.no_such_file", path=self.path))
        file = Corrected(read_source(self.path.name, self.path.read_bytes()))
        public = [name for name in file.definitions if not name.startswith("_")]
        for name in (name for name in chosen if name not in public):
            details = {"file": self.path, "name": name, "known": ", ".join(public)}
            raise GraderError(Message("authoring.unknown_question", **details))
        draft = _Draft(file, self.rehearsed(file) if public else {}, self, chosen)
        while draft.questions:
            files = draft.files()
            try:
                with self.tried(files) as (_, trial):
                    if not draft.learn_from(trial):
                        return files, [*draft.notices(), *draft.summary(trial.counts)]
            except GraderError as error:  # Its path is temporary.
                if not (problem := problem_in(error)):
                    raise
                if not draft.drop(str(dict(problem.params).get("name"))):
                    stop = Message("authoring.does_not_grade", file=self.path, problem=problem)
                    raise GraderError(stop) from None
        for notice in draft.notices():
            self.tell(notice)
        raise GraderError(Message("authoring.nothing_to_ask", file=self.path, name=self.name))

    @contextlib.contextmanager
    def tried(self, files: dict[str, bytes]) -> Iterator[tuple[Pool, "Trial"]]:
        def tell(message: Message) -> None:
            if message.key != "course.at":
                self.tell(message)

        with tempfile.TemporaryDirectory() as temporary, Pool(self.jobs) as pool:
            course = Course(Path(temporary).resolve())
            write_exercise(course.root / "solutions" / self.name, files)
            pupil_files(exercises := course.exercises(self.name))
            yield pool, Trial(pool, exercises, copies=1, sandbox=self.sandbox, tell=tell)

    def rehearsed(self, file: Corrected) -> dict[ast.stmt, Seen]:
        """Imports and definitions run first, in case the cells are out of order, then in place."""
        everything, trials = list(file.statements), [trial.node for trial in file.trials]
        top: list[ast.stmt] = [t.node for t in file.top_level if isinstance(t.node, IMPORTS)]
        top += (definitions := list(file.definitions.values()))
        placed = [
            *((t.line, t.node) for t in file.top_level),
            *((d.lineno, d) for d in definitions),
        ]
        ordered = [node for _, node in sorted(placed, key=lambda pair: pair[0])]
        start, end = len(file.helpers), len(file.helpers) + len(file.top_level)
        nodes = [*top, *trials[:start], *ordered, *trials[end:]]
        data = files_named([*everything, *trials], self.path)
        source = Path(stage.__file__).read_text("utf-8") + file_markers(everything, data) + "\n"
        files = {path.name: path.read_bytes() for path in data}
        files |= {"solution.py": source.encode(), "checks.py": rehearsal.CHECKS.encode()}
        names = sorted({name for node in trials for name in bound_by(node)} - {*file.definitions})
        kept = sorted({*file.definitions, *file.reserved})
        has_chance = not _CHANCE.isdisjoint(modules_in([*everything, *trials]))
        with self.tried(files) as (pool, _):
            (seen,) = pool.share(
                "apply", [(self.name, rehearsal.rehearse, nodes, names, kept, has_chance)]
            )
        return dict(zip(nodes, seen, strict=True))


class Trial(Grading):
    """Finds all the tests that the reference fails, rather than stopping at the first."""

    def _prepare(self) -> None:
        (failures,) = self._pool.share("apply", [(*self._exercises, _failures)])
        self.failures: dict[str, str] = failures
        if not failures:
            super()._prepare()

    @property
    def exercise(self) -> Exercise:
        return next(iter(self._exercises.values()))

    @property
    def counts(self) -> dict[str, int]:
        drawn = (pair for questions in self.proposals.values() for pair in questions.items())
        return {name: len(pickle.loads(pickled)) for name, pickled in drawn}


def _failures(examiner: Examiner) -> dict[str, str]:
    found = {}
    for check in examiner.suite.checks:
        try:
            examiner.record(check)
        except GraderError as error:
            problem = problem_in(error) or error.message
            found[check.name] = str(dict(problem.params).get("error", problem.key))
    examples = {(t.text.path, t.line): t for t in examiner.exercise.tests if t.wanted}
    for check in examiner.suite.checks:
        example = examples.get((check.path, check.line)) if check.path else None
        if example and check.name not in found and _holds_by_luck(example, examiner.suite):
            found[check.name] = "AssertionError"
    return found


def _holds_by_luck(example: Test, suite: Suite) -> bool:
    """Such an example would fail a right copy that draws its numbers another way."""
    found = set()
    for seed in range(_DRAWS):
        random.seed(seed)
        state = random.getstate()
        found.add(is_a_result(example, vars(suite.solution)))
        suite.scratch.restore()
        suite.data.restore()
        if len(found) > 1 or random.getstate() == state:
            break
    return len(found) > 1


def problem_in(error: GraderError) -> Message | None:
    problem = dict(error.message.params).get("problem")
    return problem if isinstance(problem, Message) else None


class _Draft:
    def __init__(
        self, file: Corrected, seen: dict[ast.stmt, Seen], drafter: Drafter, chosen: Sequence[str]
    ) -> None:
        self._file, self._seen, self._path, self._lang = file, seen, drafter.path, drafter.lang
        self._extraction, self._is_chosen = Extraction(file, seen, drafter.path), bool(chosen)
        self._left_out: dict[str, Message] = {}
        self._cases, self._unsound, self.questions = list[Case](), [], list[str]()
        self._given: list[str] = []
        if seen:
            self._left_out = {n: o for n in file.definitions if (o := self._extraction.obstacle(n))}
            cases = Cases(file, seen)
            self._cases = [case for case in cases.all if not self._is_lost(case)]
            self._unsound = cases.unsound
            self.questions = [n for n in self._asked(chosen) if n not in self._left_out]
        for name in [*self.questions]:
            node = file.definitions[name]
            is_bare = isinstance(node, ast.FunctionDef) and not hinted_calls(node)
            if is_bare and not (self._tests_of(name) or calls_of(name, self._file, self._seen)):
                self.drop(name)
        self._unasked = [
            name
            for name in file.definitions
            if name not in (*self.questions, *self._left_out)
            and not name.startswith("_")
            and _has_behaviour(file.definitions[name])
        ]

    def _is_lost(self, case: Case) -> bool:
        """The notice on a definition that is left out speaks for its tests."""
        return not case.uses.isdisjoint(self._left_out)

    def _asked(self, chosen: Collection[str]) -> Iterator[str]:
        definitions = self._file.definitions
        cases = [case for case in self._cases if case.uses]
        has_tests = any(not case.is_a_demo for case in cases)
        for name, node in definitions.items():
            markers, own = self._extraction.markers_of(node), [c for c in cases if name in c.uses]
            if chosen or name.startswith("_") or "given" in markers:
                is_asked = name in chosen
            elif isinstance(node, ast.ClassDef) and not is_worth_asking(node, own, definitions):
                is_asked = False
            else:
                is_asked = bool(own or markers - {"data", "library"}) or not has_tests
            if is_asked and not isinstance(node, ast.AsyncFunctionDef):
                yield name

    def _tests_of(self, name: str) -> list[Case]:
        return [case for case in self._cases if name in case.uses and not case.error]

    def files(self) -> dict[str, bytes]:
        file, extraction, questions = self._file, self._extraction, self.questions
        cases = [c for c in self._cases if c.uses & {*questions} and not (c.error and c.is_a_demo)]
        helpers = {name for case in cases if not case.error for name in case.uses} - {*questions}
        examples = [t for t in file.trials if t not in self._unsound and self._stands_in(t.line)]
        kept, given = extraction.cut(questions, helpers, examples)
        self._given = [n for node in given if not isinstance(node, IMPORTS) for n in bound_by(node)]
        for case in self._idle():
            cases.append(Case(case.trial, [], case.ending, error=say(self._lang, _IDLE)))
        self._writer = ChecksWriter(file, kept, {*questions, *self._given}, questions, self._lang)
        tests = self._writer.tests(sorted(cases, key=lambda case: case.trial.line))
        untested = [name for name in questions if not self._tests_of(name)]
        tests += map(self._writer.exists, untested)
        trials = dict.fromkeys(t for case in cases for t in (*case.setup, case.trial))
        imports = [t.node for t in trials if isinstance(t.node, IMPORTS)]
        imports = [node for node in imports if extraction.is_usable(node)]
        calls = {
            name: found for name in untested if (found := calls_of(name, self._file, self._seen))
        }
        checks = self._writer.source(tests, imports, settings(calls, self._lang))
        used = [*kept, ast.parse(checks)]
        data = files_named(used, self._path)
        solution = extraction.text(kept, given, file_markers(used, data), self._unsound)
        files = {path.name: path.read_bytes() for path in data}
        return files | {"solution.py": solution.encode(), "checks.py": checks.encode()}

    def _stands_in(self, line: int) -> bool:
        nodes = (self._file.definitions[name] for name in self.questions)
        return any(node.lineno <= line <= (node.end_lineno or 0) for node in nodes)

    def _idle(self) -> list[Case]:
        tests = (case for case in self._cases if not case.is_a_demo and not self._is_chosen)
        return [case for case in tests if case.uses.isdisjoint(self.questions)]

    def learn_from(self, trial: Trial) -> bool:
        """Whether the next draft will differ."""
        learnt = False
        for name, error in trial.failures.items():
            title, _, method = name.partition("::")
            if case := self._writer.cases.get(title):
                learnt |= skip(case, method, error)
            else:  # The examples of a docstring, of which none became a test.
                more = [t for t in self._file.trials if t.example and t not in self._unsound]
                self._unsound, learnt = [*self._unsound, *more], learnt or bool(more)
        if trial.failures and not learnt:
            error = next(iter(trial.failures.values()))
            problem = Message("common.verbatim", text=error)
            raise GraderError(Message("course.at", path="", line=1, problem=problem))
        unclear = [n for n, count in trial.counts.items() if not count and not self._tests_of(n)]
        return any([learnt, *(self.drop(name) for name in unclear)])

    def drop(self, name: str) -> bool:
        if name not in self.questions:
            return False
        self.questions.remove(name)
        self._left_out[name] = Message("authoring.left_out_unclear", name=name)
        return True

    def notices(self) -> Iterator[Message]:
        place = self._file.source.place
        yield from self._file.notices
        yield from self._left_out.values()
        tests = {case.trial for case in self._cases}
        failed = {
            t.line: e for t in self._file.trials if t not in tests and (e := self._error(t.node))
        }
        failed |= {
            case.trial.line: case.error for case in self._cases if case.is_a_demo and case.error
        }
        for line, error in failed.items():
            yield Message("authoring.left_out_trial", place=place(line), error=error)
        idle = self._idle()
        for case in (c for c in self._cases if c.error and not c.is_a_demo):
            yield Message("authoring.skipped_test", place=place(case.trial.line), error=case.error)
        for case in (case for case in idle if not case.error and self.questions):
            yield Message("authoring.idle_test", place=place(case.trial.line))

    def _error(self, node: ast.stmt) -> str:
        """Unless another notice explains it."""
        error = self._seen[node].error if node in self._seen else ""
        is_told = error.startswith("NameError") or not names_in(node).isdisjoint(self._left_out)
        return "" if is_told or "get_ipython" in names_in(node) else error

    def summary(self, proposals: dict[str, int]) -> Iterator[Message]:
        if self._unasked and not self._is_chosen:
            example = ",".join([*self.questions[:2], self._unasked[0]])
            names = ", ".join(self._unasked)
            yield Message("authoring.left_out_unasked", names=names, example=example)
        if self._given:
            yield Message("authoring.given", names=", ".join(dict.fromkeys(self._given)))
        cases = [case for case in self._writer.cases.values() if not case.error]
        for name in self.questions:
            own = [case.is_a_demo for case in cases if name in case.uses]
            counts = {"tests": own.count(False), "demos": sum(own), "proposals": proposals[name]}
            yield Message("authoring.question_made", name=name, **counts)
            if not own:
                yield Message("authoring.only_proposed", name=name)
        if any(case.is_a_demo for case in cases):
            yield Message("authoring.read_demos")
        if bare := [n for n in self.questions if not ast.get_docstring(self._file.definitions[n])]:
            yield Message("authoring.no_docstring", names=", ".join(bare))


_IDLE = "authoring.uses_no_question"


def calls_of(name: str, file: Corrected, seen: Mapping[ast.stmt, Seen]) -> list[tuple[Any, ...]]:
    """A few of the arguments that the file was seen to give it."""
    made = (call for trial in file.trials for call in seen[trial.node].calls)
    calls = distinct(args for called, args, _ in made if called == name)
    return calls[:: len(calls) // _MOST_CALLS + 1]


def _has_behaviour(node: ast.stmt) -> bool:
    """Unlike an exception or a record."""
    if not isinstance(node, ast.ClassDef):
        return True
    methods = (m for m in node.body if isinstance(m, ast.FunctionDef) and is_public(m))
    return any(method.name != "__init__" for method in methods)


def is_worth_asking(node: ast.ClassDef, cases: list[Case], definitions: dict[str, Any]) -> bool:
    """Not if it is a mere record, or only ever makes the arguments of functions."""
    alone = [
        case
        for case in cases
        if all(isinstance(definitions[name], ast.ClassDef) for name in case.uses)
    ]
    if not _has_behaviour(node):
        return any(case.uses == {node.name} and not case.is_a_demo for case in alone)
    return bool(alone) or not cases


def skip(case: Case, method: str, error: str) -> bool:
    """`method` is the one that fails, in a `unittest` class."""
    for member in getattr(case.ending[-1], "body", ()) if method else ():
        if getattr(member, "name", "") == method:
            mark = ast.parse(f"__pytest.mark.skip(reason={error!r})", mode="eval").body
            member.decorator_list.append(mark)
            return True
    was_passing, case.error = not case.error, error
    return was_passing
