"""Experiments on the reference and its mutants. Each runs in a judge, through `Judge.apply`.

As when grading, the code under test only ever runs in a worker.
"""

import contextlib
import copy
import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from hypothesis import given, settings, strategies
from hypothesis.errors import Unsatisfiable

from grader.agreement import MAX_YIELDED
from grader.authoring.domain import Domain, KnownCall, domain_of, literal
from grader.compare import same
from grader.course import Kind, Question
from grader.course.exercise import Mistake
from grader.feedback.calls import Call, read_calls
from grader.feedback.findings import Failure
from grader.feedback.loading import finding_without_running
from grader.judge import inputs
from grader.judge.copy import RunningCopy
from grader.judge.examiner import CHECK_SECONDS, Examiner, digest
from grader.judge.explain import Explainer
from grader.judge.run_check import CheckRun
from grader.records import Finding, Work
from grader.sandbox.channel import Stopped
from grader.wire.errors import Refusal, raised
from grader.wire.frames import Exchange

TIMES_MORE_INPUTS = 4
_EXPLORED_INPUTS = 400
_REFERENCE_SECONDS, _MAX_STALLS = 0.1, 3

Scenario = tuple[tuple[Any, ...], list[tuple[str, tuple[Any, ...]]]]  # A call, then its methods'.


@dataclass(frozen=True)
class Difference:
    """An input on which a mutant and the reference part ways."""

    finding: Finding
    is_accepted: bool = False  # A check has seen this answer, and let it pass.


@dataclass
class Comparison:
    differences: dict[str, Difference] = field(default_factory=dict)  # By the mutant's source.
    known_calls: list[KnownCall] = field(default_factory=list)


@dataclass
class Exploration:
    """What the reference makes of inputs drawn from a domain."""

    domain: Domain
    answers: list[tuple[Scenario, list[Exchange]]] = field(default_factory=list)
    tried: int = 0
    stalls: int = 0
    error: str = ""  # The first exception that the docstring does not announce.


def checks_of(examiner: Examiner) -> dict[str, list[str]]:
    return {name: [check.name for check in checks] for name, checks in examiner.checks.items()}


def is_caught(examiner: Examiner, source: str, questions: Sequence[str]) -> bool:
    """Grades a copy up to its first lost point."""
    try:
        with _loaded(examiner, source) as session:
            return any(
                finding_without_running(
                    examiner.exercise.question(name),
                    session.outline.answers[name],
                    True,
                    session.lines,
                )
                or not examiner.passes_promptly(session, name)
                for name in questions
            )
    except Stopped:
        return True


def hint_for(examiner: Examiner, mistake: Mistake) -> str | None:
    """The hint that a pupil who makes this mistake is given. None if no check fails."""
    explainer = Explainer(examiner)
    outcomes = explainer.outcomes_of(mistake)
    is_caught = any(outcome.failure for outcome in outcomes)
    return explainer.known_hint(mistake.question, outcomes) if is_caught else None


def compare_under_check(examiner: Examiner, name: str, sources: Sequence[str]) -> Comparison:
    """Runs a check on more inputs, and holds each answer against the reference's, passed or not."""
    suite = examiner.suite
    check = next(check for check in suite.checks if check.name == name)
    question = examiner.exercise.question(check.question)
    recording = examiner.record(check, TIMES_MORE_INPUTS)
    if recording is None:
        return Comparison()
    right = list(examiner.reference.copy.log)
    result = Comparison(known_calls=[*map(_known, filter(_is_answered, read_calls(right)))])
    seconds = max(TIMES_MORE_INPUTS * CHECK_SECONDS, recording.seconds)
    for source in sources:
        with _loaded(examiner, source) as session:
            with contextlib.suppress(Stopped):
                session.prepare(seconds)
                count = len(recording.requests)
                if count and digest(session.fetch(recording.batch, count)) == recording.replies:
                    continue
            examiner.prepare(session, check, None, times=seconds / recording.seconds)
            play = CheckRun(suite, check, session)
            if failures := play.run(
                replay=recording.inputs, more_inputs=TIMES_MORE_INPUTS
            ).failures:
                result.differences[source] = _difference(examiner, question, failures[0], session)
            elif (index := _first_difference(session.log, right)) is not None:
                start = max((end for end in play.ends if end <= index), default=0)
                log = tuple(session.log[start : index + 1])
                failure = Failure(-1, AssertionError(), log, tuple(session.exported), check.rule)
                difference = _difference(examiner, question, failure, session)
                result.differences[source] = replace(difference, is_accepted=True)
    return result


def compare_beyond_checks(
    examiner: Examiner, name: str, known: list[KnownCall], sources: Sequence[str]
) -> dict[str, Difference] | None:
    """Holds mutants against the reference on inputs that the checks may never draw.

    None if no such input is known, and the checks draw none either.
    """
    question = examiner.exercise.question(name)
    exploration = explore(examiner, name, known)
    if exploration is None:
        draws = any(examiner.recordings[check.name].ends for check in examiner.checks[name])
        return {} if draws or question.kind is Kind.VARIABLE else None
    differences = {}
    for source in sources:
        with _loaded(examiner, source) as session:
            for scenario, right in exploration.answers:
                _perform(session, name, exploration.domain, scenario, CHECK_SECONDS)
                if _first_difference(session.log, right) is not None and (
                    failure := _confirmed(examiner, session, name, exploration.domain, scenario)
                ):
                    differences[source] = _difference(examiner, question, failure, session)
                    break
    return differences


