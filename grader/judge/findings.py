"""Says what went wrong with a question, in terms of the pupil's own call."""

import os.path
from dataclasses import replace
from itertools import zip_longest

import pytest

from grader.course import Question
from grader.judge import hints
from grader.judge.calls import Call, Label, read_calls, shorten, show
from grader.judge.examiner import CHECK_SECONDS
from grader.judge.known_mistakes import same_calls_on
from grader.judge.link import Stopped
from grader.judge.play import Failure
from grader.judge.recording import joined
from grader.judge.session import Session
from grader.messages import Message
from grader.records import Change, Finding, Status
from grader.wire.peer import Refusal, RemoteError
from grader.worker.surroundings import CHANCE

_MAX_VALUE, _CONTEXT, _MAX_STEPS = 1500, 300, 20
_TRACED_SECONDS = 0.2
_ABOUT_THE_LAST_LINE = ("finding.wrong_value", "finding.returns_nothing", "finding.prints_instead")


def finding_for(
    question: Question, failure: Failure, session: Session, known_hint: str, never_varies: bool
) -> Finding:
    calls = read_calls(failure.log)
    # Under chance, the reference's value is no more expected than the pupil's.
    by_chance = CHANCE in question.shares and not isinstance(failure.error, RemoteError)
    right = [] if by_chance else same_calls_on(session.stage.reference, failure)
    pairs = list(zip_longest(calls, right))
    index = _culprit(failure, pairs)
    call, expected = pairs[index] if pairs else (None, None)
    finding = _headline(question, failure, call, expected)
    if call is not None:
        finding = _with_call(finding, question, call, expected)
        # `list(generator)` asks for a length, which nobody wrote.
        earlier = [step for step in calls[:index] if step.operation != "len" or step.returned]
        finding = replace(finding, steps=(*map(_step, earlier[-_MAX_STEPS:]), *finding.steps))
    advice = [Message("common.verbatim", text=known_hint)] if known_hint else [*finding.hints]
    facts = session.outline["questions"][question.name]
    line = session.copy.real_line(finding.line)
    if failure.status is Status.FAILED and (early := facts.get("early_return")):
        advice += [] if known_hint else [Message("hint.return_in_loop")]
        line = line or early
    is_stop = isinstance(failure.error, Stopped)
    if line is None and call and (is_stop or finding.headline.key in _ABOUT_THE_LAST_LINE):
        line = session.copy.real_line(_last_line_run(session, failure, call))
    if (
        facts.get("may_remember")
        and not (is_stop or by_chance)
        and _differs_alone(session, failure)
    ):
        advice.insert(0, Message("hint.remembers"))
    if never_varies:
        advice.append(Message("hint.never_varies"))
    first_line = facts["lines"][0] if "lines" in facts else None
    return replace(finding, line=line or first_line, hints=tuple(advice))


def _differs_alone(session: Session, failure: Failure) -> bool:
    """Whether the same calls get other answers from a copy that has just been loaded."""
    requests, replies = joined(list(failure.log))
    if not requests or failure.exported:
        return False
    session.close()
    try:
        session.prepare(CHECK_SECONDS)
        session.command("begin", failure.check.question, False)
        return session.fetch(requests) != replies
    except Stopped:
        return False


def _last_line_run(session: Session, failure: Failure, call: Call) -> int | None:
    """Makes the calls again under a tracer: gives the loop that never ends, or the `return`."""
    session.prepare(_TRACED_SECONDS)
    try:
        session.command("begin", failure.check.question, True)
        session.fetch(joined(list(failure.log[: call.position + 1]))[0])
    except Stopped as stop:
        if isinstance(failure.error, Stopped):
            return stop.line or next(reversed(session.lines_run), None)
        return None
    first, last = session.outline["questions"][failure.check.question].get("lines", (0, 0))
    return next((line for line in reversed(session.lines_run) if first <= line <= last), None)


def _culprit(failure: Failure, pairs: list[tuple[Call, Call | None]]) -> int:
    """The last call or, for a failed assertion, the last that the reference answers otherwise."""
    differing = [
        i for i, (own, right) in enumerate(pairs) if right and own.behaviour != right.behaviour
    ]
    ended_in_the_call = isinstance(failure.error, Stopped | Refusal | RemoteError)
    return differing[-1] if differing and not ended_in_the_call else len(pairs) - 1


