"""Recognises the teacher's known mistakes by what a function does, not by how it is written."""

import contextlib
from collections.abc import Iterator

from grader.course.exercise import Mistake
from grader.judge.calls import Call, read_calls
from grader.judge.examiner import CHECK_SECONDS, Examiner
from grader.judge.link import Stopped
from grader.judge.play import Failure
from grader.judge.session import Session
from grader.wire.peer import BETWEEN


def same_calls_on(reference: Session, failure: Failure) -> list[Call]:
    """What the reference, or the mistake in its place, does with the failure's requests."""
    requests = [request for request, _ in failure.log]
    if not requests:
        return []
    try:
        reference.prepare(10 * CHECK_SECONDS)
        reference.command("begin", failure.check.question, False)
        reference.exported = list(failure.exported)
        reference.forget(len(failure.exported))  # Numbers them as the copy's session did.
        replies = reference.fetch(BETWEEN.join(requests)).split(BETWEEN)
    except Stopped:
        return []
    finally:
        reference.forget(0)
    return read_calls(zip(requests, replies, strict=True))


class KnownMistakes:
    def __init__(self, examiner: Examiner) -> None:
        self._examiner, self._reference = examiner, examiner.stage.reference
        self._behaviours: dict[str, list[bytes]] = {}

    def hint(self, failure: Failure, behaviours: list[bytes]) -> str:
        """The hint of the mistake that fails on the same inputs, with the same answers."""
        if isinstance(failure.error, Stopped):
            return ""
        for mistake in self._examiner.stage.exercise.mistakes:
            if mistake.question == failure.check.question:
                if mistake.name not in self._behaviours and self._starts_alike(mistake, failure):
                    with self._in_place(mistake):
                        outcomes = self._examiner.examine(self._reference, mistake.question)
                        self._behaviours[mistake.name] = [o.behaviour for o in outcomes]
                if self._behaviours.get(mistake.name) == behaviours:
                    return mistake.hint
        return ""

    def _starts_alike(self, mistake: Mistake, failure: Failure) -> bool:
        """One input rules out most mistakes, for far less than all of them would cost."""
        with self._in_place(mistake):
            theirs = same_calls_on(self._reference, failure)
        return [c.behaviour for c in theirs] == [c.behaviour for c in read_calls(failure.log)]

    @contextlib.contextmanager
    def _in_place(self, mistake: Mistake) -> Iterator[None]:
        self._reference.mistake = mistake
        try:
            yield
        finally:
            self._reference.mistake = None
