"""New inputs near the teacher's. They depend on the seeds alone, not on what answers them."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from grader.proposals.containers import Objects, Sequences
from grader.proposals.terms import STUDENT, Made, written

_TRIES, _IDLE_TRIES, _TRIES_TO_SHRINK, _ENOUGH_PARENTS = 6000, 400, 60, 8
_LONGEST, _LONGEST_WITH_TABLES, _SPARE_ROWS = 300, 3000, 6
# Among values of mixed types, a change may put one where no seed had its kind.
MISFITS = (TypeError, ValueError, LookupError, AttributeError)


def variations(shape: Objects, rng: Random) -> Iterator[Made]:
    """Each comes from a seed, or from an earlier one, by a few small changes."""
    seeds = [(_size(seed), seed) for seed in shape.samples]
    longest = room_for(shape)
    first = [pair for pair in seeds if pair[0] <= 2 * longest] or _shrunk(
        shape, seeds, longest, rng
    )
    parents, seen, idle = [*first], {written(seed) for seed in shape.samples}, 0
    for _ in range(_TRIES if first else 0):
        picks = [rng.choice(rng.choice((parents, parents, first))) for _ in range(2)]
        _, parent = min(picks, key=lambda pair: pair[0]) if rng.random() < 0.5 else picks[0]
        term = _changed(shape, parent, rng)
        if (idle := idle + 1) > _IDLE_TRIES:
            return
        text = written(term)
        if text not in seen and (size := _size(term)) <= 2 * longest and _holds(shape, term):
            parents.append((size, term))
            idle = 0
            yield from [term] * (size <= longest)
        seen.add(text)


def room_for(shape: Objects) -> int:
    """How long an input may be. However wide a table is, it needs a few rows."""
    room = _LONGEST // 2
    for column in shape.start.columns:
        if isinstance(column, Sequences) and column.is_a_table:
            width = max(len(str(written(row))) for row in column.item.samples[:_SPARE_ROWS])
            room += width * (column.shortest + _SPARE_ROWS)
    return min(max(room, _LONGEST), _LONGEST_WITH_TABLES)


def _shrunk(
    shape: Objects, seeds: list[tuple[int, Made]], longest: int, rng: Random
) -> list[tuple[int, Made]]:
    """Small parts of large seeds, such as a few rows of a table."""
    found = []
    for number in range(_ENOUGH_PARENTS):
        size, term = seeds[number % len(seeds)]
        for _ in range(_TRIES_TO_SHRINK):
            other = _changed(shape, term, rng)
            if (smaller := _size(other)) < size and _holds(shape, other):
                size, term = smaller, other
            if size <= 2 * longest:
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
