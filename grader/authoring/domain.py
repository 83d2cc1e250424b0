"""Which inputs a question may be given, judging by its code, its docstring and known calls."""

import ast
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, NamedTuple

from grader.authoring.cost import Cost
from grader.authoring.strategies import MAX_SIZE, SMALL, Palette, UnknownInputError
from grader.authoring.usage import Usage
from grader.authoring.wording import Promises
from grader.course import Exercise, Kind, Question
from grader.course.reader import is_public
from grader.text import squash, words
from grader.worker.names import Names, Reach

_CONSTRUCTOR = "__init__"
_ENOUGH_TO_BE_DELIBERATE = 20
_MODEST_COUNT, _MODEST_TURNS = 25, 200
_LARGEST_ITEM = 10_000
_THREE_DIGITS, _LARGEST_WITH_DIGITS = 999, 1_000_000
_LONGEST = 15  # A right answer may call itself twice on the rest of a list.
_MARKS = {"note", "notes", "mark", "marks", "grade", "grades"}
_CHARACTERS = {"lettre", "letter", "car", "caractere", "char", "character"}


class KnownCall(NamedTuple):
    """An argument whose value is not known is `...`."""

    name: str  # Of a function, a class or a method.
    args: Sequence[Any]
    kwargs: Mapping[str, Any]


def literal(code: str | ast.expr) -> Any:
    try:
        return ast.literal_eval(code)
    except (ValueError, SyntaxError, TypeError):
        return ...


@dataclass(frozen=True)
class Inputs:
    """Those of one function or method."""

    strategies: dict[str, str]  # By parameter; "" where nothing is known.
    conditions: list[str]
    examples: list[dict[str, Any]]

    @property
    def unknown(self) -> list[str]:
        return [name for name, strategy in self.strategies.items() if not strategy]

    @property
    def as_tuple(self) -> str:
        strategy = f"st.tuples({', '.join(self.strategies.values())})"
        test = f"lambda {', '.join(self.strategies)}: {' and '.join(self.conditions)}"
        return f"{strategy}.filter(lambda args: ({test})(*args))" if self.conditions else strategy


@dataclass(frozen=True)
class Domain:
    call: Inputs
    methods: dict[str, Inputs]  # For a class.
    is_generator: bool
    branches: bool  # Each input may then cost a right answer dear.

    @property
    def method_calls(self) -> str:
        """A strategy for a series of `(name, arguments)`."""
        calls = [
            f"st.tuples(st.just({name!r}), {inputs.as_tuple})"
            for name, inputs in self.methods.items()
            if not inputs.unknown
        ]
        return f"st.lists({' | '.join(calls)}, min_size=1, max_size=12)" if calls else "st.just([])"


def domain_of(
    exercise: Exercise, question: Question, known: Sequence[KnownCall], careful: bool
) -> Domain | None:
    """None for a variable or a program, which have no parameters.

    `careful` leaves out zero, negative numbers and empty lists, on which a reference may never end,
    and the large inputs, on which it may take too long.
    """
    if question.kind not in (Kind.FUNCTION, Kind.CLASS):
        return None
    tree = ast.parse(exercise.source)
    names = Names(tree.body)
    node = names.bindings[question.name][0]
    reader = _Reader(tree, names.reach(question.name), careful)

    def inputs(function: ast.FunctionDef, name: str) -> Inputs:
        calls = [call for call in known if call.name == name]
        return reader.inputs(function, calls, is_method=function is not node)

    if isinstance(node, ast.FunctionDef):
        yields = any(isinstance(part, ast.Yield | ast.YieldFrom) for part in ast.walk(node))
        return Domain(inputs(node, node.name), {}, yields, reader.cost.branches)
    assert isinstance(node, ast.ClassDef)
    methods = {
        member.name: inputs(member, node.name if member.name == _CONSTRUCTOR else member.name)
        for member in node.body
        if isinstance(member, ast.FunctionDef) and is_public(member) and not member.decorator_list
    }
    constructor = methods.pop(_CONSTRUCTOR, Inputs({}, [], []))
    return Domain(constructor, methods, False, reader.cost.branches)


@dataclass(frozen=True)
class _Parameter:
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


