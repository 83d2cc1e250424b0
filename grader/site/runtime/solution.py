"""The `solution` module of a site: the given code, and recorded replies for all the rest.

The checks talk to it over the wire's frames. Each reply is filed under all that was said since
the input began, so it is given again only where the real solution would have given it.
"""

import builtins
import contextlib
import pkgutil
import random
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.course.reference import load_reference
from grader.judge.copy import by_its_state, shared_class
from grader.judge.run_check import Unanswered
from grader.judge.suite import Check, Suite
from grader.site.runtime.records import SEED, Form, Name, Records, key_of
from grader.wire.codec import Encoder, Nodes
from grader.wire.errors import SOLUTION_MODULE
from grader.wire.frames import REQUEST
from grader.wire.peer import Peer
from grader.wire.remote import Remote
from grader.worker.console import run_here
from grader.worker.parameters import instance_of
from grader.worker.scratch import Scratch


class Party(Peer):
    """One end of that conversation. Each end has its own version of the given classes."""

    def __init__(self, records: Records) -> None:
        super().__init__(lambda frame: None, str)
        self.module = ModuleType(SOLUTION_MODULE)
        self.given = records.exercise.given_names

    def own_class(self, name: str) -> Any:
        return shared_class(self.module, name, self.given)

    def export(self, value: Any, encoder: Encoder) -> Any:
        name = type(value).__name__
        is_given = name in self.given and type(value) is self.own_class(name)
        return (is_given and by_its_state(value, encoder)) or super().export(value, encoder)

    def resolve(self, tag: str, body: Any, nodes: Nodes) -> Any:
        if tag == "o":
            nodes.append(instance_of(self.own_class(body[0]), body[1], False))
            return nodes[-1]
        return super().resolve(tag, body, nodes)

    def _dump(self, values: list[Any], nodes: Nodes) -> str:
        """A named tuple of the given code stays one."""
        return Encoder(nodes, self.export, self.given).dump(values)


class Playback(Party):
    def __init__(self, records: Records, scratch: Scratch) -> None:
        super().__init__(records)
        self.records, self.scratch = records, scratch
        self.real_scope: dict[str, Any] = {}
        self.misses = 0
        self.key = b""

    def start(self, *place: object) -> None:
        self.key = key_of(*place)
        self.unlink()
        self.forget(0)

    def advance(self, frame: str) -> None:
        self.key = key_of(self.key, frame, self.scratch.differences())

    def exchange(self, frame: str) -> str:
        while True:
            self.advance(frame)
            if (turn := self.records.turns.get(self.key)) is None:
                self.misses += 1
                raise Unanswered
            if turn.files is not None:
                self.scratch.match(turn.files)
            if not turn.frame.startswith(REQUEST):
                return turn.frame
            frame = self.serve(turn.frame)

    def load(self) -> ModuleType:
        exercise, names = self.records.exercise, self.records.names
        self.start("load")
        self.module = load_reference(replace(exercise, source="", questions=()))
        scope = vars(self.module)
        for name in (name for name in names if name.form is not Form.VALUE):
            scope[name.name] = self._stand_for(name)
        # Given code may need a variable, whose value may be an object of a given class.
        waiting = [given.text for given in exercise.given if not _runs(given.text, scope)]
        for name in (name for name in names if name.form is Form.VALUE):
            scope[name.name] = self.request("value", self.remote(name.name))
        for text in waiting:
            _runs(text, scope)
        if any(name.form is Form.TEXT for name in names):
            functions = (name for name in self.given if type(scope.get(name)) is FunctionType)
            scope.update({n: _unless_given_a_text(scope[n], self.remote(n)) for n in functions})
        return self.module

    def _stand_for(self, name: Name) -> Any:
        if name.form is Form.IMPORT:
            return pkgutil.resolve_name(name.origin[0])
        if name.form is Form.ERROR:
            bases = (self.own_class(n) or getattr(builtins, n, None) for n in name.origin)
            return type(name.name, (next(filter(None, bases)),), {"__module__": SOLUTION_MODULE})
        return (_Text if name.form is Form.TEXT else _Callable)(self, name.name, "", ())


class _Callable(Remote):
    _remote_peer: Playback

    @property
    def __globals__(self) -> dict[str, Any]:
        """`agree` changes the solution's `round` there."""
        return self._remote_peer.real_scope

    __doc__ = vars(Remote)["__doc__"]


class _Text(Remote):
    _remote_peer: Playback

    def __eq__(self, other: object) -> bool:
        turns = self._remote_peer.records.turns
        return other is self or (type(other) is str and key_of(self._remote_key, other) in turns)

    __hash__ = Remote.__hash__


def _unless_given_a_text(own: Callable[..., Any], recorded: Remote) -> Callable[..., Any]:
    @wraps(own)
    def call(*args: Any, **kwargs: Any) -> Any:
        has_text = any(isinstance(value, _Text) for value in (*args, *kwargs.values()))
        return (recorded if has_text else own)(*args, **kwargs)

    return call


def _runs(code: str, scope: dict[str, Any]) -> bool:
    with contextlib.suppress(Exception):
        run_here(lambda: exec(code, scope), ())
        return True
    return False


class PracticeSuite(Suite):
    seed, outlives_pytest = SEED, True

    def __init__(self, records: Records, folder: Path) -> None:
        self.records, self.last_check = records, ""
        super().__init__(records.exercise, folder)
        random.seed(SEED)  # For what the checks draw as they are imported.

    def reference_module(self) -> ModuleType:
        if not hasattr(self, "playback"):
            self.playback = Playback(self.records, self.scratch)
        sys.modules[SOLUTION_MODULE] = module = self.playback.load()
        return module

    def before_input(self, check: Check, position: int) -> None:
        self.last_check = check.name
        self.playback.start(check.name, position)
        if position < 0 and self.records.seeds_random:
            random.seed(SEED)
