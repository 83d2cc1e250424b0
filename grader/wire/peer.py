"""One end of the pipe: makes requests, and serves those that come back while it waits."""

from _thread import RLock
from collections.abc import Callable, Collection
from functools import cache
from io import BytesIO, StringIO
from json import dumps  # Bound now, should a copy or a test patch `json` or `io`.
from types import FunctionType, GeneratorType
from typing import Any

from grader.wire import codec
from grader.wire.codec import Decoder, Encoder, MalformedError, Nodes, TooBigError
from grader.wire.errors import Raised, Refusal, contents_of, is_teachers, names_of, raised, rebuilt
from grader.wire.frames import (
    DETAIL,
    NOTICE,
    RAISED,
    REFUSED,
    REQUEST,
    RETURNED,
    Detail,
    Exchange,
    link_in,
)
from grader.wire.links import Link, Links
from grader.wire.remote import ON_OBJECTS, OPERATIONS, Remote

_NEVER_TOO_BIG = (bool, float, type(None))


class Peer:
    guarded = False  # Whether the other side is a pupil, who must not explore our objects.
    # Classes whose instances stay behind a handle, even if a pupil derives them from `list`.
    opaque_classes: Collection[str] = ()
    asides: Collection[str] = ()  # Requests that may come between two linked ones.
    catchable: type[BaseException] = Exception

    def __init__(self, send: Callable[[str], None], receive: Callable[[], str]) -> None:
        self.send, self.receive = send, receive
        self.exported: list[Any] = []
        self._export_keys: dict[int, int] = {}
        self._remotes: dict[int | str, Remote] = {}
        self._decoder = Decoder(self.resolve)
        self._lock = RLock()  # A test's threads take turns.
        self._sent: BaseException | None = None
        self._asked: Links | None = None  # What our latest requests have sent and got.
        self._served: tuple[Links | None, Nodes] = None, []  # The same, and the last call's own.
        self.before_request: Callable[[], None] | None = None

    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        nodes: Nodes = []
        with self._lock:
            if self.before_request and operation != "patch":
                self.before_request()
            frame = REQUEST + self._dump([operation, kwargs or 0, *args], nodes)
            links, self._asked = self._asked, None
            callee = args[0] if operation == "call" else None
            if links and links.are_worth_keeping(callee):
                frame += DETAIL + dumps(links.link(nodes, 0, self._dump))
            else:
                links = links.afresh(callee) if links else Links()
            return self.outcome(Exchange(frame, self.exchange(frame)), nodes, links)

    def unlink(self) -> None:
        """The next request owes nothing to the earlier ones."""
        self._asked = None

    def _dump(self, values: list[Any], nodes: Nodes) -> str:
        return Encoder(nodes, self.export, self.opaque_classes).dump(values)

    def exchange(self, frame: str) -> str:
        self.send(frame)
        while True:
            frame = self.receive()
            if frame.startswith(REQUEST):
                self.send(self.serve(frame))
            elif frame.startswith(NOTICE):
                self.notice(self._decoder.load(frame, [], 1))
            else:
                return frame

    def outcome(self, exchange: Exchange, nodes: Nodes, links: Links) -> Any:
        """Applies a reply to the caller's arguments, then returns or raises as the callee did."""
        detail = exchange.detail
        value, *changed = self._read(exchange.reply, nodes, links, detail.link)
        if changed:
            codec.apply_changes(nodes, changed)
        self._asked = links.keep(nodes) if exchange.returned or exchange.raised else None
        if detail.printed:
            self.echo(detail.printed)
        if exchange.returned:
            return value
        if (
            exchange.reply[0] not in (RAISED, REFUSED)
            or type(value) is not str
            or not value.strip()
        ):
            raise MalformedError
        if exchange.raised:
            raise rebuilt(Raised(value.split()[:20], detail), self.own_class, self._sent)
        raise Refusal(value, detail)

    def _read(self, frame: str, nodes: Nodes, links: Links | None, link: list[Any]) -> list[Any]:
        if links and len(link) == len(Link._fields):
            return links.load(self._decoder, frame, nodes, Link(*link))
        return self._decoder.load(frame, nodes, 1)

    def serve(self, frame: str) -> str:
        nodes: Nodes = []
        link, (links, last) = link_in(frame), self._served
        links = (links or Links()).keep(last) if link else None
        values = self._read(frame, nodes, links, link)
        if len(values) < 2:
            raise MalformedError
        before = codec.snapshot(nodes)
        return self.answer(values[0], values[2:], values[1] or {}, nodes, before, links)

    def answer(
        self,
        operation: str,
        args: list[Any],
        kwargs: dict[str, Any],
        nodes: Nodes,
        before: codec.Snapshot,
        links: Links | None = None,
    ) -> str:
        detail: dict[str, Any] = {}
        try:
            kind, value = RETURNED, self.perform(operation, args, kwargs)
        except Refusal as refusal:
            kind, value, detail = REFUSED, refusal.reason, refusal.detail._asdict()
        except self.catchable as error:
            kind, value, detail = RAISED, " ".join(names_of(error)), self.describe(error)
        try:
            changed, start = codec.changes(nodes, before), len(nodes)
            if changed or type(value) not in _NEVER_TOO_BIG:
                body = self._dump([value, *changed], nodes)
            else:  # Most replies.
                body = "".join(codec.to_json([value], 0))
            if links and (link := links.link(nodes, start, self._dump)).same:
                detail["link"] = link
        except TooBigError:
            kind, body = REFUSED, '["too_big"]'
        if operation not in self.asides:
            self._served = links, nodes
        self.add_incidentals(detail)
        return kind + body + DETAIL + dumps(detail) if detail else kind + body

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if operation == "call":
            return args[0](*args[1:], **kwargs)
        if operation not in ON_OBJECTS:
            raise KeyError
        if operation == "exit":
            return self._leave(*args)
        if operation not in ("method", "getattr", "setattr"):
            return OPERATIONS[operation](*args)
        target, name, *rest = args
        if self.guarded and not _may_inspect(target, name):
            raise AttributeError(name)
        if operation == "setattr":
            return setattr(target, name, *rest)
        attribute = getattr(target, name)
        return attribute(*rest, **kwargs) if operation == "method" else attribute

    def _leave(self, manager: Any, names: str = "", args: Any = ()) -> bool:
        what = Raised(names.split()[:20], Detail(args=[*args]))
        error = rebuilt(what, self.own_class, self._sent) if what.names else None
        return bool(manager.__exit__(type(error) if names else None, error, None))

    def remote(self, key: int | str, kind: str = "", methods: str = "") -> Remote:
        if key not in self._remotes:
            self._remotes[key] = Remote(self, key, kind, methods.split())
        return self._remotes[key]

    def forget(self, kept: int) -> None:
        """Drops the handles past the first `kept`, so that the next ones get the same numbers."""
        del self.exported[kept:]
        self._export_keys = {id(value): key for key, value in enumerate(self.exported)}

    def forget_remotes(self, kept: int) -> None:
        self._remotes = {k: r for k, r in self._remotes.items() if isinstance(k, str) or k < kept}

    @property
    def remote_count(self) -> int:
        return max((key + 1 for key in self._remotes if isinstance(key, int)), default=0)

    def export(self, value: Any, encoder: Encoder) -> Any:
        if isinstance(value, Remote) and value._remote_peer is self:
            return {"y": value._remote_key}
        key = self._export_keys.setdefault(id(value), len(self.exported))
        if key == len(self.exported):
            self.exported.append(value)
        if isinstance(value, Remote):  # It lives beyond a third side.
            return {"h": [key, value._remote_kind, " ".join(value._remote_methods)]}
        kind = value.__name__ if type(value) is FunctionType else type(value).__name__
        return {"h": [key, kind, _methods(type(value))]}

    def resolve(self, tag: str, body: Any, nodes: Nodes) -> Any:
        if tag == "y" and type(body) is int:
            return self.exported[body]
        if tag == "h" and [*map(type, body)] == [int, str, str]:
            return self.remote(*body)
        raise MalformedError

    # What each side fills in.

    def own_class(self, name: str) -> Any:
        """This side's version of one of the exercise's classes, if it has one."""
        return None

    def allows(self, operator: str, with_a_handle: bool) -> bool:
        return True

    def describe(self, error: BaseException) -> dict[str, Any]:
        """Fields of the reply's `Detail`. What a stand-in has raised stays secret."""
        module = type(error).__module__
        is_ours = error is self._sent or not raised(error)
        if not is_ours or not (module == "builtins" or is_teachers(module)):
            return {}
        self._sent = error
        return contents_of(error)

    def add_incidentals(self, detail: dict[str, Any]) -> None:
        pass

    def echo(self, printed: str) -> None:
        print(printed, end="")

    def notice(self, values: list[Any]) -> None:
        raise MalformedError


def _list_methods(kind: type) -> str:
    members = {name: member for base in kind.__mro__[::-1] for name, member in vars(base).items()}
    public = [n for n in members if not n.startswith("_") and type(members[n]) is FunctionType]
    compares = members["__eq__"] is not object.__eq__ and kind is not type
    return " ".join(sorted(public + ["__eq__"] * compares))


_methods: Callable[[type], str] = cache(_list_methods)


def _may_inspect(target: Any, name: str) -> bool:
    """A function, a generator or a module leads to the globals; the teacher's objects don't."""
    if isinstance(target, Remote) or name == "__doc__":
        return True
    if type(target) is GeneratorType:
        return name in ("send", "close")
    kind = target if isinstance(target, type) else type(target)
    if type(name) is not str or name.startswith("__") or name == "mro":
        return False
    for base in kind.__mro__:
        if base.__module__ == "unittest.mock":  # Its own methods reach any attribute by name.
            is_its_own = name.startswith("_") or name == "method_calls" or hasattr(kind, name)
            wrapped = vars(target).get("_mock_wraps")
            return not is_its_own and (wrapped is None or _may_inspect(wrapped, name))
    return is_teachers(kind.__module__) or kind in (StringIO, BytesIO)
