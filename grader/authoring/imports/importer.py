"""Tries drafts of an imported exercise in the sandbox, until one marks rightly or none can."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.authoring.corrected import Corrected
from grader.authoring.drafting import Drafter, Trial, problem_in, skip
from grader.authoring.imports.draft import Draft
from grader.authoring.imports.material import Material, Role
from grader.authoring.imports.reading import read_material
from grader.authoring.imports.starters import is_unfinished, statements_of
from grader.authoring.imports.writing import Spot, Written
from grader.authoring.their_tests import draft_from_tests
from grader.authoring.verification import both_directions
from grader.course import Exercise
from grader.course.asserts import is_a_test
from grader.handout.generate import pupil_files
from grader.judge.kinds.starters import fails_no_test
from grader.judge.pool import Pool
from grader.messages import GraderError, Message
from grader.source.names import DEFINITIONS, IMPORTS, bound_by

Files = dict[str, bytes]
_IN_THE_DOCUMENT = re.compile(r".* \(([\w.]+):(\d+)\)", re.DOTALL)
_LISTED = re.compile(r"^\s*#\s*grader\s*:\s*questions +(.*)", re.IGNORECASE | re.MULTILINE)
_UNTESTED = ("untested_question", "no_test")
_ROUTINE = """given question_made read_demos no_docstring question starters by_hand asserts
read_the_handout questions_are pupils_get""".split()


def needs_the_teacher(notice: Message) -> bool:
    return notice.key.partition(".")[2] not in _ROUTINE


def import_exercise(
    drafter: Drafter,
    chosen: Sequence[str] = (),
    *,
    tests: Path | None = None,
    statement: Path | None = None,
    starter: Path | None = None,
) -> tuple[Files, list[Message]]:
    """The exercise's files, and what the teacher should know about them."""
    material, theirs = read_material(drafter.path, statement, starter), Files()
    if tests:
        theirs, notices = draft_from_tests(
            drafter.name,
            drafter.path,
            tests,
            jobs=drafter.jobs,
            sandbox=drafter.sandbox,
            tell=drafter.tell,
        )
        if not material:
            return theirs, notices
    if not material:
        return drafter.draft(chosen)
    listed = _LISTED.findall(theirs.get("solution.py", b"").decode() or material.code().text)
    chosen = chosen or " ".join(listed).replace(",", " ").split()
    return _Importer(drafter, material, chosen, theirs).settle()


