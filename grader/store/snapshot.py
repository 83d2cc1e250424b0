"""A results folder's marks at one moment, with the rows that they come from."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from grader.gradebook.book import Gradebook
from grader.gradebook.marks import Marked
from grader.records import Run
from grader.store import overrides
from grader.store.addressing import Pupils
from grader.store.folder import State
from grader.store.override_row import OverrideRow
from grader.store.settings import Settings

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Snapshot:
    book: Gradebook
    settings: Settings
    rows: Sequence[OverrideRow]
    _placed: overrides.Placed
    _state: State
    _derived: dict[object, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, run: Run, settings: Settings, rows: Sequence[OverrideRow], state: State
    ) -> "Snapshot":
        placed: overrides.Placed = {}
        book = overrides.apply(rows, settings.layout(run), state, State(), placed)
        return cls(book, settings, rows, placed, state)

    def with_rows(self, rows: Sequence[OverrideRow]) -> "Snapshot":
        """Only the pupils whom the difference can reach are marked again."""
        run, state = self.book.run, self._state
        if state.first_release_rows:  # One of them can add a column for everybody.
            return Snapshot.of(run, self.settings, rows, state)
        before, after = _by_name(self.rows), _by_name(rows)
        pupils = Pupils(run.intake.submissions)
        named = {name: {*pupils.named(name)} for name in before | after}
        changed = (name for name in named if not _say_the_same(before[name], after[name]))
        reached = _with_those_tied({p for name in changed for p in named[name]}, named, run)
        # The other rows stay where they applied, but may have moved up in the file.
        moved = {
            id(old): new
            for name in named
            if reached.isdisjoint(named[name])
            for old, new in zip(before[name], after[name], strict=False)
        }
        placed = {
            place: [moved[id(row)] for row in own]
            for place, own in self._placed.items()
            if place[0] not in reached
        }
        theirs = [row for row in rows if not reached.isdisjoint(named[row.student])]
        layout = replace(self.settings.layout(run), only=reached)
        part = overrides.apply(theirs, layout, state, State(), placed)
        return Snapshot(self.book.updated(part), self.settings, rows, placed, state)

    def rows_about(self, marked: Marked, question: str) -> list[OverrideRow]:
        return self._placed.get((marked.student, marked.place, question), [])

    def derived(self, make: Callable[..., T], *args: object) -> T:
        """Worked out once for these marks, so that moving through a large class costs nothing."""
        if (make, args) not in self._derived:
            self._derived[make, args] = make(self, *args)
        found: T = self._derived[make, args]
        return found

    @cached_property
    def keys(self) -> set[str]:
        return {row.key for row in self.rows if row.says_something}


def _by_name(rows: Sequence[OverrideRow]) -> dict[str, list[OverrideRow]]:
    found = defaultdict(list)
    for row in rows:
        found[row.student].append(row)
    return found


def _say_the_same(some: Sequence[OverrideRow], others: Sequence[OverrideRow]) -> bool:
    return some == others or [row.cells for row in some] == [row.cells for row in others]


def _with_those_tied(pupils: set[str], named: dict[str, set[str]], run: Run) -> set[str]:
    """Partners inherit each other's rows, and a row's name may fit several pupils."""
    authors = defaultdict(set)
    for submission in (s for s in run.intake.submissions if s.origin):
        authors[submission.origin].add(submission.student)
    ties = [tie for tie in (*authors.values(), *named.values()) if len(tie) > 1]
    while more := {pupil for tie in ties if tie & pupils for pupil in tie} - pupils:
        pupils = pupils | more
    return pupils
