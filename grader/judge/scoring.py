"""The rules of a mark that need no running: what a test weighs, and what relies on what."""

from collections.abc import Iterable, Mapping

from grader.judge.checks import EXAMPLES

_EXAMPLES_SHARE = 0.25


def share_earned(tests: dict[str, bool]) -> float:
    """Tests weigh the same, and the examples like one of them, up to a quarter."""
    if all(tests.values()):
        return 1.0
    weight = min(_EXAMPLES_SHARE, 1 / len(tests)) if EXAMPLES in tests else 0.0
    others = [passed for test, passed in tests.items() if test != EXAMPLES]
    return weight * tests.get(EXAMPLES, False) + (1 - weight) * sum(others) / len(others)


def reliance(
    references: Mapping[str, Iterable[str]], calls: Mapping[str, Iterable[str]]
) -> dict[str, set[str]]:
    """What each question relies on: what its reference calls, and what the pupil's version calls
    unless that relies on it in turn."""

    def closure(edges: Mapping[str, set[str]]) -> dict[str, set[str]]:
        reached = {name: set(targets) for name, targets in edges.items()}
        for middle in reached:
            for targets in reached.values():
                targets |= reached[middle] if middle in targets else set()
        return reached

    every = closure({name: {*references[name], *calls[name]} for name in references})
    kept = {q: {*references[q], *(c for c in calls[q] if q not in every[c])} for q in references}
    return {name: targets - {name} for name, targets in closure(kept).items()}
