"""Loads a copy in a worker, again and again without whatever stops it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from grader.course.reference import copy_data
from grader.judge.link import Link, Stopped
from grader.sandbox.base import Budget
from grader.wire.peer import Refusal

if TYPE_CHECKING:
    from grader.judge.stage import Stage

READ_SECONDS = 5.0
LOAD_SECONDS = 1.0
_LOAD_SECONDS_AFTER_A_LOOP = 0.2
# Past any of these, only definitions, imports and plain assignments are run.
_MOST_LOOPS, _MOST_STOPS, _MOST_SECONDS, _MOST_STATEMENTS = 3, 12, 20.0, 5000
_NOTES = ("syntax", "input", "exit", "library", "failed", "inert", "overwritten", "sleep", "helper")
_DOUBTS = ("library", "skipped", "newer", "engine")


@dataclass(frozen=True)
class Copy:
    cells: Sequence[str]
    helpers: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def lines(self) -> list[str]:
        return "\n".join(self.cells).split("\n")

    def real_line(self, line: Any) -> int | None:
        """A worker may claim any line."""
        return line if type(line) is int and 1 <= line <= len(self.lines) else None


class LoadedCopy(Link):
    is_reference = False
    replaced: frozenset[str] = frozenset()  # The questions for which the reference stands in.

    def __init__(self, stage: "Stage", copy: Copy) -> None:
        super().__init__(stage.lab)
        self.stage, self.copy = stage, copy
        self.skipped: dict[int, tuple[str, bool]] = {}  # Line: why, and whether it assigns.
        self.outline: dict[str, Any] = {}  # Made before the copy ran, so it can be trusted.
        self.notes: list[tuple[str, int, str]] = []
        self.doubts: dict[str, tuple[str, str]] = {}
        self.present: set[str] = set()
        self.siblings = [self]  # All the sessions of this copy.
        self._cautious = False
        self._statement: tuple[int, bool] | None = None
        self._budgets: list[Budget] = []  # Empty unless it is loading.

    def start(self) -> None:
        """Raises `Stopped` if the copy cannot be loaded, even without what blocks it."""
        while self.worker is None:
            self._statement = None
            try:
                self._open()
                self._load()
            except Stopped as stop:
                self._skip(stop)
            finally:
                self._budgets = []

    def has_while(self, question: str) -> bool:
        """With no recursion, which can be slow on small inputs and yet end."""
        return bool(self.outline["questions"][question].get("has_while"))

    def _skip(self, stop: Stopped) -> None:
        if self._statement is None or self._statement[0] in self.skipped:
            raise stop
        line, assigns = self._statement
        self.skipped[line] = stop.cause, assigns
        self._cautious |= self._loops >= _MOST_LOOPS or len(self.skipped) > _MOST_STOPS

    @property
    def _loops(self) -> int:
        return sum(cause in ("timeout", "blocked") for cause, _ in self.skipped.values())

    def _open(self) -> None:
        """Takes a worker that has already read the copy, if importing it has no side effect."""
        running = next((other for other in self.siblings if other.worker), None)
        if running and running.outline["only_defines"] and not self.copy.helpers:
            self.take_worker_of(running)
            self.outline = running.outline
            return
        self.spawn(copy_data(self.stage.exercise, self.new_scratch()))
        self.allow(READ_SECONDS)
        briefing = {**self.stage.briefing, "is_reference": self.is_reference}
        self.outline = self.request("open", briefing, self.copy.cells, dict(self.copy.helpers))

    def _load(self) -> None:
        seconds = _LOAD_SECONDS_AFTER_A_LOOP if self._loops else LOAD_SECONDS
        self._budgets = [self.allow(READ_SECONDS if self.is_reference else seconds)]
        try:
            replaced = [*map(self.stage.exercise.question, sorted(self.replaced))]
            shared = sorted({part for question in replaced for part in question.shares})
            pure = {question.name: question.is_repeatable for question in replaced}
            arguments = list(self.skipped), self._cautious, pure, shared
            notes, doubts, present = self.request("load", *arguments)
            self.notes = [(k, int(line), str(text)) for k, line, text in notes[:20] if k in _NOTES]
            self.doubts = {q: (k, str(t)[:100]) for q, (k, t) in doubts.items() if k in _DOUBTS}
            self.present = set(present)
        except (Exception, Refusal):  # The copy has run, so this reply is its own word.
            self.close()
            raise Stopped("garbled") from None

    def notice(self, values: list[Any]) -> None:
        match values:
            case ["statement", int(line), bool(assigns)] if self._budgets:
                self._statement = line, assigns
                self._budget_statement(assigns)
            case _:
                super().notice(values)

    def _budget_statement(self, assigns: bool) -> None:
        """Demos share one budget. An assignment has its own, since a question may need it."""
        assert self.worker
        budgets = self._budgets
        if sum(b.waited for b in budgets) > _MOST_SECONDS or len(budgets) > _MOST_STATEMENTS:
            self._cautious = True
            raise Stopped("timeout")
        self.worker.budget = budgets[0]
        if assigns and not self.is_reference:
            budgets.append(self.allow(LOAD_SECONDS))
