"""Reads a log of exchanges back as calls that a person can follow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from reprlib import recursive_repr
from typing import Any

from grader.compare import without_noise
from grader.wire import codec
from grader.wire.codec import Decoder, MalformedError, Nodes
from grader.wire.frames import BOOKKEEPING, Exchange

_MAX_ARGUMENT = 1200
_FORMS = {
    "getattr": "{0}.{name}",
    "setattr": "{0}.{name} = {2}",
    "value": "{0}",
    "getitem": "{0}[{1}]",
    "eq": "{0} == {1}",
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
    printed: str = ""
    has_starved: bool = False  # It asked for more than was typed.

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
        return without_noise(text)


def show(value: Any) -> str:
    try:
        return repr(value)
    except (ValueError, RecursionError):  # Too many digits, or too deep.
        return f"<{type(value).__name__}…>"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 100]} … {text[-100:]}"


def read_calls(log: Iterable[Exchange]) -> list[Call]:
    return list(_Reader().read(log))


class _Reader:
    def __init__(self) -> None:
        self._decoder = Decoder(self._resolve)
        self._theirs: dict[int, str] = {}
        self._ours: dict[int, str] = {}
        self._in_reply = False

    def read(self, log: Iterable[Exchange]) -> Iterator[Call]:
        for position, exchange in enumerate(log):
            if exchange.operation not in BOOKKEEPING:
                nodes: Nodes = []
                self._in_reply = False
                operation, keywords, target, *args = self._decoder.load(exchange.request, nodes, 1)
                typed = args.pop(0) if operation == "run" else []
                if operation == "write":
                    args = [args[0].decode(errors="replace")]
                texts = {name: show(value) for name, value in (keywords or {}).items()}
                call = Call(
                    position, operation, show(target), [*map(show, args)], texts, typed=typed
                )
                call.after = call.arguments
                try:
                    if exchange.reply and self._complete(call, exchange, nodes):
                        call.after = [*map(show, args)]
                except MalformedError:
                    call.returned = False
                yield call

    def _complete(self, call: Call, exchange: Exchange, nodes: Nodes) -> bool:
        self._in_reply = True
        value, *changed = self._decoder.load(exchange.reply, nodes, 1)
        codec.apply_changes(nodes, changed)
        call.printed, call.has_starved = exchange.detail.printed, exchange.detail.starved
        call.returned = exchange.returned
        if exchange.raised:
            call.error = str(value).partition(" ")[0].rpartition(".")[2]
        elif call.returned:
            match call.operation, value:
                case "run", (returned, str(output), _):
                    value, call.printed = returned, output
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
