"""Styled lines of text, and how they reach a terminal or a log."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from typing import TextIO

from grader.records import CopyStatus
from grader.reports.harmless import plain, visible

Line = list[tuple[str, str]]  # Pieces of text, each with its Rich style.
BLANK: Line = []
STATUS_STYLES = {CopyStatus.GRADED: "bold", CopyStatus.REVIEW: "yellow", CopyStatus.MISSING: "dim"}
SHARE_STYLES = {"full": "green", "some": "yellow", "none": "red"}
_FRENCH_SPACE = re.compile(r"(?<=«) | (?=[»:;?!](?:\W|$))")  # A line never breaks there.


def encodable(text: str, stream: TextIO) -> str:
    encoding = stream.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def show(lines: Iterable[Line], stream: TextIO) -> None:
    if not stream.isatty():
        text = "".join("".join(piece for piece, _ in line).rstrip() + "\n" for line in lines)
        stream.write(encodable(plain(text), stream))
        stream.flush()
        return
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    segments = (
        Segment(encodable(plain(piece), stream), Style.parse(style) if style else None)
        for line in lines
        for piece, style in [*line, ("\n", "")]
    )
    Console(file=stream).print(Segments(segments), crop=False, end="")


def paragraph(text: str, style: str = "", first: str = "", indent: int = 0) -> Iterator[Line]:
    """Prose, wrapped between words only, so that a path or a command can be copied whole."""
    margin = " " * (indent + len(first))
    lead = " " * indent + first
    room = max(20, line_width() - len(margin))
    for part in _FRENCH_SPACE.sub("\0", visible(text)).split("\n"):
        for line in textwrap.wrap(part, room, break_long_words=False, break_on_hyphens=False):
            yield [(lead + line.replace("\0", " "), style)]
            lead = margin


def line_width() -> int:
    return min(shutil.get_terminal_size().columns, 120) - 1
