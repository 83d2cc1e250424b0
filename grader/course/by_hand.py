"""Reads the questions that the teacher marks: written answers, and criteria on the code."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from grader.course.exercise import HandQuestion
from grader.course.markers import MarkedSource, Markers, at
from grader.text import parse_number

_HEAD = re.compile(r"(\w+)\s+(\S+)\s*(.*)")


def written_questions(marked: MarkedSource, path: Path) -> Iterator[HandQuestion]:
    """The comments below the marker are the teacher's own answer."""
    for lines, text in marked.written.items():
        name, points, prompt = _head(text, "written", path, lines.start)
        notes = (line.strip()[1:] for line in marked.lines[lines.start : lines.stop - 1])
        yield HandQuestion(
            name, lines.start, points, prompt, textwrap.dedent("\n".join(notes)).strip()
        )


def criteria_on(question: str, markers: Markers, path: Path) -> Iterator[HandQuestion]:
    for text in markers.texts.get("criterion", ()):
        name, points, prompt = _head(text, "criterion", path, markers.line)
        yield HandQuestion(name, markers.line, points, prompt, about=question)


def _head(text: str, word: str, path: Path, line: int) -> tuple[str, float, str]:
    head = _HEAD.fullmatch(text)
    if not head or (points := parse_number(head[2]) or 0) <= 0:
        raise at(path, line, "document.bad_head", word=word)
    return head[1], points, head[3]