def _headline(
    question: Question, failure: Failure, call: Call | None, right: Call | None
) -> Finding:
    match failure.error:
        case Stopped(cause="engine"):
            return Finding(Message("finding.doubt_engine"))
        case Stopped(cause=cause, line=line):
            return Finding(Message(f"finding.stopped_{cause}"), line=line)
        case Refusal(reason="banned", detail=detail):
            word = (
                detail.get("word")
                if detail.get("word") in question.bans
                else ", ".join(question.bans)
            )
            return Finding(Message("finding.banned", word=word), line=detail.get("line"))
        case Refusal(reason="parameters", detail={"own": list(own)}) if call:
            passed = len(call.arguments) + len(call.keywords) - (call.operation == "method")
            name = call.text.partition("(")[0]
            key = "finding.parameter_names" if len(own) == passed else "finding.parameter_count"
            names = shorten(", ".join(map(str, own)), 300)
            return Finding(Message(key, name=name, own=len(own), names=names, passed=passed))
        case Refusal(reason="absent"):
            name = call.target if call else question.name
            return Finding(Message("finding.not_loaded", name=name))
        case Refusal():
            return Finding(Message("finding.too_big"))
        case RemoteError(names=["FileNotFoundError", *_]) if call and call.operation == "read":
            return Finding(Message("finding.file_not_written", name=call.target))
        case RemoteError(names=[kind, *_], detail=detail) as error:
            text = shorten(f"{kind}: {error}".rstrip(": "), 500)
            key = "finding.asks_for_input" if kind == "NoInputError" else "finding.raised"
            rule = failure.check.rule if right and right.error else ""
            advice = hints.for_exception(kind, str(error))
            return Finding(
                Message(key, error=text), line=detail.get("line"), rule=rule, hints=advice
            )
    own_words = isinstance(failure.error, AssertionError | pytest.fail.Exception)
    message = str(failure.error) if own_words and "DID NOT RAISE" not in str(failure.error) else ""
    rule = shorten(message.strip(), _MAX_VALUE) or failure.check.rule
    if call is None or right is None:
        return Finding(Message("finding.rule_broken"), rule=rule)
    headline = Message(f"finding.{_difference(call, right)}", error=right.error)
    return Finding(headline, rule=rule, hints=hints.for_values(call.value, right.value))


def _difference(call: Call, right: Call) -> str:
    if right.error:
        key = "one_too_many" if call.operation == "next" else "should_raise"
        return key if call.returned else "rule_broken"
    if right.value is None and call.after != right.after:  # It works in place.
        return "wrong_argument"
    if call.value is None and right.value is not None:
        return "prints_instead" if call.printed and not right.printed else "returns_nothing"
    if (
        replace(call, after=[], detail={}).behaviour
        != replace(right, after=[], detail={}).behaviour
    ):
        return "wrong_value"
    if call.after != right.after:
        return "changes_argument" if right.after == right.arguments else "wrong_argument"
    return "wrong_output" if right.printed and call.printed != right.printed else "rule_broken"


def _with_call(finding: Finding, question: Question, call: Call, right: Call | None) -> Finding:
    got = show(call.value) if call.returned else ""
    expected = right.error or (show(right.value) if right.returned else "") if right else ""
    if call.error and expected == call.error:  # It comes from a stand-in, or from an earlier step.
        expected = ""
    printed = call.printed
    if right and right.printed and right.value is None and call.value is None:
        got, expected, printed = printed.rstrip(), right.printed.rstrip(), ""
    if finding.headline.key == "finding.wrong_argument" and right and right.value is None:
        got = expected = ""
    own_names = question.parameters if call.target == question.name else ()
    changes = (
        Change(
            own_names[i] if i < len(own_names) else str(i + 1),
            shorten(before, _MAX_VALUE),
            *_around_the_difference(call.after[i], right.after[i] if right else before),
        )
        for i, before in enumerate(call.arguments)
        if call.returned and (call.after[i] != before or (right and right.after[i] != before))
    )
    got, expected = _around_the_difference(got, expected)
    return replace(
        finding,
        steps=tuple(f"input() → {line}" for line in call.typed[:_MAX_STEPS]),
        call=call.text,
        got=got,
        expected=expected,
        changes=tuple(change for change in changes if change.after != change.expected),
        printed=shorten(printed.rstrip(), 600),
    )


def _around_the_difference(got: str, expected: str) -> tuple[str, str]:
    start = 0
    if max(len(got), len(expected)) > _MAX_VALUE:
        start = max(0, len(os.path.commonprefix([got, expected])) - _CONTEXT)  # noqa: RUF071

    def cut(text: str) -> str:
        end = start + _MAX_VALUE
        return ("… " if start else "") + text[start:end] + (" …" if len(text) > end else "")

    return cut(got), cut(expected)


def _step(call: Call) -> str:
    value = shorten(show(call.value), 200)
    if isinstance(call.value, Label):
        return f"{value} = {call.text}"
    return call.text if call.value is None else f"{call.text} → {value}"
