"""How many copies of one exercise have each trait, and which copies are worth comparing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest
from itertools import pairwise
from math import log
from typing import NamedTuple

from grader.source.traits import KIND, LINE, NAME, SHAPE, WHOLE

Traits = Sequence[Collection[int]]  # Those of each question, then those of the rest of the copy.

# A small class says little, so three imaginary copies join it, of which this share has any trait.
_IMAGINARY, _USUAL = 3, 0.15
_OBVIOUS = 0.4  # The share of a class that may be expected to write what the reference does.
# These bound the work for each copy, whatever the size of the class.
_MOST_VISITS, _MOST_NEIGHBOURS = 400, 5


class Mass(NamedTuple):
    """How much an answer has to share."""

    shape: float
    surface: float  # Its names, and its lines as they are written.


def _mass(traits: Collection[int], weights: dict[int, float]) -> Mass:
    totals = [0.0] * (KIND + 1)
    for trait in traits:
        totals[trait & KIND] += weights[trait]
    return Mass(totals[SHAPE], totals[LINE] + totals[NAME])


class Census:
    def __init__(
        self, copies: Sequence[Traits], reference: Traits, texts: Sequence[object]
    ) -> None:
        """`texts` are equal for copies that are the same to the letter."""
        self.texts = texts
        self.copies, self._reference = copies, [set(traits) for traits in reference]
        self.counts: list[Counter[int]] = [Counter() for _ in reference]
        for copy in copies:
            for counts, traits in zip(self.counts, copy, strict=True):
                counts.update(traits)
        # Only those who answered a question could have written the same.
        self.sizes = [sum(bool(copy[part]) for copy in copies) for part in range(len(reference))]
        self.sizes[-1] = len(copies)
        self.weights = [
            {trait: self.weight(part, trait, count) for trait, count in counts.items()}
            for part, counts in enumerate(self.counts)
        ]
        self.masses = [list(map(_mass, copy, self.weights)) for copy in copies]

    def weight(self, part: int, trait: int, count: int) -> float:
        """The surprise, in nats, that two copies have a trait which `count` have in all."""
        others = max(0, self.sizes[part] - 2)
        share = (max(0, count - 2) + _IMAGINARY * _USUAL) / (others + _IMAGINARY)
        return -log(max(share, _OBVIOUS) if trait in self._reference[part] else share)

    def neighbours(self) -> list[list[int]]:
        """For each copy, the few with which it shares the most of its rarest traits."""
        holders: dict[int, list[int]] = defaultdict(list)
        for index, copy in enumerate(self.copies):
            for key in self._keys(copy):
                holders[key].append(index)
        found = []
        for index, copy in enumerate(self.copies):
            votes: dict[int, float] = defaultdict(float)
            visits = 0
            for group in sorted((holders[key] for key in self._keys(copy)), key=len):
                if (visits := visits + len(group)) > _MOST_VISITS:
                    break
                vote = 1 / len(group)
                for other in group:
                    votes[other] += vote
            votes.pop(index, None)
            found.append(nlargest(_MOST_NEIGHBOURS, sorted(votes), key=votes.__getitem__))
        return found

    def _keys(self, copy: Traits) -> Iterator[int]:
        wholes = []
        for part, (counts, traits) in enumerate(zip(self.counts, copy, strict=True)):
            yield from (part << 32 | t for t in traits if 1 < counts[t] <= _MOST_VISITS)
            wholes += [t for t in traits if t & KIND == WHOLE]
        # In a large class each answer may be common, and their combination rare.
        yield from (-(one << 32 | two) for one, two in pairwise(wholes))
        yield -sum(wholes)
