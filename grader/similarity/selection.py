"""Which pairs stand out from their class."""

from collections.abc import Iterator
from math import inf, log
from statistics import median_high, median_low

from grader.similarity.census import Census
from grader.similarity.evidence import Comparison, compare
from grader.source.traits import KIND, SHAPE

_FEWEST_PAIRS, _SMALLEST_SAMPLE, _MOST_RAISED = 400, 8, 8.0
# Under this many traits, about twenty lines, honest copies are often the same from end to end.
_SHORT, _FOR_SHORTNESS = 90, 6.0
_CLOSE, _LARGEST_RING = 0.75, 12


def comparisons(census: Census) -> Iterator[tuple[int, int, Comparison]]:
    """The pairs that are worth a look."""
    size = len(census.copies)
    pairs = {(min(a, b), max(a, b)) for a, near in enumerate(census.neighbours()) for b in near}
    close = [{index} for index in range(size)]
    best, kept = [-inf] * size, {}
    for a, b in sorted(pairs):
        _, evidence, _, overlap = compare(census, a, b)
        best[a], best[b] = max(best[a], evidence), max(best[b], evidence)
        if overlap >= _CLOSE:
            close[a].add(b)
            close[b].add(a)
        if overlap >= _CLOSE or evidence > 0:
            kept[a, b] = evidence
    least = _threshold(census, best)
    for (a, b), evidence in kept.items():
        ring = _ring(close, a, b)
        is_identical = census.texts[a] == census.texts[b]
        if ring or is_identical or evidence >= least:
            found = compare(census, a, b, ring)
            # However plain the code, two pupils don't type it alike down to a comment of their own.
            if is_identical and any(shared.own_words > 1 for shared in found.parts):
                found = found._replace(evidence=max(found.evidence, least))
            if found.evidence >= least:
                yield a, b, found


def _threshold(census: Census, best: list[float]) -> float:
    """The more pairs, the more coincidences; and more again where most copies have a near twin."""
    size = len(best)
    least = log(max(_FEWEST_PAIRS, size * (size - 1) / 2))
    if size >= _SMALLEST_SAMPLE:
        least = min(max(least, median_low(best) + log(size)), least + _MOST_RAISED)
    lengths = (sum(t & KIND == SHAPE for part in copy for t in part) for copy in census.copies)
    return least + _FOR_SHORTNESS * max(0.0, 1 - median_high(lengths) / _SHORT)


def _ring(close: list[set[int]], a: int, b: int) -> list[int]:
    """A few copies that are all close make one another's code look common."""
    largest = min(_LARGEST_RING, max(3, len(close) // 3))
    if b not in close[a] or len(close[a]) > largest or len(close[b]) > largest:
        return []
    ring = set().union(*(close[member] for member in close[a] | close[b]))
    return sorted(ring - {a, b}) if len(ring) <= largest else []
