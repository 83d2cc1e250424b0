"""grader-run.json: all that the reports are made from, so that no copy has to run again.

A record is stored under its fields' names. A new field needs a default, for earlier files.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.messages import LANGUAGES, GraderError, Message, catalogue
from grader.records import Run
from grader.reports.writing import digest
from grader.store import RUN as RUN
from grader.store.settings import Settings

if TYPE_CHECKING:
    from cattrs import Converter


class RecordWriter:
    """Writes records as JSON. A file that many pupils handed in is stored once, in the ending."""

    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}
        self._wordings: dict[str, dict[str, str]] = {}
        self.dump = json.JSONEncoder(default=self._plain).encode

    def _plain(self, value: Any) -> object:
        if isinstance(value, Message):
            self._wordings[value.key] = _wording(value.key)
            return {"key": value.key, "params": {k: _parameter(v) for k, v in value.params}}
        if isinstance(value, bytes):
            self._files[name := digest(value)] = value
            return name
        if is_dataclass(value):
            return {field.name: getattr(value, field.name) for field in fields(value)}
        return str(value) if isinstance(value, Path) else dict(value)

    def ending(self) -> Iterator[bytes]:
        yield f', "wordings": {self.dump(self._wordings)}, "files": {{'.encode()
        for index, (name, data) in enumerate(self._files.items()):
            yield f'{"," if index else ""}\n"{name}": "{b64encode(data).decode()}"'.encode()
        yield b"}}\n"


def encode(run: Run, settings: Settings) -> Iterator[bytes]:
    """One line a copy."""
    writer = RecordWriter()
    dump = writer.dump
    bare = replace(run, intake=replace(run.intake, submissions=()), results=())
    yield f'{{"format": 1, "settings": {dump(settings)}, "run": {dump(bare)}, "results": ['.encode()
    for index, result in enumerate(run.results):
        yield f"{',' if index else ''}\n{dump(result)}".encode()
    yield b"\n]"
    yield from writer.ending()


def read_run(folder: Path) -> tuple[Run, Settings]:
    from cattrs import BaseValidationError

    path = folder / RUN
    if not path.is_file():
        raise GraderError(Message("outputs.no_run", path=folder))
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] == 1:
            return _decode(stored)
    except (ValueError, KeyError, TypeError, BaseValidationError):
        pass
    raise GraderError(Message("outputs.bad_run", path=path))


def record_reader(stored: dict[str, Any]) -> "Converter":
    """For the records of a file that a `RecordWriter` ended."""
    from cattrs import Converter

    files = {name: b64decode(text) for name, text in stored["files"].items()}
    reworded = {key: old for key, old in stored["wordings"].items() if old != _wording(key)}

    def message(data: dict[str, Any], _: object = None) -> Message:
        params = {k: message(v) if isinstance(v, dict) else v for k, v in data["params"].items()}
        found = Message(data["key"], **params)
        if old := reworded.get(found.key):  # By a later release: the run keeps its own words.
            texts = {lang: found.fill(old[lang], lang) for lang in LANGUAGES}
            return Message("outputs.as_saved", **texts)
        return found

    converter = Converter()
    converter.register_structure_hook(Message, message)
    converter.register_structure_hook(bytes, lambda name, _: files[name])
    return converter


def _decode(stored: dict[str, Any]) -> tuple[Run, Settings]:
    converter = record_reader(stored)
    run = converter.structure({**stored["run"], "results": stored["results"]}, Run)
    intake = replace(run.intake, submissions=tuple(result.submission for result in run.results))
    return replace(run, intake=intake), converter.structure(stored["settings"], Settings)


def _parameter(value: object) -> object:
    return value if isinstance(value, Message | str | int | float) else str(value)


def _wording(key: str) -> dict[str, str]:
    area, name = key.split(".", 1)
    try:
        return {lang: catalogue(lang, area)[name] for lang in LANGUAGES}
    except (KeyError, OSError):
        return {}
