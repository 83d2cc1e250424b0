"""What two copies share, in words and as lines to light."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grader.messages import Message
from grader.records import Likeness, Passage, Source
from grader.similarity.evidence import Comparison, Shared
from grader.source.traits import (
    COMMENT,
    KIND,
    LINE,
    MISTAKE,
    NAME,
    SHAPE,
    SPARE,
    WHOLE,
    trait,
    unpacked,
)

_WORTH_SHOWING, _UNUSUAL = 0.7, 1.5  # In nats.
_MOST_LINES, _MOST_NAMES, _LONGEST_NAME, _LONGEST_GAP = 120, 5, 40, 4


class Side(NamedTuple):
    source: Source
    traits: Sequence[bytes]


def likenesses(
    found: Comparison, questions: Sequence[str], sizes: Sequence[int], one: Side, two: Side
) -> tuple[Likeness, ...]:
    """The most unusual first."""
    parts = sorted(found.parts, key=lambda shared: -shared.evidence)
    shown = []
    for shared in parts[:1] + [s for s in parts[1:] if s.evidence >= _WORTH_SHOWING or s.own_words]:
        is_question = shared.part < len(questions)
        on_part = _on_answer(shared, one) if is_question else _on_rest(shared)
        reasons = *on_part, *_rarity(shared, sizes[shared.part] - 2, found.ring, is_question)
        passages = _passage(shared, one, is_question), _passage(shared, two, is_question)
        shown.append(Likeness(questions[shared.part] if is_question else "", reasons, passages))
    return tuple(shown)


def _on_answer(shared: Shared, side: Side) -> Iterator[Message]:
    kinds = {t & KIND for t in shared.weights}
    yield Message("similar.same_code" if WHOLE in kinds else "similar.close_code")
    unusual = {t for t, weight in shared.weights.items() if weight >= _UNUSUAL}
    words = dict.fromkeys(re.findall(r"\w+", side.source.text))
    if names := [word[:_LONGEST_NAME] for word in words if trait(NAME, word) in unusual]:
        yield Message("similar.names", names=", ".join(names[:_MOST_NAMES]))
    if any(t & KIND == MISTAKE for t in unusual):
        yield Message("similar.mistake")


def _on_rest(shared: Shared) -> Iterator[Message]:
    kinds = {t & KIND for t in _unusual(shared)}
    if COMMENT in kinds:
        yield Message("similar.comments")
    if SPARE in kinds:
        yield Message("similar.spare")


def _rarity(shared: Shared, rest: int, ring: int, is_question: bool) -> Iterator[Message]:
    if rest > ring and (is_question or not shared.others):
        key = "others_too" if shared.others else "nobody_else" if is_question else "nowhere_else"
        yield Message(f"similar.{key}", count=shared.others, total=rest - ring)
        if ring:
            yield Message("similar.ring_apart", count=ring)


def _unusual(shared: Shared) -> set[int]:
    least = min(_UNUSUAL, max(shared.weights.values()) / 2)
    return {t for t, weight in shared.weights.items() if weight >= least}


def _passage(shared: Shared, side: Side, is_question: bool) -> Passage:
    by_line: dict[int, list[int]] = defaultdict(list)
    for found, line in unpacked(side.traits[shared.part]):
        by_line[line].append(found)
    common = set(shared.weights) if is_question else _unusual(shared)
    lit = [line for line in sorted(by_line) if _is_shared(by_line[line], common)]
    lines = sorted(by_line) if is_question else lit
    gaps = (range(a, b) for a, b in pairwise(lines) if b - a <= _LONGEST_GAP and is_question)
    shown = sorted(set(lines).union(*gaps))[:_MOST_LINES]
    return Passage(tuple(shown), tuple(line for line in lit if line <= shown[-1]))


def _is_shared(traits: list[int], common: set[int]) -> bool:
    """Half of what the line says, or the line as it is written."""
    said = [t in common for t in traits if t & KIND in (SHAPE, COMMENT, SPARE)]
    if said and 2 * sum(said) >= len(said):
        return True
    return any(t in common for t in traits if t & KIND == LINE)
