"""Writes `checks.py` from what the reference did on trial, or says what it still needs to know."""

import ast
import re
import statistics
from collections.abc import Iterator, Sequence

from grader.authoring.domain import Domain, Inputs, literal
from grader.authoring.palettes import numbers_in
from grader.authoring.probes import Exploration
from grader.authoring.wording import speaks_of_changes
from grader.course import Exercise, Kind, Question
from grader.feedback.calls import Call, Label, read_calls
from grader.messages import Message
from grader.source.names import Names

_IMPORTS = {
    "from copy import {}\n": ("deepcopy",),
    "from hypothesis import {}": ("assume", "example", "given", "reject", "settings"),
    "from hypothesis import strategies as {}": ("st",),
    "\nfrom grader import {}": ("agree",),
}
_TAKEN = re.compile(r"\b(student|solution|agree|assume|request)\b")
_MAX_EXAMPLES, _MAX_EXAMPLE_LENGTH = 6, 400
_LEAST_ACCEPTED, _TINY = 0.1, 1e-3
_MORE_INPUTS, _EVERY_NUMBER = 200, 500


def unknown_inputs(question: Question, domain: Domain) -> Iterator[Message]:
    methods = {f"{question.name}.{name}": inputs for name, inputs in domain.methods.items()}
    for function, inputs in {question.name: domain.call, **methods}.items():
        for parameter in inputs.unknown:
            yield Message("authoring.unknown_input", function=function, parameter=parameter)


def objection(question: Question, trial: Exploration) -> Message | None:
    """Why checks drawn from this domain would be worthless."""
    domain, calls = trial.domain, _answers(trial)
    every = (domain.call, *domain.methods.values())
    parameters = ", ".join(dict.fromkeys(name for inputs in every for name in inputs.strategies))
    is_silent = all(c.value is None and not (c.printed or c.error or _changes(c)) for c in calls)
    if trial.stalls:
        key = "stalls"
    elif len(trial.answers) <= _LEAST_ACCEPTED * trial.tried:
        key = "refuses"
    elif any(_holds_a_handle(call.value) for call in calls):
        key = "opaque"
    elif is_silent or (trial.tried > 1 and len(_behaviours(calls)) == 1):
        key = "never_varies"
    else:
        return None
    details = {"parameters": parameters or "()", "error": trial.error or "-"}
    return Message(f"authoring.{key}", function=question.name, **details)


def checks_source(exercise: Exercise, trials: Sequence[Exploration], header: str) -> str:
    tests = "\n\n\n".join(
        "\n".join(_test(exercise, question, trial))
        for question, trial in zip(exercise.questions, trials, strict=True)
    )
    used = {node.id for node in ast.walk(ast.parse(tests)) if isinstance(node, ast.Name)}
    imports = [
        form.format(", ".join(name for name in names if name in used))
        for form, names in _IMPORTS.items()
        if used.intersection(names)
    ]
    return "\n".join([f'"""{header}"""', "", *imports, "", "", tests, ""])


def _test(exercise: Exercise, question: Question, trial: Exploration) -> Iterator[str]:
    options = list(_options(exercise, question, _answers(trial)))
    if question.kind is Kind.CLASS:
        return _test_of_class(question.name, trial.domain, options)
    return _test_of_function(question.name, trial, options)


def _test_of_class(name: str, domain: Domain, options: list[str]) -> Iterator[str]:
    arguments = ", ".join(["getattr(own, name)", "getattr(right, name)", "*values", *options])
    yield from _given({"arguments": domain.call.as_tuple, "calls": domain.method_calls})
    yield f"def test_{name}_like_the_reference(student, solution, arguments, calls):"
    yield "    try:"
    yield f"        right = solution.{name}(*deepcopy(arguments))"
    yield "    except Exception:"
    yield "        reject()"
    yield f"    own = student.{name}(*deepcopy(arguments))"
    yield "    for name, values in calls:"
    yield f"        if not agree({arguments}):"
    yield "            break"


