"""A deadline and what passing it costs, as the teacher gave them."""

from datetime import datetime

from grader.intake.deadline import Deadline, parse_moment
from grader.messages import GraderError, Message
from grader.text import parse_number


def parse_deadline(before: str | datetime | None, penalty: str | float | None) -> Deadline | None:
    if before is None:
        if penalty is not None:
            raise GraderError(Message("git.penalty_needs_deadline"))
        return None
    moment = parse_moment(str(before))
    if penalty is None:
        return Deadline(moment)
    points = parse_number(str(penalty))
    if points is None or points < 0:
        raise GraderError(Message("git.bad_penalty", text=penalty))
    return Deadline(moment, points)
