"""Puts a copy through one check, as cheaply as its verdict allows.

Every request of the check is sent ahead in one batch, and the copy answers them all. A check's
verdict depends on those replies alone, so pytest runs it once for each distinct series of replies.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from grader.judge.calls import read_calls
from grader.judge.checks import Check
from grader.judge.hypothesis_bridge import Drawn
from grader.judge.link import Stopped
from grader.judge.play import Failure, Play
from grader.judge.pytest_run import Suite
from grader.judge.recording import Recording, answers_to, digest, fresh_start, joined
from grader.judge.session import Diverged, Exchange, Session
from grader.judge.stage import Stage
from grader.records import Status
from grader.wire.peer import BETWEEN

CHECK_SECONDS = 1.0
_SHORT_SECONDS = 0.06
_TIMES_THE_REFERENCE = 10
_SHRINK_BUDGET, _LIVE_SHRINK_BUDGET = 360, 6000
_MAX_REMEMBERED = 500
_MAX_SHRINKS_REMEMBERED = 4


@dataclass(frozen=True)
class Outcome:
    answers: frozenset[str]
    failure: Failure | None = None  # The first.
    behaviour: bytes = b""  # A digest of what the copy did on each input that it fails.
    # Shrinkings of that failure: their requests, the digest of their replies, and their result.
    shrinks: list[tuple[str, bytes, Failure]] = field(default_factory=list)


class Examiner:
    def __init__(self, suite: Suite, stage: Stage, recordings: dict[str, Recording]) -> None:
        self.suite, self.stage, self.recordings = suite, stage, recordings
        self._known = {(name, r.replies): Outcome(r.answers) for name, r in recordings.items()}
        self.checks = {
            question.name: [
                check
                for check in suite.checks
                if check.question == question.name and check.name in recordings
            ]
            for question in suite.exercise.questions
        }

    def examine(self, session: Session, question: str, hurried: bool = False) -> Iterator[Outcome]:
        """`hurried` is for code whose `while` loop has already used up a whole limit: a call with
        small inputs then gets a short one, so that the loop costs about a second in all."""
        stopped: dict[str, Outcome] = {}
        for check in self.checks[question]:
            # One failed case fails its test, so the cases after a stop need not run.
            outcome = stopped.get(check.test) or self._examine(session, check, hurried)
            yield outcome
            if outcome.failure and isinstance(outcome.failure.error, Stopped):
                stopped[check.test] = outcome
                hurried |= session.has_while(question) and outcome.failure.error.used_up_a_limit

    def passes(self, session: Session, question: str) -> bool:
        """Stops at the first failure."""
        outcomes = (self._examine(session, c, False, gives_up=True) for c in self.checks[question])
        return not any(outcome.failure for outcome in outcomes)

    def _examine(
        self, session: Session, check: Check, hurried: bool, gives_up: bool = False
    ) -> Outcome:
        recording = self.recordings[check.name]
        overrun = None
        if recording.batch and not hurried:
            try:
                self._prepare(session, check)
                return self._from_batch(session, check, session.fetch(recording.batch), gives_up)
            except Stopped as stop:  # Find out on which input, and whether the check goes there.
                overrun = stop if stop.used_up_a_limit else None
            except Diverged:
                pass
        failures = self._call_by_call(session, check, hurried or overrun is not None, gives_up)
        if overrun and failures and failures[-1].status is Status.TIMEOUT:
            failures[-1] = replace(failures[-1], error=overrun)  # The cause under the full limit.
        return self._outcome(check, failures, session.log)

    def _call_by_call(
        self, session: Session, check: Check, hurried: bool, gives_up: bool
    ) -> list[Failure]:
        self._prepare(session, check)
        session.small_call_seconds = _SHORT_SECONDS if hurried else None
        play = Play(self.suite, check, session, gives_up=gives_up)
        return play.run(replay=self.recordings[check.name].inputs)

    def _prepare(self, session: Session, check: Check) -> None:
        seconds = max(CHECK_SECONDS, _TIMES_THE_REFERENCE * self.recordings[check.name].seconds)
        fresh_start(self.suite, session, seconds)

    def _from_batch(self, session: Session, check: Check, replies: str, gives_up: bool) -> Outcome:
        key = check.name, digest(replies)
        if (outcome := self._known.get(key)) is None:
            recording = self.recordings[check.name]
            log = list(zip(recording.script.split(BETWEEN), replies.split(BETWEEN), strict=True))
            session.fetched, session.position = log, 0
            play = Play(self.suite, check, session, recording.ends, gives_up=gives_up)
            outcome = self._outcome(check, play.run(replay=recording.inputs), log)
            is_partial = any(gives_up or isinstance(f.error, Stopped) for f in play.failures)
            if len(self._known) < _MAX_REMEMBERED + len(self.recordings) and not is_partial:
                self._known[key] = outcome
        return outcome

    def _outcome(self, check: Check, failures: list[Failure], log: list[Exchange]) -> Outcome:
        answers = answers_to(check, self.stage, log)
        if not failures:
            return Outcome(answers)
        first = next((f for f in failures if f.status is Status.FORBIDDEN), failures[0])
        return Outcome(answers, first, digest(repr([behaviour_of(f) for f in failures])))

    def smallest(self, session: Session, outcome: Outcome) -> Failure:
        """The failure to show. It is sought once the marks are fixed, so it cannot change them."""
        failure = outcome.failure
        assert failure
        inputs = self.recordings[failure.check.name].inputs
        drawn = inputs[failure.position] if inputs and failure.position >= 0 else None
        if (
            isinstance(failure.error, Stopped)
            or failure.position < 0
            or (drawn and not drawn.choices)
        ):
            return failure
        with contextlib.suppress(Stopped):
            for script, replies, shrunk in outcome.shrinks:
                self._prepare(session, failure.check)
                if digest(session.fetch(script)) == replies:
                    return shrunk
        if (smaller := self._shrink(session, failure, drawn)) is None:
            return failure
        can_batch = self.recordings[failure.check.name].script
        if can_batch and len(outcome.shrinks) < _MAX_SHRINKS_REMEMBERED:
            requests, answers = joined(session.log)
            outcome.shrinks.append((requests, digest(answers), smaller))
        return smaller

    def _shrink(self, session: Session, failure: Failure, drawn: Drawn | None) -> Failure | None:
        self._prepare(session, failure.check)
        play = Play(self.suite, failure.check, session, shrinking_to=failure.status)
        budget = _SHRINK_BUDGET if drawn else _LIVE_SHRINK_BUDGET
        found = play.run(shrink_from=drawn, shrink_budget=budget)
        return found[-1] if found and not isinstance(found[-1].error, Stopped) else None


def behaviour_of(failure: Failure) -> object:
    if isinstance(failure.error, Stopped):
        return failure.position, failure.error.cause
    return failure.position, [call.behaviour for call in read_calls(failure.log)]
