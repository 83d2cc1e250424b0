"""One row of overrides.csv, and what its cells say."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.marks import Decision
from grader.messages import GraderError, Message
from grader.reports.writing import digest
from grader.text import fold, parse_number, squash

_DECISIONS = {
    **dict.fromkeys(["ok", "oui", "yes"], Decision.CONFIRMED),
    **dict.fromkeys(["abs", "absent", "absente"], Decision.ABSENT),
}
# A spreadsheet turns `9/10` into a date, and leaves `9 sur 10` alone.
_AMOUNT = re.compile(
    r"'?(?P<sign>[-+−–])? ?(?P<points>[\d.,]+)(?: ?pts?| ?points?)?"
    r"(?: ?(?:/|sur|(?:out )?of)(?P<out_of>.*))?"
)


class Amount(NamedTuple):
    points: float
    out_of: float | None  # None for a bare number.
    is_signed: bool


def read_amount(text: str) -> Amount | None:
    match = _AMOUNT.fullmatch(" ".join(text.lower().split()))
    points = parse_number(match["points"]) if match else None
    if not match or points is None:
        return None
    out_of = None if match["out_of"] is None else parse_number(match["out_of"]) or 0.0
    if out_of is not None and out_of <= 0:
        return None
    sign = match["sign"]
    return Amount(-points if sign and sign != "+" else points, out_of, bool(sign))


def reads_as_a_mark(text: str) -> bool:
    return read_amount(text) is not None or squash(text) in _DECISIONS


@dataclass(frozen=True)
class Row:
    path: Path
    number: int
    student: str = ""
    exercise: str = ""
    question: str = ""
    points: str = ""
    comment: str = ""
    version: str = ""
    adjustment: str = ""
    grade_as: str = ""

    def error(self, problem: str, /, **params: object) -> GraderError:
        key = f"outputs.overrides_{problem}"
        return GraderError(Message(key, path=self.path, row=self.number, **params))

    def clash(self, problem: str, other: "Row") -> GraderError:
        return self.error(problem, other_path=other.path.name, other=other.number)

    @property
    def says_something(self) -> bool:
        return bool(self.points or self.comment or self.adjustment or self.grade_as)

    @property
    def value(self) -> Amount | Decision | None:
        """The points that the row sets."""
        if not self.points:
            return None
        if squash(self.points) in _DECISIONS and not self.question:
            return _DECISIONS[squash(self.points)]
        amount = self._amount(self.points)
        return None if amount.is_signed else amount

    @property
    def change(self) -> Amount | None:
        """The points that it adds: in their own column, or with a sign among the points."""
        if self.points and self.value is None:
            if self.adjustment:
                raise self.error("two_changes")
            return self._amount(self.points)
        return self._amount(self.adjustment) if self.adjustment else None

    @property
    def key(self) -> str:
        """The same for as long as the row says the same, however it is saved."""
        value, change = self.value, self.change
        points = value[:2] if isinstance(value, Amount) else value
        said: tuple[object, ...] = (
            fold(self.student),
            fold(self.question),
            points,
            fold(self.comment),
        )
        if change or self.grade_as:
            said += change and change[:2], bool(change and self.adjustment), fold(self.grade_as)
        return digest(ascii((said, fold(self.exercise))).encode())

    def _amount(self, text: str) -> Amount:
        if (amount := read_amount(text)) is None:
            raise self.error("number", text=text)
        return amount
