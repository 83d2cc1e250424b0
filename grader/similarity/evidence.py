"""How unusual it is that two copies have so much in common. docs/similarity.md has the reasons.

Evidence is the logarithm of a rough ratio: how much likelier with a common origin than without.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import exp, log, sqrt
from typing import NamedTuple

from grader.similarity.census import Census
from grader.source.traits import COMMENT, KIND, LINE, MISTAKE, NAME, SHAPE, SPARE, WHOLE

# An answer's traits go together, so it is the root of their total weight that counts, times this.
_WORTH = {SHAPE: 0.35, LINE: 0.3, NAME: 0.8, MISTAKE: 0.7, SPARE: 0.5}
_UNLIKE = 0.3  # Below this share of common code, two answers have nothing to do with each other.
_INEXACT = 0.5
_INVENTION_WORTH, _VARIANT = 0.1, 45.0
_AMPLE = 8.0  # Past this, one question adds little: its answer may come from a book.
_SHARES_COPIED = (0.3, 0.9)  # Of the questions, by one who copies some, or nearly all.
# The first few words of a comment may be a stock phrase.
_WORD_WORTH, _STOCK_PHRASE, _MOST_FOR_COMMENTS, _MOST_SPARE = 0.3, 15.0, 30.0, 60.0


class Shared(NamedTuple):
    """What two copies have in common in one question, or in the rest."""

    part: int
    weights: dict[int, float]
    others: int  # The other copies that have even the rarest of it.
    evidence: float
    own_words: int = 0  # In comments, and in no other copy's.


class Comparison(NamedTuple):
    parts: list[Shared]
    evidence: float
    ring: int  # How many other copies, all close to these two, were left out of the counts.
    overlap: float  # The share of their code that they have in common, the rarest counting most.


def compare(census: Census, a: int, b: int, ring: Sequence[int] = ()) -> Comparison:
    """The copies of `ring` are not counted among those who wrote the same."""
    parts, ratios, counted = [], [], set[int]()
    common = total = 0.0
    *questions, rest = range(len(census.counts))
    for part in questions:
        one, two = census.masses[a][part], census.masses[b][part]
        # Padding swells one side only, so the larger side counts for less.
        total += (whole := 0.75 * min(one.shape, two.shape) + 0.25 * max(one.shape, two.shape))
        if not (one.shape and two.shape):
            continue
        traits = set(census.copies[a][part]).intersection(census.copies[b][part])
        usual = census.weights[part]
        common += (mass := sum([usual[t] for t in traits if t & KIND == SHAPE]))
        if (likeness := (mass / whole - _UNLIKE) / (1 - _UNLIKE)) <= 0:
            ratios.append(0.0)
            continue
        surface = min(one.surface, two.surface)
        parts.append(_question(census, part, traits, ring, likeness, surface, counted))
        ratios.append(exp(parts[-1].evidence))
        counted |= traits
    overlap = common / total if total else 0.0
    low, high = sorted(sum(log(1 - s + s * ratio) for ratio in ratios) for s in _SHARES_COPIED)
    evidence = high + log((1 + exp(low - high)) / 2)
    if traits := set(census.copies[a][rest]).intersection(census.copies[b][rest]):
        parts.append(_rest(census, rest, traits, ring, overlap))
        evidence += parts[-1].evidence
    return Comparison(parts, evidence, len(ring), overlap)


def _weighed(
    census: Census, part: int, traits: set[int], ring: Sequence[int]
) -> tuple[dict[int, float], Mapping[int, int]]:
    """Each trait's weight, and how many copies have it."""
    counts, weights = census.counts[part], census.weights[part]
    if not ring:
        return {t: weights[t] for t in traits}, counts
    theirs = Counter(t for member in ring for t in census.copies[member][part])
    fewer = {t: counts[t] - theirs[t] for t in traits}
    return {t: census.weight(part, t, count) for t, count in fewer.items()}, fewer


def _question(
    census: Census,
    part: int,
    traits: set[int],
    ring: Sequence[int],
    likeness: float,
    surface: float,
    counted: set[int],
) -> Shared:
    weights, counts = _weighed(census, part, traits, ring)
    totals, fresh = [0.0] * (KIND + 1), [0.0] * (KIND + 1)
    for trait, weight in weights.items():
        totals[trait & KIND] += weight
        if trait not in counted:  # A habit or a helper counts once, wherever it comes back.
            fresh[trait & KIND] += weight
    shapes = [t for t in traits if t & KIND <= WHOLE]
    others = min(map(counts.__getitem__, shapes)) - 2
    # Length adds less to the surprise once the class has shown that others write the same.
    length = _WORTH[SHAPE] * sqrt(totals[SHAPE] / (1 + others))
    evidence = (max(map(weights.__getitem__, shapes)) + length) * sqrt(fresh[SHAPE] / totals[SHAPE])
    # A few traits that nobody else has are a variant. Many are an invention.
    own = sum([weights[t] for t in shapes if counts[t] == 2 and t not in counted])
    evidence += _INVENTION_WORTH * max(0.0, own - _VARIANT)
    # One name in common is chance. All of them are not.
    share = min(1.0, (totals[LINE] + totals[NAME]) / surface) if surface else 0.0
    evidence += share * sum(_WORTH[kind] * sqrt(fresh[kind]) for kind in (LINE, NAME))
    if totals[WHOLE]:
        evidence *= likeness
    else:  # Only then is it news that they go wrong in the same way.
        evidence = (evidence + _WORTH[MISTAKE] * sqrt(fresh[MISTAKE])) * likeness - _INEXACT
    if evidence > (ample := _AMPLE * (1 + 0.5 / (len(census.counts) - 1))):
        evidence = ample + 4 * log(1 + (evidence - ample) / 4)
    return Shared(part, weights, others, evidence)


def _rest(
    census: Census, part: int, traits: set[int], ring: Sequence[int], overlap: float
) -> Shared:
    weights, counts = _weighed(census, part, traits, ring)
    # What a third pupil wrote too may well have been on the board.
    weights = {t: weight / (counts[t] - 1) for t, weight in weights.items()}
    comments = sum(weight for t, weight in weights.items() if t & KIND == COMMENT)
    spare = sum(weight for t, weight in weights.items() if t & KIND == SPARE)
    evidence = min(_MOST_FOR_COMMENTS, _WORD_WORTH * max(0.0, comments - _STOCK_PHRASE))
    evidence += _WORTH[SPARE] * sqrt(min(_MOST_SPARE, spare))
    others = min(counts[t] for t in traits) - 2
    own_words = sum(counts[t] == 2 and t & KIND == COMMENT for t in traits)
    return Shared(part, weights, others, evidence * (0.3 + 0.7 * overlap), own_words)
