"""A results folder held open: its gradebook as the disk has it now, and changes to its marks.

A change is tried on the gradebook, then written to overrides.csv, and only then counts.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import RLock

from grader.messages import GraderError, Message
from grader.records import Run
from grader.reports.wording import Words
from grader.reports.writing import digest
from grader.store import folder, overrides_csv
from grader.store.delivery import locked
from grader.store.history import HISTORY, History, Step
from grader.store.override_row import OverrideRow
from grader.store.overrides_edit import edited, write_table
from grader.store.run_file import RUN, read_run
from grader.store.settings import Settings
from grader.store.snapshot import Snapshot
from grader.tables import Table, delimiter_for, read_table
from grader.text import fold


class Ledger:
    def __init__(self, out: Path) -> None:
        self.out, self._path = out, out / folder.OVERRIDES
        self._history = History(out / HISTORY)
        self._turn = RLock()
        self._run: tuple[str, Run, Settings] | None = None
        self._seen: tuple[object, Snapshot] | None = None
        self._drift: tuple[object, Step] = None, Step()

    def read(self) -> Snapshot:
        seen = self._seen
        if seen and seen[0] == self._stamp():
            return seen[1]
        with self._held():
            stamp = self._stamp()
            run, settings = self.saved()
            rows = overrides_csv.read_rows(self.out, run.intake)
            self._seen = stamp, Snapshot.of(run, settings, rows, folder.read_state(self.out))
            return self._seen[1]

    def saved(self) -> tuple[Run, Settings]:
        """The run alone, which can be read while overrides.csv has a fault."""
        with self._held():
            path = self.out / RUN
            edition = digest(path.read_bytes()) if path.is_file() else ""
            if not self._run or self._run[0] != edition:
                self._run = edition, *read_run(self.out)
            return self._run[1:]

    @property
    def last_step(self) -> Step | None:
        with self._turn:
            self._history.catch_up()
            return self._history.steps[-1] if self._history.steps else None

    @property
    def called_fine(self) -> frozenset[str]:
        with self._turn:
            self._history.catch_up()
            return frozenset(key for step in self._history.steps for key in step.fine)

    def change(self, make: Callable[[Snapshot], Step], page: str = "") -> Step:
        """`make` sees the marks as they are, with nobody else able to change them."""
        with self._held():
            stamp = self._stamp()
            step = replace(make(self.read()), page=page)
            self._write(step, stamp)
            if step.removed or step.added or step.ruling or step.fine:
                self._history.record("do", step)
            return step

    def undo(self) -> Step | None:
        with self._held():
            if (step := self.last_step) is None:
                return None
            stamp, (run, _) = self._stamp(), self.saved()
            present = {r.key: r for r in overrides_csv.read_rows(self.out, run.intake)}
            if not all(row.key in present for row in step.added):
                self._history.record("skip", Step())
                raise GraderError(Message("outputs.cannot_undo"))
            inverse = replace(step.inverse, removed=tuple(present[row.key] for row in step.added))
            self._write(inverse, stamp)
            self._history.record("undo", inverse)
            return step

    def take_back(self, step: Step) -> None:
        """For a step whose grading has failed. Marks may have been given meanwhile."""
        with self._held():
            last = self.last_step
            if last and last.ruling == step.ruling and _keys(last.added) == _keys(step.added):
                self.undo()
            elif step.added:
                stamp = self._stamp()
                present = overrides_csv.read_rows(self.out, self.saved()[0].intake)
                rows = tuple(row for row in present if row.key in _keys(step.added))
                self._write(inverse := replace(step.inverse, removed=rows), stamp)
                self._history.record("do", inverse)

    def drift(self, now: Snapshot) -> Step:
        """What would mend the file, if an older version of it was saved over our changes."""
        with self._turn:
            self._history.catch_up()
            history = self._history
            if self._drift[0] is not now:
                back = tuple(r for r in now.rows if r.says_something and r.key in history.retired)
                absent = [row for key, row in history.written.items() if key not in now.keys]
                if absent:  # A row that the teacher has reworded or given other points is not lost.
                    theirs = now.keys - history.written.keys() - history.retired
                    reworded = {_slot(row) for row in now.rows if row.key in theirs}
                    absent = [row for row in absent if _slot(row) not in reworded]
                self._drift = now, Step(back, tuple(absent))
            return self._drift[1]

    def accept_drift(self) -> None:
        with self._held():
            self._history.record("accept", self.drift(self.read()).inverse)
            self._drift = None, Step()

    @property
    def has_stale_reports(self) -> bool:
        """Whether a step was taken since they were written."""
        with suppress(OSError):
            written, stepped = ((self.out / name).stat() for name in (folder.RESULTS, HISTORY))
            return stepped.st_mtime_ns >= written.st_mtime_ns
        return False

    @contextmanager
    def _held(self) -> Iterator[None]:
        with locked(self.out), self._turn:
            yield

    def _stamp(self) -> tuple[object, ...]:
        """The marks go by their contents: a USB key keeps time to two seconds."""
        try:
            paths = (self.out / name for name in (RUN, folder.STATE))
            ours = (path.stat() for path in paths if path.exists())
            files = tuple((s.st_mtime_ns, s.st_size, s.st_ino) for s in ours)
            return files, *(
                (path.name, digest(path.read_bytes())) for path in overrides_csv.tables_in(self.out)
            )
        except OSError:
            return (object(),)

    def _after(self, table: Table, before: Snapshot | None) -> Snapshot:
        run, settings = (before.book.run, before.settings) if before else self.saved()
        rows = overrides_csv.read_rows(self.out, run.intake, {self._path: table})
        if before:
            return before.with_rows(rows)
        return Snapshot.of(run, settings, rows, folder.read_state(self.out))

    def _write(self, step: Step, stamp: tuple[object, ...]) -> None:
        """`stamp` is from before its rows were read: a spreadsheet doesn't wait for our lock."""
        if not (step.removed or step.added):
            return
        for row in step.removed:
            if row.path != self._path:
                raise row.error("not_csv")
        before = self._seen[1] if self._seen and self._seen[0] == stamp else None
        lang = (before.settings if before else self.saved()[1]).lang
        blank = Table([], delimiter_for(lang))
        table = read_table(self._path) if self._path.exists() else blank
        table = edited(table, step.removed, step.added, Words(lang))
        # A copy has to be graded as its new exercise before that row can apply.
        after = None if step.needs_grading else self._after(table, before)
        if self._stamp() != stamp:
            raise GraderError(Message("outputs.saved_meanwhile", path=self._path))
        write_table(self._path, table)
        self._seen = (self._stamp(), after) if after else None


def _slot(row: OverrideRow) -> tuple[str, str, str]:
    return fold(row.student), fold(row.question), fold(row.line)


def _keys(rows: Sequence[OverrideRow]) -> set[str]:
    return {row.key for row in rows}
