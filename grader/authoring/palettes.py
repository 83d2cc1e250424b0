"""Chooses what each parameter is drawn from: what the question allows, as far as it stays cheap."""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from grader.authoring.cost import Cost
from grader.authoring.strategies import MAX_SIZE, SMALL, Palette
from grader.authoring.usage import Usage
from grader.authoring.wording import Promises
from grader.text import squash, words

_MODEST_COUNT, _MODEST_TURNS = 25, 200
_LARGEST_ITEM = 10_000
_THREE_DIGITS, _LARGEST_WITH_DIGITS = 999, 1_000_000
_LONGEST = 15  # A right answer may call itself twice on the rest of a list.
_MARKS = {"note", "notes", "mark", "marks", "grade", "grades"}
_CHARACTERS = {"lettre", "letter", "car", "caractere", "char", "character"}


@dataclass(frozen=True)
class Parameter:
    name: str
    hint: ast.expr | None
    samples: list[Any]  # Its values in the known calls.

    @property
    def is_number(self) -> bool:
        if self.samples:
            return all(isinstance(sample, int | float) for sample in self.samples)
        return self.hint is not None and ast.unparse(self.hint) in ("int", "float")

    @property
    def is_float(self) -> bool:
        is_hinted = self.hint is not None and ast.unparse(self.hint) == "float"
        return is_hinted or any(isinstance(sample, float) for sample in self.samples)

    @property
    def is_character(self) -> bool:
        if self.samples:
            return all(isinstance(sample, str) and len(sample) == 1 for sample in self.samples)
        return squash(self.name) in _CHARACTERS


class Palettes:
    def __init__(self, tree: ast.Module, usage: Usage, cost: Cost, careful: bool) -> None:
        self._usage, self._cost, self._careful = usage, cost, careful
        self._palette = Palette(
            numbers=self._usage.constants(int, float),
            words=self._usage.constants(str),
            letters=self._usage.letters,
            aliases={
                ast.unparse(node.targets[0]): node.value
                for node in tree.body
                if isinstance(node, ast.Assign) and isinstance(node.value, ast.Subscript)
            },
        )

    def choose(
        self,
        parameter: Parameter,
        parameters: list[Parameter],
        promises: Promises,
        conditions: list[str],
    ) -> Palette:
        palette = self._allowed(parameter, promises)
        if not parameter.is_number:
            palette = self._sized_container(palette, parameter, conditions)
        elif any(f" {parameter.name} <" in f" {c}" and "len(" in c for c in conditions):
            palette = replace(palette, low=max(palette.low, 0), high=MAX_SIZE)
        else:
            palette = self._sized_number(palette, parameter, parameters)
        if self._careful and palette.high > 1:
            palette = replace(palette, low=max(palette.low, 1))
        return palette

    def _allowed(self, parameter: Parameter, promises: Promises) -> Palette:
        name, samples = parameter.name, parameter.samples
        low, high = promises.bounds(name) or (-math.inf, math.inf)
        if parameter.is_number:
            if (least := promises.least(name)) is not None:
                low = max(low, least)
            if self._usage.counts(name) and not self._usage.minds_the_sign(name):
                low = max(low, 0)
        elif {*numbers_in(samples)} == {0, 1} and self._reads_binary:
            low, high = 0, 1
        if not all(low <= number <= high for number in numbers_in(samples)):
            low, high = -math.inf, math.inf
        may_be_empty = any(sample in ([], "", {}, ()) for sample in samples)
        return replace(
            self._palette,
            low=low,
            high=high,
            length=self._length(parameter),
            min_size=int(self._careful or (promises.is_not_empty and not may_be_empty)),
            is_character=parameter.is_character and not self._usage.looks_inside(name),
        )

    def _sized_number(
        self, palette: Palette, parameter: Parameter, parameters: list[Parameter]
    ) -> Palette:
        name, usage, cost = parameter.name, self._usage, self._cost
        largest = cost.largest(is_only_parameter=len(parameters) == 1)
        # Beside a list or a text, a number is mostly a position in it or one of its items.
        is_arithmetic = all(other.is_number for other in parameters)
        may_grow = is_arithmetic and not (self._careful or parameter.is_float)
        if may_grow and usage.reads_digits(name) and not (cost.counts_turns or cost.branches):
            high = min(palette.high, _LARGEST_WITH_DIGITS)
            return replace(palette, wide=(0, _THREE_DIGITS), high=high)
        may_grow = may_grow and not cost.is_exponential
        if usage.counts(name):
            if not may_grow:
                largest = min(largest, _MODEST_TURNS if usage.wears_down(name) else _MODEST_COUNT)
            high = min(palette.high, max(palette.low + 1, largest))
            return replace(
                palette, low=-SMALL if palette.low == -math.inf else palette.low, high=high
            )
        if may_grow and (cost.counts_turns or not self._has_a_scale(parameter)):
            return replace(palette, wide=(0, largest))
        return palette

    def _sized_container(
        self, palette: Palette, parameter: Parameter, conditions: list[str]
    ) -> Palette:
        if self._careful or self._cost.branches:
            return palette
        if not conditions:  # Longer lists would seldom meet them.
            palette = replace(palette, max_size=_LONGEST)
        if self._cost.is_exponential or self._has_a_scale(parameter):
            return palette
        are_turns = self._cost.counts_turns
        largest = self._cost.largest(is_only_parameter=False) if are_turns else _LARGEST_ITEM
        return replace(palette, wide=(-largest, largest))

    @property
    def _reads_binary(self) -> bool:
        return 2 in self._palette.numbers and self._cost.is_exponential

    def _has_a_scale(self, parameter: Parameter) -> bool:
        """Whether a pupil may count on its numbers being small."""
        return self._usage.has_thresholds or bool(_MARKS & {*words(parameter.name)})

    def _length(self, parameter: Parameter) -> int:
        """A right answer may unpack a list that the reference only reads at fixed places."""
        read = self._usage.fixed_length(parameter.name)
        lengths = {len(s) for s in parameter.samples if isinstance(s, list)} or {read}
        return lengths.pop() if read > 1 and len(lengths) == 1 else 0


def numbers_in(value: Any) -> Iterator[float]:
    if type(value) in (int, float):
        yield value
    elif isinstance(value, list | tuple | set | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(item)
