"""Makes a failure's calls again, once the marks are fixed, to learn what to tell the pupil."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.course import Question
from grader.course.exercise import Mistake
from grader.feedback.calls import read_calls
from grader.feedback.causes import with_cause
from grader.feedback.findings import Failure, account_of
from grader.feedback.loading import never_defined, unreadable
from grader.judge.copy import RunningCopy, Setup
from grader.judge.examiner import Examiner
from grader.judge.outcome import Outcome
from grader.judge.replay import Replay, Replayer, same_calls, scene_beside
from grader.messages import Message
from grader.records import Finding, Note, Status
from grader.sandbox.channel import Stopped
from grader.wire.errors import Refusal

_READABLE = 2000  # Characters of requests.
_HARMLESS = ("note_inert", "note_sleep", "note_library", "note_helper")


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
        accidents: Sequence[tuple[str, int, str]] = (),
    ) -> Finding:
        """`accidents` are the notes made while the whole copy was loaded."""
        answer = copy.outline.answers[question.name]
        if answer.unreadable:
            return unreadable(answer, *answer.unreadable, copy.lines)
        checks = zip(self._examiner.checks[question.name], outcomes, strict=True)
        failing = [(_rank(o.failure), c, o, o.failure) for c, o in checks if o.failure]
        _, check, outcome, failure = min(failing, key=lambda entry: entry[0])
        is_absent = isinstance(failure.error, Refusal) and failure.error.reason == "absent"
        if is_absent and (cause := never_defined(answer, accidents, copy.lines)):
            return cause
        known = ""
        with contextlib.suppress(Stopped):  # Whatever the copy does now, its mark stands.
            known = self.known_hint(question.name, outcomes)
            failure = self._examiner.smallest(copy, check, setup, outcome)
        replay = Replayer(self._examiner, copy, check, setup).replay(failure)
        scene = replay.scene
        finding = account_of(self._examiner.exercise, question, scene, "\n".join(copy.lines))
        finding = with_cause(finding, scene, answer, copy.lines, self._examiner.exercise.source)
        advice = [Message("common.verbatim", text=known)] if known else [*finding.hints]
        remarks = [Message("finding.varies")] * (not replay.is_repeatable)
        if replay.needs_history and question.name not in self._reference.changing:
            advice.insert(
                0, Message("hint.drawn_before" if scene.seen.has_drawn else "hint.remembers")
            )
        return replace(
            finding,
            hints=(*advice, *[Message("hint.never_varies")] * never_varies),
            remarks=(*finding.remarks, *remarks),
            first=tuple(self._obstacles(copy, question, replay, accidents)),
            parts=(*answer.parts,),
            trace=None if replay.setup.replaced else scene.seen.trace,
        )

    def _obstacles(
        self,
        copy: RunningCopy,
        question: Question,
        replay: Replay,
        accidents: Sequence[tuple[str, int, str]],
    ) -> Iterator[Note]:
        """What keeps the copy, as it is, from giving what is shown."""
        answers, (reading, replaced) = copy.outline.answers, replay.setup
        cells = {copy.cell_of(first): last for first, last in sorted(answers[question.name].parts)}
        # Python reads a whole cell before it runs any of it.
        blocking = (
            (key != "note_syntax", line)
            for key, line, _ in accidents
            if key not in _HARMLESS and copy.real_line(line) and copy.cell_of(line) in cells
            if key == "note_syntax" or line < cells[copy.cell_of(line)]
        )
        for has_run, at in sorted(blocking)[:1]:
            yield Note(Message("finding.first_accident" if has_run else "finding.first_syntax"), at)
        if names := ", ".join(name for name in answers if name in replaced):
            yield Note(Message("finding.first_mend", names=names))
        if reading.imported is not None:
            line = copy.real_line(reading.leaves_out)
            yield Note(Message("finding.first_set_aside" if line else "finding.first_alone"), line)

    def finding_on(self, copy: RunningCopy, question: Question, failure: Failure) -> Finding:
        """The calls and their outcome, for a teacher."""
        scene = scene_beside(self._reference, question.name, failure)
        return account_of(self._examiner.exercise, question, scene, "\n".join(copy.lines))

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
            theirs = same_calls(self._reference, mistake.question, failure)
        return [c.behaviour for c in theirs] == [c.behaviour for c in read_calls(failure.log)]


def _rank(failure: Failure) -> tuple[bool, bool]:
    """A broken ban comes first, and an input too long to read last."""
    size = sum(len(exchange.request) for exchange in failure.log)
    return failure.status is not Status.FORBIDDEN, size > _READABLE
