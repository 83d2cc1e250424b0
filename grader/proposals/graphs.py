"""A graph as a dict: each vertex has a list, set or dict of neighbours, perhaps weighted."""

import string
from collections.abc import Callable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from random import Random
from typing import Any

from grader.proposals.shape import Facts, Shape, edited

Edges = dict[Any, dict[Any, Any]]  # From a vertex, to a vertex, its weight or None.


def _edges(graph: dict[Any, Any]) -> Edges:
    def neighbours(row: Any) -> dict[Any, Any]:
        if isinstance(row, dict):
            return dict(row)
        items = sorted(row, key=repr) if isinstance(row, set) else row
        return dict(item if _is_weighted(item, graph) else (item, None) for item in items)

    return {vertex: neighbours(row) for vertex, row in graph.items()}


def _is_weighted(item: Any, graph: dict[Any, Any]) -> bool:
    return isinstance(item, list) or (isinstance(item, tuple) and item not in graph)


def is_a_graph(samples: Sequence[dict[Any, Any]]) -> bool:
    rows = [row for graph in samples for row in graph.values()]
    if not all(isinstance(row, list | tuple | set | dict) for row in rows) or not any(rows):
        return False
    try:
        return all(row.keys() <= g.keys() for g in samples for row in _edges(g).values())
    except (TypeError, ValueError):
        return False


class Graphs(Shape):
    def __init__(self, samples: Sequence[Any], infer: Callable[[list[Any]], Shape]) -> None:
        graph, row = next((g, row) for g in samples for row in g.values() if row)
        item = next(iter(row))
        self._row, self._pair = type(row), type(item) if _is_weighted(item, graph) else None
        self._weights = infer([w for g in samples for r in _edges(g).values() for w in r.values()])
        super().__init__(samples)

    def facts(self, value: Any) -> Facts:
        edges = _edges(value)
        pairs = [(start, end) for start, row in edges.items() for end in row]
        reached = [*edges][:1]
        for vertex in reached:
            reached += [other for other in edges[vertex] if other not in reached]
        try:
            TopologicalSorter(edges).prepare()
            is_acyclic = True
        except CycleError:
            is_acyclic = False
        ends = [end for _, end in pairs]
        return {
            "not empty": bool(edges),
            "undirected": all(edges[b].get(a, ...) == edges[a][b] for a, b in pairs),
            "no loop": all(a != b for a, b in pairs),
            "connected": len(reached) == len(edges),
            "acyclic": is_acyclic,
            "one parent": is_acyclic and len({*ends}) == len(ends),
            "numbered": [*edges] == [*range(len(edges))],
            "in order": all([*row] == sorted(row, key=repr) for row in edges.values()),
        }

    def parts(self, value: Any) -> Iterable[tuple[Shape, Any]]:
        return ((self._weights, w) for row in _edges(value).values() for w in row.values())

    def varied(self, value: Any, rng: Random) -> Any:
        edges = _edges(value)
        if not edges:
            return rng.choice(self.samples)
        start, end, change = rng.choice([*edges]), rng.choice([*edges]), rng.random()
        if change < 0.25:
            gone = [*edges][-1] if isinstance(start, int) else start
            edges = {v: {n: w for n, w in r.items() if n != gone} for v, r in edges.items()}
            del edges[gone]
        elif change < 0.35:
            order = edited([*edges[start]], None, rng)
            edges[start] = {
                n: edges[start][n] for n in [*order, *edges[start]] if n in edges[start]
            }
        else:
            if change < 0.5:
                edges[end := _new_vertex(edges)] = {}
            weight, is_cut = self._weights.fresh(rng), end in edges[start] and change < 0.9
            for a, b in [(start, end), (end, start)][: 1 + ("undirected" in self.kept)]:
                edges[a][b] = weight
                if is_cut:
                    del edges[a][b]
        return {vertex: self._written(row) for vertex, row in edges.items()}

    def _written(self, row: dict[Any, Any]) -> Any:
        order = sorted(row, key=repr) if "in order" in self.kept else [*row]
        if self._row is dict:
            return {vertex: row[vertex] for vertex in order}
        return self._row(self._pair((v, row[v])) if self._pair else v for v in order)


def _new_vertex(edges: Edges) -> Any:
    last = [*edges][-1]
    if all(isinstance(vertex, int) for vertex in edges):
        return max(edges) + 1
    letters = string.ascii_lowercase if str(last).islower() else string.ascii_uppercase
    return next((letter for letter in letters if letter not in edges), f"{last}'")
