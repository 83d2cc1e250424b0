"""One proposed input: how to put it to a copy, and the test that would make it firm."""

import contextlib
import hashlib
import io
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from grader import nearly
from grader.course.names import RULING
from grader.feedback.calls import shorten
from grader.judge.copy import RunningCopy
from grader.judge.suite.fixtures import Student
from grader.proposals.terms import STUDENT, Made, Writer, has_floats, shown, written
from grader.records import Difference, Gap
from grader.wire.frames import Exchange

LONGEST_SHOWN = 400


class Looks(NamedTuple):
    """What the teacher's own tests look at."""

    value: bool = True
    changes: bool = False
    output: bool = False
    order: bool = True


class Response(NamedTuple):
    """What a copy, or the reference, does with one input."""

    value: Any = None
    changed: dict[str, Any] = {}  # noqa: RUF012  # The arguments, after the call.
    printed: str = ""

    def text(self, looks: Looks) -> str:
        parts = [shown(self.value)] * looks.value
        parts += [f"{name} = {shown(v)}" for name, v in self.changed.items()]
        parts += [f"print({self.printed.rstrip()!r})"] * looks.output
        return shorten("; ".join(parts), LONGEST_SHOWN)


@dataclass(frozen=True)
class Input:
    question: str
    setup: tuple[str, ...]
    call: str
    watched: tuple[str, ...]  # The variables that hold its arguments, if those are compared.
    looks: Looks
    shown: str  # As a teacher would write it.

    @classmethod
    def of(cls, question: str, term: Made, looks: Looks, parameters: tuple[str, ...]) -> "Input":
        setup, call, watched = _parts(term, looks, parameters, Writer(STUDENT))
        bare_setup, bare_call, _ = _parts(term, looks, parameters, Writer(""))
        return cls(question, setup, call, watched, looks, "; ".join([*bare_setup, bare_call]))

    @property
    def test_name(self) -> str:
        return ruling_name(self.question, self.shown)

    def put_to(self, copy: RunningCopy) -> Response:
        """Raises whatever the copy does."""
        scope: dict[str, Any] = {"student": Student(copy)}
        with contextlib.redirect_stdout(io.StringIO()):
            exec("\n".join(self.setup), scope)
        with contextlib.redirect_stdout(io.StringIO()) as screen:
            value = eval(self.call, scope)
        changed = {name: scope[name] for name in self.watched}
        return Response(
            value if self.looks.value else None, changed, screen.getvalue() * self.looks.output
        )


def ruling_name(question: str, about: str) -> str:
    digest = hashlib.blake2b(about.encode(errors="replace"), digest_size=3).hexdigest()
    return f"test_{question}{RULING}{digest}"


def _parts(
    term: Made, looks: Looks, parameters: tuple[str, ...], writer: Writer
) -> tuple[tuple[str, ...], str, tuple[str, ...]]:
    watched = []
    if term.history:
        *earlier, last = term.history
        call = writer.step(last, writer.text(replace(term, history=earlier)))
    else:
        args = [*map(writer.text, term.step.args)]
        for index, value in enumerate(term.step.args if looks.changes else ()):
            if isinstance(value, list | dict | set) and STUDENT not in str(written(value)):
                args[index] = writer.bind((*parameters[index:], "x")[0], args[index])
                watched.append(args[index])
        call = writer.step(term.step, args=args)
    return tuple(writer.setup), call, tuple(watched)


@dataclass(frozen=True)
class Proposal:
    input: Input
    expected: Response
    log: tuple[Exchange, ...]  # With the reference.
    is_tested: bool = False  # One of the teacher's tests has this very input.
    is_a_stray: bool = False  # It lacks something that all of the teacher's inputs have.

    def gap(self, got: Response) -> Gap | None:
        right = self.expected
        values, wanted = (got.value, got.changed), (right.value, right.changed)
        same_output = got.printed == nearly(right.printed, printed=True)
        if same_output and values == nearly(wanted):
            return None
        lines = nearly(right.printed.rstrip().split("\n"), any_order=True)
        is_reordered = all(
            nearly(w, any_order=True) == v for v, w in zip(values, wanted, strict=True)
        )
        if is_reordered and (same_output or got.printed.rstrip().split("\n") == lines):
            return Gap.ORDER if self.input.looks.order else None
        return Gap.VALUE

    def difference(self, gap: Gap, got: str) -> Difference:
        expected = self.expected.text(self.input.looks)
        return Difference(self.input.shown, expected, got, gap, self.line(gap))

    def line(self, gap: Gap) -> str:
        """A whole test, which needs nothing from the rest of `checks.py`.

        To rule out other items must not rule out another order, which has its own dispute.
        """
        one, right = self.input, self.expected
        in_order = gap is Gap.ORDER
        steps = [*one.setup, *["capsys.readouterr()"] * (one.looks.output and bool(one.setup))]
        steps.append(
            f"assert {one.call} == {_wanted(right.value, in_order)}"
            if one.looks.value
            else one.call
        )
        steps += [f"assert {n} == {_wanted(v, in_order)}" for n, v in right.changed.items()]
        if one.looks.output:
            steps.append(
                f"assert capsys.readouterr().out == nearly({right.printed!r}, printed=True)"
            )
        if any(" == nearly(" in step for step in steps):
            steps.insert(0, "from grader import nearly")
        body = "; ".join(steps).replace("#", "\\x23")  # In a text, which a log would escape.
        return f"def {one.test_name}(student{', capsys' * one.looks.output}): {body}"


def has_an_order(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(has_an_order, value.values()))
    return isinstance(value, list | tuple) and (len(value) > 1 or any(map(has_an_order, value)))


def _wanted(value: Any, in_order: bool) -> str:
    text = str(written(value))
    if not in_order and has_an_order(value):
        return f"nearly({text}, any_order=True)"
    return f"nearly({text})" if has_floats(text) else text
