"""One run of a question's checks, and whether a stand-in may be to blame for how it went."""

from collections.abc import Collection
from dataclasses import dataclass

from grader.course import Kind
from grader.judge.examiner import Outcome
from grader.judge.session import Session
from grader.judge.stand_ins import WithStandIns
from grader.records import Status
from grader.wire.peer import RemoteError
from grader.worker.stand_in import MisfitError


@dataclass(frozen=True)
class Attempt:
    """A question's outcomes in one session."""

    session: Session
    outcomes: list[Outcome]
    share: float
    is_constant: bool

    @property
    def first_failing(self) -> Outcome | None:
        failing = [outcome for outcome in self.outcomes if outcome.failure]
        banned = (o for o in failing if o.failure and o.failure.status is Status.FORBIDDEN)
        return next(banned, failing[0] if failing else None)

    @property
    def errors(self) -> set[tuple[str, int | None]]:
        """The type and the line of each exception that ended a check."""
        errors = (outcome.failure.error for outcome in self.outcomes if outcome.failure)
        return {
            (type(error).__name__, self.session.copy.real_line(error.detail.get("line")))
            for error in errors
            if isinstance(error, RemoteError)
        }

    @property
    def timed_out(self) -> bool:
        return any(o.failure and o.failure.status is Status.TIMEOUT for o in self.outcomes)

    @property
    def status(self) -> Status:
        outcome = self.first_failing
        return outcome.failure.status if outcome and outcome.failure else Status.PASSED


def stand_in_may_not_fit(
    helped: Attempt, own: Attempt, involved: Collection[str], used_by_checks: Collection[str]
) -> bool:
    """It has only the statement's parameters, and a representation of its own.

    `involved` are the question and those that it relies on.
    """
    session, facts = helped.session, own.session.outline["questions"]
    assert isinstance(session, WithStandIns)
    if any(kind == MisfitError.__name__ for kind, _ in helped.errors):
        return True
    if own.session.present.intersection(involved) - session.present:  # It cannot be inherited from.
        return True
    pupils = (facts[name] for name in involved if name not in session.replaced)
    if session.has_lent_objects and any(answer.get("tests_types") for answer in pupils):
        return True
    # The copy may count on the inside of its own version's objects, or of the values that a check
    # passes from that version to this question.
    may_differ_inside = any(
        session.has_lent_objects or question.kind is Kind.CLASS or question.name in used_by_checks
        for question in map(session.stage.exercise.question, session.replaced)
        if facts[question.name]["state"] == "written"
    )
    # An error with no line is the stand-in's, where the pupil's version has raised the same.
    expected = own.errors | {(kind, None) for kind, _ in own.errors}
    return may_differ_inside and not helped.errors <= expected
