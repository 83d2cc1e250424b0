"""A demo shows one right answer, and nobody has said that it is the only one.

So an answer that passes every other test, and only gives other values on demos, keeps its points
and is disputed. Once it crashes, or fails a test of the teacher's, its demos count like any test.
"""

import ast
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any

from grader.agreement import same_in_any_order
from grader.course.names import UNCONFIRMED
from grader.feedback.calls import Call, read_calls, shorten, show
from grader.feedback.findings import Failure, account_of
from grader.judge.copy import RunningCopy, Setup
from grader.judge.examiner import Examiner
from grader.judge.outcome import Outcome
from grader.judge.replay import scene_beside
from grader.judge.suite import Check
from grader.proposals.proposal import LONGEST_SHOWN, has_an_order, ruling_name
from grader.records import Difference, Gap
from grader.source.outline import Answer
from grader.wire.errors import raised


class Demos:
    """Stands between the judge and one question's checks, then its proposals."""

    def __init__(self, examiner: Examiner, name: str) -> None:
        self._examiner, self._name = examiner, name
        self._on_proposals = examiner.proposals.get(name)
        self._excused: dict[Setup, list[tuple[Check, Failure]]] = {}  # Of the copy in hand.

    def examine(
        self, copy: RunningCopy, question: str, setup: Setup, gives_up: bool
    ) -> Iterator[Outcome]:
        """The judge `gives_up` where a failed helper may be to blame, and then tries without it."""
        outcomes = self._examiner.examine(copy, question, setup, gives_up)
        self._excused.pop(setup, None)
        if gives_up:
            return outcomes
        found = list(zip(self._examiner.checks[question], outcomes, strict=True))
        failed = [(check, outcome.failure) for check, outcome in found if outcome.failure]
        if not failed or not self._may_be_right(failed, copy.outline.answers[question]):
            return (outcome for _, outcome in found)
        self._excused[setup] = failed
        return (replace(outcome, failure=None) for _, outcome in found)

    def _may_be_right(self, failed: list[tuple[Check, Failure]], answer: Answer) -> bool:
        if not all(is_a_demo(check) and not _has_crashed(failure) for check, failure in failed):
            return False
        passes_one = len(failed) < sum(map(is_a_demo, self._examiner.checks[self._name]))
        recordings = self._examiner.recordings
        return passes_one or any(
            _answers(call, recordings[check.name].prints, answer)
            for check, failure in failed
            for call in read_calls(failure.log)
        )

    def differences(
        self, copy: RunningCopy, setup: Setup, failed: Collection[str]
    ) -> list[Difference]:
        """Those on demos first. Another order must not hide a graver difference."""
        found = [self._difference(*excused) for excused in self._excused.get(setup, ())]
        found += self._on_proposals(copy, setup, {*failed}) if self._on_proposals else []
        return [one for one in found if one.gap is not Gap.ORDER] or found

    def _difference(self, check: Check, failure: Failure) -> Difference:
        exercise = self._examiner.exercise
        scene = scene_beside(self._examiner.reference, self._name, failure)
        finding = account_of(exercise, exercise.question(self._name), scene, exercise.source)
        call = "; ".join(filter(None, [*finding.steps, finding.call])) or self._as_written(check)
        own, right = next(reversed(read_calls(scene.failure.log)), None), scene.right
        got, wanted = _given(own), _given(right)
        is_reordered = got != wanted and same_in_any_order(got, wanted)
        # To rule out other items must not rule out another order, which has its own dispute.
        line = self._confirming(check, not is_reordered and any(map(has_an_order, wanted)))
        gap = Gap.ORDER if is_reordered else Gap.VALUE
        return Difference(call, _text(right), _text(own), gap, line, is_a_demo=True)

    @cached_property
    def _tests(self) -> list[ast.FunctionDef]:
        body = ast.parse(self._examiner.exercise.checks_source).body
        return [node for node in body if isinstance(node, ast.FunctionDef)]

    def _demo(self, check: Check) -> ast.FunctionDef:
        title = check.name.partition(" ")[0]
        return next(test for test in self._tests if test.name == title)

    def _as_written(self, check: Check) -> str:
        """For a call whose arguments are too long to spell out."""
        *steps, last = self._demo(check).body
        test = getattr(last, "test", last)
        text = "; ".join(map(ast.unparse, [*steps, getattr(test, "left", test)]))
        return text.replace("student.", "")

    def _confirming(self, check: Check, any_order: bool) -> str:
        """The same test under a name that makes it firm, on one line."""
        demo = deepcopy(self._demo(check))
        if any_order and isinstance(last := demo.body[-1], ast.Assert):
            _in_any_order(last.test)
            demo.body[:0] = ast.parse("from grader import nearly").body
        fixtures, steps = ast.unparse(demo.args), "; ".join(map(ast.unparse, demo.body))
        steps = f"{demo.name}({fixtures})" if "\n" in steps or "#" in steps else steps
        return f"def {ruling_name(self._name, steps)}({fixtures}): {steps}"


def is_a_demo(check: Check) -> bool:
    return bool(UNCONFIRMED.match(check.name))


def _has_crashed(failure: Failure) -> bool:
    """To lack an attribute that a demo looks at is only to store things another way."""
    is_a_look = raised(failure.error) and failure.log and failure.log[-1].operation == "getattr"
    return failure.is_in_the_call and not is_a_look


def _answers(call: Call, must_print: bool, answer: Answer) -> bool:
    """Unlike an empty body, or a `print` in place of a `return`. `None` may stand for "absent"."""
    if must_print:
        return bool(call.printed.strip())
    return call.value is not None or call.after != call.arguments or answer.returns_a_value


def _given(call: Call | None) -> list[Any]:
    """Its result, or else the arguments that it was there to change."""
    if call and call.value is None and not call.printed:
        return call.results
    return [call.value] if call else []


def _in_any_order(test: ast.expr) -> None:
    match test:
        case ast.Compare(_, [ast.Eq()], [ast.Call(ast.Name("nearly"), [wanted]) | wanted]):
            test.comparators = [ast.Name(f"nearly({ast.unparse(wanted)}, any_order=True)")]


def _text(call: Call | None) -> str:
    if call is None or not call.returned:
        return call.error if call else "…"
    changed = [after for after, old in zip(call.after, call.arguments, strict=True) if after != old]
    shown = [*changed, *[f"print({call.printed.rstrip()!r})"] * bool(call.printed)]
    parts = shown if call.value is None and shown else [show(call.value)]
    return shorten("; ".join(parts), LONGEST_SHOWN)
