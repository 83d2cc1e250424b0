"""Says what went wrong with a question, in terms of the pupil's own call."""

import os.path
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, NamedTuple

from grader.course import Question
from grader.feedback import hints
from grader.feedback.calls import Call, Label, read_calls, shorten, show
from grader.messages import Message
from grader.records import Change, Finding, Status
from grader.sandbox.channel import Stopped
from grader.wire.errors import Raised, Refusal, raised
from grader.wire.frames import Exchange

_MAX_VALUE, _CONTEXT, _MAX_STEPS = 1500, 300, 20
_REFUSALS = {"banned": Status.FORBIDDEN, "absent": Status.ERROR}


@dataclass(frozen=True)
class Failure:
    """How a check failed on one input."""

    position: int  # Which input of a property; -1 outside any.
    error: BaseException
    log: tuple[Exchange, ...]
    exported: tuple[Any, ...] = ()  # The check's own objects that the log refers to.
    rule: str = ""  # The teacher's words for it.

    @property
    def status(self) -> Status:
        match self.error:
            case Stopped(cause="timeout" | "endless" | "blocked" | "sleep"):
                return Status.TIMEOUT
            case Refusal(reason=reason):
                return _REFUSALS.get(reason, Status.FAILED)
        return Status.ERROR if self.is_in_the_call else Status.FAILED

    @property
    def is_in_the_call(self) -> bool:
        """Rather than in what the check made of its result."""
        return isinstance(self.error, Stopped | Refusal) or raised(self.error) is not None


class Account(NamedTuple):
    finding: Finding
    call: Call | None  # The one that it is about.


def account_of(question: Question, failure: Failure, right: Sequence[Call]) -> Account:
    """`right` is what the reference does with the same calls."""
    calls = read_calls(failure.log)
    pairs = list(zip_longest(calls, right))
    index = _culprit(failure, pairs)
    call, expected = pairs[index] if pairs else (None, None)
    finding = _headline(question, failure, call, expected)
    if call is not None:
        finding = _with_call(finding, question, call, expected)
        # `list(generator)` asks for a length, which nobody wrote.
        earlier = [step for step in calls[:index] if step.operation != "len" or step.returned]
        finding = replace(finding, steps=(*map(_step, earlier[-_MAX_STEPS:]), *finding.steps))
    return Account(finding, call)


def _culprit(failure: Failure, pairs: list[tuple[Call, Call | None]]) -> int:
    """The last call or, for a failed assertion, the last that the reference answers otherwise."""
    differing = [
        i for i, (own, right) in enumerate(pairs) if right and own.behaviour != right.behaviour
    ]
    return differing[-1] if differing and not failure.is_in_the_call else len(pairs) - 1


def _headline(
    question: Question, failure: Failure, call: Call | None, right: Call | None
) -> Finding:
    match raised(failure.error) or failure.error:
        case Stopped(cause="engine"):
            return Finding(Message("finding.doubt_engine"))
        case Stopped(cause=cause, line=line):
            return Finding(Message(f"finding.stopped_{cause}"), line=line)
        case Refusal(reason="banned", detail=detail):
            word = detail.word if detail.word in question.bans else ", ".join(question.bans)
            return Finding(Message("finding.banned", word=hints.named(word)), line=detail.line)
        case Refusal(reason="parameters", detail=detail) if call:
            own = len(detail.own)
            passed = len(call.arguments) + len(call.keywords) - (call.operation == "method")
            name = call.text.partition("(")[0]
            key = "finding.parameter_names" if own == passed else "finding.parameter_count"
            names = shorten(", ".join(map(str, detail.own)), 300)
            return Finding(Message(key, name=name, own=own, names=names, passed=passed))
        case Refusal(reason="absent"):
            name = call.target if call else question.name
            return Finding(Message("finding.not_loaded", name=name))
        case Refusal(reason="equals_anything"):
            return Finding(Message("finding.equals_anything"))
        case Refusal():
            return Finding(Message("finding.too_big"))
        case Raised(kind="FileNotFoundError") if call and call.operation == "read":
            return Finding(Message("finding.file_not_written", name=call.target))
        case Raised(kind=kind, detail=detail):
            text = shorten(f"{kind}: {detail.text}".rstrip(": "), 500)
            key = "finding.asks_for_input" if kind == "NoInputError" else "finding.raised"
            rule = failure.rule if right and right.error else ""
            advice = hints.for_exception(kind, detail.text)
            return Finding(Message(key, error=text), line=detail.line, rule=rule, hints=advice)
    if call and call.has_starved and not call.printed.strip():
        return Finding(Message("finding.asks_for_input"))
    rule = shorten(failure.rule, _MAX_VALUE)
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
        replace(call, after=[], printed="").behaviour
        != replace(right, after=[], printed="").behaviour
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
