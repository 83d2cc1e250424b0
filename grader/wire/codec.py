"""Values as one line of JSON, with their types and their sharing kept.

Both sides number the containers of a call in the order in which they are completed: the
`nodes`. A container met again travels as its number, so a returned argument is the caller's own
object, and a changed one can be refilled in place.
"""

import json
import sys
from collections.abc import Callable, Collection, Iterable
from functools import cache
from itertools import chain, count
from operator import is_
from typing import Any

from grader.wire import rare_types

MAX_DEPTH = 250
MAX_ITEMS = 3_000_000
MAX_BITS = 1_000_000
MAX_FRAME = 16 * 1024 * 1024

MUTABLE = (list, dict, set)
_ATOMS = frozenset({type(None), bool, int, float, str})
_TEXT, _TUPLE = frozenset({str}), frozenset({tuple})
_TAGS: dict[type, str] = {list: "l", tuple: "t", dict: "d", set: "s", frozenset: "f"}
_HANDLE_TAGS = ("h", "y", "o")
_DEFAULT_DIGITS = sys.int_info.default_max_str_digits
# `JSONEncoder.encode` would build this anew for each message, which doubles a small one's cost.
to_json = json.encoder.c_make_encoder(  # type: ignore[attr-defined]
    None, None, json.encoder.encode_basestring_ascii, None, ":", ",", False, False, True
)

Nodes = list[Any]
Snapshot = list[tuple[int, Any]]


class TooBigError(Exception):
    """The value contains itself, or passes a limit."""


class MalformedError(Exception):
    """The other side did not keep to the protocol."""


