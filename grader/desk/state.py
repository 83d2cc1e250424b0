"""What one launch holds in memory. No mark lives here."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader import api
from grader.course import Course
from grader.desk.shelf import Folder, folders_in, read_folder
from grader.desk.tasks import Task
from grader.desk.trash import discard
from grader.messages import GraderError, Message, explain
from grader.store.edits import Comment
from grader.store.ledger import Ledger

if TYPE_CHECKING:
    from grader.authoring.verify.verification import Verification

_IDLE_SECONDS = 20


@dataclass
class Desk:
    root: Path
    lang: str
    jobs: int | None = None
    sandbox: str = "auto"
    task: Task | None = None
    notices: list[Message] = field(default_factory=list)  # For the next page.
    verifications: dict[str, "Verification"] = field(default_factory=dict)
    site: tuple[Sequence[str], bytes] = ((), b"")  # The last one built: its exercises, its zip.
    # By question. A comment keeps its number, and so its key, even while no copy has it.
    banks: dict[tuple[Path, str], list[Comment]] = field(default_factory=dict)
    quitting: threading.Event = field(default_factory=threading.Event)
    last_visit: float = field(default_factory=time.monotonic)
    _paths: dict[str, Path] = field(default_factory=dict)
    _ledgers: dict[Path, Ledger] = field(default_factory=dict)
    _starting: threading.Lock = field(default_factory=threading.Lock)

    @property
    def course(self) -> Course:
        """Read afresh, since the teacher may be editing it."""
        return Course(self.root)

    @property
    def judging(self) -> dict[str, Any]:
        return {"course": self.root, "jobs": self.jobs, "sandbox": self.sandbox}

    @property
    def _is_working(self) -> bool:
        return bool(self.task and not self.task.finished.is_set())

    def folders(self) -> list[Folder]:
        found = folders_in(self.root)
        self._paths = {folder.key: folder.path for folder in found}
        return found

    def folder(self, key: str) -> Folder | None:
        if key not in self._paths:
            self.folders()
        path = self._paths.get(key)
        return read_folder(path) if path and path.is_dir() else None

    def ledger(self, folder: Folder) -> Ledger:
        return self._ledgers.setdefault(folder.path, Ledger(folder.path))

    def delete(self, title: str, *folders: Path) -> None:
        """To be called under `starting`. A later folder of the same name inherits nothing."""
        place = discard(self.root, *folders)
        self._ledgers = {path: it for path, it in self._ledgers.items() if path not in folders}
        self.banks = {key: bank for key, bank in self.banks.items() if key[0] not in folders}
        self.notices.append(Message("desk.deleted", title=title, path=place))

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Held while a task is prepared. Two at once would fight over the cores and the folder."""
        with self._starting:
            if self._is_working:
                raise GraderError(Message("desk.busy"))
            yield

    def refresh_when_idle(self) -> None:
        if time.monotonic() - self.last_visit > _IDLE_SECONDS and not self._is_working:
            self.last_visit = time.monotonic()
            self.refresh()

    def refresh(self) -> None:
        """Brings the reports on the disk up to the marks. A save doesn't wait for that."""
        for ledger in [*self._ledgers.values()]:
            if ledger.has_stale_reports:
                try:
                    api.report(ledger.out, tell=self.notices.append)
                except (GraderError, OSError) as error:
                    notice = Message("desk.stale_reports", cause=explain(error))
                    self.notices += [notice] * (notice not in self.notices)

    def close(self) -> None:
        if self.task:
            self.task.is_cancelled = True
            self.task.finished.wait(10)
        self.notices.clear()
        self.refresh()
