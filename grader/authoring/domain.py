"""Which inputs a question may be given, judging by its code, its docstring and known calls."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

from grader.authoring.cost import Cost
from grader.authoring.palettes import Palettes, Parameter
from grader.authoring.strategies import SMALL, UnknownInputError
from grader.authoring.usage import Usage
from grader.authoring.wording import Promises
from grader.course import Exercise, Kind, Question
from grader.course.reader import is_public
from grader.source.names import Names, Reach
from grader.text import words

_CONSTRUCTOR = "__init__"
_ENOUGH_TO_BE_DELIBERATE = 20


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


class _Reader:
    def __init__(self, tree: ast.Module, reach: Reach, careful: bool) -> None:
        self.cost, self._usage = Cost(reach), Usage(reach)
        self._palettes = Palettes(tree, self._usage, self.cost, careful)

    def inputs(self, function: ast.FunctionDef, calls: list[KnownCall], is_method: bool) -> Inputs:
        parameters, examples = _parameters(function.args, calls, is_method)
        promises = Promises(ast.get_docstring(function) or "")
        conditions = self._conditions([p.name for p in parameters], examples, promises)
        strategies = {}
        for parameter in parameters:
            name = parameter.name
            palette = self._palettes.choose(parameter, parameters, promises, conditions)
            is_a_count = parameter.is_number and self._usage.counts(name)
            if is_a_count and not self._usage.reads_digits(name):
                # A demo such as `fibonacci(100)` would fail a right answer that is slower.
                examples = [e for e in examples if e[name] <= max(palette.high, SMALL)]
            try:
                strategy = palette.strategy(parameter.hint, parameter.samples)
            except UnknownInputError:
                strategy = ""
            is_list = strategy.startswith("st.lists")
            if is_list and _stays_sorted(function, parameter.samples, promises):
                strategy += ".map(sorted)"
            strategies[name] = strategy
        strategies |= dict.fromkeys(_not_passed_by_position(function.args), "")
        return Inputs(strategies, conditions, examples)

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


def _parameters(
    signature: ast.arguments, calls: list[KnownCall], is_method: bool
) -> tuple[list[Parameter], list[dict[str, Any]]]:
    """The parameters to draw, and the known calls that give a value to each."""
    declared = [*signature.posonlyargs, *signature.args][is_method:]
    names = [parameter.arg for parameter in declared]
    passed = [dict(zip(names, call.args, strict=False), **call.kwargs) for call in calls]
    required = len(names) - len(signature.defaults)
    while len(names) > required and not any(names[-1] in call for call in passed):
        names.pop()  # Its default value is all that anybody has used.
    known = [{name: value for name, value in call.items() if value is not ...} for call in passed]
    parameters = [
        Parameter(p.arg, p.annotation, [call[p.arg] for call in known if p.arg in call])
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
