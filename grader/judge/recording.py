"""Draws a check's inputs once, and notes the requests that it makes of the reference."""

import hashlib
import json
import re
from dataclasses import dataclass

from grader.course import Exercise
from grader.course.markers import at
from grader.judge.calls import BOOKKEEPING, answers_in
from grader.judge.checks import EXAMPLES, Check
from grader.judge.hypothesis_bridge import Drawn, NotReplayable
from grader.judge.link import Stopped
from grader.judge.play import SKIPS, Failure, Play
from grader.judge.pytest_run import Suite, blame
from grader.judge.session import Exchange, Session
from grader.judge.stage import Stage
from grader.messages import GraderError
from grader.wire.batch import predecoded
from grader.wire.codec import MAX_FRAME, TooBigError
from grader.wire.peer import BETWEEN, RemoteError

REFERENCE_SECONDS = 60.0
_NEEDS_ITS_BODY = re.compile(r"\b(assume|reject|target|xfail)\(")
_READS_THE_CLOCK = re.compile(r"^\s*(import|from) (time|timeit)\b", re.MULTILINE)
_NAME = re.compile(r'\{"y":("[^"]+")\}')
_NOT_ANSWERS = (*BOOKKEEPING, '?["write"')


@dataclass(frozen=True)
class Recording:
    inputs: tuple[Drawn, ...] | None  # Smallest first. None if the check runs live.
    script: str  # Its requests; "" if they cannot be sent ahead.
    batch: str  # The same, as they are sent.
    ends: tuple[int, ...]
    replies: bytes  # The digest of the reference's.
    seconds: float
    answers: frozenset[str]
    uses: frozenset[str]  # The copy's names that it asks for.


def digest(replies: str) -> bytes:
    return hashlib.blake2b(replies.encode(errors="replace"), digest_size=20).digest()


def joined(log: list[Exchange]) -> tuple[str, str]:
    """The requests and the replies, each as a batch holds them."""
    return BETWEEN.join(request for request, _ in log), BETWEEN.join(reply for _, reply in log)


def answers_to(check: Check, stage: Stage, log: list[Exchange]) -> frozenset[str]:
    others = (q.name for q in stage.exercise.questions if q.name != check.question)
    ignored = (*_NOT_ANSWERS, *(f'?["call",0,{{"y":{json.dumps(name)}}}' for name in others))
    return answers_in(log, ignored, stage.exercise.question(check.question).prints)


def fresh_start(suite: Suite, session: Session, cpu_seconds: float) -> None:
    """A reference that keeps state stays in step with the copy only if both start again."""
    if suite.exercise.keeps_state:
        if session.log:
            session.close()
        suite.reload_reference()
    session.prepare(cpu_seconds)


def record(suite: Suite, stage: Stage, check: Check, more_inputs: int = 1) -> Recording | None:
    """None for a check that is skipped or never asks anything of the copy: it carries no points."""
    reference, exercise = stage.reference, suite.exercise
    inputs = _draw(suite, stage, check, more_inputs) if check.is_property else None
    # A plain test runs twice: one that uses up an iterator would then fail every copy.
    for _ in range(2):
        fresh_start(suite, reference, REFERENCE_SECONDS)
        reference.forget(0)
        play = Play(suite, check, reference)
        if failures := play.run(replay=inputs, more_inputs=more_inputs):
            if isinstance(failures[0].error, SKIPS):
                return None
            raise _broken(suite, failures[0])
        if play.accepted:
            break
    requests, replies = joined(reference.log)
    unrepeatable = exercise.keeps_state or _READS_THE_CLOCK.search(exercise.checks_source)
    is_too_long = max(len(requests), len(replies)) > MAX_FRAME // 2
    script = "" if unrepeatable or reference.exported or is_too_long else requests
    recording = Recording(
        inputs=inputs,
        script=script,
        batch=predecoded(script),
        ends=tuple(play.ends),
        replies=digest(replies),
        seconds=reference.seconds,
        answers=answers_to(check, stage, reference.log),
        uses=frozenset(map(json.loads, set(_NAME.findall(requests)))),
    )
    return recording if _counts(exercise, check, recording.uses) else None


def _counts(exercise: Exercise, check: Check, uses: frozenset[str]) -> bool:
    """Refuses a check that the reference passes only because it is the reference."""
    for name in sorted(uses - exercise.public_names):
        raise at(
            exercise.checks_path, check.line, "course.uses_withheld", test=check.name, name=name
        )
    question = exercise.question(check.question)
    is_relevant = not uses.isdisjoint((question.name, *question.aliases))
    if uses and not is_relevant and check.test != EXAMPLES:
        raise at(
            exercise.checks_path,
            check.line,
            "course.other_question",
            test=check.name,
            name=question.name,
        )
    return is_relevant


def _draw(suite: Suite, stage: Stage, check: Check, more_inputs: int) -> tuple[Drawn, ...] | None:
    drawn: list[Drawn] = []
    fresh_start(suite, stage.reference, REFERENCE_SECONDS)
    play = Play(suite, check, stage.reference)
    runs_body = bool(_NEEDS_ITS_BODY.search(suite.exercise.checks_source))
    try:
        failures = play.run(draw_into=drawn, runs_body=runs_body, more_inputs=more_inputs)
    except NotReplayable:
        return None
    if failures and not isinstance(failures[0].error, SKIPS):
        raise _broken(suite, failures[0])
    return tuple(sorted(drawn, key=lambda one: one.size))


def _broken(suite: Suite, failure: Failure) -> GraderError:
    check, exercise, error = failure.check, suite.exercise, failure.error
    path = exercise.solution_path if check.test == EXAMPLES else exercise.checks_path
    has_handles = any('{"h":' in request + reply for request, reply in failure.log)
    key = "course.fails_with_objects" if has_handles else "course.fails_on_reference"
    if isinstance(error, RemoteError) and isinstance(error, OSError):
        key = "course.fails_on_a_file"
    if isinstance(error, TooBigError):
        key = "course.too_big_to_send"
    if isinstance(error, Stopped):
        return at(path, check.line, key, name=check.name, error=error.cause)
    return blame(path, error, key, check.line, name=check.name)
