"""Chance that is the same for every copy, and at every run."""

import random
import sys
from itertools import count
from typing import Any


def seed_everything() -> None:
    random.seed(0)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(0)


class SeededChance:
    """Makes `random.seed()` and `random.Random()` take 1, 2, 3... instead of real noise."""

    def __init__(self) -> None:
        seed = random.Random.seed

        def seed_repeatably(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed(generator, next(self._seeds) if a is None else a, version)

        random.Random.seed = seed_repeatably  # type: ignore[method-assign, assignment]
        random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]
        self.restart()

    def restart(self) -> None:
        self._seeds = count(1)
        seed_everything()
