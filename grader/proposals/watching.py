"""Watches the reference at work: what the checks ask of it, and which of its effects they see."""

import copy
import re
from collections.abc import Callable
from typing import Any
from unittest import mock

from grader import agreement
from grader.compare import same
from grader.course import Kind, Question
from grader.course.names import RULING
from grader.judge.copy import FAR
from grader.judge.examiner import CHECK_SECONDS, Examiner
from grader.judge.run_check import CheckRun
from grader.judge.suite import Check
from grader.proposals.proposal import Input, Looks, Response
from grader.proposals.terms import Made, written
from grader.sandbox.channel import Stopped
from grader.wire.errors import Refusal
from grader.wire.frames import BOOKKEEPING, Exchange

FIRM_TEST = "proposals"
_UNORDERED = re.compile(r"\b(sorted|set|Counter|assertCountEqual)\(")


class Watcher:
    def __init__(self, examiner: Examiner, question: Question) -> None:
        self._examiner, self._question = examiner, question
        self._reference = examiner.reference.copy
        # A ruling is no seed, or each one would bring new proposals and new disputes.
        checks = examiner.checks[question.name]
        self._checks = [c for c in checks if RULING not in c.name and c.test != FIRM_TEST]
        self.stalls = 0  # Inputs on which it did not finish.

    def logs(self) -> list[list[Exchange]]:
        return [self._run(check)[0] for check in self._checks]

    def ask(self, one: Input, seconds: float, is_next: bool = False) -> Response | None:
        reference = self._reference
        try:
            reference.prepare(seconds)
            if not is_next:
                reference.ask(bool, "begin", one.question)
            return one.put_to(reference)
        except Stopped:
            self.stalls += 1
        except (Exception, SystemExit, Refusal):
            pass
        return None

    def _run(self, check: Check) -> tuple[list[Exchange], bool]:
        """Its log with the reference, and whether it passes."""
        examiner = self._examiner
        examiner.reference.reload()
        examiner.prepare(self._reference, check, None, times=FAR)
        inputs = examiner.recordings[check.name].inputs
        run = CheckRun(examiner.suite, check, self._reference).run(replay=inputs)
        return list(self._reference.log), not run.failures

    def looked_at(self, seeds: list[Made], logs: list[list[Exchange]]) -> Looks:
        """A function that gives nothing is there for what it prints or changes."""
        if self._question.kind is Kind.CLASS:
            return Looks()
        everything, answers = Looks(True, True, True), []
        for seed in (seed for seed in seeds if not seed.history):
            one = Input.of(self._question.name, seed, everything, self._question.parameters)
            if answer := self.ask(one, FAR * CHECK_SECONDS):
                args = [arg for arg in seed.step.args if isinstance(arg, list | dict | set)]
                answers.append(
                    (answer, [*answer.changed.values()] != args and bool(answer.changed))
                )
        prints = any(answer.printed for answer, _ in answers)
        if answers and all(answer.value is None for answer, _ in answers):
            return Looks(False, any(changes for _, changes in answers), prints)
        is_run = any(e.operation == "run" for log in logs for e in log)
        has_arguments = any(answer.changed for answer, _ in answers)
        changes = has_arguments and any(map(self._sees_changes, self._checks, logs))
        return Looks(True, changes, prints and is_run, not self._ignore_order())

    def _sees_changes(self, check: Check, log: list[Exchange]) -> bool:
        """Whether it fails once the arguments of its last call are spoilt."""
        calls = [n for n, exchange in enumerate(log) if exchange.operation not in BOOKKEEPING]
        if not calls or log[calls[-1]].target != self._question.name:
            return False

        def spoilt(value: Any, args: tuple[Any, ...]) -> Any:
            if len(self._reference.log) == calls[-1] + 1 and written(value):
                value = copy.deepcopy(value)
                for argument in args:
                    if isinstance(argument, list | dict | set):
                        argument.clear()
            return value

        return not self._passes_with(spoilt, check)

    def _ignore_order(self) -> bool:
        """Whether the teacher's tests sort each answer, or make a set of it."""
        turned = []

        def backwards(value: Any, args: tuple[Any, ...]) -> Any:
            is_its_own = self._reference.log[-1].target == self._question.name
            if is_its_own and type(value) in (list, tuple) and value != value[::-1]:
                turned.append(value := value[::-1])
            return value

        if not _UNORDERED.search(self._examiner.exercise.checks_source):
            return False
        with mock.patch.object(agreement, "same_in_any_order", same):
            return all(self._passes_with(backwards, check) for check in self._checks) and bool(
                turned
            )

    def _passes_with(self, change: Callable[[Any, tuple[Any, ...]], Any], check: Check) -> bool:
        """`change` is given each of the reference's answers, with the arguments."""
        request = self._reference.request

        def tampered(operation: str, /, *args: Any, **kwargs: Any) -> Any:
            value = request(operation, *args, **kwargs)
            return change(value, args) if operation == "call" else value

        with mock.patch.object(self._reference, "request", tampered):
            return self._run(check)[1]
