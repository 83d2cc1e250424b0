"""The frames of the pipe. Nothing else reads their text.

A frame is one line, whose first character gives its kind. A request holds an operation, its
keywords and its arguments. A reply holds the outcome and the changed arguments, then after
`DETAIL` what is incidental: printed text, an error's text and line, what the call touched.
A request may have a `Link` there.
"""

import re
from binascii import unhexlify
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from json import loads  # Bound now, should a copy patch `json`.
from marshal import dumps as freeze
from marshal import loads as thaw
from typing import Any, NamedTuple

from grader.wire.codec import Decoder, MalformedError, Nodes, snapshot

REQUEST, RETURNED, RAISED, REFUSED, BATCH, NOTICE, PREDECODED = "?=!#*@+"
# JSON escapes both, so neither occurs inside a message.
DETAIL, BETWEEN = "\x1f", "\t"
BOOKKEEPING = ("begin", "reset", "patch")
_HEAD = re.compile(r'\?\["(\w+)",(?:0,\{"y":(?:"([^"]+)")?)?')
_NAME = re.compile(r'\{"y":"([^"]+)"\}')
_HANDLE_HOWEVER_SPELT = re.compile(r'"[hyo]"|\\u00[67]')
# Handles and rare types exist only in the worker, and a set could come out in another order.
_LEFT_TO_THE_WORKER = re.compile(r'\{"[yhoxsf]":')
_MARSHAL_FORMAT = 4  # It keeps sharing, and the wasm back end's other Python reads it too.


class Detail(NamedTuple):
    """A worker may claim anything here, so `Exchange.detail` checks each type."""

    printed: str = ""
    text: str = ""  # An exception's.
    line: int = 0
    word: str = ""  # The ban that the call broke.
    own: list[Any] = []  # noqa: RUF012  # The parameters of a function that refuses the call.
    args: list[Any] = []  # noqa: RUF012  # An exception's, with its `attributes`.
    attributes: dict[str, Any] = {}  # noqa: RUF012
    ran: str = ""  # The required constructs that have run.
    touched: str = ""  # The kind of thing that we had withheld or replaced, then its name.
    link: list[Any] = []  # noqa: RUF012  # A `Link` with earlier calls.
    starved: bool = False  # The typed lines ran out.


class Exchange(NamedTuple):
    request: str
    reply: str  # "" if the worker stopped first.

    @property
    def operation(self) -> str:
        return head[1] if (head := _HEAD.match(self.request)) else ""

    @property
    def target(self) -> str:
        """The copy's name on which the operation bears; "" for an object."""
        head = _HEAD.match(self.request)
        return _unescaped(head[2]) if head and head[2] else ""

    @property
    def names(self) -> set[str]:
        """All the copy's names in the request."""
        return set(map(_unescaped, _NAME.findall(self.request)))

    @property
    def returned(self) -> bool:
        return self.reply.startswith(RETURNED)

    @property
    def raised(self) -> bool:
        return self.reply.startswith(RAISED)

    @property
    def outcome(self) -> str:
        """Equal for equal values and changes, or for exceptions of one class."""
        return self.reply.partition(DETAIL)[0]

    @property
    def returned_nothing(self) -> bool:
        return self.outcome == RETURNED + "[null]"

    @property
    def returned_a_handle(self) -> bool:
        return self.reply.startswith(RETURNED + '[{"h":')

    @property
    def has_handles(self) -> bool:
        return '{"h":' in self.request or '{"h":' in self.reply

    @property
    def is_plain(self) -> bool:
        """Whether it surely holds no handle past its target, whoever wrote it."""
        start = head.end() if (head := _HEAD.match(self.request)) else 0
        search = _HANDLE_HOWEVER_SPELT.search
        return not search(self.request, start) and not search(self.reply)

    def values(self) -> tuple[list[Any], dict[str, Any], list[Any]]:
        """Of a plain call: its arguments, its keywords, and the reply's values."""
        nodes: Nodes = []
        _, kwargs, _, *args = _KEYS_FOR_HANDLES.load(self.request, nodes, 1)
        return args, kwargs or {}, _KEYS_FOR_HANDLES.load(self.reply, nodes, 1)

    @property
    def detail(self) -> Detail:
        if DETAIL not in self.reply:
            return _NO_DETAIL
        try:
            detail = Detail(**loads(self.reply.partition(DETAIL)[2]))
        except (ValueError, TypeError, RecursionError) as error:
            raise MalformedError from error
        if [*map(type, detail)] != _DETAIL_TYPES:
            raise MalformedError
        return detail

    @property
    def lenient_detail(self) -> Detail:
        """For a reply that no check has read."""
        try:
            return self.detail
        except MalformedError:
            return _NO_DETAIL


_KEYS_FOR_HANDLES = Decoder(lambda tag, key, nodes: key)
_NO_DETAIL = Detail()
_DETAIL_TYPES = [*map(type, _NO_DETAIL)]


def _unescaped(name: str) -> str:
    return str(loads(f'"{name}"')) if "\\" in name else name


def link_in(request: str) -> list[Any]:
    try:
        return [*loads(link)] if (link := request.partition(DETAIL)[2]) else []
    except (ValueError, TypeError, RecursionError) as error:
        raise MalformedError from error


def batch(frames: Iterable[str], predecoded: bool = False) -> str:
    """One frame for many. Decoding requests here spares each worker the same work.

    They only ever travel from the judge to a worker, so `marshal` never reads a pupil's bytes.
    """
    return _frozen([*map(_predecoded, frames)]) if predecoded else BATCH + BETWEEN.join(frames)


def _frozen(requests: list[str | bytes]) -> str:
    return BATCH + PREDECODED + freeze(requests, _MARSHAL_FORMAT).hex()  # Quicker than base 64.


def parts_of(frame: str) -> list[str]:
    """A batch's replies."""
    return frame[1:].split(BETWEEN) if frame.startswith(BATCH) else []


def requests_in(frame: str) -> Sequence[str | bytes]:
    """Those that are bytes are for `unpack`."""
    return thaw(unhexlify(frame[2:])) if frame[1:2] == PREDECODED else parts_of(frame)


def cut(frame: str, ends: Iterable[int]) -> list[str]:
    """A batch as several, whose requests end at these positions."""
    requests = [*requests_in(frame)]
    return [_frozen(requests[start:end]) for start, end in pairwise([0, *ends])]


def _predecoded(request: str) -> str | bytes:
    head = _HEAD.match(request)
    is_simple = head and '"y"' in head[0] and DETAIL not in request
    if not head or not is_simple or _LEFT_TO_THE_WORKER.search(request, head.end()):
        return request
    nodes: Nodes = []
    operation, _, *args = _KEYS_FOR_HANDLES.load(request, nodes, 1)
    return freeze((operation, args, nodes, snapshot(nodes)), _MARSHAL_FORMAT)


# Gives the operation, its arguments (the first as a handle's key), the nodes and their snapshot.
unpack: Callable[[bytes], Any] = thaw