class _Reader:
    def __init__(self, tree: ast.Module, reach: Reach, careful: bool) -> None:
        self.cost, self._usage, self._careful = Cost(reach), Usage(reach), careful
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

    def inputs(self, function: ast.FunctionDef, calls: list[KnownCall], is_method: bool) -> Inputs:
        parameters, examples = _parameters(function.args, calls, is_method)
        promises = Promises(ast.get_docstring(function) or "")
        conditions = self._conditions([p.name for p in parameters], examples, promises)
        strategies = {}
        for parameter in parameters:
            name = parameter.name
            palette = self._palette_for(parameter, promises)
            if not parameter.is_number:
                palette = self._sized_container(palette, parameter, conditions)
            elif any(f" {name} <" in f" {c}" and "len(" in c for c in conditions):
                palette = replace(palette, low=max(palette.low, 0), high=MAX_SIZE)
            else:
                palette = self._sized_number(palette, parameter, parameters)
                if self._usage.counts(name) and not self._usage.reads_digits(name):
                    # A demo such as `fibonacci(100)` would fail a right answer that is slower.
                    examples = [e for e in examples if e[name] <= max(palette.high, SMALL)]
            strategy = self._strategy(palette, parameter)
            is_list = strategy.startswith("st.lists")
            if is_list and _stays_sorted(function, parameter.samples, promises):
                strategy += ".map(sorted)"
            strategies[name] = strategy
        strategies |= dict.fromkeys(_not_passed_by_position(function.args), "")
        return Inputs(strategies, conditions, examples)

    def _strategy(self, palette: Palette, parameter: _Parameter) -> str:
        if self._careful and palette.high > 1:
            palette = replace(palette, low=max(palette.low, 1))
        try:
            return palette.strategy(parameter.hint, parameter.samples)
        except UnknownInputError:
            return ""

    def _conditions(
        self, names: list[str], examples: list[dict[str, Any]], promises: Promises
    ) -> list[str]:
        """Those that are stated, and the ties between parameters that every known call keeps."""

        def holds(condition: str) -> bool:
            try:
                return all(eval(condition, dict(example)) for example in examples)
            except TypeError:
                return False

        conditions = [*filter(holds, promises.comparisons(names))]
        is_deliberate = len(examples) >= _ENOUGH_TO_BE_DELIBERATE
        for a, b in permutations(names if examples else (), 2):
            if not any(a in stated.split() and f"len({b})" in stated for stated in conditions):
                conditions += [*filter(holds, self._ties(a, b, is_deliberate))][:1]
        return list(dict.fromkeys(conditions))

    def _ties(self, a: str, b: str, is_deliberate: bool) -> Iterator[str]:
        """Those that may bind two parameters, the tightest first."""
        if is_deliberate or self._usage.is_an_index(a):
            yield f"0 <= {a} < len({b})"
        if is_deliberate:
            yield f"1 <= {a} <= len({b})"
        if is_deliberate or self._usage.counts(a):
            yield f"0 <= {a} <= len({b})"
        if a < b and (is_deliberate or self._usage.walks_in_step):
            yield f"len({a}) == len({b})"

    def _palette_for(self, parameter: _Parameter, promises: Promises) -> Palette:
        """What the question allows, whatever it costs."""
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
            is_character=parameter.is_character,
        )

    def _sized_number(
        self, palette: Palette, parameter: _Parameter, parameters: list[_Parameter]
    ) -> Palette:
        name, usage, cost = parameter.name, self._usage, self.cost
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
            return replace(palette, low=max(palette.low, -SMALL), high=high)
        if may_grow and (cost.counts_turns or not self._has_a_scale(parameter)):
            return replace(palette, wide=(0, largest))
        return palette

    def _sized_container(
        self, palette: Palette, parameter: _Parameter, conditions: list[str]
    ) -> Palette:
        if self._careful or self.cost.branches:
            return palette
        if not conditions:  # Longer lists would seldom meet them.
            palette = replace(palette, max_size=_LONGEST)
        if self.cost.is_exponential or self._has_a_scale(parameter):
            return palette
        are_turns = self.cost.counts_turns
        largest = self.cost.largest(is_only_parameter=False) if are_turns else _LARGEST_ITEM
        return replace(palette, wide=(-largest, largest))

    @property
    def _reads_binary(self) -> bool:
        return 2 in self._palette.numbers and self.cost.is_exponential

    def _has_a_scale(self, parameter: _Parameter) -> bool:
        """Whether a pupil may count on its numbers being small."""
        return self._usage.has_thresholds or bool(_MARKS & {*words(parameter.name)})

    def _length(self, parameter: _Parameter) -> int:
        """A right answer may unpack a list that the reference only reads at fixed places."""
        read = self._usage.fixed_length(parameter.name)
        lengths = {len(s) for s in parameter.samples if isinstance(s, list)} or {read}
        return lengths.pop() if read > 1 and len(lengths) == 1 else 0


def _parameters(
    signature: ast.arguments, calls: list[KnownCall], is_method: bool
) -> tuple[list[_Parameter], list[dict[str, Any]]]:
    """The parameters to draw, and the known calls that give a value to each."""
    declared = [*signature.posonlyargs, *signature.args][is_method:]
    names = [parameter.arg for parameter in declared]
    passed = [dict(zip(names, call.args, strict=False), **call.kwargs) for call in calls]
    required = len(names) - len(signature.defaults)
    while len(names) > required and not any(names[-1] in call for call in passed):
        names.pop()  # Its default value is all that anybody has used.
    known = [{name: value for name, value in call.items() if value is not ...} for call in passed]
    parameters = [
        _Parameter(p.arg, p.annotation, [call[p.arg] for call in known if p.arg in call])
        for p in declared[: len(names)]
    ]
    whole = [call for call, values in zip(passed, known, strict=True) if len(call) == len(values)]
    return parameters, [call for call in whole if call.keys() == {*names}]


def _not_passed_by_position(signature: ast.arguments) -> Iterator[str]:
    """The parameters that need a value, and that a drafted check cannot give one."""
    for parameter, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True):
        if default is None:
            yield parameter.arg
    if signature.vararg:
        yield f"*{signature.vararg.arg}"


def _stays_sorted(function: ast.FunctionDef, samples: list[Any], promises: Promises) -> bool:
    try:
        if any(sample != sorted(sample) for sample in samples):
            return False
    except TypeError:
        return False
    if sum(len(sample) > 2 for sample in samples) >= _ENOUGH_TO_BE_DELIBERATE:
        return True
    sorts = any(word.startswith(("tri", "sort")) for word in words(function.name))
    return (promises.is_sorted and not sorts) or "dicho" in function.name.lower()


def numbers_in(value: Any) -> Iterator[float]:
    if type(value) in (int, float):
        yield value
    elif isinstance(value, list | tuple | set | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(item)
