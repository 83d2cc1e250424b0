"""Writes generated files, and never over one that somebody has edited."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from grader.course import Exercise
from grader.handout.figures import figures_of
from grader.handout.leaks import refuse_leaks
from grader.handout.notebook import notebook
from grader.handout.script import script
from grader.handout.self_check import checked_questions, fixed_text, self_check
from grader.handout.stub import parts, statement
from grader.source.names import SELF_CHECK

MANIFEST = ".generated.json"


@dataclass
class Written:
    written: list[Path] = field(default_factory=list)
    edited: list[Path] = field(default_factory=list)  # Left as they are.


def pupil_files(exercises: Iterable[Exercise]) -> dict[str, bytes]:
    """Everything that pupils get, by relative path."""
    files: dict[str, bytes] = {}
    for exercise in exercises:
        name = exercise.name
        if exercise.is_a_document:
            refuse_leaks(exercise, parts(exercise))
        if exercise.prose and not exercise.is_notebook:
            text = f"{statement(exercise)}\n"
            files[f"{name}/{fixed_text(exercise)['statement_file']}"] = text.encode()
        for prose in exercise.prose:
            files |= {f"{name}/{path}": image for path, image in figures_of(prose).items()}
        files[f"{name}/{name}.py"] = script(exercise).encode()
        if checked := checked_questions(exercise):
            files[f"{name}/{SELF_CHECK}.py"] = f"{self_check(exercise, checked)}\n".encode()
        files[f"{name}/{name}.ipynb"] = notebook(exercise).encode()
        files |= {f"{name}/{data}": path.read_bytes() for data, path in exercise.files.items()}
    return files


def outdated(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    return [
        name for name, content in files.items() if _on_disk(folder / name) != _fingerprint(content)
    ]


def recorded(folder: Path) -> dict[str, str]:
    """The manifest remembers what we wrote, which tells an outdated file from an edited one."""
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def edited(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Among these files and those written earlier, the ones that hold somebody's changes."""
    known, fresh = recorded(folder), _fingerprints(files)
    return [
        name
        for name in sorted({*known, *fresh})
        if _on_disk(folder / name) not in (None, known.get(name), fresh.get(name))
    ]


def write_generated(folder: Path, files: Mapping[str, bytes]) -> Written:
    changed = edited(folder, files)
    ours = {name: content for name, content in files.items() if name not in changed}
    result = Written(edited=[folder / name for name in files if name in changed])
    for name in outdated(folder, ours):
        _replace(folder / name, ours[name])
        result.written.append(folder / name)
    _replace(folder / MANIFEST, manifest(ours, recorded(folder)))
    return result


def manifest(files: Mapping[str, bytes], earlier: Mapping[str, str]) -> bytes:
    entries = {**earlier, **_fingerprints(files)}
    return json.dumps(entries, indent=1, sort_keys=True).encode() + b"\n"


def _fingerprints(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: _fingerprint(content) for name, content in files.items()}


def _fingerprint(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]  # git may add the CRs.


def _on_disk(path: Path) -> str | None:
    return _fingerprint(path.read_bytes()) if path.exists() else None


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.part")
    partial.write_bytes(content)
    os.replace(partial, path)
