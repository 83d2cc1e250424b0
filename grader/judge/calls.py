"""Reads a log of exchanges back as calls that a person can follow."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from reprlib import recursive_repr
from typing import Any

from grader.judge.session import Exchange
from grader.wire import codec
from grader.wire.codec import Decoder, MalformedError, Nodes
from grader.wire.peer import DETAIL, RAISED, RETURNED, read_detail

BOOKKEEPING = ('?["begin"', '?["reset"')
_FLOAT = re.compile(r"\d+\.\d+(e-?\d+)?|\de-\d+")
_MAX_ARGUMENT = 1200
_FORMS = {
    "getattr": "{0}.{name}",
    "setattr": "{0}.{name} = {2}",
    "value": "{0}",
    "getitem": "{0}[{1}]",
}


class Label(str):
    def __repr__(self) -> str:
        return self


@dataclass
class Call:
    position: int  # In the log.
    operation: str
    target: str
    arguments: list[str]  # Before the call.
    keywords: dict[str, str]
    after: list[str] = field(default_factory=list)  # The same arguments, afterwards.
    typed: list[str] = field(default_factory=list)
    value: Any = None
    returned: bool = False
    error: str = ""  # The name of the exception.
    detail: dict[str, Any] = field(default_factory=dict)

    @property
    def printed(self) -> str:
        return str(self.detail.get("printed", ""))

    @property
    def text(self) -> str:
        shown = [shorten(argument, _MAX_ARGUMENT) for argument in self.arguments]
        shown += [f"{name}={shorten(text, _MAX_ARGUMENT)}" for name, text in self.keywords.items()]
        name = shown[0].strip("'") if shown else ""
        if self.operation in _FORMS:
            return _FORMS[self.operation].format(self.target, *shown, name=name)
        if self.operation == "method":
            return f"{self.target}.{name}({', '.join(shown[1:])})"
        if self.operation == "write":
            return f"open({self.target}, 'w').write({shown[0]})"
        if self.operation == "read":
            return f"open({self.target}).read()"
        if self.operation in ("call", "run", "steps"):
            return f"{self.target}({', '.join(shown)})"
        return f"{self.operation}({', '.join([self.target, *shown])})"

    @property
    def behaviour(self) -> str:
        """What the call did, less what two ways of writing the same thing may differ in."""
        shown = (
            self.printed if self.operation == "run" else self.value is None and bool(self.printed)
        )
        changed = self.after if self.after != self.arguments else []
        text = show((self.returned, self.error, self.value, shown, [*map(Label, changed)]))
        return _FLOAT.sub(lambda match: f"{round(float(match[0]), 7):.8g}", text)


def show(value: Any) -> str:
    try:
        return repr(value)
    except (ValueError, RecursionError):  # Too many digits, or too deep.
        return f"<{type(value).__name__}…>"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 100]} … {text[-100:]}"


def read_calls(log: Iterable[Exchange]) -> list[Call]:
    return list(_Reader().read(log))


def answers_in(log: Iterable[Exchange], ignored: tuple[str, ...], prints: bool) -> frozenset[str]:
    """A few of the distinct replies: enough to tell whether they ever vary."""
    found: set[str] = set()
    for request, reply in log:
        if reply and not request.startswith(ignored) and not reply.startswith('=[{"h"'):
            is_error = not reply.startswith(RETURNED)
            if is_error or sum(answer.startswith(RETURNED) for answer in found) < 2:
                found.add(reply if prints and not is_error else reply.partition(DETAIL)[0])
    return frozenset(found)


class _Reader:
    def __init__(self) -> None:
        self._decoder = Decoder(self._resolve)
        self._theirs: dict[int, str] = {}
        self._ours: dict[int, str] = {}
        self._in_reply = False

    def read(self, log: Iterable[Exchange]) -> Iterator[Call]:
        for position, (request, reply) in enumerate(log):
            if not request.startswith(BOOKKEEPING):
                nodes: Nodes = []
                self._in_reply = False
                operation, keywords, target, *args = self._decoder.load(request, nodes, 1)
                typed = args.pop(0) if operation == "run" else []
                if operation == "write":
                    args = [args[0].decode(errors="replace")]
                texts = {name: show(value) for name, value in (keywords or {}).items()}
                call = Call(
                    position, operation, show(target), [*map(show, args)], texts, typed=typed
                )
                call.after = call.arguments
                try:
                    if reply and self._complete(call, reply, nodes):
                        call.after = [*map(show, args)]
                except MalformedError:
                    call.returned = False
                yield call

    def _complete(self, call: Call, reply: str, nodes: Nodes) -> bool:
        self._in_reply = True
        value, *changed = self._decoder.load(reply, nodes, 1)
        codec.apply_changes(nodes, changed)
        call.detail, call.returned = read_detail(reply), reply.startswith(RETURNED)
        if reply.startswith(RAISED):
            call.error = str(value).partition(" ")[0]
        elif call.returned:
            match call.operation, value:
                case "run", (returned, str(output), _):
                    value, call.detail["printed"] = returned, output
                case "steps", (returned, _):
                    value = returned
                case "read", bytes():
                    value = value.decode(errors="replace")
            call.value = value
        return bool(changed)

    def _resolve(self, tag: str, body: Any, nodes: Nodes) -> Any:
        match tag, body:
            case "h", [int(key), str(kind), _] if self._in_reply:
                if key not in self._theirs:
                    self._theirs[key] = f"{kind.lower()}_{len(self._theirs) + 1}"
                return Label(self._theirs[key])
            case "h", [int(key), str(kind), _]:
                return Label(self._ours.setdefault(key, kind))
            case "y", int(key):
                labels = self._ours if self._in_reply else self._theirs
                return Label(labels.setdefault(key, f"obj_{key + 1}"))
            case "y", str(name):
                return Label(name)
            case "o", [str(kind), dict(state)]:
                nodes.append(_Instance(kind, state))
                return nodes[-1]
        raise MalformedError


@dataclass
class _Instance:
    kind: str
    state: dict[str, Any]

    @recursive_repr("…")
    def __repr__(self) -> str:
        return f"{self.kind}({', '.join(f'{k}={v!r}' for k, v in self.state.items())})"
