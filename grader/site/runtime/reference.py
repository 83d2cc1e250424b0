"""The reference of a site, which only remembers what it answered, and stands in for nothing."""

from grader.feedback.findings import Failure
from grader.judge.copy import RunningCopy, Setup
from grader.judge.reference import Reference
from grader.records import Work
from grader.sandbox.base import Budget
from grader.sandbox.channel import Lab, Stopped
from grader.site.runtime.records import Records, keys_of
from grader.site.runtime.sandbox import GuestCopy
from grader.wire.frames import BOOKKEEPING, RETURNED, Exchange
from grader.worker.surroundings import CHANCE


class RecordedReference(Reference):
    def __init__(self, lab: Lab, records: Records) -> None:
        super().__init__(lab, records.exercise)
        self._lab, self._records, self.changing = lab, records, records.changing
        self._given = {name for given in self.exercise.given for name in given.names}
        self.copy = _Nobody(lab, self.exercise, self._briefing, Work("", ()), None)

    def run(self, work: Work, knows_the_starters: bool = True) -> RunningCopy:
        return GuestCopy(self._lab, self.exercise, self._briefing, work, self)

    def surroundings_of(self, question: str) -> set[str]:
        return {CHANCE} if question in self._records.under_chance else set()

    def reload(self) -> None:
        pass

    def relay(self, frame: str, replaced: object) -> None:
        pass

    def replay(self, question: str, failure: Failure, seconds: float) -> list[Exchange]:
        """Up to the first request that it never met."""
        replies, log = self._records.replies, list[Exchange]()
        keys = keys_of(question, failure.position, [*failure.log])
        for own, (in_its_place, alone) in zip(failure.log, keys, strict=True):
            reply = replies.get(in_its_place) or replies.get(alone or b"")
            if not reply and (own.operation in (*BOOKKEEPING, "write") or self._is_given(own)):
                reply = own.reply
            if not reply:
                break
            log.append(Exchange(own.request, reply))
        return log

    def _is_given(self, exchange: Exchange) -> bool:
        """Given code does the same in every copy."""
        return exchange.target in self._given and exchange.returned and exchange.is_plain


class _Nobody(RunningCopy):
    """It has no worker, and accepts bookkeeping alone."""

    def prepare(self, seconds: float, setup: Setup | None = None, afresh: bool = False) -> Budget:
        self.log = []
        return Budget(seconds, seconds)

    def _round_trip(self, frame: str) -> str:
        if Exchange(frame, "").operation not in BOOKKEEPING:
            raise Stopped("exit")
        return RETURNED + "[null]"
