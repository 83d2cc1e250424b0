"""What a pupil's repository needs to run the public examples on each push."""

import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from grader.course import Exercise
from grader.handout.self_check import self_check, shown_examples
from grader.processes import PACKAGE
from grader.starter.files import rendered
from grader.starter.package import requirements

_ENTRY = ".grader/__main__.py"
_WORKFLOWS = {"github": ".github/workflows/exemples.yml", "gitlab": ".gitlab-ci.yml"}
_OUR_IMPORT = re.compile(r"^from grader\.(\w+)(?:\.| import )(\w+)", re.MULTILINE)
_SECONDS = 5


def repository_files(
    folder: Path, exercises: Iterable[Exercise], forges: Collection[str]
) -> dict[str, bytes]:
    """A folder that already has the runner keeps it current, with or without `forges`."""
    if not forges and not (folder / _ENTRY).exists():
        return {}
    files = {_WORKFLOWS[forge]: rendered(f"pupil/{forge}.yml") for forge in forges}
    files |= {
        "README.md": rendered("pupil/README.md"),
        ".gitignore": rendered("pupil/gitignore"),
        _ENTRY: rendered("pupil/main"),
    }
    _add_module("starter", "public_check", files)
    for exercise in exercises:
        files[f".grader/exercises/{exercise.name}.json"] = _description(exercise)
        if exercise.libraries:
            files[f"{exercise.name}/requirements.txt"] = requirements([exercise]).encode()
    return files


def _add_module(package: str, name: str, files: dict[str, bytes]) -> None:
    """With those that it imports, so that a pupil's work is loaded as it will be for its mark."""
    if f".grader/grader/{package}/{name}.py" in files:
        return
    source = (PACKAGE / package / f"{name}.py").read_bytes()
    files[".grader/grader/__init__.py"] = files[f".grader/grader/{package}/__init__.py"] = b""
    files[f".grader/grader/{package}/{name}.py"] = source
    for imported in _OUR_IMPORT.findall(source.decode()):
        _add_module(imported[0], imported[1], files)


def _description(exercise: Exercise) -> bytes:
    """Only what the stub already shows, and the other names that a question accepts."""
    checked = [q.name for q in exercise.questions if shown_examples(exercise, q.name)]
    description = {
        "questions": [
            {
                "name": q.name,
                "kind": q.kind,
                "aliases": q.aliases,
                "given_methods": q.given_methods,
                "starter": q.starter,
            }
            for q in exercise.questions
        ],
        "given": [(given.names, given.text) for given in exercise.given],
        "libraries": exercise.libraries,
        "checked": checked,
        "self_check": self_check(exercise, checked),
        "seconds": _SECONDS,
    }
    return json.dumps(description, indent=1).encode() + b"\n"
