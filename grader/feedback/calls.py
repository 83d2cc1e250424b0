"""Reads a log of exchanges back as calls that a person can follow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from reprlib import recursive_repr
from typing import Any

from grader.compare import without_noise
from grader.wire import codec
from grader.wire.codec import Decoder, MalformedError, Nodes
from grader.wire.frames import BOOKKEEPING, Detail, Exchange, link_in
from grader.wire.links import Link

FUNCTIONS = ("method", "function", "builtin_function_or_method")  # As kinds of label.


class Label(str):
    """An object that stayed behind. Its text is the same whatever its class is called."""

    kind = ""  # Its class. Empty for one of the copy's global names.
    is_lent = False  # The check's own.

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
    refusal: str = ""  # Why it had no outcome.
    detail: Detail = field(default_factory=Detail)
    # If they were asked for: the target and the arguments, then the keywords, before the call.
    operands: list[Any] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    results: list[Any] = field(default_factory=list)  # The arguments themselves, afterwards.

    # Its containers' keys, by identity; then those that the check changed just before the call,
    # with their contents; then the keys of all the earlier ones that play a part in it.
    keys: dict[int, str] = field(default_factory=dict)
    rewritten: dict[str, Any] = field(default_factory=dict)
    linked: set[str] = field(default_factory=set)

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


def read_calls(log: Iterable[Exchange], with_operands: bool = False) -> list[Call]:
    return list(_LogReader().read(log, with_operands))


class _LogReader:
    def __init__(self) -> None:
        self._decoder = Decoder(self._resolve)
        self._theirs: dict[int, Label] = {}
        self._ours: dict[int, Label] = {}
        self._in_reply = False

    def read(self, log: Iterable[Exchange], with_operands: bool) -> Iterator[Call]:
        for position, exchange in enumerate(log):
            if exchange.operation in BOOKKEEPING:  # The next objects take the old ones' numbers.
                kept = self._decoder.load(exchange.request, [], 1)[2]
                self._theirs = dict([*self._theirs.items()][: kept if type(kept) is int else 0])
            else:
                nodes, sent = list[Any](), list[Any]()
                self._in_reply = False
                operation, keywords, target, *args = self._decoder.load(exchange.request, nodes, 1)
                typed = args.pop(0) if operation == "run" else []
                if operation == "write":
                    args = [args[0].decode(errors="replace")]
                texts = {name: show(value) for name, value in (keywords or {}).items()}
                call = Call(
                    position, operation, show(target), [*map(show, args)], texts, typed=typed
                )
                call.after, call.results = call.arguments, args
                if with_operands:
                    _, options, *call.operands = self._decoder.load(exchange.request, sent, 1)
                    call.options = options or {}
                link = Link(*link_in(exchange.request) or (0, {}, [], ""))
                if link.more:
                    self._decoder.load(link.more, nodes)
                    if with_operands:
                        self._decoder.load(link.more, sent)
                try:
                    if exchange.reply and self._complete(call, exchange, nodes):
                        call.after = [*map(show, args)]
                except MalformedError:
                    call.returned = False
                if with_operands:
                    _note_links(call, link, sent, nodes)
                yield call

    def _complete(self, call: Call, exchange: Exchange, nodes: Nodes) -> bool:
        self._in_reply = True
        value, *changed = self._decoder.load(exchange.reply, nodes, 1)
        codec.apply_changes(nodes, changed)
        call.printed, call.has_starved = exchange.detail.printed, exchange.detail.starved
        call.returned, call.detail = exchange.returned, exchange.detail
        if exchange.raised:
            call.error = str(value).partition(" ")[0].rpartition(".")[2]
        elif not call.returned:
            call.refusal = str(value)
        else:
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
            case "h", [int(key), str(kind), _]:
                return self._label(key, kind, is_lent=not self._in_reply)
            case "y", int(key):
                return self._label(key, "object", is_lent=self._in_reply)
            case "y", str(name):
                return Label(name)
            case "o", [str(kind), dict(state)]:
                nodes.append(Instance(kind, state))
                return nodes[-1]
        raise MalformedError

    def _label(self, key: int, kind: str, is_lent: bool) -> Label:
        labels = self._ours if is_lent else self._theirs
        if key not in labels:
            lent = kind if kind.isidentifier() else "f"
            label = labels[key] = Label(lent if is_lent else f"object_{len(labels) + 1}")
            label.kind, label.is_lent = kind, is_lent
        return labels[key]


def _note_links(call: Call, link: Link, sent: Nodes, nodes: Nodes) -> None:
    """`sent` are the request's containers as they were, and `nodes` go on with the reply's."""
    for number, node in enumerate((*sent, *nodes[len(sent) :])):
        key = call.keys[id(node)] = link.same.get(str(number), f"{link.turn}.{number}")
        if key in link.changed:
            call.rewritten[key] = node
    call.linked = {*link.same.values()}
    match call.detail.link:
        case [_, dict(same), _, _]:
            call.linked.update(map(str, same.values()))


@dataclass(eq=False)
class Instance:
    """An object of a given class."""

    kind: str
    state: dict[str, Any]

    @recursive_repr("…")
    def __repr__(self) -> str:
        return f"{self.kind}({', '.join(f'{k}={v!r}' for k, v in self.state.items())})"
