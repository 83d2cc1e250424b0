"""Where a value differs from the one that was expected."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby, zip_longest

_TOKEN = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?|\w+|.", re.DOTALL)
_ALIGNED_TOKENS = 300  # Aligning is quadratic: a longer difference is marked as one block.


@lru_cache(maxsize=1024)  # A class makes the same mistakes on the same inputs.
def difference(text: str, other: str) -> tuple[tuple[str, bool], ...]:
    """`text` in pieces, each with whether `other` lacks it. A number or a word is never cut."""
    ours, theirs = _TOKEN.findall(text), _TOKEN.findall(other)
    start = _shared_start(ours, theirs)
    end = _shared_start(ours[start:][::-1], theirs[start:][::-1])
    middle, their_middle = ours[start : len(ours) - end], theirs[start : len(theirs) - end]
    pieces = [(middle, True)]
    if _shape(middle) == _shape(their_middle):  # Perhaps in another order.
        runs = groupby(zip(middle, their_middle, strict=True), lambda pair: pair[0] != pair[1])
        pieces = [([token for token, _ in run], differs) for differs, run in runs]
    elif max(len(middle), len(their_middle)) <= _ALIGNED_TOKENS:
        steps = SequenceMatcher(None, middle, their_middle, autojunk=False).get_opcodes()
        pieces = [(middle[first:last], step != "equal") for step, first, last, _, _ in steps]
    elif "," in middle and "," in their_middle:  # Rows of a table, each with its own slip.
        pairs = zip_longest(*("".join(part).split(",") for part in (middle, their_middle)))
        pieces = []
        for index, (own, right) in enumerate(pair for pair in pairs if pair[0] is not None):
            pieces += [([","], right is None)] * bool(index)
            pieces += [([piece], differs) for piece, differs in difference(own, right or "")]
    pieces = [(ours[:start], False), *pieces, (ours[len(ours) - end :], False)]
    return tuple(("".join(tokens), differs) for tokens, differs in pieces if tokens)


def _shape(tokens: list[str]) -> list[bool]:
    return [token == "," for token in tokens]


def _shared_start(ours: list[str], theirs: list[str]) -> int:
    shortest = min(len(ours), len(theirs))
    return next((i for i in range(shortest) if ours[i] != theirs[i]), shortest)
