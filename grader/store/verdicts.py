"""What the judges said of each copy, kept in the results folder so that a late one runs alone."""

import json
from contextlib import suppress
from pathlib import Path

from grader.cache import sealed, unsealed
from grader.gradebook.marks import DISPUTED
from grader.messages import GraderError
from grader.records import Verdict, Work
from grader.reports.writing import digest, write_durably
from grader.store.run_file import RecordWriter, record_reader

VERDICTS = ".grader-verdicts"


class Verdicts:
    """A verdict holds while the copy and the stamp are the same. See judge/stamps.py."""

    def __init__(self, folder: Path, afresh: bool) -> None:
        self._path, self._afresh, self._stamp = folder / VERDICTS, afresh, b""
        self._earlier: dict[str, tuple[Verdict, str]] = {}
        self._used: dict[str, tuple[Verdict, str]] = {}

    def read(self, stamp: bytes) -> None:
        self._stamp = stamp
        if not self._afresh and (content := unsealed(self._path, stamp)):
            stored, shape = json.loads(content), dict[str, tuple[Verdict, str]]
            self._earlier = record_reader(stored).structure(stored["verdicts"], shape)

    def recall(self, work: Work) -> tuple[Verdict, str] | None:
        return self._earlier.get(_key(work)) if self._earlier else None

    def keep(self, work: Work, verdict: Verdict, sandbox: str) -> None:
        """A doubt may have come from a busy machine or a full disk, so that copy runs again."""
        if all(reason.key == DISPUTED for reason in verdict.review):
            self._used[_key(work)] = verdict, sandbox

    def write(self) -> None:
        if not self._used:
            return
        writer = RecordWriter()
        parts = [f'{{"verdicts": {writer.dump(self._used)}'.encode(), *writer.ending()]
        with suppress(GraderError, OSError):  # Without it, the next run is only slower.
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_durably(self._path, sealed(b"".join(parts), self._stamp))


def _key(work: Work) -> str:
    return digest(ascii(work).encode())
