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

from grader.authoring.agreement import MAX_YIELDED
from grader.authoring.domain import Domain, KnownCall, domain_of, literal
from grader.course import Kind, Question
from grader.course.exercise import Mistake
from grader.judge import hypothesis_bridge
from grader.judge.calls import Call, read_calls
from grader.judge.examiner import CHECK_SECONDS, Examiner
from grader.judge.findings import finding_for
from grader.judge.known_mistakes import KnownMistakes
from grader.judge.link import Stopped
from grader.judge.load_findings import finding_without_running
from grader.judge.loading import Copy
from grader.judge.play import Failure, Play
from grader.judge.recording import digest, fresh_start, record
from grader.judge.session import Exchange, Session
from grader.records import Finding
from grader.wire.peer import Refusal, RemoteError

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
                finding_without_running(examiner.stage.exercise.question(name), session)
                or any(outcome.failure for outcome in examiner.examine(session, name, hurried=True))
                for name in questions
            )
    except Stopped:
        return True


def hint_for(examiner: Examiner, mistake: Mistake) -> str | None:
    """The hint that a pupil who makes this mistake is given. None if no check fails."""
    reference = examiner.stage.reference
    reference.mistake = mistake
    try:
        outcomes = list(examiner.examine(reference, mistake.question))
    finally:
        reference.mistake = None
    failure = next((outcome.failure for outcome in outcomes if outcome.failure), None)
    behaviours = [outcome.behaviour for outcome in outcomes]
    return KnownMistakes(examiner).hint(failure, behaviours) if failure else None


def compare_under_check(examiner: Examiner, name: str, sources: Sequence[str]) -> Comparison:
    """Runs a check on more inputs, and holds each answer against the reference's, passed or not."""
    suite, stage = examiner.suite, examiner.stage
    check = next(check for check in suite.checks if check.name == name)
    question = stage.exercise.question(check.question)
    recording = record(suite, stage, check, TIMES_MORE_INPUTS)
    if recording is None:
        return Comparison()
    right = list(stage.reference.log)
    result = Comparison(known_calls=[*map(_known, filter(_is_answered, read_calls(right)))])
    seconds = max(TIMES_MORE_INPUTS * CHECK_SECONDS, 10 * recording.seconds)
    for source in sources:
        with _loaded(examiner, source) as session:
            with contextlib.suppress(Stopped):
                session.prepare(seconds)
                if recording.script and digest(session.fetch(recording.batch)) == recording.replies:
                    continue
            fresh_start(suite, session, seconds)
            play = Play(suite, check, session)
            if failures := play.run(replay=recording.inputs, more_inputs=TIMES_MORE_INPUTS):
                result.differences[source] = _difference(question, failures[0], session)
            elif (index := _first_difference(session.log, right)) is not None:
                start = max((end for end in play.ends if end <= index), default=0)
                log = tuple(session.log[start : index + 1])
                failure = Failure(check, -1, AssertionError(), log, tuple(session.exported))
                difference = _difference(question, failure, session)
                result.differences[source] = replace(difference, is_accepted=True)
    return result


def compare_beyond_checks(
    examiner: Examiner, name: str, known: list[KnownCall], sources: Sequence[str]
) -> dict[str, Difference] | None:
    """Holds mutants against the reference on inputs that the checks may never draw.

    None if no such input is known, and the checks draw none either.
    """
    question = examiner.stage.exercise.question(name)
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
                    differences[source] = _difference(question, failure, session)
                    break
    return differences


def _confirmed(
    examiner: Examiner, session: Session, name: str, domain: Domain, scenario: Scenario
) -> Failure | None:
    """Starts both afresh, since what either remembers of earlier inputs could be the cause."""
    reference = examiner.stage.reference
    session.close()
    reference.close()
    right = _reference_on(examiner, name, domain, scenario, CHECK_SECONDS)[0]
    error = _perform(session, name, domain, scenario, CHECK_SECONDS)
    if (index := _first_difference(session.log, right)) is None:
        return None
    log = tuple(session.log[: index + 1])
    cause = error if error and len(log) == len(session.log) else AssertionError()
    return Failure(examiner.checks[name][0], -1, cause, log, ())


def explore(examiner: Examiner, name: str, known: list[KnownCall]) -> Exploration | None:
    """An input that the reference refuses or never finishes with is not part of the question."""
    exercise = examiner.stage.exercise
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
def _loaded(examiner: Examiner, source: str) -> Iterator[Session]:
    with contextlib.closing(Session(examiner.stage, Copy((source,)))) as session:
        session.start()
        yield session


def _draw(seed: str, domain: Domain) -> list[Scenario]:
    """Smallest first."""
    strategy = eval(f"st.tuples({domain.call.as_tuple}, {domain.method_calls})", {"st": strategies})
    drawn: list[hypothesis_bridge.Drawn] = []
    hypothesis_bridge.driver = hypothesis_bridge.Driver(
        seed, lambda body: None, draw_into=drawn, runs_body=False
    )

    @settings(max_examples=_EXPLORED_INPUTS)
    @given(scenario=strategy)
    def keep(scenario: Scenario) -> None:
        pass

    with contextlib.suppress(Unsatisfiable):
        keep()
    distinct = dict.fromkeys(one.pickled for one in sorted(drawn, key=lambda one: one.size))
    return [pickle.loads(pickled)["scenario"] for pickled in distinct]


def _perform(
    session: Session, name: str, domain: Domain, scenario: Scenario, seconds: float
) -> BaseException | None:
    """Leaves the calls in the session's log, and returns what cut them short."""
    arguments, methods = copy.deepcopy(scenario)
    try:
        session.prepare(seconds)
        session.forget_remotes(0)
        session.command("begin", name, False)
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
    reference = examiner.stage.reference
    docstrings = " ".join(examiner.stage.exercise.question(name).docstrings)
    error = _perform(reference, name, domain, scenario, seconds)
    if error is None or (isinstance(error, RemoteError) and error.names[0] in docstrings):
        return list(reference.log), None
    return reference.log[:-1], error


def _first_difference(log: list[Exchange], right: list[Exchange]) -> int | None:
    unlike = [i for i, (own, theirs) in enumerate(zip(log, right, strict=False)) if own != theirs]
    for index in unlike:
        if log[index][0] == right[index][0]:
            (own,), (theirs,) = read_calls([log[index]]), read_calls([right[index]])
            if not _mean_the_same(own, theirs):
                return index
    return None


def _mean_the_same(own: Call, right: Call) -> bool:
    if right.value is None and own.printed != right.printed:
        return False
    if type(right.value) in (dict, set, bool) and own.value == right.value:  # In another order.
        own = replace(own, value=right.value)
    return own.behaviour == right.behaviour


def _difference(question: Question, failure: Failure, session: Session) -> Difference:
    return Difference(finding_for(question, failure, session, "", never_varies=False))


def _is_answered(call: Call) -> bool:
    return call.returned and call.operation in ("call", "run", "steps", "method")


def _known(call: Call) -> KnownCall:
    arguments = [*map(literal, call.arguments)]
    name = arguments.pop(0) if call.operation == "method" else call.target
    return KnownCall(name, arguments, {key: literal(text) for key, text in call.keywords.items()})
