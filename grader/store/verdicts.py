"""grader-verdicts.json: what the judges said of each copy, so that a late one runs alone."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from grader.course import Course
from grader.messages import GraderError
from grader.records import Verdict, Work
from grader.reports.writing import digest, write_durably
from grader.store.run_file import Encoder, decoder

VERDICTS = "grader-verdicts.json"


class Verdicts:
    """A verdict holds while the copy, the exercise and the tools are the same."""

    def __init__(self, folder: Path, course: Course, tools: Mapping[str, str]) -> None:
        self._path, self._course, self._tools = folder / VERDICTS, course, tools
        self._earlier: dict[str, tuple[Verdict, str]] = {}
        self._used: dict[str, tuple[Verdict, str]] = {}
        self._stamps: dict[str, str] = {}

    def read(self) -> None:
        from cattrs import BaseValidationError

        with suppress(OSError, ValueError, KeyError, TypeError, BaseValidationError):
            stored = json.loads(self._path.read_bytes())
            shape = dict[str, tuple[Verdict, str]]
            self._earlier = decoder(stored).structure(stored["verdicts"], shape)

    def recall(self, work: Work) -> tuple[Verdict, str] | None:
        return self._earlier.get(self._key(work))

    def keep(self, work: Work, verdict: Verdict, sandbox: str) -> None:
        self._used[self._key(work)] = verdict, sandbox

    def write(self) -> None:
        encoder = Encoder()
        parts = [f'{{"verdicts": {encoder.dump(self._used)}'.encode(), *encoder.ending()]
        with suppress(GraderError):  # Without it, the next run is only slower.
            write_durably(self._path, b"".join(parts))

    def _key(self, work: Work) -> str:
        if work.exercise not in self._stamps:
            exercise = self._course.exercise(work.exercise)
            own = (path for path in exercise.folder.rglob("*") if "__pycache__" not in path.parts)
            paths = sorted({*filter(Path.is_file, own), *exercise.files.values()})
            contents = [(path.name, digest(path.read_bytes())) for path in paths]
            self._stamps[work.exercise] = ascii((contents, self._tools))
        return digest(ascii((self._stamps[work.exercise], work)).encode())
