"""A session in which the reference answers, by call-back, the questions that a pupil got wrong."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from grader.course import Kind
from grader.judge.link import Link, Stopped
from grader.judge.loading import READ_SECONDS
from grader.judge.session import Session
from grader.wire.codec import MalformedError, Nodes
from grader.wire.peer import RETURNED, Refusal
from grader.wire.remote import ON_OBJECTS, Remote
from grader.worker.surroundings import CHANCE

_PLAIN_CALL = re.compile(r'\?\["call",0,\{"y":"(\w+)"\}')
_MAY_HOLD_A_HANDLE = re.compile(r'"[hyo]"|\\u00[67]')
_MAX_REMEMBERED, _MAX_REMEMBERED_SIZE = 20_000, 2000


class ParametersError(TypeError):
    """The reference does not take these arguments. The worker knows this error by its name."""


class WithStandIns(Session):
    def __init__(self, own: Session, replaced: frozenset[str]) -> None:
        super().__init__(own.stage, own.copy)
        self.replaced, self._reference = replaced, own.stage.reference
        self.siblings = own.siblings
        self.siblings.append(self)
        # What the copy computes at top level may now succeed; its demos need no second try.
        self.skipped = {line: why for line, why in own.skipped.items() if not why[1]}
        questions = [*map(own.stage.exercise.question, replaced)]
        self._draws = any(CHANCE in question.shares for question in questions)
        self._relayed = {q.name for q in questions if q.is_repeatable and q.kind is Kind.FUNCTION}

    def prepare(self, cpu_seconds: float) -> None:
        self._reference.prepare(max(cpu_seconds, READ_SECONDS))
        if self._draws:
            self._reference.command("reseed")
        super().prepare(2 * cpu_seconds)  # Call-backs cost the pupil's worker some time too.

    def serve(self, frame: str) -> str:
        """A call with plain values is passed on as it is, and its reply remembered."""
        call = _PLAIN_CALL.match(frame)
        if not call or call[1] not in self._relayed or _MAY_HOLD_A_HANDLE.search(frame, call.end()):
            return super().serve(frame)
        remembered = self.stage.stand_in_replies
        if (reply := remembered.get(frame)) is None:
            reply = str(self._ask(partial(Link.exchange, self._reference, frame)))
            if not reply.startswith(RETURNED) or _MAY_HOLD_A_HANDLE.search(reply):
                return super().serve(frame)  # Hides an error's text, and renumbers handles.
            if len(remembered) < _MAX_REMEMBERED and len(frame + reply) < _MAX_REMEMBERED_SIZE:
                remembered[frame] = reply
        return reply

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if operation == "value" and args[0]._remote_key in self.replaced:
            return self._ask(partial(self._reference.request, "value", args[0]))
        if operation == "among":
            return self._among(args, kwargs)
        return self._ask(partial(super().perform, operation, args, kwargs))

    def _among(self, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """A call-back that comes with the copy's surroundings, which only the reference needs."""
        state, operation, *operands = args
        if operation in ON_OBJECTS and self._is_the_references(operands[0]):
            return self._ask(partial(self._reference.request, "among", *args, **kwargs))
        state.clear()
        return self._ask(partial(super().perform, operation, operands, kwargs))

    def _is_the_references(self, value: Any) -> bool:
        return isinstance(value, Remote) and value._remote_peer is self._reference

    @property
    def has_lent_objects(self) -> bool:
        return any(map(self._is_the_references, self.exported))

    def _ask(self, ask: Callable[[], Any]) -> Any:
        try:
            return ask()
        except Refusal:
            raise ParametersError from None
        except Stopped as stop:
            raise Stopped(stop.cause) from None  # Its line is one of the solution.
        finally:
            self._reference.log.clear()

    def resolve(self, tag: str, body: Any, nodes: Nodes) -> Any:
        if tag == "y" and isinstance(body, str):
            if body not in self.replaced:
                raise MalformedError
            return self._reference.remote(body)
        return super().resolve(tag, body, nodes)

    def take_printed(self) -> str:
        printed, self._reference.printed = self._reference.printed, ""
        return printed
