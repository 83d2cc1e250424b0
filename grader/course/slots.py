"""Finds what a pupil wrote under an answer's label, wherever its cell has gone."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from grader.messages import LANGUAGES, catalogue
from grader.records import Source
from grader.text import squash

_LABEL = re.compile(
    r"[\s#*_>]*+(?:r[ée]\u0301?ponse|answer) *+\( *+([^()]{1,90}+)\)[ \xa0*_]*+:?[*_]*+(.*+)", re.I
)
_QUOTES = re.compile("\"\"\"|'''")


@dataclass(frozen=True)
class Row:
    """One line of a copy."""

    text: str
    cell: int
    is_code: bool

    @property
    def is_comment(self) -> bool:
        return self.is_code and self.text.lstrip().startswith("#")

    @property
    def words(self) -> str:
        """Less what makes it a comment or a string, and our own invitation to write."""
        text = self.text
        for lang in LANGUAGES:
            invitation = catalogue(lang, "handout")["write_here"]
            text = text.replace(f"*{invitation}*", "").replace(invitation, "")
        return (_QUOTES.sub("", text.lstrip("# \t")) if self.is_code else text).rstrip()


@dataclass
class Slot:
    name: str
    start: int  # Its label's row.
    stop: int
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def rows_of(source: Source) -> list[Row]:
    numbers = source.cell_numbers or range(1, len(source.cells) + 1)
    cells = [(number, text, True) for number, text in zip(numbers, source.cells, strict=True)]
    cells += [(number, text, False) for number, text in source.prose]
    return [
        Row(line, n, is_code) for n, text, is_code in sorted(cells) for line in text.split("\n")
    ]


def slots_in(rows: list[Row], names: Collection[str]) -> Iterator[Slot]:
    """In a text, one reaches to the cell's end; in code, to the first line that is no comment."""
    known = {squash(name): name for name in names}
    labels = {
        index: (known[squash(label[1])], label[2])
        for index, row in enumerate(rows)
        if (label := _LABEL.match(row.text)) and squash(label[1]) in known
    }
    for start, (name, rest) in labels.items():
        first = rows[start]
        slot = Slot(name, start, start + 1, [Row(rest, first.cell, first.is_code).words])
        while slot.stop < len(rows) and slot.stop not in labels:
            row = rows[slot.stop]
            if row.cell != first.cell or (row.is_code and not row.is_comment):
                break
            slot.lines.append(row.words)
            slot.stop += 1
        yield slot


def labelled_answers(source: Source, names: Collection[str]) -> set[tuple[str, str]]:
    """Each name with a text that stands under its label."""
    slots = slots_in(rows_of(source), names) if names else ()
    return {(slot.name, slot.text) for slot in slots if slot.text}