def _test_of_function(name: str, trial: Exploration, options: list[str]) -> Iterator[str]:
    inputs = _renamed(trial.domain.call)
    parameters = list(inputs.strategies)
    if parameters:
        if count := _number_of_inputs(trial):
            yield f"@settings(max_examples={count})"
        yield from _given(inputs.strategies)
        examples = [", ".join(f"{k}={v!r}" for k, v in e.items()) for e in inputs.examples]
        short = [text for text in dict.fromkeys(examples) if len(text) <= _MAX_EXAMPLE_LENGTH]
        yield from (f"@example({text})" for text in short[:_MAX_EXAMPLES])
    yield f"def test_{name}_like_the_reference({', '.join(['student', 'solution', *parameters])}):"
    yield from (f"    assume({condition})" for condition in inputs.conditions)
    call = f"agree({', '.join([f'student.{name}', f'solution.{name}', *parameters, *options])})"
    yield f"    assume({call})" if parameters and trial.error else f"    {call}"


def _number_of_inputs(trial: Exploration) -> int | None:
    """None leaves Hypothesis's hundred."""
    if trial.domain.branches:
        return None
    arguments = {tuple(map(type, scenario[0])) for scenario, _ in trial.answers}
    if arguments != {(int,)}:
        return _MORE_INPUTS  # The small inputs share them with the large ones.
    # Answers that repeat, such as yes or no, hide a mistake that only a few numbers show.
    calls = _answers(trial)
    return _EVERY_NUMBER if 2 * len(_behaviours(calls)) < len(calls) else None


def _behaviours(calls: list[Call]) -> set[tuple[str, str]]:
    return {(call.behaviour, call.printed) for call in calls}


def _given(strategies: dict[str, str]) -> Iterator[str]:
    yield from ("@given(", *(f"    {name}={text}," for name, text in strategies.items()), ")")


def _renamed(inputs: Inputs) -> Inputs:
    """A parameter may be called `solution`, like the fixture."""

    def free(text: str) -> str:
        return _TAKEN.sub(r"\1_", text)

    return Inputs(
        {free(name): strategy for name, strategy in inputs.strategies.items()},
        [*map(free, inputs.conditions)],
        [{free(name): value for name, value in example.items()} for example in inputs.examples],
    )


def _options(exercise: Exercise, question: Question, calls: list[Call]) -> Iterator[str]:
    """The value, the output and the arguments count only where the question is about them."""
    is_class, is_procedure = question.kind is Kind.CLASS, all(c.value is None for c in calls)
    if is_class:
        valued = {_method_name(call) for call in calls if call.value is not None}
        yield f"returns=name in {sorted(valued)}"
    elif is_procedure:
        yield "returns=False"
    effects = calls if is_class or is_procedure else []
    if any(call.printed for call in effects):
        yield "printed=True"
    if speaks_of_changes(question.docstrings) or any(map(_changes, effects)):
        yield "changes=True"
    if tolerance := _tolerance(exercise, question, calls):
        yield f"tolerance={tolerance}"


def _tolerance(exercise: Exercise, question: Question, calls: list[Call]) -> str:
    """Looser where a format such as `.2f` rounds, and tighter where the results are tiny."""
    nodes = Names(ast.parse(exercise.source).body).reach(question.name).nodes
    texts = " ".join(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    sizes = [abs(n) for call in calls for n in numbers_in(call.value) if n and type(n) is float]
    if decimals := re.findall(r"\.([1-9])f\b", texts):
        return f"{1.01 * 10 ** -int(min(decimals)):.3g}"
    if sizes and statistics.median(sizes) < _TINY:
        return f"{statistics.median(sizes) * 1e-6:.0e}"
    return ""


def _answers(trial: Exploration) -> list[Call]:
    """Less the calls that only make the object or the generator to be questioned."""
    domain = trial.domain
    skipped = 2 if domain.is_generator else 1 if domain.methods else 0
    return [call for _, log in trial.answers for call in read_calls(log)[skipped:]]


def _method_name(call: Call) -> str:
    if call.operation == "method":
        return str(literal(call.arguments[0]))
    return f"__{call.operation}__"


def _changes(call: Call) -> bool:
    return call.after != call.arguments


def _holds_a_handle(value: object) -> bool:
    if isinstance(value, list | tuple | set | dict):
        return any(map(_holds_a_handle, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Label)
