"""Makes a failure's calls again, once the marks are fixed, to learn what to tell the pupil."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from grader.course import Question
from grader.course.exercise import Mistake
from grader.feedback.calls import Call, read_calls
from grader.feedback.findings import Failure, account_of
from grader.judge.copy import FAR, RunningCopy, Setup
from grader.judge.examiner import CHECK_SECONDS, Examiner, Outcome
from grader.messages import Message
from grader.records import Finding, Status
from grader.sandbox.channel import Stopped
from grader.source.names import roots
from grader.worker.surroundings import CHANCE

_TRACED_SECONDS = 0.2
_ABOUT_THE_LAST_LINE = ("finding.wrong_value", "finding.returns_nothing", "finding.prints_instead")


class Explainer:
    def __init__(self, examiner: Examiner) -> None:
        self._examiner, self._reference = examiner, examiner.reference
        self._behaviours: dict[str, list[bytes]] = {}  # Of the known mistakes.

    def finding(
        self,
        copy: RunningCopy,
        question: Question,
        setup: Setup,
        outcomes: Sequence[Outcome],
        never_varies: bool,
    ) -> Finding:
        checks = zip(self._examiner.checks[question.name], outcomes, strict=True)
        failing = [(o.failure.status is not Status.FORBIDDEN, c, o) for c, o in checks if o.failure]
        _, check, outcome = min(failing, key=lambda entry: entry[0])
        hint = self.known_hint(question.name, outcomes)
        failure = self._examiner.smallest(copy, check, setup, outcome)
        copy.load(setup, afresh=True)
        finding = self.finding_on(copy, question, failure, hint)
        return replace(
            finding, hints=(*finding.hints, *[Message("hint.never_varies")] * never_varies)
        )

    def finding_on(
        self, copy: RunningCopy, question: Question, failure: Failure, known_hint: str = ""
    ) -> Finding:
        # Under chance, the reference's value is no more expected than the pupil's.
        draws = CHANCE in self._reference.surroundings_of(question.name)
        self._reference.reload()
        right = (
            [] if draws and not failure.is_in_the_call else self._same_calls(question.name, failure)
        )
        finding, call = account_of(question, failure, right)
        advice = [Message("common.verbatim", text=known_hint)] if known_hint else [*finding.hints]
        answer, line = copy.outline.answers[question.name], copy.real_line(finding.line)
        if failure.status is Status.FAILED and answer.early_return:
            advice += [] if known_hint else [Message("hint.return_in_loop")]
            line = line or answer.early_return
        is_stop = isinstance(failure.error, Stopped)
        if call and not (is_stop and line):
            log = failure.log[: call.position + 1]
            first, last = (1, len(copy.lines)) if is_stop else answer.lines or (0, 0)
            try:  # Under a tracer: it gives the loop that never ends, or the `return`.
                again = copy.replay(question.name, log, _TRACED_SECONDS, failure.exported, True)
                lines = [*copy.lines_run] if finding.headline.key in _ABOUT_THE_LAST_LINE else []
                if read_calls(again)[-1].behaviour != call.behaviour and _remembers(copy, question):
                    advice.insert(0, Message("hint.remembers"))
            except Stopped as stop:
                lines = [*copy.lines_run, stop.line or 0] if is_stop else []
            line = line or next((n for n in reversed(lines) if first <= n <= last), None)
        first_line = answer.lines[0] if answer.lines else None
        return replace(finding, line=line or first_line, hints=tuple(advice))

    def _same_calls(self, question: str, failure: Failure) -> list[Call]:
        """What the reference, or the mistake in its place, does with the failure's requests."""
        with contextlib.suppress(Stopped):
            seconds = FAR * CHECK_SECONDS
            return read_calls(
                self._reference.copy.replay(question, failure.log, seconds, failure.exported)
            )
        return []

    def known_hint(self, question: str, outcomes: Sequence[Outcome]) -> str:
        """The hint of the mistake that fails on the same inputs, with the same answers."""
        failure = next(outcome.failure for outcome in outcomes if outcome.failure)
        if isinstance(failure.error, Stopped):
            return ""
        for mistake in self._examiner.exercise.mistakes:
            if mistake.question == question:
                if mistake.name not in self._behaviours and self._starts_alike(mistake, failure):
                    self._behaviours[mistake.name] = [
                        o.behaviour for o in self.outcomes_of(mistake)
                    ]
                if self._behaviours.get(mistake.name) == [o.behaviour for o in outcomes]:
                    return mistake.hint
        return ""

    def outcomes_of(self, mistake: Mistake) -> list[Outcome]:
        with self._reference.making(mistake) as copy:
            return list(self._examiner.examine(copy, mistake.question))

    def _starts_alike(self, mistake: Mistake, failure: Failure) -> bool:
        """One input rules out most mistakes, for far less than all of them would cost."""
        with self._reference.making(mistake):
            theirs = self._same_calls(mistake.question, failure)
        return [c.behaviour for c in theirs] == [c.behaviour for c in read_calls(failure.log)]


def _remembers(copy: RunningCopy, question: Question) -> bool:
    """Whether only earlier calls can explain that the same call gives something else."""
    outside = copy.survey([question.name])[question.name].outside
    return roots(map(str, outside)).isdisjoint(("random", "time", "datetime", "grader", "numpy"))