def _confirmed(
    examiner: Examiner, session: RunningCopy, name: str, domain: Domain, scenario: Scenario
) -> Failure | None:
    """Starts both afresh, since what either remembers of earlier inputs could be the cause."""
    reference = examiner.reference.copy
    session.close()
    reference.close()
    right = _reference_on(examiner, name, domain, scenario, CHECK_SECONDS)[0]
    error = _perform(session, name, domain, scenario, CHECK_SECONDS)
    if (index := _first_difference(session.log, right)) is None:
        return None
    log = tuple(session.log[: index + 1])
    cause = error if error and len(log) == len(session.log) else AssertionError()
    return Failure(-1, cause, log, (), examiner.checks[name][0].rule)


def explore(examiner: Examiner, name: str, known: list[KnownCall]) -> Exploration | None:
    """An input that the reference refuses or never finishes with is not part of the question."""
    exercise = examiner.exercise
    question = exercise.question(name)
    for careful in (False, True):
        domain = domain_of(exercise, question, known, careful)
        if domain is None or domain.call.unknown:
            return None
        result = Exploration(domain)
        for scenario in _draw(name, domain):
            log, error = _reference_on(examiner, name, domain, scenario, _REFERENCE_SECONDS)
            result.tried += 1
            if error:
                result.stalls += isinstance(error, Stopped)
                result.error = result.error or type(error).__name__
            if read_calls(log):
                result.answers.append((scenario, log))
            if result.stalls >= (_MAX_STALLS if careful else 1):
                break
        if not result.stalls:
            break
    return result


@contextlib.contextmanager
def _loaded(examiner: Examiner, source: str) -> Iterator[RunningCopy]:
    with contextlib.closing(
        examiner.reference.run(Work(examiner.exercise.name, (source,)))
    ) as session:
        session.load()
        yield session


def _draw(seed: str, domain: Domain) -> list[Scenario]:
    """Smallest first."""
    strategy = eval(f"st.tuples({domain.call.as_tuple}, {domain.method_calls})", {"st": strategies})
    drawn: list[inputs.Drawn] = []
    inputs.driver = inputs.Driver(seed, lambda body: None, draw_into=drawn, runs_body=False)

    @settings(max_examples=_EXPLORED_INPUTS)
    @given(scenario=strategy)
    def keep(scenario: Scenario) -> None:
        pass

    with contextlib.suppress(Unsatisfiable):
        keep()
    distinct = dict.fromkeys(one.pickled for one in sorted(drawn, key=lambda one: one.size))
    return [pickle.loads(pickled)["scenario"] for pickled in distinct]


def _perform(
    session: RunningCopy, name: str, domain: Domain, scenario: Scenario, seconds: float
) -> BaseException | None:
    """Leaves the calls in the session's log, and returns what cut them short."""
    arguments, methods = copy.deepcopy(scenario)
    try:
        session.prepare(seconds)
        session.request("begin", name, False)
        value = session.remote(name)(*arguments)
        if domain.is_generator:
            list(islice(value, MAX_YIELDED))
        for method, arguments in methods:
            getattr(value, method)(*arguments)
    except (Exception, Refusal, Stopped) as error:
        return error
    return None


def _reference_on(
    examiner: Examiner, name: str, domain: Domain, scenario: Scenario, seconds: float
) -> tuple[list[Exchange], BaseException | None]:
    """Its answers, up to a stop or an exception that the docstring does not announce."""
    reference = examiner.reference.copy
    docstrings = " ".join(examiner.exercise.question(name).docstrings)
    error = _perform(reference, name, domain, scenario, seconds)
    if error is None or ((what := raised(error)) and what.kind in docstrings):
        return list(reference.log), None
    return reference.log[:-1], error


def _first_difference(log: list[Exchange], right: list[Exchange]) -> int | None:
    unlike = [i for i, (own, theirs) in enumerate(zip(log, right, strict=False)) if own != theirs]
    for index in unlike:
        if log[index].request == right[index].request:
            (own,), (theirs,) = read_calls([log[index]]), read_calls([right[index]])
            if not _mean_the_same(own, theirs):
                return index
    return None


def _mean_the_same(own: Call, right: Call) -> bool:
    if right.value is None and own.printed != right.printed:
        return False
    if type(right.value) in (dict, set, bool) and same(own.value, right.value):  # In any order.
        own = replace(own, value=right.value)
    return own.behaviour == right.behaviour


def _difference(
    examiner: Examiner, question: Question, failure: Failure, session: RunningCopy
) -> Difference:
    session.load(afresh=True)
    return Difference(Explainer(examiner).finding_on(session, question, failure))


def _is_answered(call: Call) -> bool:
    return call.returned and call.operation in ("call", "run", "steps", "method")


def _known(call: Call) -> KnownCall:
    arguments = [*map(literal, call.arguments)]
    name = arguments.pop(0) if call.operation == "method" else call.target
    return KnownCall(name, arguments, {key: literal(text) for key, text in call.keywords.items()})