class _Importer:
    def __init__(
        self, drafter: Drafter, material: Material, chosen: Sequence[str], theirs: Files
    ) -> None:
        self._drafter, self._theirs, self._chosen = drafter, theirs, chosen
        self._errors: dict[ast.stmt, str] = {}
        self._start(material)

    def _start(self, material: Material) -> None:
        file = Corrected(code := material.code())
        bound = {name for node in file.nodes for name in bound_by(node)}
        for name in (name for name in self._chosen if name not in bound):
            details = {"file": material.path, "name": name, "known": ", ".join(file.definitions)}
            raise GraderError(Message("authoring.unknown_question", **details))
        self._refuse_unanswered(material, bound, file)
        seen = self._drafter.rehearsed(file) if file.statements else {}
        lang = self._drafter.lang
        self._draft = draft = Draft(material, code, file, seen, lang, self._chosen, self._theirs)
        for name in [*draft.questions] if self._theirs else ():
            if name in file.definitions and draft.sharing.is_offered(file.definitions[name]):
                draft.questions.remove(name)
        if earlier := draft.without_last_version():
            self._start(earlier)

    def _refuse_unanswered(self, material: Material, bound: set[str], file: Corrected) -> None:
        for piece in material.starters:
            for s in statements_of(piece):
                is_a_definition = s.is_heading or isinstance(s.node, DEFINITIONS)
                if is_a_definition and is_unfinished(s) and bound.isdisjoint(s.names):
                    for notice in file.notices:
                        self._drafter.tell(notice)
                    problem = Message(
                        "imports.unanswered", name=s.names[0], file=material.path.name
                    )
                    raise piece.error(s.first - 1, problem)

    def settle(self) -> tuple[Files, list[Message]]:
        while self._draft.questions:
            written = self._draft.write()
            try:
                with self._drafter.tried(written.files) as (pool, trial):
                    if not (self._learn(trial, written) or self._check(pool, trial)):
                        return written.files, [*self._notices(), *self._summary(trial)]
            except GraderError as error:
                self._recover(error, written)
        for notice in self._notices():
            self._drafter.tell(notice)
        key = "imports.no_holes" if self._is_all_given() else "imports.nothing_to_ask"
        raise GraderError(Message(key, file=self._drafter.path.name))

    def _is_all_given(self) -> bool:
        draft = self._draft
        return bool(draft.material.starters and draft.file.definitions) and all(
            map(draft.sharing.is_offered, draft.file.definitions.values())
        )

    def _learn(self, trial: Trial, written: Written) -> bool:
        """Whether the next draft will differ."""
        draft, learnt = self._draft, False
        for name, error in trial.failures.items():
            title, _, method = name.partition("::")
            if case := draft.writer.cases.get(title):
                learnt |= skip(case, method, error)
            elif place := _IN_THE_DOCUMENT.fullmatch(name):
                learnt |= self._set_aside(written.origin(place[1], int(place[2])), error)
            else:  # The examples of a docstring.
                more = [t for t in draft.file.trials if t.example and t not in draft.unsound]
                draft.unsound, learnt = [*draft.unsound, *more], learnt or bool(more)
        if trial.failures and not learnt:
            problem = Message("common.verbatim", text=next(iter(trial.failures.values())))
            raise self._stop(problem)
        unclear = [n for n, count in trial.counts.items() if not count and not draft.is_tested(n)]
        return any([learnt, *(draft.drop(name) for name in unclear)])

    def _set_aside(self, spot: Spot | None, error: str) -> bool:
        """An example is skipped. An assert gets a second chance, in `checks.py`."""
        draft = self._draft
        if spot and spot[0].role is Role.TEXT and spot not in draft.skipped:
            is_unequal = error.startswith("AssertionError")
            draft.skipped[spot] = Message("imports.another_result") if is_unequal else error
            return True
        if (test := self._test_at(spot)) is None or test in draft.moved:
            return False
        draft.moved.add(test)
        self._errors[test] = error
        return True

    def _test_at(self, spot: Spot | None) -> ast.stmt | None:
        """The first of the document's tests from that line on."""
        places = (
            (test, self._draft.code.find(test.end_lineno or 0)) for test in self._draft.blocks
        )
        return next((t for t, (p, n) in places if spot and p is spot[0] and n >= spot[1]), None)

    def _check(self, pool: Pool, trial: Trial) -> bool:
        """Both directions, as `grader verify` has them. Says whether the next draft will differ."""
        draft, exercise = self._draft, trial.exercise
        started = [question.name for question in exercise.questions if question.starter]
        tasks = [(exercise.name, fails_no_test, name) for name in started]
        for name, works in zip(started, list(pool.share("apply", tasks)), strict=True):
            if works and draft.is_tested(name):
                return self._give_the_starter(name)
        for problem in both_directions(trial, exercise, pupil_files([exercise])):
            raise self._stop(problem)
        return False

    def _give_the_starter(self, name: str) -> bool:
        """A finished starter that passes every test is given code, written another way."""
        draft = self._draft
        starts = (s for p in draft.material.starters for s in statements_of(p) if name in s.names)
        is_finished = name in draft.file.definitions and not any(map(is_unfinished, starts))
        if len(draft.questions) == 1 or name in self._chosen or not is_finished:
            raise self._stop(Message("imports.starter_passes", name=name))
        material = draft.replace_by_starter(name)
        material.notices.append(Message("imports.starter_given", name=name))
        self._start(material)
        return True

    def _recover(self, error: GraderError, written: Written) -> None:
        """Changes the draft, or raises the error at its place in the teacher's own files."""
        draft, problem = self._draft, problem_in(error)
        if error.message.key != "course.at" or not problem:
            raise error
        spot, key = _origin(error.message, written), problem.key.partition(".")[2]
        name = str(dict(problem.params).get("name"))
        if key in ("bad_example", "idle_assert") and self._set_aside(spot, "SyntaxError"):
            return
        if key == "code_quotes_answer" and draft.blocks.get(
            test := self._test_at(spot) or ast.Pass()
        ):
            draft.secret.add(test)
            return
        if key in _UNTESTED and draft.skipped and name in draft.sharing.in_examples:
            (piece, index), why = next(iter(draft.skipped.items()))
            raise piece.error(index, Message("imports.examples_fail", name=name, error=why))
        if key in (*_UNTESTED, "empty_question") and draft.drop(name):
            return
        raise (spot[0].error(spot[1], problem) if spot else self._stop(problem)) from None

    def _stop(self, problem: Message) -> GraderError:
        return GraderError(Message("imports.stop", place=self._drafter.path.name, problem=problem))

    def _notices(self) -> Iterator[Message]:
        draft = self._draft
        yield from (*draft.material.notices, *draft.file.notices, *draft.left_out.values())
        for (piece, index), error in draft.skipped.items():
            yield Message("imports.skipped_example", place=piece.place(index), error=error)
        for case in (case for case in draft.cases if not case.is_a_demo and draft.questions):
            place, holder = draft.code.place(case.trial.line), draft.holder_of(case.trial.line)
            if not draft.asked_by(case):
                if case.uses.isdisjoint(draft.left_out):
                    yield Message("imports.idle_test", place=place)
            elif self._theirs and holder and is_a_test(holder) and holder not in draft.blocks:
                error = case.error or self._errors.get(holder, "…")
                yield Message("imports.dropped_test", place=place, error=error)
            elif case.error:
                yield Message("authoring.skipped_test", place=place, error=case.error)
        for node in draft.file.statements:
            name = getattr(node, "name", "")
            if name in draft.questions and node is not draft.file.definitions.get(name):
                place = draft.code.place(node.lineno)
                yield Message("imports.other_version", place=place, name=name)

    def _summary(self, trial: Trial) -> Iterator[Message]:
        draft, exercise = self._draft, trial.exercise
        cases = [case for case in draft.writer.cases.values() if not case.error]
        for question in exercise.questions:
            name, own = question.name, [c for c in cases if question.name in draft.asked_by(c)]
            demos = sum(case.is_a_demo for case in own)
            shown = (test for test in exercise.tests if not test.is_silent)
            tests = len(own) - demos + sum(name in test.questions for test in shown)
            counts = {"tests": tests, "demos": demos, "proposals": trial.counts.get(name, 0)}
            if self._theirs:
                yield Message("imports.question", name=name)
            else:
                yield Message("authoring.question_made", name=name, **counts)
            if not draft.is_tested(name):
                yield Message("authoring.only_proposed", name=name)
        if any(case.is_a_demo for case in cases):
            yield Message("authoring.read_demos")
        yield from _what_pupils_get(draft, exercise)


def _what_pupils_get(draft: Draft, exercise: Exercise) -> Iterator[Message]:
    code = (node for node in draft.given if not isinstance(node, IMPORTS))
    given = [name for node in code for name in bound_by(node)]
    known = {*draft.questions, *given, *draft.left_out}
    lists: Mapping[str, list[str]] = {
        "authoring.given": given,
        "imports.starters": [question.name for question in exercise.questions if question.starter],
        "imports.by_hand": [question.name for question in exercise.by_hand],
        "imports.hidden": [name for name in draft.file.definitions if name not in known],
    }
    for key, names in lists.items():
        if names:
            yield Message(key, names=", ".join(dict.fromkeys(names)))
    if draft.blocks:
        public = sum(draft.blocks.values())
        yield Message("imports.asserts", public=public, secret=len(draft.blocks) - public)
    yield Message("imports.read_the_handout", source=exercise.solution_path.name)


def _origin(message: Message, written: Written) -> Spot | None:
    params = dict(message.params)
    path, cell = params["path"], 0
    if isinstance(path, Message):
        inner = dict(path.params)
        path, cell = inner.get("path"), int(str(inner.get("number", 0)))
    return written.origin(Path(str(path)).name, int(str(params["line"])), cell)
