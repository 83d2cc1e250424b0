"""Says what went wrong with a question, in terms of the pupil's own call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from grader.course import Exercise, Kind, Question
from grader.feedback import hints
from grader.feedback.calls import Call, Label, read_calls, shorten, show
from grader.feedback.lines import Lines
from grader.feedback.seen import Seen
from grader.feedback.values import around_the_difference, difference_in_print, difference_in_value
from grader.messages import Message
from grader.records import Change, Finding, Status
from grader.sandbox.channel import Stopped
from grader.wire.errors import Refusal, raised
from grader.wire.frames import Exchange

_LONGEST_RULE, _LONGEST_LINES = 1500, 60_000
LONG_SERIES = 12  # Of calls: more than a pupil would read.
_REFUSALS = {"banned": Status.FORBIDDEN, "absent": Status.ERROR}
_GLOBAL_NAME = re.compile(r"^(?:(?:def|class) +)?(\w+)", re.MULTILINE)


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


class Scene(NamedTuple):
    """A failure whose log ends with the call to show."""

    failure: Failure
    right: Call | None  # What the reference does with that call.
    seen: Seen = Seen()


def stated_expectation(error: BaseException) -> tuple[Any] | None:
    """The value in a check's `assert ..., {"expected": value}`."""
    match error:
        case AssertionError(args=[{"expected": value}]) if not raised(error):
            return (value,)
    return None


def scene_of(failure: Failure, right: Sequence[Call]) -> Scene:
    """Ends at the last call or, after an assertion, at one that the reference answers otherwise.

    That is the last of them, since a check goes on after an answer that it accepts. In a long
    series, whose results it compares all at once, it is the first of the same method.
    """
    calls = read_calls(failure.log)
    pairs = enumerate(zip(calls, right, strict=False))
    unlike = [i for i, (own, theirs) in pairs if _gist(own, theirs) != _gist(theirs, theirs)]
    # A variable that the check hands on, such as a query, is judged by what then comes of it.
    handed_on = {text for call in calls for text in call.arguments}
    unlike = [
        i for i in unlike if calls[i].operation != "value" or show(calls[i].value) not in handed_on
    ]
    index = unlike[-1] if unlike and not failure.is_in_the_call else len(calls) - 1
    if index in unlike and not failure.is_in_the_call and len(calls) > LONG_SERIES:
        last = calls[index]
        alike = (i for i in unlike if calls[i].arguments[:1] == last.arguments[:1])
        index = next(alike) if last.operation == "method" else index
    log = failure.log[: calls[index].position + 1] if calls else ()
    return Scene(replace(failure, log=log), right[index] if 0 <= index < len(right) else None)


def _expectation(exercise: Exercise, scene: Scene) -> Call | None:
    """The reference's call, unless the check has another value, or this one is its source."""
    right = scene.right
    if right and (stated := stated_expectation(scene.failure.error)):
        return replace(right, value=stated[0])
    is_text = right and right.operation == "value" and type(right.value) is str
    return None if is_text and right and right.value.strip() in exercise.source else right


def _gist(call: Call, right: Call) -> tuple[str, str]:
    return call.behaviour, call.printed if right.value is None and right.printed else ""


def account_of(exercise: Exercise, question: Question, scene: Scene, code: str) -> Finding:
    """`code` is the copy's text."""
    scene = scene._replace(right=_expectation(exercise, scene))
    failure, right = scene.failure, scene.right
    if not (calls := read_calls(failure.log, with_operands=True)):
        return _headline(question, failure, None, None)
    programs = [q.name for q in exercise.questions if q.kind is Kind.PROGRAM]
    linked = {key for call in calls for key in call.linked}
    lines = Lines({*_GLOBAL_NAME.findall(code), *exercise.public_names}, programs, linked)
    call, remarks = calls[-1], []
    if scene.seen.has_written or any(step.operation in ("write", "read") for step in calls):
        written = {step.operands[0] for step in calls if step.operation == "write"}
        data = [name for name in exercise.files if name not in written and name[-3:] != ".py"]
        lines.move_to_a_new_folder(data)
        remarks.append(Message("finding.in_a_new_folder"))
    if scene.seen.has_drawn:
        lines.seed()
    for step in calls[:-1]:
        lines.add(step)
    finding = _with_call(_headline(question, failure, call, right), question, scene, call, lines)
    if lines.lent:
        remarks.append(Message("finding.lent", names=", ".join(dict.fromkeys(lines.lent))))
    if sum(map(len, (*finding.steps, finding.call))) > _LONGEST_LINES:
        return replace(finding, steps=(), call="", remarks=(Message("finding.too_long"),))
    return replace(finding, remarks=tuple(remarks))


