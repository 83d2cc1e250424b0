"""What a question's reference uses besides its arguments, which a stand-in must be lent."""

import ast
import builtins
from collections.abc import Collection, Iterable, Mapping

from grader.worker.names import Reach
from grader.worker.surroundings import CHANCE, FILES, KEYBOARD, VARIABLES

_CLOCKS = {"time", "datetime"}
_USES = {"input": KEYBOARD, "random": CHANCE, "open": FILES}
# Any other module may open a file by its name.
_WITHOUT_FILES = (
    "abc bisect cmath collections copy csv dataclasses datetime decimal enum fractions functools "
    "heapq itertools json math operator queue random re statistics string sys textwrap time typing "
    "unicodedata"
).split()


def with_star_imports(reach: Reach, body: Iterable[ast.stmt]) -> Reach:
    """After `from random import *`, any name that nothing defines may come from that module."""
    if _roots(reach.outside) - _roots(reach.imported) - vars(builtins).keys():
        for node in body:
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                reach.outside[f"{node.module}.*"] = reach.imported[f"{node.module}.*"] = node.lineno
    return reach


def shared_by(reach: Reach, helpers: Mapping[str, Reach], variables: Collection[str]) -> set[str]:
    """`helpers` holds all that each of the exercise's own modules uses."""
    imported = _roots(reach.imported)
    parts = {_USES[name] for name in _roots(reach.outside) if name in _USES}
    if imported.difference(_WITHOUT_FILES, helpers):
        parts.add(FILES)
    if not reach.names.isdisjoint(variables):
        parts.add(VARIABLES)
    for name in imported.intersection(helpers):
        others = {other: helpers[other] for other in helpers if other != name}
        parts |= shared_by(helpers[name], others, ())
    return parts


def reads_the_clock(reach: Reach) -> bool:
    return not _CLOCKS.isdisjoint(_roots(reach.outside))


def _roots(names: Collection[str]) -> set[str]:
    return {name.partition(".")[0] for name in names}
