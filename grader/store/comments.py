"""Rows that have a `line` are comments, which add up on a question with their points."""

from collections.abc import Iterable
from dataclasses import replace

from grader.gradebook.marks import Marked, MarkedCopy
from grader.reports.wording import Words
from grader.store.override_row import OverrideRow
from grader.store.partners import Said, Sayings

_LONGEST_QUOTE = 80


def add_up(comments: Iterable[tuple[Marked, str, Said]], sayings: Sayings, lang: str) -> None:
    """Joins them to the question's own row, so that every report shows them as one word."""
    seen: dict[tuple[Marked, str, str], OverrideRow] = {}
    for marked, name, said in comments:
        first = seen.setdefault((marked, name, said.row.key), said.row)
        if first is not said.row:
            if first.path == said.row.path:
                raise said.row.clash("twice", first)
            continue
        new = replace(said.override, comment=_worded(marked, said, Words(lang)))
        if present := sayings[marked].get(name):
            old = present.override
            changes = [c for c in (old.adjustment, new.adjustment) if c is not None]
            new = replace(
                old,
                adjustment=round(sum(changes), 9) if changes else None,
                comment="\n".join(filter(None, (old.comment, new.comment))),
                outdated=old.outdated or new.outdated,
            )
        sayings[marked][name] = replace(present or said, override=new)


def _worded(marked: Marked, said: Said, words: Words) -> str:
    text, points, number = said.override.comment, said.override.adjustment, said.row.line_number
    if points:
        text += f" ({'+' if points > 0 else '−'}{words.number(abs(points))})"
    source = marked.source if isinstance(marked, MarkedCopy) else None
    if not (number and source) or said.override.outdated:  # The line may have moved.
        return text
    lines = source.text.split("\n")
    if number > len(lines):
        raise said.row.error("line", text=said.row.line)
    place, code = words.render(source.place(number)).capitalize(), lines[number - 1].strip()
    return words.labelled(f"{place} ({code[:_LONGEST_QUOTE]})" if code else place, text)
