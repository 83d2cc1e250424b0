"""A deadline, what passing it costs, and who has longer, as the teacher gave them."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from grader.intake.deadline import Deadline, Penalty, parse_moment
from grader.messages import GraderError, Message
from grader.text import parse_number

if TYPE_CHECKING:
    from grader.intake.roster import Pupil, Roster

_PENALTY = re.compile(r"([\d.,]+)(%|pts?|points?)?((?:/|per|par)(?:day|jour|d|j))?")
_DURATION = re.compile(r"\+?(\d{1,3})(?:(h|hours?|heures?)|d|days?|j|jours?)?")


def parse_deadline(before: str | datetime | None, penalty: str | float | None) -> Deadline | None:
    if before is None:
        if penalty is not None:
            raise GraderError(Message("git.penalty_needs_deadline"))
        return None
    return Deadline(parse_moment(str(before)), None if penalty is None else _penalty(str(penalty)))


def _penalty(text: str) -> Penalty:
    match = _PENALTY.fullmatch("".join(text.lower().split()))
    amount = parse_number(match[1]) if match else None
    if not match or amount is None or (match[2] == "%" and amount > 100):
        raise GraderError(Message("git.bad_penalty", text=text))
    return Penalty(amount, is_percentage=match[2] == "%", is_daily=bool(match[3]))


def extensions(roster: "Roster", deadline: Deadline) -> dict["Pupil", Deadline]:
    """The deadline of each pupil who has one of their own."""
    found = {}
    for pupil in (pupil for pupil in roster.pupils if pupil.extension):
        try:
            moment = _extended(deadline, pupil.extension)
            if moment < deadline.moment:
                raise GraderError(Message("git.extension_too_early", deadline=deadline.show()))
        except GraderError as error:
            where = {"path": roster.path, "row": pupil.row, "text": pupil.extension}
            raise GraderError(Message("git.bad_extension", **where, cause=error.message)) from None
        found[pupil] = replace(deadline, moment=moment)
    return found


def _extended(deadline: Deadline, text: str) -> datetime:
    if duration := _DURATION.fullmatch("".join(text.lower().split())):
        return deadline.later(timedelta(**{"hours" if duration[2] else "days": int(duration[1])}))
    # That is how a workbook may hold a day with no time, which means the end of that day.
    return parse_moment(text.removesuffix(" 00:00:00"), deadline.zone)
