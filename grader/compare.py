"""The one equality: what it means for two answers to be the same, floats nearly."""

import re
from typing import Any

_FLOAT = re.compile(r"\d+\.\d+(e-?\d+)?|\de-\d+")


# The text of this function is copied into every stub, so it stands alone and runs on Python 3.10.
def same(got: Any, expected: Any, relative: float = 1e-9, absolute: float = 1e-12) -> bool:
    """Looks through lists, tuples, dicts, sets, arrays and texts."""
    import cmath
    import re

    def all_same(own: Any, right: Any) -> bool:
        pairs = zip(own, right)  # noqa: B905
        return len(own) == len(right) and all(same(*pair, relative, absolute) for pair in pairs)

    if hasattr(type(expected), "tolist"):
        return all_same(
            [got.tolist() if hasattr(type(got), "tolist") else got], [expected.tolist()]
        )
    match got, expected:
        case int(), int():
            pass
        case int() | float() | complex(), int() | float() | complex():
            both_nan = got != got and expected != expected
            return both_nan or cmath.isclose(got, expected, rel_tol=relative, abs_tol=absolute)
        case str(), str():
            own, right = (re.split(r"(-?\d+\.\d+(?:e[-+]\d+)?)", t) for t in (got, expected))
            # 2.5 is not written as 2.50, but 0.3 may come out as 0.30000000000000004.
            return own[::2] == right[::2] and all(
                all_same([float(a)], [float(b)])
                and (len(a.lstrip("-")) == len(b.lstrip("-")) or max(len(a), len(b)) > 11)
                for a, b in zip(own[1::2], right[1::2])  # noqa: B905
            )
        case (list(), list()) | (tuple(), tuple()):
            return all_same(got, expected)
        case dict(), dict() if got.keys() == expected.keys():
            return all_same([got[key] for key in expected], [*expected.values()])
        case set(), set() if {*map(type, got | expected)} <= {int, float}:
            return all_same(sorted(got), sorted(expected))
    return bool(got == expected)


def without_noise(text: str) -> str:
    """For a digest, which can only be exact: each float to eight digits."""
    return _FLOAT.sub(lambda match: f"{round(float(match[0]), 7):.8g}", text)
