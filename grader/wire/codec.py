"""Values as one line of JSON, with their types and their sharing kept.

Both sides number the containers of a call in the order in which they are completed: the
`nodes`. A container met again travels as its number, so a returned argument is the caller's own
object, and a changed one can be refilled in place.
"""

import json
import sys
from collections.abc import Callable, Collection, Iterable
from itertools import chain, count
from operator import is_
from typing import Any

from grader.wire import rare_types

MAX_DEPTH = 250
MAX_ITEMS = 1_000_000
MAX_BITS = 1_000_000
MAX_FRAME = 16 * 1024 * 1024

_ATOMS = frozenset({type(None), bool, int, float, str})
_TAGS: dict[type, str] = {list: "l", tuple: "t", set: "s", frozenset: "f"}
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
        self.nodes, self.export, self.opaque, self.atoms = nodes, export, opaque, _ATOMS

    def dump(self, values: list[Any]) -> str:
        known = len(self.nodes)
        try:
            if sys.get_int_max_str_digits() != _DEFAULT_DIGITS:
                raise ValueError
            text = self._dump(values)
        except ValueError:  # An integer too long for decimal: look at each one, which is slower.
            del self.nodes[known:]
            self.atoms = _ATOMS - {int}
            text = self._dump(values)
        if len(text) > MAX_FRAME:
            raise TooBigError
        return text

    def _dump(self, values: list[Any]) -> str:
        try:
            if not self.atoms.issuperset(map(type, values)):
                self.numbers = dict(zip(map(id, self.nodes), count()))
                self.room = MAX_ITEMS
                values = [v if type(v) in self.atoms else self.tree(v, 0) for v in values]
            return "".join(to_json(values, 0))
        except RecursionError:
            raise TooBigError from None

    def tree(self, value: Any, depth: int) -> Any:
        if (number := self.numbers.get(id(value))) is not None:
            return {"r": number}
        kind, atoms = type(value), self.atoms
        tag = _TAGS.get(kind)
        items: Iterable[Any] = value
        if tag is None:
            if kind.__name__ in self.opaque:
                return self.export(value, self)
            if issubclass(kind, dict):
                tag, items = "d", chain.from_iterable(dict.items(value))
            elif base := next((base for base in _TAGS if issubclass(kind, base)), None):
                tag, items = _TAGS[base], base.__iter__(value)  # type: ignore[attr-defined]
            else:
                return self._not_a_container(value, depth)
        self.room -= len(value) + 1
        if self.room < 0 or depth > MAX_DEPTH:
            raise TooBigError
        tree: dict[str, Any]
        if kind is dict and len(value) != 1 and set(map(type, value)) == {str}:
            # A record is a plain JSON object. It has no tag, so one key would be ambiguous.
            tree = {k: v if type(v) in atoms else self.tree(v, depth + 1) for k, v in value.items()}
        elif kind in (list, tuple) and atoms.issuperset(map(type, value)):
            tree = {tag: value}
        elif kind is not list or not (tree := self._table(value)):
            tree = {tag: [v if type(v) in atoms else self.tree(v, depth + 1) for v in items]}
        return self.register(value, tree)

    def _table(self, rows: list[Any]) -> dict[str, Any]:
        """Short forms, made without a Python loop, for a list of known nodes or of flat tuples."""
        numbers = list(map(self.numbers.get, map(id, rows)))
        if None not in numbers:
            return {"R": numbers}
        if numbers.count(None) < len(rows) or set(map(type, rows)) != {tuple}:
            return {}
        size = sum(map(len, rows))
        if size > self.room or not self.atoms.issuperset(map(type, chain.from_iterable(rows))):
            return {}
        self.room -= size
        self.numbers.update(zip(map(id, rows), count(len(self.nodes))))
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
        parts = [rare.name, *rare.split(value)]
        tree = [v if type(v) in self.atoms else self.tree(v, depth + 1) for v in parts]
        return self.register(value, {"x": tree})


class Decoder:
    """Reads messages as hostile. `resolve` turns the other tags into objects."""

    def __init__(self, resolve: Callable[[str, Any, Nodes], Any]) -> None:
        self._resolve = resolve
        self._scan = json.JSONDecoder(object_hook=self._build).scan_once  # type: ignore[attr-defined]

    def load(self, text: str, nodes: Nodes, start: int = 0) -> list[Any]:
        self._nodes, self._known, self._room = nodes, len(nodes), MAX_ITEMS
        try:
            values = self._scan(text, start)[0]
        except Exception as error:
            raise MalformedError from error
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
        self._nodes.append(value)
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
            if type(part) in _TAGS:
                pending += part
            elif type(part) is dict:
                pending += chain(part, part.values())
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
        (number, node.copy())
        for number, node in enumerate(nodes)
        if (kind := type(node)) is not tuple
        and (kind in (list, dict, set) or rare_types.is_mutable(kind))
    ]


def changes(nodes: Nodes, before: Snapshot) -> list[Any]:
    """The number and the new contents of each container that changed, in turn."""
    found: list[Any] = []
    for number, old in before:
        new = nodes[number]
        if type(new) is list:
            same = len(new) == len(old) and all(map(is_, new, old))
        elif type(new) is dict:
            same = list(new) == list(old) and all(map(is_, new.values(), old.values()))
        elif type(new) is set:
            same = set(map(id, new)) == set(map(id, old))
        else:
            same = rare_types.same(new, old)
        if not same:
            found += (number, new.copy())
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
