"""The `--out` folder, which remembers what we wrote so that nothing else is ever replaced."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.gradebook.entry import NO_COPY
from grader.messages import GraderError, Message
from grader.reports.page_names import PAGES
from grader.reports.writing import (
    STAGING_PREFIX,
    Batch,
    check_writable,
    digest,
    explained,
    first_free,
)

RESULTS = "results.json"
MARKS_CSV = "marks.csv"
MARKS_XLSX = "marks.xlsx"
INDEX = "index.html"
OVERRIDES = "overrides.csv"
STATE = "grader-state.json"
EDITED = "edited"
_OUR_NAMES = re.compile(rf"({PAGES}/)?[^/\\:]+\.(html|json|csv|xlsx|zip)")


@dataclass
class State:
    """grader-state.json. Later releases may add keys, and must go on reading these."""

    format: int = 1
    # The digests that each of our files may have: two while it is being replaced.
    files: dict[str, list[str]] = field(default_factory=dict)
    # By pupil, then exercise: the version of the copy that the reports show.
    versions: dict[str, dict[str, str]] = field(default_factory=dict)
    # By row of overrides.csv: the exercise and the version that it was written for.
    overrides: dict[str, list[str]] = field(default_factory=dict)
    # By Moodle identifier: the grades that we proposed, which we may therefore replace.
    moodle: dict[str, list[float]] = field(default_factory=dict)
    # By pupil: what their `exercise` cell has held with no other meaning than to name a copy.
    exercises: dict[str, list[str]] = field(default_factory=dict)
    # By pupil: the answers that the reports show as disputed. Then by row: those that it allows.
    disputed: dict[str, list[str]] = field(default_factory=dict)
    allowed: dict[str, list[str]] = field(default_factory=dict)
    # The rows that 0.1 applied, which keep the meaning that they had.
    first_release_rows: list[str] = field(default_factory=list)

    def encode(self) -> bytes:
        return json.dumps(vars(self)).encode()


def read_state(folder: Path) -> State:
    path = folder / STATE
    if not os.path.exists(path):
        return State()
    try:
        stored = json.loads(path.read_bytes())
        stored = {"exercises": {}, "disputed": {}, "allowed": {}} | stored
        stored = {"first_release_rows": list(stored["overrides"])} | stored
        state = State(**{key: stored[key] for key in vars(State())})
        if state.format == 1 and all(map(_OUR_NAMES.fullmatch, state.files)):
            return state
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise GraderError(Message("outputs.bad_state", path=path))


def check_free(folder: Path, names: Iterable[str], state: State) -> None:
    """Refuse names that are taken by someone else's files, or that cannot be written."""
    # On Windows and macOS, our `ana.html` also answers to `Ana.html`.
    ours = {name.casefold(): _path(folder, name) for name in state.files}
    for name in names:
        path = _path(folder, name)
        check_writable(path)
        twin = ours.get(name.casefold())
        if path.exists() and not (twin and twin.exists() and twin.samefile(path)):
            raise GraderError(Message("outputs.not_ours", path=path))


def replace_reports(
    batch: Batch, folder: Path, files: Iterable[tuple[str, Iterable[bytes]]], old: State, new: State
) -> list[Message]:
    """Put `files` in the place of the earlier reports. Any that was edited is kept aside."""
    for place in (folder, folder / PAGES, folder / EDITED):
        for leftover in place.glob(f"{STAGING_PREFIX}*"):  # From a run that was killed.
            shutil.rmtree(leftover, ignore_errors=True)
    staged = {name: batch.stage(_path(folder, name), chunks) for name, chunks in files}
    check_free(folder, staged, old)
    new.files = {name: [digest(path.read_bytes())] for name, path in staged.items()}

    # If the power fails halfway, the next run still knows both generations as ours.
    both = {name: old.files.get(name, []) + new.files.get(name, []) for name in old.files | staged}
    batch.write(folder / STATE, replace(old, files=both).encode())
    notices = []
    for name, digests in old.files.items():
        path = _path(folder, name)
        with explained(path):
            if not path.is_file():
                continue
            if digest(path.read_bytes()) not in digests:
                kept = first_free(folder / EDITED, f"{path.stem} (", f"){path.suffix}")
                kept.parent.mkdir(exist_ok=True)
                batch.move(path, kept)
                notices.append(Message("outputs.set_aside", name=name, path=kept))
            elif name not in staged:
                batch.remove(path)
    for name, source in staged.items():
        batch.move(source, _path(folder, name))
    batch.write(folder / STATE, new.encode())
    return notices


def pupils_left_out(old: State, new: State) -> list[str]:
    """Those who had a copy and have none, unless it has gone to another name."""
    before, after = (
        {pupil: {*own.values()} - {NO_COPY} for pupil, own in state.versions.items()}
        for state in (old, new)
    )
    moved = {version for pupil, own in after.items() for version in own - before.get(pupil, set())}
    return [pupil for pupil, own in before.items() if own - moved and not after.get(pupil)]


def _path(folder: Path, name: str) -> Path:
    """In UTF-8 on the disk, even under a locale that can't spell a pupil's name."""
    return folder / os.fsdecode(name.encode())
