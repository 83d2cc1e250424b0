"""Turns a copy's outcomes into points, so that one mistake costs once."""

import contextlib
from dataclasses import replace
from typing import Any

from grader.course import Question
from grader.judge.attempt import Attempt, stand_in_may_not_fit
from grader.judge.examiner import Examiner, Outcome
from grader.judge.findings import finding_for
from grader.judge.known_mistakes import KnownMistakes
from grader.judge.link import Lost, Stopped, despite_kills
from grader.judge.load_findings import finding_without_running, load_notes
from grader.judge.loading import Copy
from grader.judge.recording import digest
from grader.judge.scoring import reliance, share_earned
from grader.judge.session import Session
from grader.judge.stand_ins import WithStandIns
from grader.messages import Message
from grader.records import CopyStatus, Finding, QuestionResult, Status, Verdict
from grader.wire.peer import RETURNED, RemoteError

_NOTHING = "=[null]"
_NOT_LIBRARIES = ("solution", "solutions", "checks", "mistakes", "grader", "exercises")


def mark(examiner: Examiner, mistakes: KnownMistakes, copy: Copy) -> Verdict:
    def attempt() -> Verdict:
        with contextlib.closing(_Marker(examiner, mistakes, copy)) as marker:
            return marker.verdict()

    try:
        return despite_kills(attempt)
    except Lost:
        return Verdict(CopyStatus.REVIEW, review=(Message("judge.lost"),))
    except Stopped:
        return Verdict(CopyStatus.REVIEW, review=(Message("judge.unloadable"),))


