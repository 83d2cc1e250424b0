"""Keeps a list, dict or set the same object from one call to the next, as it is in one process.

Each message still holds its values whole, so it can be read alone. Beside it goes a `Link`, which
says which of them were seen before, and brings the earlier ones that have changed.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from grader.wire import codec
from grader.wire.codec import Decoder, MalformedError, Nodes, TooBigError

_MOST_CONTAINERS, _MOST_ITEMS = 500, 20_000  # Each call looks at them all.
# So one function that fills them call after call, as a sort's key does, then gets far fewer.
_MANY_TURNS, _FEW_CONTAINERS = 100, 16


class Link(NamedTuple):
    turn: int  # Of the call, among those that are linked.
    same: dict[str, str]  # A container's number in this call, and its key.
    changed: list[str]
    more: str  # A message that holds the changed ones.


class Links:
    """The containers of some successive calls. Each one's key is where it first crossed."""

    def __init__(self, filled_by: object = None) -> None:
        self.turn, self._filled_by = 0, filled_by
        self._containers: Nodes = []
        self._keys: dict[int, str] = {}
        self._by_key: dict[str, Any] = {}
        self._before: codec.Snapshot = []

    def keep(self, nodes: Nodes) -> "Links":
        """At the end of a call, when both sides hold the same values."""
        for number, node in enumerate(nodes):
            if isinstance(node, codec.MUTABLE) and id(node) not in self._keys:
                self._keys[id(node)] = key = f"{self.turn}.{number}"
                self._by_key[key] = node
                self._containers.append(node)
        self.turn += 1
        self._before = codec.snapshot(self._containers)
        return self

    def are_worth_keeping(self, callee: object) -> bool:
        most = _FEW_CONTAINERS if self._goes_on_with(callee) else _MOST_CONTAINERS
        return 0 < len(self._containers) < most and sum(map(len, self._containers)) < _MOST_ITEMS

    def afresh(self, callee: object) -> "Links":
        is_filled = self._containers and self.turn > _MANY_TURNS
        return Links(callee if is_filled or self._goes_on_with(callee) else None)

    def _goes_on_with(self, callee: object) -> bool:
        return callee is not None and callee is self._filled_by

    def link(self, nodes: Nodes, start: int, dump: Callable[[list[Any], Nodes], str]) -> Link:
        """For a message that has just added its containers to `nodes`, from `start` on."""
        known, size = set(map(id, nodes[:start])), len(nodes)
        numbers = codec.changes(self._containers, self._before)[::2]
        changed = [node for n in numbers if id(node := self._containers[n]) not in known]
        try:
            more = dump(changed, nodes) if changed else ""
        except TooBigError:
            more, nodes[size:] = "", []
        self._before = codec.snapshot(self._containers)
        new = enumerate(nodes[start:], start)
        same = {str(n): self._keys[id(node)] for n, node in new if id(node) in self._keys}
        return Link(self.turn, same, [self._keys[id(node)] for node in changed], more)

    def load(self, decoder: Decoder, frame: str, nodes: Nodes, link: Link) -> list[Any]:
        """The message's values, in which a container seen before is that very one."""

        def earlier(value: Any) -> Any:
            key = link.same.get(str(len(nodes)))
            if not isinstance(old := self._by_key.get(key or ""), type(value)) or old is None:
                return value
            if key in link.changed:
                codec.apply_changes([old], [0, value])
            return old

        if [*map(type, link)] != [int, dict, list, str]:
            raise MalformedError
        values = decoder.load(frame, nodes, 1, earlier)
        if link.more:
            decoder.load(link.more, nodes, 0, earlier)
        self.turn, self._before = link.turn, codec.snapshot(self._containers)
        return values
