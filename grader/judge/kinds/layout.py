"""Brings a pupil's lines face to face with the teacher's, whatever their layout and names."""

import keyword
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from grader.source.starters import Line, renamed

_MOST_TOKENS = 3000  # Matching them takes a time that grows as their square.


def by_depth(lines: list[Line]) -> list[Line]:
    """With four spaces to a level. A line that falls between two levels goes to the nearer."""
    levels, found = [0], []
    for (indent, tokens), text in lines:
        if indent > levels[-1]:
            levels.append(indent)
        gaps = [abs(level - indent) for level in levels]
        depth = gaps.index(min(gaps))
        del levels[depth + 1 :]
        width = 4 * depth + 2 * (gaps.count(min(gaps)) - 1)  # Halfway, it stays an error.
        found.append(Line((width, tokens), " " * width + text.lstrip()))
    return found


def with_the_names_of(model: list[Line], lines: list[Line]) -> list[Line]:
    """Undoes the renaming of variables. One name stands for one, so the code does the same."""
    theirs, ours = ([token for line in side for token in line.key[1]] for side in (model, lines))
    lost, fresh = {*_bound(model)} - {*ours}, {*_bound(lines)} - {*theirs}
    if not lost or not fresh or len(ours) > _MOST_TOKENS:
        return lines
    masked = ["" if t in lost else t for t in theirs], ["" if t in fresh else t for t in ours]
    blocks = SequenceMatcher(None, *masked, autojunk=False).get_matching_blocks()
    pairs = Counter((ours[b + n], theirs[a + n]) for a, b, size in blocks for n in range(size))
    names: dict[str, str] = {}
    for (own, name), _ in pairs.most_common():
        if own in fresh and own not in names and name not in names.values():
            names[own] = name
    return [renamed(line, names) for line in lines]


def _bound(lines: list[Line]) -> Iterator[str]:
    """Parameters, and what loops and assignments name."""
    for (_, tokens), _ in lines:
        if tokens[0] == "def":
            targets = tokens[2:]
        elif tokens[0] == "for" and "in" in tokens:
            targets = tokens[1 : tokens.index("in") + 1]
        elif "=" in tokens and not keyword.iskeyword(tokens[0]):
            targets = tokens[: tokens.index("=") + 1]
        else:
            continue
        for name, following in pairwise(targets):
            if name.isidentifier() and following in (",", ")", ":", "=", "in"):
                yield name


def facing(starter: list[Line], answer: list[Line]) -> list[tuple[int, int]]:
    """The places of the lines that stand for each other: in order, and as alike as can be."""
    best: list[tuple[float, list[tuple[int, int]]]] = [(0.0, [])] * (len(answer) + 1)
    for old, handed in enumerate(starter):
        row = [best[0]]
        for new, own in enumerate(answer):
            score, pairs = best[new]
            paired = score + _likeness(handed, own), [*pairs, (old, new)]
            row.append(max(row[-1], best[new + 1], paired, key=lambda found: found[0]))
        best = row
    return best[-1][1]


def _likeness(handed: Line, own: Line) -> float:
    (indent, tokens), (own_indent, own_tokens) = handed.key, own.key
    kept = {*tokens} - {"."}  # A hole may become anything.
    share = len(kept & {*own_tokens}) / len(kept) if kept else 0.0
    return share + (handed.key == own.key) + (indent == own_indent) / 2
