"""Adds a test to an exercise's checks.py, and takes it back."""

from pathlib import Path

from grader.messages import GraderError, Message
from grader.reports.writing import explained, write_durably


def add_check(path: Path, line: str) -> None:
    text = _read(path)
    ending = b"\r\n" if b"\r\n" in text else b"\n"
    if line.encode() not in text.splitlines():
        write_durably(path, text.rstrip() + ending * 3 + line.encode() + ending)


def remove_check(path: Path, line: str) -> None:
    lines = _read(path).splitlines(keepends=True)
    kept = [other for other in lines if other.rstrip() != line.encode()]
    if len(kept) == len(lines):
        raise GraderError(Message("desk.check_gone", path=path))
    while kept and not kept[-1].strip():
        kept.pop()
    write_durably(path, b"".join(kept))


def _read(path: Path) -> bytes:
    with explained(path):
        return path.read_bytes() if path.exists() else b""
