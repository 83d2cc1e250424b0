"""grader-history.jsonl: the steps taken at the desk, for undoing them. No mark is read from it."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.store.override_row import OverrideRow

HISTORY = "grader-history.jsonl"


@dataclass(frozen=True)
class Step:
    """Rows taken out of overrides.csv, and rows put in."""

    removed: tuple[OverrideRow, ...] = ()
    added: tuple[OverrideRow, ...] = ()
    page: str = ""  # Where it was taken, and is best seen undone.
    ruling: tuple[str, ...] = ()  # An exercise, and the line added to its checks.
    fine: tuple[str, ...] = ()  # Disputed answers called fine, each by a key.

    @property
    def inverse(self) -> "Step":
        return Step(self.added, self.removed, self.page)

    @property
    def needs_grading(self) -> bool:
        before, after = (
            {row.grade_as for row in rows} - {""} for rows in (self.removed, self.added)
        )
        return bool(self.ruling) or before != after


@dataclass
class History:
    path: Path
    steps: list[Step] = field(default_factory=list)  # Those not undone.
    # By key: the rows that the file should hold, and those that it should no longer.
    written: dict[str, OverrideRow] = field(default_factory=dict)
    retired: set[str] = field(default_factory=set)
    _read: int = 0

    def catch_up(self) -> None:
        """Reads what was added since, here or by another desk."""
        with suppress(OSError), self.path.open("rb") as file:
            file.seek(self._read)
            for line in file:
                self._read += len(line)
                with suppress(ValueError, KeyError, TypeError):  # A kill may cut a line.
                    self._replay(json.loads(line))

    def record(self, event: str, step: Step) -> None:
        """`event` is "do", "undo", "skip" (an undo that can't be made) or "accept"."""
        rows = {name: [row.cells for row in getattr(step, name)] for name in ("removed", "added")}
        said = {"page": step.page, "ruling": step.ruling, "fine": step.fine}
        line = json.dumps({"event": event, **said, **rows})
        # The marks are already safe, so a failure here must not say that they are not.
        with suppress(OSError), self.path.open("ab") as file:
            file.write(f"\n{line}".encode())
            file.flush()
            os.fsync(file.fileno())
        self.catch_up()

    def _replay(self, stored: dict[str, Any]) -> None:
        removed, added = (
            tuple(OverrideRow(self.path, 0, **cells) for cells in stored[name])
            for name in ("removed", "added")
        )
        event = stored["event"]
        if event == "do":
            ruling, fine = tuple(stored["ruling"]), tuple(stored.get("fine", ()))
            self.steps.append(Step(removed, added, stored["page"], ruling, fine))
        elif event != "accept":
            del self.steps[-1:]
        for row in removed:
            self.written.pop(row.key, None)
            if event != "accept":
                self.retired.add(row.key)
        for row in added:
            self.retired.discard(row.key)
            if event != "accept":
                self.written[row.key] = row
