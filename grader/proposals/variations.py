"""New inputs near the teacher's. They depend on the seeds alone, not on what answers them."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from grader.proposals.containers import Objects
from grader.proposals.terms import STUDENT, Made, written

_TRIES, _IDLE_TRIES, _TRIES_TO_SHRINK, _ENOUGH_PARENTS = 6000, 400, 60, 8
_LONGEST = 300
# Among values of mixed types, a change may put one where no seed had its kind.
MISFITS = (TypeError, ValueError, LookupError, AttributeError)


def variations(shape: Objects, rng: Random) -> Iterator[Made]:
    """Each comes from a seed, or from an earlier one, by a few small changes."""
    seeds = [(_size(seed), seed) for seed in shape.samples]
    first = [pair for pair in seeds if pair[0] <= 2 * _LONGEST] or _shrunk(shape, seeds, rng)
    parents, seen, idle = [*first], {written(seed) for seed in shape.samples}, 0
    for _ in range(_TRIES if first else 0):
        picks = [rng.choice(rng.choice((parents, parents, first))) for _ in range(2)]
        _, parent = min(picks, key=lambda pair: pair[0]) if rng.random() < 0.5 else picks[0]
        term = _changed(shape, parent, rng)
        if (idle := idle + 1) > _IDLE_TRIES:
            return
        text = written(term)
        if text not in seen and (size := _size(term)) <= 2 * _LONGEST and _holds(shape, term):
            parents.append((size, term))
            idle = 0
            yield from [term] * (size <= _LONGEST)
        seen.add(text)


def _shrunk(shape: Objects, seeds: list[tuple[int, Made]], rng: Random) -> list[tuple[int, Made]]:
    """Small parts of large seeds, such as a few rows of a table."""
    found = []
    for number in range(_ENOUGH_PARENTS):
        size, term = seeds[number % len(seeds)]
        for _ in range(_TRIES_TO_SHRINK):
            other = _changed(shape, term, rng)
            if (smaller := _size(other)) < size and _holds(shape, other):
                size, term = smaller, other
            if size <= 2 * _LONGEST:
                found.append((size, term))
                break
        if not found:
            break
    return found


def _changed(shape: Objects, term: Made, rng: Random) -> Made:
    must_answer = bool(term.history)
    for _ in range(rng.choice((1, 1, 2, 3, 5))):
        with contextlib.suppress(*MISFITS):
            term = shape.varied(term, rng)
    if must_answer and not (term.history and term.history[-1].answers):
        last = rng.choice(shape.samples).history[-1]
        with contextlib.suppress(*MISFITS):
            last = shape.step(rng, must_answer)
        term = replace(term, history=[*term.history, last])
    acts = [step for step in term.history[:-1] if step.may_change]
    return replace(term, history=[*acts, *term.history[-1:]])


def _holds(shape: Objects, term: Made) -> bool:
    try:
        return shape.holds(term)
    except MISFITS:
        return False


def _size(term: Made) -> int:
    text = written(term)
    return len(text.replace(STUDENT, "")) if text else 10**9
