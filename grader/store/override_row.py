"""One row of overrides.csv, and what its cells say."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.marks import Decision
from grader.messages import GraderError, Message
from grader.reports.writing import digest
from grader.text import fold, parse_number, squash

# In the order of the columns that we write.
CELLS = tuple("student exercise question points comment version adjustment grade_as line".split())
_ALL_LINES = ("all", "tout", "toutes")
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


_folded = lru_cache(4096)(fold)  # Names and comments come back on many rows.


@lru_cache(4096)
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


@lru_cache(4096)
def reads_as_a_mark(text: str) -> bool:
    return read_amount(text) is not None or squash(text) in _DECISIONS


@dataclass(frozen=True)
class OverrideRow:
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
    line: str = ""  # It makes the row one of the comments that add up on a question.

    @property
    def cells(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in CELLS if getattr(self, name)}

    @property
    def text(self) -> str:
        """The comment, less the apostrophe that keeps a spreadsheet from seeing a formula."""
        return re.sub(r"^'(?=[-+=@])", "", self.comment)

    @property
    def line_number(self) -> int | None:
        if re.fullmatch(r"[1-9]\d{0,6}", self.line):
            return int(self.line)
        if self.line and fold(self.line) not in _ALL_LINES:
            raise self.error("line", text=self.line)
        return None

    def error(self, problem: str, /, **params: object) -> GraderError:
        key = f"outputs.overrides_{problem}"
        return GraderError(Message(key, path=self.path, row=self.number, **params))

    def clash(self, problem: str, other: "OverrideRow") -> GraderError:
        return self.error(problem, other_path=other.path.name, other=other.number)

    @property
    def says_something(self) -> bool:
        return bool(self.points or self.comment or self.adjustment or self.grade_as)

    @cached_property
    def value(self) -> Amount | Decision | None:
        """The points that the row sets."""
        if not self.points:
            return None
        decision = _DECISIONS.get(squash(self.points))
        if decision and not (self.question and decision is Decision.ABSENT):
            return decision
        amount = self._amount(self.points)
        return None if amount.is_signed else amount

    @cached_property
    def change(self) -> Amount | None:
        """The points that it adds: in their own column, or with a sign among the points."""
        if self.points and self.value is None:
            if self.adjustment:
                raise self.error("two_changes")
            return self._amount(self.points)
        return self._amount(self.adjustment) if self.adjustment else None

    @cached_property
    def key(self) -> str:
        """The same for as long as the row says the same, however it is saved."""
        value, change = self.value, self.change
        points = value[:2] if isinstance(value, Amount) else value
        said: tuple[object, ...] = (
            _folded(self.student),
            _folded(self.question),
            points,
            _folded(self.comment),
        )
        if change or self.grade_as:
            said += change and change[:2], bool(change and self.adjustment), _folded(self.grade_as)
        if self.line:
            said += (self.line_number,)
        return digest(ascii((said, _folded(self.exercise))).encode())

    def _amount(self, text: str) -> Amount:
        if (amount := read_amount(text)) is None:
            raise self.error("number", text=text)
        return amount
