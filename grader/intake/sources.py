"""A script's or a notebook's bytes as a `Source`. Nothing here parses Python."""

import re
import sys
from json import JSONDecodeError
from typing import Any, NamedTuple

from grader.intake import limits
from grader.messages import GraderError, Message
from grader.records import Source
from grader.text import decode, plain_newlines, squash

_SIGNATURES = {
    b"%PDF-": "PDF",
    b"PK\3\4": "zip, Word, LibreOffice",
    b"{\\rtf": "RTF",
    b"\x89PNG": "PNG",
    b"\xff\xd8\xff": "JPEG",
    b"version https://git-lfs": "Git LFS",
}
_HTML = re.compile(r"\s*+<(?:!doctype|!--|\?xml|html|head|body|meta|div)", re.IGNORECASE)
_NOTEBOOK = re.compile(r'\s*+\{\s*+"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"')
_PYTHON = re.compile(r"^(?:>>> )?(?:def|class) \w", re.MULTILINE)


class _Cell(NamedTuple):
    is_code: bool
    text: str
    run_count: int | None


def defines_something(text: str) -> bool:
    return _PYTHON.search(text) is not None


def read_source(name: str, data: bytes) -> Source:
    """Raises `GraderError` with the file's name and the cause."""
    try:
        return read_with_prose(name, data)[0]
    except GraderError as error:
        raise GraderError(Message("intake.about", file=name, cause=error.message)) from None


def read_with_prose(name: str, data: bytes) -> tuple[Source, dict[int, str]]:
    """The code, and a notebook's other cells by their number. The content outranks the name."""
    text = _text(data)
    is_notebook = _NOTEBOOK.match(text) or (
        ".ipynb" in name.lower() and text.strip() and not defines_something(text)
    )
    if not is_notebook:
        source, prose = Source(name, (text.removesuffix("\x1a"),)), {}
    else:
        cells = dict(enumerate(_cells(text), 1))
        code = {number: cell for number, cell in cells.items() if cell.is_code}
        prose = {number: cell.text for number, cell in cells.items() if not cell.is_code}
        texts = tuple(cell.text for cell in code.values())
        counts = tuple(cell.run_count for cell in code.values())
        source = Source(name, texts, tuple(code), counts, tuple(prose.items()))
    if len(source.text) > limits.CODE_BYTES:
        raise GraderError(Message("intake.code_too_long", limit=limits.CODE_BYTES // limits.MB))
    return source, prose


def _text(data: bytes) -> str:
    if len(data) > limits.NOTEBOOK_BYTES:
        raise GraderError(Message("intake.file_too_big", limit=limits.NOTEBOOK_BYTES // limits.MB))
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise GraderError(Message("intake.other_format", kind=kind))
    text = decode(data)
    if text is None or "\0" in text:
        raise GraderError(Message("intake.not_text"))
    if _HTML.match(text):
        raise GraderError(Message("intake.other_format", kind="HTML"))
    return text


def _cells(text: str) -> list[_Cell]:
    from nbformat import convert, reader  # Slow to import, and a class of scripts needs none.

    if text.count("{") + text.count("[") > limits.NOTEBOOK_ITEMS:
        raise GraderError(Message("intake.notebook_too_complex"))
    try:
        # Not `nbformat.reads`, which validates: platforms and pupils break the schema all the time.
        stored = reader.reads(text, strict=False, object_hook=_essentials)  # type: ignore[no-untyped-call]
        return [_cell(cell) for cell in convert(stored, 4).cells]  # type: ignore[no-untyped-call]
    except Exception as error:  # nbformat raises whatever a wrong shape leads to.
        if isinstance(cause := error.__cause__, JSONDecodeError):
            raise GraderError(Message("intake.notebook_damaged", line=cause.lineno)) from None
        raise GraderError(Message("intake.not_a_notebook")) from None


def _essentials(item: dict[str, Any]) -> dict[str, Any]:
    """A notebook or a cell with only what grading reads: damage to the rest costs nothing."""
    if "cells" in item:
        return {"nbformat": 4, "metadata": {}, "cells": item["cells"]}
    if "worksheets" in item:
        return {"nbformat": 3, "metadata": {}, "worksheets": item["worksheets"]}
    text = item.get("source") or item.get("input") or ""  # Format 3 says `input` for code.
    kind = item.get("cell_type") or ""
    count = item.get("execution_count", item.get("prompt_number"))
    counts = {"execution_count": count, "prompt_number": count}
    return {
        "cell_type": kind,
        "source": text,
        "input": text,
        "metadata": {},
        "outputs": [],
    } | counts


def _cell(cell: dict[str, Any]) -> _Cell:
    # JSON can spell half a character, which could not be written to any file.
    text = cell["source"].encode("utf-8", "replace").decode("utf-8")
    is_code = squash(cell["cell_type"]) not in ("markdown", "raw", "heading")
    count = cell.get("execution_count")
    # Interned, the handout's cells are held once for the whole class.
    text = sys.intern(plain_newlines(text))
    return _Cell(is_code, text, count if type(count) is int and count >= 0 else None)
