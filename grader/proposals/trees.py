"""A tree, and how to move its nodes about."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Any

from grader.proposals.fields import CONTAINERS, fields_of, kind_of, layout_of, tried, with_fields
from grader.proposals.shape import Facts, Shape, distinct
from grader.proposals.terms import Made

_Infer = Callable[[list[Any]], Shape]


class Trees(Shape):
    """Records that hold records of their own kind: nested tuples, or the nodes of a given class."""

    @classmethod
    def among(cls, samples: Sequence[Any], infer: _Infer) -> "Trees | None":
        for sample in samples:
            layout = layout_of(sample)
            fields = fields_of(sample) if layout else []
            # A lone node shows where its children would go. The reference has the last word.
            is_a_leaf = isinstance(sample, Made | tuple) and any(field is None for field in fields)
            if is_a_leaf or any(layout_of(field) == layout for field in fields):
                trees = cls(samples, layout, infer)
                return trees if trees.is_sound else None
        return None

    def __init__(self, samples: Sequence[Any], layout: object, infer: _Infer) -> None:
        self._layout = layout
        nodes = [sample for sample in distinct(samples) if self._is_node(sample)]
        for node in nodes:
            nodes += filter(self._is_node, fields_of(node))
        columns = [list(column) for column in zip(*map(fields_of, nodes), strict=True)]
        ends = [v for c in columns if any(map(self._is_node, c)) for v in c if not self._is_node(v)]
        ends = ends or [field for column in columns for field in column if field is None]
        blank = [end for end in ends if end is None or end in ((), [], {})]
        self._links = [
            n
            for n, c in enumerate(columns)
            if any(map(self._is_node, c)) or all(v in blank for v in c)
        ]
        # A square table, or lists nested at will, only look like a tree.
        self.is_sound = 0 < len(self._links) < len(columns) and not any(
            isinstance(end, CONTAINERS) and end for end in ends
        )
        if self.is_sound:
            self._nodes, self._ends, self.blanks = nodes, infer(ends), blank[:1]
            self._values = {n: infer(c) for n, c in enumerate(columns) if n not in self._links}
            self._key = next(iter(self._values))
            self._forms = {*map(self._form, nodes)}
            self._is_mixed = len({*map(kind_of, columns[self._key])}) > 1
            super().__init__(samples)

    def _is_node(self, value: Any) -> bool:
        return layout_of(value) == self._layout

    def _form(self, node: Any) -> object:
        """In an expression, the operators have children and the numbers have none."""
        fields = fields_of(node)
        return kind_of(fields[self._key]), *(self._is_node(fields[n]) for n in self._links)

    def _in_order(self, tree: Any, path: tuple[int, ...] = ()) -> Iterator[tuple[Any, Any]]:
        """Each node and each end, with its path."""
        links = self._links if self._is_node(tree) else []
        for link in links[:1] if len(links) > 1 else ():
            yield from self._in_order(fields_of(tree)[link], (*path, link))
        yield path, tree
        for link in links[1:] if len(links) > 1 else links:
            yield from self._in_order(fields_of(tree)[link], (*path, link))

    def _put(self, tree: Any, path: tuple[int, ...], new: Any) -> Any:
        if not path:
            return new
        fields = [*fields_of(tree)]
        fields[path[0]] = self._put(fields[path[0]], path[1:], new)
        return with_fields(tree, fields)

    def _keys(self, tree: Any) -> dict[tuple[int, ...], Any]:
        nodes = ((path, node) for path, node in self._in_order(tree) if self._is_node(node))
        return {(*path, self._key): fields_of(node)[self._key] for path, node in nodes}

    def facts(self, value: Any) -> Facts:
        keys = [*self._keys(value).values()]
        facts: Facts = {"not empty": bool(keys)}
        if len(keys) > 1:
            facts["distinct"] = len({*map(repr, keys)}) == len(keys)
            facts["rising"] = tried(lambda: keys == sorted(keys))
        if self._is_mixed:
            nodes = filter(self._is_node, (node for _, node in self._in_order(value)))
            facts["forms"] = self._forms.issuperset(map(self._form, nodes))
        return facts

    def parts(self, value: Any) -> Iterable[tuple[Shape, Any]]:
        for path, part in self._in_order(value):
            if self._is_node(part):
                yield from ((shape, fields_of(part)[n]) for n, shape in self._values.items())
            elif path:
                yield self._ends, part

    def varied(self, value: Any, rng: Random) -> Any:
        path, old = rng.choice([*self._in_order(value)])
        if not self._is_node(old) or rng.random() < 0.2:
            fields = [
                self._values[n].fresh(rng) if n in self._values else self._ends.fresh(rng)
                for n in range(len(fields_of(self._nodes[0])))
            ]
            fields[rng.choice(self._links)] = old
            new = with_fields(self._nodes[0], fields)
        else:
            fields, index = [*fields_of(old)], rng.choice([*self._values])
            fields[index] = self._values[index].varied(fields[index], rng)
            mirror = [*fields_of(old)]
            for here, there in zip(self._links, self._links[::-1], strict=True):
                mirror[here] = fields_of(old)[there]
            others = [self._ends.fresh(rng), fields_of(old)[rng.choice(self._links)]]
            others += [
                rng.choice(self._nodes),
                with_fields(old, fields),
                with_fields(old, mirror),
            ]
            new = rng.choice(others)
        tree = self._put(value, path, new)
        keys = self._keys(tree)
        if "rising" in self.kept and tried(lambda: bool(sorted(keys.values()))):
            for place, key in zip(keys, sorted(keys.values()), strict=True):
                tree = self._put(tree, place, key)
        return tree