def _headline(
    question: Question, failure: Failure, call: Call | None, right: Call | None
) -> Finding:
    match failure.error:
        case Stopped(cause="engine"):
            return Finding(Message("finding.doubt_engine"))
        case Stopped(cause=cause):
            return Finding(Message(f"finding.stopped_{cause}"))
        case Refusal(reason="banned", detail=detail):
            word = detail.word if detail.word in question.bans else ", ".join(question.bans)
            return Finding(Message("finding.banned", word=hints.named(word)))
        case Refusal(reason="parameters", detail=detail) if call:
            own = len(detail.own)
            passed = len(call.arguments) + len(call.keywords) - (call.operation == "method")
            key = "finding.parameter_names" if own == passed else "finding.parameter_count"
            names = shorten(", ".join(map(str, detail.own)), 300)
            return Finding(Message(key, name=callee(call), own=own, names=names, passed=passed))
        case Refusal(reason="absent"):
            name = call.target if call else question.name
            return Finding(Message("finding.not_loaded", name=name))
        case Refusal(reason="equals_anything"):
            return Finding(Message("finding.equals_anything"))
        case Refusal():
            return Finding(Message("finding.too_big"))
    rule = shorten(failure.rule, _LONGEST_RULE)
    if call and call.error and failure.is_in_the_call:
        return _crash(call, rule if right and right.error else "")
    if call and call.has_starved and not call.printed.strip():
        return Finding(Message("finding.asks_for_input"))
    if call is None or right is None:
        return Finding(Message("finding.rule_broken"), rule=rule)
    key = "program_output" if question.kind is Kind.PROGRAM else _difference(call, right)
    advice = hints.for_values(call.value, right.value) if key == "wrong_value" else ()
    return Finding(Message(f"finding.{key}", error=right.error), rule=rule, hints=advice)


def callee(call: Call) -> str:
    """The name of the function, method or attribute that a call is about."""
    is_member = call.operation in ("method", "getattr", "setattr")
    return call.arguments[0].strip("'") if is_member else call.target


def _crash(call: Call, rule: str) -> Finding:
    if call.error == "FileNotFoundError" and call.operation == "read":
        return Finding(Message("finding.file_not_written", name=call.target))
    if call.error == "NoInputError":
        return Finding(Message("finding.asks_for_input"))
    kind = "TypeError" if call.error == "ParametersError" else call.error
    text = hints.in_pupils_terms(f"{kind}: {call.detail.text}".rstrip(": "))
    advice = hints.for_exception(text)
    return Finding(Message("finding.raised", error=shorten(text, 500)), rule=rule, hints=advice)


def _difference(call: Call, right: Call) -> str:
    if right.error:
        key = "one_too_many" if call.operation == "next" else "should_raise"
        return key if call.returned else "rule_broken"
    if right.value is None and call.after != right.after:  # It works in place.
        return "wrong_argument"
    if call.returned and call.value is None and right.value is not None:
        return "returns_nothing"
    if right.printed and right.value is None and call.printed != right.printed:
        return "wrong_output"
    if (
        replace(call, after=[], printed="").behaviour
        != replace(right, after=[], printed="").behaviour
    ):
        return "wrong_value"
    if call.after != right.after:
        return "changes_argument" if right.after == right.arguments else "wrong_argument"
    return "wrong_output" if right.printed and call.printed != right.printed else "rule_broken"


def _with_call(
    finding: Finding, question: Question, scene: Scene, call: Call, lines: Lines
) -> Finding:
    right, printed = scene.right, call.printed.removesuffix("\n")
    got = lines.shown(call.value) if call.returned else ""
    expected = right.error or (lines.shown(right.value) if right.returned else "") if right else ""
    difference = difference_in_value(call.value, right.value) if right and got else None
    if call.error and expected == call.error:  # It comes from a stand-in, or from an earlier step.
        expected = ""
    is_printed = question.kind is Kind.PROGRAM or (
        right and right.printed and right.value is None and call.value is None
    )
    if is_printed:
        got, expected, printed = printed, right.printed.removesuffix("\n") if right else "", ""
        difference = difference_in_print(got, expected) if call.returned else None
    elif expected == "None" and finding.headline.key == "finding.wrong_argument":
        got = expected = ""
    elif right and not got and not right.error and isinstance(right.value, Label | None):
        expected = ""  # All that is expected is that the call ends.
    if finding.headline.key == "finding.rule_broken" and got == expected:
        expected = ""  # The result is not what is wrong.
    wanted = right.after if right else call.arguments
    changed = [i for i, text in enumerate(wanted) if call.returned and call.after[i] != text]
    if changed and right and not difference:
        difference = difference_in_value(call.results[changed[0]], right.results[changed[0]])
    names = question.parameters if call.target in question.names else ()
    # What is changed in place and then returned can be seen without a name.
    watched = [i for i in changed if (call.after[i], wanted[i]) != (got, expected)]
    text = lines.last(call, names, watched)
    changes = (
        Change(
            lines.named.get(i) or (names[i] if i < len(names) else str(i + 1)),
            "" if i in lines.named else around_the_difference(call.arguments[i], "")[0],
            *around_the_difference(call.after[i], wanted[i]),
        )
        for i in changed
    )
    got, expected = around_the_difference(got, expected)
    return replace(
        finding,
        steps=lines.steps,
        typed=tuple(lines.typed),
        call=text,
        got=got,
        expected=expected,
        difference=difference,
        changes=tuple(changes),
        printed=shorten(printed, 600),
    )
