"""The reference of a site, which only remembers what it answered, and stands in for nothing."""

from grader.feedback.findings import Failure
from grader.judge.copy import RunningCopy, Setup
from grader.judge.reference import Reference
from grader.records import Work
from grader.sandbox.base import Budget
from grader.sandbox.channel import Lab, Stopped
from grader.site.runtime.records import keys_of
from grader.site.runtime.sandbox import GuestCopy
from grader.site.runtime.solution import PracticeSuite
from grader.wire.frames import BOOKKEEPING, RETURNED, Exchange
from grader.worker.surroundings import CHANCE


class RecordedReference(Reference):
    def __init__(self, lab: Lab, suite: PracticeSuite) -> None:
        self._suite, records = suite, suite.records
        super().__init__(lab, records.exercise)
        self._lab, self._records, self.changing = lab, records, records.changing
        self._given = self.exercise.given_names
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
        replies, start = self._records.replies, 0 if self.changing else _last_start(failure.log)
        log, asked = [*failure.log[:start]], failure.log[start:]
        keys = keys_of((self._suite.last_check, failure.position), asked, self._records.observers)
        for own, (in_its_place, alone) in zip(asked, keys, strict=True):
            reply = replies.get(in_its_place) or replies.get(alone or b"")
            if not reply and (own.operation in (*BOOKKEEPING, "write") or self._is_given(own)):
                reply = own.reply
            if not reply:
                break
            log.append(Exchange(own.request, reply))
        return log

    def _is_given(self, exchange: Exchange) -> bool:
        """Given code does the same in every copy."""
        return exchange.target in self._given and exchange.is_plain


def _last_start(log: tuple[Exchange, ...]) -> int:
    """Earlier inputs may come first, to show what a copy keeps. The reference kept nothing."""
    operations = [exchange.operation for exchange in log]
    after_resets = [n for n, operation in enumerate(operations[:-1], 1) if operation == "reset"]
    return max([0, *after_resets, *(n for n, op in enumerate(operations) if op == "begin")])


class _Nobody(RunningCopy):
    """It has no worker, and accepts bookkeeping alone."""

    def prepare(self, seconds: float, setup: Setup | None = None, afresh: bool = False) -> Budget:
        self.log = []
        return Budget(seconds, seconds)

    def _round_trip(self, frame: str) -> str:
        if Exchange(frame, "").operation not in BOOKKEEPING:
            raise Stopped("exit")
        return RETURNED + "[null]"