class Encoder:
    """Writes one message. `export` gives the form of an object that stays on this side."""

    __slots__ = ("atoms", "export", "nodes", "numbers", "opaque", "room")

    def __init__(
        self, nodes: Nodes, export: Callable[[Any, "Encoder"], Any], opaque: Collection[str] = ()
    ) -> None:
        self.nodes, self.export, self.opaque = nodes, export, opaque

    def dump(self, values: list[Any]) -> str:
        known = len(self.nodes)
        try:
            if sys.get_int_max_str_digits() != _DEFAULT_DIGITS:
                raise ValueError
            return self._dump(values, _ATOMS)
        except ValueError:  # An integer too long for decimal: look at each one, which is slower.
            del self.nodes[known:]
            return self._dump(values, _ATOMS - {int})

    def _dump(self, values: list[Any], atoms: frozenset[type]) -> str:
        try:
            if not atoms.issuperset(map(type, values)):
                self.atoms, self.room = atoms, MAX_ITEMS
                self.numbers = dict(zip(map(id, self.nodes), count()))
                values = self._trees(values, 0)
            text = "".join(to_json(values, 0))
        except RecursionError:
            raise TooBigError from None
        if len(text) > MAX_FRAME:
            raise TooBigError
        return text

    def _trees(self, values: Iterable[Any], depth: int) -> list[Any]:
        trees = []
        for value in values:  # Quicker than a comprehension, on so few.
            trees.append(value if type(value) in self.atoms else self.tree(value, depth))
        return trees

    def tree(self, value: Any, depth: int) -> Any:
        if (number := self.numbers.get(id(value))) is not None:
            return {"r": number}
        kind = type(value)
        base = _base_of(kind)
        if base is not kind and kind.__name__ in self.opaque:
            return self.export(value, self)
        if base is None:
            return self._not_a_container(value, depth)
        self.room -= len(value) + 1
        if self.room < 0 or depth > MAX_DEPTH:
            raise TooBigError
        tree: dict[str, Any]
        if base is dict:
            tree = self._dictionary(value, depth + 1)
        elif (kind is tuple or kind is list) and self.atoms.issuperset(map(type, value)):
            tree = {_TAGS[kind]: value}
        elif kind is not list or not (tree := self._table(value)):
            tree = {_TAGS[base]: self._trees(base.__iter__(value), depth + 1)}
        return self.register(value, tree)

    def _dictionary(self, value: dict[Any, Any], depth: int) -> dict[str, Any]:
        """A record is a plain JSON object. It has no tag, so it must not look as if it had."""
        is_record = type(value) is dict and len(value) > 1 and _TEXT.issuperset(map(type, value))
        if not is_record or next(iter(value)) in _HANDLE_TAGS:
            return {"d": self._trees(chain.from_iterable(dict.items(value)), depth)}
        if self.atoms.issuperset(map(type, value.values())):
            return value
        return dict(zip(value, self._trees(value.values(), depth), strict=True))

    def _table(self, rows: list[Any]) -> dict[str, Any]:
        """Short forms, made without a Python loop, for a list of known nodes or of flat tuples."""
        identities = [*map(id, rows)]
        if identities[0] in self.numbers:
            numbers = [*map(self.numbers.get, identities)]
            return {} if None in numbers else {"R": numbers}
        if not _TUPLE.issuperset(map(type, rows)) or not self.numbers.keys().isdisjoint(identities):
            return {}
        size = sum(map(len, rows))
        if size > self.room or not self.atoms.issuperset(map(type, chain.from_iterable(rows))):
            return {}
        self.room -= size
        self.numbers.update(zip(identities, count(len(self.nodes))))
        self.nodes += rows
        return {"T": rows}

    def register(self, value: Any, tree: Any) -> Any:
        self.numbers[id(value)] = len(self.nodes)
        self.nodes.append(value)
        return tree

    def _not_a_container(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if issubclass(kind, int):
            number = int.__int__(value)
            if number.bit_length() > MAX_BITS:
                raise TooBigError
            return number if number.bit_length() < 10_000 else {"i": hex(number)}
        if issubclass(kind, float):
            return float.__float__(value)
        if issubclass(kind, str):
            return str.__str__(value)
        if (rare := rare_types.find(kind)) is None:
            return self.export(value, self)
        if rare.size(value) > self.room:
            raise TooBigError
        return self.register(value, {"x": self._trees([rare.name, *rare.split(value)], depth + 1)})


def _find_base(kind: type) -> Any:
    return next((base for base in _TAGS if issubclass(kind, base)), None)


_base_of: Callable[[type], Any] = cache(_find_base)


class Decoder:
    """Reads messages as hostile. `resolve` turns the other tags into objects."""

    def __init__(self, resolve: Callable[[str, Any, Nodes], Any]) -> None:
        self._resolve = resolve
        self._nodes: Nodes = []
        self._known = self._room = 0
        self._earlier: Callable[[Any], Any] | None = None
        self._scan = json.JSONDecoder(object_hook=self._build).scan_once  # type: ignore[attr-defined]

    def load(
        self, text: str, nodes: Nodes, start: int = 0, earlier: Callable[[Any], Any] | None = None
    ) -> list[Any]:
        """`earlier` may put another container in the place of each one that is completed."""
        outer = self._nodes, self._known, self._room, self._earlier  # A set may ask for a hash.
        self._nodes, self._known, self._room, self._earlier = nodes, len(nodes), MAX_ITEMS, earlier
        try:
            values = self._scan(text, start)[0]
        except Exception as error:
            raise MalformedError from error
        finally:
            self._nodes, self._known, self._room, self._earlier = outer
        if type(values) is not list or not values:
            raise MalformedError
        return values

    def _build(self, value: Any) -> Any:
        if len(value) == 1:
            tag, body = value.popitem()
            if tag == "t":
                value = tuple(body)
            elif tag == "l":
                value = list(body)
            elif tag == "T":
                value = list(map(tuple, body))
                self._nodes += value
            elif tag == "r":
                return self._shared(body)
            elif tag == "R":
                value = list(map(self._shared, body))
            # Comprehensions can be interrupted, should the keys be chosen to collide.
            elif tag == "d":
                value = {body[i]: body[i + 1] for i in range(0, len(body), 2)}
            elif tag in ("s", "f"):
                items = {item for item in body}  # noqa: C416
                value = items if tag == "s" else frozenset(items)
            elif tag == "i" and len(body) < MAX_BITS // 3:
                return int(body, 16)
            elif tag == "x":
                rare = rare_types.BY_NAME[body[0]]
                value = rare.join(*body[1:])
                self._spend(rare.size(value))
            else:
                return self._resolve(tag, body, self._nodes)
        self._nodes.append(value := self._earlier(value) if self._earlier else value)
        return value

    def _shared(self, number: int) -> Any:
        if not 0 <= number < self._known:
            self._charge(self._nodes[number])
        return self._nodes[number]

    def _charge(self, shared: Any) -> None:
        """A shared part counts each time, or a few bytes could unfold into billions of items."""
        pending = [shared]
        while pending:
            part = pending.pop()
            if type(part) is dict:
                pending += chain(part, part.values())
            elif type(part) in _TAGS:
                pending += part
            elif rare := type(part) not in _ATOMS and rare_types.find(type(part)):
                pending += rare.split(part)
            self._spend(1 + (len(part) // 100 if type(part) is str else 0))

    def _spend(self, items: int) -> None:
        self._room -= items
        if self._room < 0:
            raise TooBigError


def snapshot(nodes: Nodes) -> Snapshot:
    """A shallow copy of each container that can change."""
    return [
        (number, _copy(node))
        for number, node in enumerate(nodes)
        if (kind := type(node)) is not tuple
        and (isinstance(node, MUTABLE) or rare_types.is_mutable(kind))
    ]


def _copy(node: Any) -> Any:
    """A `Counter` or a `defaultdict` as its base, which is what the other side holds."""
    base = _base_of(type(node))
    return base(node) if base else node.copy()


def changes(nodes: Nodes, before: Snapshot) -> list[Any]:
    """The number and the new contents of each container that changed, in turn."""
    found: list[Any] = []
    for number, old in before:
        new = nodes[number]
        if type(old) is list:
            same = len(new) == len(old) and all(map(is_, new, old))
        elif type(old) is dict:
            same = [*new] == [*old] and all(map(is_, new.values(), old.values()))
        elif type(old) is set:
            same = set(map(id, new)) == set(map(id, old))
        else:
            same = rare_types.same(new, old)
        if not same:
            found += (number, _copy(new))
    return found


def apply_changes(nodes: Nodes, found: list[Any]) -> None:
    try:
        for number, contents in zip(found[::2], found[1::2], strict=True):
            target = nodes[number]
            if not isinstance(target, type(contents)):
                raise TypeError
            if type(contents) is list:
                target[:] = contents
            elif type(contents) is dict:
                target.clear()
                for key, value in contents.items():  # Not `update`: a Counter's would add.
                    target[key] = value
            elif type(contents) is set:
                target.clear()
                target.update(contents)
            else:
                rare_types.refill(target, contents)
    except Exception as error:
        raise MalformedError from error
