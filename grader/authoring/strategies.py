"""The source of a Hypothesis strategy for one value, from its type hint and from samples of it."""

import ast
import math
import re
import string
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

MAX_SIZE, SMALL = 8, 20
_MAX_LISTED = 24
_FILE_NAME = re.compile(r"[\w -]+\.(csv|tsv|txt|json|dat)", re.IGNORECASE)
_ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_CODES = ({*"01"}, {*"ACGTU"}, {*"acgtu"})  # Bits and DNA, which no other letter may join.
_SYNONYMS = {"sequence": "list", "iterable": "list", "mapping": "dict", "nonetype": "none"}


class UnknownInputError(Exception):
    """Neither the hint nor the samples say what the value is made of."""


@dataclass(frozen=True)
class Palette:
    """What the plain values inside one parameter are drawn from."""

    numbers: Collection[float]  # The reference's own, where its behaviour may change.
    words: Collection[str]
    letters: str  # Those that the reference's methods call for.
    aliases: Mapping[str, ast.expr]
    low: float = -math.inf
    high: float = math.inf
    wide: tuple[int, int] = (0, 0)  # Numbers to draw besides the small ones.
    min_size: int = 0
    max_size: int = MAX_SIZE
    length: int = 0  # Of a list that is used as a pair or a triple.
    is_character: bool = False

    def strategy(self, hint: ast.expr | None, samples: list[Any], nested: bool = False) -> str:
        """Each kind of value is written by the method of its name, such as `_list`."""
        kinds = dict(self._kinds(hint))
        if not kinds or not all(hasattr(self, f"_{kind}") for kind in kinds):
            kinds = {_kind_of(sample): [] for sample in samples}
            if "float" in kinds:
                kinds.pop("int", None)
        if not kinds or not all(hasattr(self, f"_{kind}") for kind in kinds):
            raise UnknownInputError
        options = []
        for kind, hints in kinds.items():
            own = [s for s in samples if _kind_of(s) in (kind, "int" if kind == "float" else "")]
            is_label = kind == "str" and own and (nested or all(map(_FILE_NAME.fullmatch, own)))
            options.append(_label(own) if is_label else getattr(self, f"_{kind}")(hints, own))
        return " | ".join(options)

    def _kinds(self, hint: ast.expr | None) -> Iterable[tuple[str, list[ast.expr]]]:
        match hint:
            case ast.Name(name) if name in self.aliases:
                yield from self._kinds(self.aliases[name])
            case ast.BinOp(left, ast.BitOr(), right):
                yield from (*self._kinds(left), *self._kinds(right))
            case ast.Subscript(base, inside):
                kind = _name_of(base)
                parts = inside.elts if isinstance(inside, ast.Tuple) else [inside]
                if kind in ("union", "optional"):
                    yield from (option for part in parts for option in self._kinds(part))
                    if kind == "optional":
                        yield "none", []
                else:
                    yield kind, parts
            case ast.expr():
                yield _name_of(hint), []

    def _none(self, hints: list[ast.expr], samples: list[Any]) -> str:
        return "st.none()"

    def _bool(self, hints: list[ast.expr], samples: list[Any]) -> str:
        return "st.booleans()"

    def _literal(self, hints: list[ast.expr], samples: list[Any]) -> str:
        if not all(isinstance(hint, ast.Constant) for hint in hints):
            raise UnknownInputError
        return f"st.sampled_from([{', '.join(map(ast.unparse, hints))}])"

    def _int(self, hints: list[ast.expr], samples: list[Any]) -> str:
        edges = {int(number) + step for number in self.numbers for step in (-1, 0, 1)}
        return self._number("st.integers({}, {})", 1, edges, samples)

    def _float(self, hints: list[ast.expr], samples: list[Any]) -> str:
        """Quarters add up exactly, so the order of a sum never decides a comparison."""
        edges = {float(number) for number in self.numbers if (4.0 * number).is_integer()}
        edges = {edge + step for edge in edges for step in (-0.25, 0, 0.25)}
        return self._number("st.integers({}, {}).map(lambda n: n / 4)", 4, edges, samples)

    def _number(self, form: str, scale: int, edges: set[Any], samples: list[Any]) -> str:
        largest = max((abs(n) for n in (*self.numbers, *samples) if abs(n) < 1e6), default=0)
        widest = self.high if self.high < math.inf else 2 * largest * (largest > SMALL)
        widest = max(SMALL, math.ceil(widest))
        ranges: list[tuple[float, float]] = [(-SMALL, SMALL), self.wide, (-widest, widest)]
        ranges = [(max(self.low, low), min(self.high, high)) for low, high in ranges]
        ranges = [(low, high) for low, high in ranges if low < high] or [(self.low, self.high)]
        options = [form.format(int(low * scale), int(high * scale)) for low, high in ranges]
        inside = sorted(edge for edge in edges if self.low <= edge <= self.high)[-_MAX_LISTED:]
        if any(abs(edge) > 3 for edge in inside):  # Hypothesis favours the others by itself.
            options.append(f"st.sampled_from({inside})")
        return " | ".join(dict.fromkeys(options))

    def _str(self, hints: list[ast.expr], samples: list[Any]) -> str:
        """A few letters make repeats and palindromes, and whole alphabets leave none untried."""
        alphabets = dict.fromkeys(self._alphabets(samples))
        if self.is_character:
            return " | ".join(f"st.sampled_from({letters!r})" for letters in alphabets)
        options = [f"st.text({letters!r}, {self._sizes})" for letters in alphabets]
        if any(len(word) > 1 for word in self.words):
            options.append(_label(self.words))
        return " | ".join(options)

    def _alphabets(self, samples: list[str]) -> tuple[str, str]:
        """The letters in sight, then those with the rest of each alphabet that they come from."""
        sampled, named = {*"".join(samples)}, {*"".join(self.words)}
        few = (sampled or {*"abe"}) | named | {*self.letters}
        many = set(few)
        for alphabet in _ALPHABETS:
            seen, shown = few.intersection(alphabet), sampled.intersection(alphabet)
            is_a_code = len(seen) > 1 and any((shown or seen) <= code for code in _CODES)
            is_listed_in_full = len(shown) > 1 and shown <= named
            if seen and not is_a_code and not is_listed_in_full:
                many.update(alphabet)
        return "".join(sorted(few)), "".join(sorted(many))

    def _list(self, hints: list[ast.expr], samples: list[Any]) -> str:
        if self.length:
            fields = replace(self, length=0)._fields(
                [hints[0] if hints else None] * self.length, samples
            )
            return f"{fields}.map(list)"
        if not hints and _is_record(samples):
            return f"{self._fields([], samples)}.map(list)"
        hint, rows = hints[0] if hints else None, _items(samples)
        kinds = dict(self._kinds(hint)) or {_kind_of(row): [] for row in rows}
        if list(kinds) == ["list"] and all(map(_is_grid, samples)) and not _is_record(rows):
            return self._grid(next(iter(kinds["list"]), None), samples)
        item = self.strategy(hint, rows, nested=True)
        if list(kinds) == ["str"] and self._are_any_words(rows):
            item += f" | st.text({self._alphabets(rows)[1]!r}, min_size=1, max_size={MAX_SIZE})"
        return f"st.lists({item}, {self._sizes})"

    def _are_any_words(self, samples: list[Any]) -> bool:
        """Rather than categories that the reference knows by name, letters or numbers."""
        are_words = all(isinstance(sample, str) and sample.isalpha() for sample in samples)
        return are_words and any(len(s) > 1 for s in samples) and not {*samples} & {*self.words}

    def _grid(self, cell_hint: ast.expr | None, samples: list[Any]) -> str:
        rows = _items(samples)
        cell = self.strategy(cell_hint, _items(rows), nested=True)
        is_square = samples and all(len(row) == len(s) for s in samples for row in s)
        if rows and not is_square and len({*map(len, rows)}) == 1:  # Such as points.
            row = f"st.lists({cell}, min_size={len(rows[0])}, max_size={len(rows[0])})"
            return f"st.lists({row}, min_size=1, max_size={self.max_size})"
        height = "min_size=n, max_size=n" if is_square else "min_size=1, max_size=4"
        grid = f"st.lists(st.lists({cell}, min_size=n, max_size=n), {height})"
        return f"st.integers(1, 4).flatmap(lambda n: {grid})"

    def _tuple(self, hints: list[ast.expr], samples: list[Any]) -> str:
        is_open = ast.unparse(hints[-1]) == "..." if hints else len({*map(len, samples)}) != 1
        if is_open:
            return f"{self._list(hints[:1], [*map(list, samples)])}.map(tuple)"
        return self._fields(hints, samples)

    def _fields(self, hints: Sequence[ast.expr | None], samples: list[Any]) -> str:
        fields = (
            self.strategy(hint, [s[place] for s in samples if place < len(s)], nested=True)
            for place, hint in enumerate(hints or [None] * len(samples[0]))
        )
        return f"st.tuples({', '.join(fields)})"

    def _set(self, hints: list[ast.expr], samples: list[Any]) -> str:
        item = self.strategy(hints[0] if hints else None, _items(samples), nested=True)
        return f"st.sets({item}, {self._sizes})"

    def _dict(self, hints: list[ast.expr], samples: list[Any]) -> str:
        key_hint, value_hint = hints if len(hints) == 2 else (None, None)
        keys = list(samples[0]) if samples else []
        if {*keys} & {*self.words} and all(sample.keys() == {*keys} for sample in samples):
            fields = (
                f"{key!r}: {self.strategy(value_hint, [s[key] for s in samples], nested=True)}"
                for key in keys
            )
            return f"st.fixed_dictionaries({{{', '.join(fields)}}})"
        key = self.strategy(key_hint, _items(samples), nested=True)
        value = self.strategy(value_hint, _items(s.values() for s in samples), nested=True)
        return f"st.dictionaries({key}, {value}, {self._sizes})"

    @property
    def _sizes(self) -> str:
        least = f"min_size={self.min_size}, " if self.min_size else ""
        return f"{least}max_size={self.max_size}"


def _label(samples: Iterable[str]) -> str:
    """A string inside a table is a name, a category or a number: not any text."""
    labels = sorted(set(samples))
    if all(label.isdecimal() for label in labels):
        return f"st.integers(0, {max(SMALL, *map(int, labels))}).map(str)"
    return f"st.sampled_from({labels[:_MAX_LISTED]})"


def _name_of(hint: ast.expr) -> str:
    name = ast.unparse(hint).strip("'").rpartition(".")[2].lower()
    return _SYNONYMS.get(name, name)


def _kind_of(sample: object) -> str:
    return _name_of(ast.Name(type(sample).__name__))


def _items(containers: Iterable[Iterable[Any]]) -> list[Any]:
    return [item for container in containers for item in container]


def _is_grid(rows: list[Any]) -> bool:
    return all(isinstance(row, list) and len(row) == len(rows[0]) for row in rows)


def _is_record(samples: list[Any]) -> bool:
    """Lists used as tuples, such as `["Mew", 100]`, or the `[x, y]` of every input of a check."""
    if len({*map(len, samples)}) != 1 or not samples[0]:
        return False
    mixes = {isinstance(item, str) for item in samples[0]} == {True, False}
    return mixes or (len(samples) > SMALL and len(samples[0]) <= 4)