class _Marker:
    def __init__(self, examiner: Examiner, mistakes: KnownMistakes, copy: Copy) -> None:
        self._examiner, self._mistakes, self._copy = examiner, mistakes, copy
        self._exercise = examiner.stage.exercise
        self._own = Session(examiner.stage, copy)
        self._sessions = {frozenset[str](): self._own}
        self._facts: dict[str, dict[str, Any]] = {}  # What the outline says of each question.
        self._relies_on: dict[str, set[str]] = {}
        self._results: dict[str, QuestionResult] = {}
        self._attempts: dict[str, Attempt] = {}
        self._unfair: set[str] = set()  # Questions on which a stand-in could not do its job.

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    def verdict(self) -> Verdict:
        own, questions = self._own, self._exercise.questions
        own.start()
        self._facts = facts = own.outline["questions"]
        references = {q.name: q.relies_on | self._used_by_checks(q) for q in questions}
        calls = {name: facts[name].get("calls", ()) for name in facts}
        self._relies_on = reliance(references, calls)
        for question in sorted(questions, key=lambda q: len(self._relies_on[q.name])):
            self._results[question.name] = self._score(question)
        doubts = self._doubts()
        results = tuple(self._explained(q, doubts.get(q.name)) for q in questions)
        if all(result.status is Status.MISSING for result in results) and not doubts:
            return self._nothing_answered()
        review = tuple(
            Message(f"judge.doubt_{c}", name=n, detail=d) for n, (c, d) in doubts.items()
        )
        status = CopyStatus.REVIEW if review else CopyStatus.GRADED
        needs_newer = any(cause == "newer" for cause, _ in doubts.values())
        return Verdict(status, results, review, load_notes(own), needs_newer)

    def _used_by_checks(self, question: Question) -> set[str]:
        checks = self._examiner.checks[question.name]
        used = {name for check in checks for name in self._examiner.recordings[check.name].uses}
        return used.intersection(self._facts)

    def _nothing_answered(self) -> Verdict:
        outline = self._own.outline
        has_stubs = any(facts["state"] == "stub" for facts in self._facts.values())
        broken = any(key == "syntax" for key, _, _ in self._own.notes)
        if outline["has_own_definitions"] or broken or (outline["has_own_code"] and not has_stubs):
            reason = Message("judge.no_answer_found", names=", ".join(self._facts))
            return Verdict(CopyStatus.REVIEW, review=(reason,), notes=load_notes(self._own))
        return Verdict(CopyStatus.MISSING)

    def _score(self, question: Question) -> QuestionResult:
        facts = self._facts[question.name]
        result = QuestionResult(
            question.name,
            Status.PASSED,
            0.0,
            question.points,
            lines=facts.get("lines"),
            to_read=question.to_read,
            is_bonus=question.is_bonus,
        )
        if early := finding_without_running(question, self._own):
            status, finding = early
            return replace(result, status=status, finding=finding, behaviour=finding.headline.key)
        passed = {name for name, other in self._results.items() if other.status is Status.PASSED}
        suspects = frozenset(self._relies_on[question.name] - passed)
        attempt = self._attempts[question.name] = self._best(question, suspects)
        return replace(
            result,
            status=attempt.status,
            score=attempt.share * question.points,
            replaced=tuple(name for name in self._facts if name in attempt.session.replaced),
        )

    def _best(self, question: Question, suspects: frozenset[str]) -> Attempt:
        if not suspects:
            return self._attempt(question, suspects, hurried=False)
        # After a timeout, the pupil's own run would only meet the same endless loop again.
        looping = self._timed_out(suspects)
        if not looping and self._examiner.passes(self._own, question.name):
            return Attempt(self._own, [], 1.0, is_constant=False)
        helped = self._attempt(question, suspects, hurried=False)
        if helped.status is Status.PASSED:
            return helped
        looping += [question.name] if helped.timed_out else []
        own = self._attempt(question, frozenset(), any(map(self._own.has_while, looping)))
        # A call-back is slow, and a slow helper leaves nothing to compare with.
        is_too_slow = helped.timed_out and (not own.timed_out or self._timed_out(suspects))
        involved = {question.name, *self._relies_on[question.name]}
        if is_too_slow or stand_in_may_not_fit(
            helped, own, involved, self._used_by_checks(question)
        ):
            self._unfair.add(question.name)
        # On equal points, a wrong answer with right helpers says most about this question.
        return own if own.share > helped.share else helped

    def _timed_out(self, names: frozenset[str]) -> list[str]:
        return [n for n, r in self._results.items() if n in names and r.status is Status.TIMEOUT]

    def _session(self, replaced: frozenset[str]) -> Session:
        if replaced not in self._sessions:
            impure = {question.name for question in self._exercise.questions if not question.pure}
            if replaced & impure and not any(names & impure for names in self._sessions):
                self._examiner.stage.reference.close()  # It may bear another copy's traces.
            self._sessions[replaced] = WithStandIns(self._own, replaced)
        return self._sessions[replaced]

    def _attempt(self, question: Question, replaced: frozenset[str], hurried: bool) -> Attempt:
        session = self._session(replaced)
        outcomes = list(self._examiner.examine(session, question.name, hurried))
        checks = self._examiner.checks[question.name]
        tests = dict.fromkeys((check.test for check in checks), True)
        for check, outcome in zip(checks, outcomes, strict=True):
            tests[check.test] &= outcome.failure is None
        attempt = Attempt(session, outcomes, share_earned(tests), is_constant=False)
        if attempt.status is Status.FORBIDDEN:
            return replace(attempt, share=0.0)
        if attempt.status is not Status.PASSED and self._is_constant(question, outcomes):
            return replace(attempt, share=0.0, is_constant=True)
        return attempt

    def _is_constant(self, question: Question, outcomes: list[Outcome]) -> bool:
        recordings = (
            self._examiner.recordings[c.name] for c in self._examiner.checks[question.name]
        )
        right = {answer for recording in recordings for answer in recording.answers}
        given = {answer for outcome in outcomes for answer in outcome.answers}
        if {answer for answer in given if answer.startswith(RETURNED)} == {_NOTHING}:
            given &= right | {_NOTHING}  # Returning nothing, or crashing, is not an answer.
        elif any(o.failure and isinstance(o.failure.error, Stopped) for o in outcomes):
            given.add("stopped")
        return len(given) <= 1 < len(right)

    def _explained(self, question: Question, doubt: tuple[str, str] | None) -> QuestionResult:
        result, attempt = self._results[question.name], self._attempts.get(question.name)
        if doubt and result.status is not Status.PASSED:
            finding = Finding(Message(f"finding.doubt_{doubt[0]}", detail=doubt[1]))
            return replace(result, finding=finding, behaviour=" ".join(doubt))
        if attempt is None or (outcome := attempt.first_failing) is None:
            return result
        assert outcome.failure
        behaviours = [outcome.behaviour for outcome in attempt.outcomes]
        hint = self._mistakes.hint(outcome.failure, behaviours)
        failure = self._examiner.smallest(attempt.session, outcome)
        never_varies = attempt.is_constant and any(o.failure is None for o in attempt.outcomes)
        finding = finding_for(question, failure, attempt.session, hint, never_varies)
        return replace(result, finding=finding, behaviour=digest(repr(behaviours)).hex()[:16])

    def _doubts(self) -> dict[str, tuple[str, str]]:
        """The questions whose failure may be ours rather than the pupil's."""
        doubts = {}
        for name, result in self._results.items():
            attempt = self._attempts.get(name)
            doubt = (attempt.session if attempt else self._own).doubts.get(name)
            for outcome in attempt.outcomes if attempt else ():
                match outcome.failure and outcome.failure.error:
                    case RemoteError(names=["ModuleNotFoundError", *_], detail=detail):
                        doubt = doubt or ("library", str(detail.get("name"))[:100])
                    case Stopped(cause="engine") | RemoteError(detail={"engine": True}):
                        doubt = doubt or ("engine", "")
            doubt = doubt or (("stand_in", "") if name in self._unfair else None)
            if doubt is None or doubt[1] in _NOT_LIBRARIES:
                continue
            # An unread definition may be the one that counts, even if an earlier one passes.
            if doubt[0] == "newer" or result.status not in (Status.PASSED, Status.FORBIDDEN):
                doubts[name] = doubt
        return doubts
