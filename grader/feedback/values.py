"""Shows two values side by side: long ones around their first difference, which is named."""

import os.path
import re
import unicodedata
from itertools import zip_longest
from typing import Any

from grader.compare import same
from grader.feedback.calls import Label, shorten, show
from grader.messages import Message

_LONGEST, _CONTEXT, _AT_A_GLANCE, _LONGEST_PART = 450, 120, 60, 200
_BETWEEN_ITEMS = re.compile(r", |\n")
_MOST_DEPTH = 20


def around_the_difference(got: str, expected: str) -> tuple[str, str]:
    """Cuts are marked. They fall between items, and leave as many of them on each side."""
    if max(len(got), len(expected)) <= _LONGEST:
        return got, expected
    shared = len(os.path.commonprefix([got, expected]))  # noqa: RUF071
    start = max(0, shared - _CONTEXT)
    if start and (gap := _BETWEEN_ITEMS.search(got, start, shared)):
        start = gap.end()
    end = start + _LONGEST
    gaps = {text: [*_BETWEEN_ITEMS.finditer(text, start, end)] for text in (got, expected)}
    items = min((len(found) for text, found in gaps.items() if len(text) > end), default=0)

    def cut(text: str) -> str:
        stop = gaps[text][items - 1].end() if items and len(text) > end else end
        stop = stop if stop > shared else end
        return "… " * bool(start and text) + text[start:stop] + "…" * (len(text) > stop)

    return cut(got), cut(expected)


def difference_in_print(got: str, expected: str) -> Message | None:
    """Only one that the eye would miss. A check may well allow the others."""
    pairs = enumerate(zip_longest(got.split("\n"), expected.split("\n"), fillvalue=""), 1)
    if got == expected or _as_seen(got) != _as_seen(expected):
        return None
    for number, (own, right) in pairs:
        if own != right:
            own, right = (shorten(repr(text), _LONGEST_PART) for text in (own, right))
            return Message("finding.differs_on_line", line=number, got=own, expected=right)
    return Message("finding.differs_in_blank_lines")


def difference_in_value(got: Any, expected: Any) -> Message | None:
    """Nothing for values that can be told apart at a glance."""
    is_short = max(len(show(got)), len(show(expected))) <= _AT_A_GLANCE
    path = ""
    for _ in range(_MOST_DEPTH):
        if (place := _first_unlike(got, expected)) is None:
            break
        got, expected, path = got[place[0]], expected[place[0]], f"{path}[{show(place[0])}]"
    if isinstance(got, Label) or isinstance(expected, Label):
        return None
    are_texts = type(got) is type(expected) is str and got != expected
    is_hidden = are_texts and _as_seen(got) == _as_seen(expected)
    if (is_short and not is_hidden) or not (path or are_texts):
        return None
    at = 0 if path else len(os.path.commonprefix([got, expected]))  # noqa: RUF071
    parts = (
        (got, expected)
        if path
        else (text[at : at + (2 if is_hidden else 10)] for text in (got, expected))
    )
    own, right = (
        shorten(ascii(part) if is_hidden else show(part), _LONGEST_PART) for part in parts
    )
    if path:
        return Message("finding.differs_at", place=shorten(path, 300), got=own, expected=right)
    return Message("finding.differs_from", index=at, got=own, expected=right)


def _first_unlike(got: Any, expected: Any) -> tuple[Any] | None:
    if type(got) is not type(expected) or type(got) not in (list, tuple, dict):
        return None
    is_dict = type(got) is dict
    places = (
        [key for key in expected if key in got] if is_dict else range(len(got[: len(expected)]))
    )
    return next(((place,) for place in places if not _alike(got[place], expected[place])), None)


def _alike(got: Any, expected: Any) -> bool:
    try:
        return same(got, expected)
    except Exception:  # An array, or a number too large for a float.
        return show(got) == show(expected)


def _as_seen(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", text) if c.isprintable() and c != " ")
