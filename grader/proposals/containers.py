"""The shapes of values that hold others: lists, tables, records, trees and objects."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from random import Random
from typing import Any

from grader.proposals.graphs import Graphs, is_a_graph
from grader.proposals.shape import Choice, Clues, Facts, Shape, atoms, distinct, edited
from grader.proposals.terms import Made, Step, written

_CONTAINERS = (list, tuple, set, frozenset, dict)


def infer(samples: Sequence[Any], clues: Clues) -> Shape:
    if not samples:
        return Shape([None])
    if trees := Trees.among(samples, clues):
        return trees
    if len({*map(_kind, samples)}) > 1:
        return Either(samples, clues)
    match first := samples[0]:
        case bool():
            return Choice([False, True])
        case int() | float() | str() if all(isinstance(s, str) or abs(s) < 1e300 for s in samples):
            return atoms(samples, clues)
        case Made():
            return Objects(samples, clues)
        case dict() if is_a_graph(samples):
            return Graphs(samples, lambda weights: infer(weights, clues))
    if isinstance(first, _CONTAINERS):
        return (Records if _are_records(distinct(samples)) else Sequences)(samples, clues)
    return Shape(samples)


def _kind(value: Any) -> object:
    if isinstance(value, Made):
        return value.step.form
    return float if type(value) is int else type(value)


def _fields(value: Any) -> list[Any]:
    if isinstance(value, Made):
        return [*value.step.args, *value.links.values()]
    return list(value.values() if isinstance(value, dict) else value)


def _with_fields(value: Any, fields: Iterable[Any]) -> Any:
    if isinstance(value, Made):
        fields, count = list(fields), len(value.step.args)
        links = dict(zip(value.links, fields[count:], strict=True))
        return replace(value, step=replace(value.step, args=fields[:count]), links=links)
    return dict(zip(value, fields, strict=True)) if isinstance(value, dict) else type(value)(fields)


def _layout(value: Any) -> object:
    """Equal for two records of one kind."""
    if isinstance(value, dict):
        return tuple(value)
    if isinstance(value, Made):
        return None if value.history else value.step.form
    return (type(value), len(value)) if isinstance(value, list | tuple) else None


def _are_records(samples: list[Any]) -> bool:
    """Whether each position has a meaning of its own."""
    first = samples[0]
    if len({*map(_layout, samples)}) > 1 or not _layout(first) or not first:
        return False
    is_mixed = any(len({*map(_kind, _fields(sample))}) > 1 for sample in samples)
    if isinstance(first, dict):
        return is_mixed or len(samples) > 1
    return is_mixed or (isinstance(first, tuple) and len(first) <= 3)


def _tried(test: Callable[[], bool]) -> bool | None:
    try:
        return test()
    except TypeError:
        return None


class Either(Shape):
    def __init__(self, samples: Sequence[Any], clues: Clues) -> None:
        kinds = dict.fromkeys(map(_kind, samples))
        self._shapes = {k: infer([s for s in samples if _kind(s) == k], clues) for k in kinds}
        super().__init__(samples)

    def keeps(self, value: Any) -> bool:
        return _kind(value) in self._shapes

    def parts(self, value: Any) -> Iterable[tuple[Shape, Any]]:
        return [(self._shapes[_kind(value)], value)]

    def varied(self, value: Any, rng: Random) -> Any:
        if rng.random() < 0.2:
            return rng.choice(self.samples)
        return self._shapes[_kind(value)].varied(value, rng)


class Records(Shape):
    def __init__(self, samples: Sequence[Any], clues: Clues) -> None:
        columns = zip(*map(_fields, distinct(samples)), strict=True)
        self.columns = [infer(column, clues) for column in columns]
        super().__init__(samples)

    def facts(self, value: Any) -> Facts:
        """Three numbers may be a short sequence as well as a point."""
        is_a_row = isinstance(value, tuple) and [*map(_kind, value)] == [float] * 3
        return {"rising": [*value] == sorted(value)} if is_a_row else {}

    def parts(self, value: Any) -> Iterable[tuple[Shape, Any]]:
        return zip(self.columns, _fields(value), strict=True)

    def varied(self, value: Any, rng: Random) -> Any:
        fields = [*_fields(value)]
        if fields:
            index = rng.randrange(len(fields))
            fields[index] = self.columns[index].varied(fields[index], rng)
        return _with_fields(value, fields)

    def fresh(self, rng: Random) -> Any:
        return _with_fields(self.samples[0], [column.fresh(rng) for column in self.columns])


class Arguments(Records):
    """A call's, with what ties one to another."""

    def facts(self, value: Any) -> Facts:
        facts: Facts = {}
        for (i, one), (j, other) in permutations(enumerate(value), 2):
            if isinstance(other, (*_CONTAINERS, str)):
                for column, members in enumerate(_members(other)):
                    facts["in", i, j, column] = one in members
                if type(one) is int:
                    facts["count", i, j] = 0 <= one <= len(other)
                elif type(one) is type(other) and (len(self.samples) > 1 or type(one) is not str):
                    facts["as long", i, j] = len(one) == len(other)
            elif _kind(one) is float and _kind(other) is float and len(self.samples) > 2:
                facts["below", i, j], facts["at most", i, j] = one < other, one <= other
        return facts

    def parts(self, value: Any) -> Iterable[tuple[Shape, Any]]:
        """An argument that is always found in another need be nothing more."""
        within = {fact[1] for fact in self.kept if isinstance(fact, tuple) and fact[0] == "in"}
        return (part for index, part in enumerate(super().parts(value)) if index not in within)

    def varied(self, value: Any, rng: Random) -> Any:
        args: list[Any] = super().varied(value, rng)
        for i, j in permutations(range(len(args)), 2):
            if ("as long", i, j) in self.kept and isinstance(args[j], list | tuple | str):
                if len(args[i]) != len(value[i]):
                    args[j] = (args[j] * 2)[: len(args[i])]
            elif isinstance(args[j], (*_CONTAINERS, str)):
                for column, members in enumerate(_members(args[j])):
                    alike = [member for member in members if _kind(member) == _kind(args[i])]
                    is_lost = ("in", i, j, column) in self.kept and args[i] not in members
                    is_text = isinstance(args[j], str) and isinstance(args[i], str)
                    if alike and (is_lost or rng.random() < 0.15):
                        args[i] = args[i] if is_text and len(args[i]) > 1 else rng.choice(alike)
        return args


def _members(container: Any) -> list[list[Any]]:
    """Its items, then each of their columns."""
    items = _items(container) if isinstance(container, set | frozenset) else list(container)
    is_table = items and len({*map(_layout, items)}) == 1 and _layout(items[0])
    return [items, *map(list, zip(*map(_fields, items), strict=True) if is_table else ())]


def _items(value: Any) -> list[Any]:
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda item: str(written(item)))
    return list(value.items() if isinstance(value, dict) else value)


class Sequences(Shape):
    """Lists, tuples, sets and dicts of any length."""

    def __init__(self, samples: Sequence[Any], clues: Clues) -> None:
        unlike = [_items(sample) for sample in distinct(samples)]
        self.item = infer([item for items in unlike for item in items], clues)
        self._lengths = {*map(len, unlike)}
        self.longest = max(self._lengths) + 4 if any(unlike) else 0
        full = [items for items in unlike if len(items) > 1]
        self._ends = {
            end: full[0][end] for end in (0, -1) if full and (full[1:] or full[0][end] == 1)
        }
        super().__init__(samples)
        if self.kept.isdisjoint((("rising", 0), ("falling", 0))):
            self.kept -= {("end", 0), ("end", -1)}  # As the coin of 1 does, in an ordered list.

    def settle(self, accepted: list[Any]) -> None:
        """A length is fixed if it never varies, and the reference accepts nothing shorter."""
        length = min(self._lengths)
        if len(self._lengths) == 1 < length <= min(map(len, accepted), default=length):
            self.longest = length

    def keeps(self, value: Any) -> bool:
        return len(value) <= self.longest and super().keeps(value)

    def parts(self, value: Any) -> Iterable[tuple[Shape, Any]]:
        return ((self.item, item) for item in _items(value))

    def _columns(self, items: list[Any]) -> list[list[Any]]:
        return _members(items) if isinstance(self.item, Records) else [items]

    def facts(self, value: Any) -> Facts:
        items = _items(value)
        facts: Facts = {"not empty": bool(items)}
        for n, column in enumerate(self._columns(items) if len(items) > 1 else ()):
            facts["distinct", n] = len({*map(repr, column)}) == len(column)
            if isinstance(value, list | tuple) and any(item != column[0] for item in column):
                facts["rising", n] = _tried(lambda c=column: c == sorted(c))  # type: ignore[misc]
                facts["falling", n] = _tried(lambda c=column: c == sorted(c)[::-1])  # type: ignore[misc]
        for end, item in self._ends.items() if items else ():
            facts["end", end] = items[end] == item
        if len(items) > 2 and all(type(item) is int for item in items):
            facts["permutation"] = sorted(items) in ([*range(n, n + len(items))] for n in (0, 1))
            if len(self.samples) < 3:  # `[3, 1, 2]` is what anyone would write.
                del facts["permutation"]
        if isinstance(self.item, Sequences) and items:
            facts |= _table_facts(items)
        return facts

    def varied(self, value: Any, rng: Random) -> Any:
        items = _items(value)
        if "even rows" in self.kept and items and rng.random() < 0.4:
            items = self._resized(items, rng)
        elif items and len(items) <= self.longest and rng.random() < 0.35:
            index = rng.randrange(len(items))
            items[index] = self.item.varied(items[index], rng)
        else:
            items = edited(items, self.item.fresh(rng), rng)
        if "symmetric" in self.kept and _table_facts(items)["square"]:
            size = range(len(items))
            items = [type(items[i])(items[min(i, j)][max(i, j)] for j in size) for i in size]
        for n, column in enumerate(self._columns(items)):
            falls = ("falling", n) in self.kept
            if (falls or ("rising", n) in self.kept) and _tried(lambda c=column: bool(sorted(c))):  # type: ignore[misc]
                order = sorted(range(len(items)), key=column.__getitem__, reverse=falls)
                return self._rebuilt(value, [items[index] for index in order])
        return self._rebuilt(value, items)

    def _rebuilt(self, value: Any, items: list[Any]) -> Any:
        try:
            return type(value)(items)
        except (TypeError, ValueError):
            return value

    def _resized(self, rows: list[Any], rng: Random) -> list[Any]:
        """With other columns, and the same rows too if it must stay square."""
        if not rows[0] or not all(
            isinstance(r, list | tuple) and len(r) == len(rows[0]) for r in rows
        ):
            return rows
        order = edited([*range(len(rows[0]))], 0, rng)
        is_square = "square" in self.kept and len(rows) == len(rows[0])
        rows = [rows[index] for index in order] if is_square else rows
        return [type(row)(row[index] for index in order) for row in rows]


def _table_facts(rows: list[Any]) -> Facts:
    is_square = all(isinstance(row, list | tuple) and len(row) == len(rows) for row in rows)
    facts: Facts = {"even rows": len({*map(len, rows)}) == 1, "square": is_square}
    if is_square and len(rows) > 1:
        pairs = combinations(range(len(rows)), 2)
        facts["symmetric"] = all(rows[i][j] == rows[j][i] for i, j in pairs)
        facts["no loop"] = not any(row[i] for i, row in enumerate(rows))
    if not facts["even rows"]:
        facts["triangle"] = all(len(row) == n for n, row in enumerate(rows, 1))
    cells = [cell for row in rows for cell in row]
    facts["neighbours"] = all(type(cell) is int and 0 <= cell < len(rows) for cell in cells)
    return facts


class Trees(Shape):
    """Records that hold records of their own kind: nested tuples, or the nodes of a given class."""

    @classmethod
    def among(cls, samples: Sequence[Any], clues: Clues) -> "Trees | None":
        for sample in samples:
            layout = _layout(sample)
            fields = _fields(sample) if layout else []
            # A lone node shows where its children would go. The reference has the last word.
            is_a_leaf = isinstance(sample, Made | tuple) and any(field is None for field in fields)
            if is_a_leaf or any(_layout(field) == layout for field in fields):
                trees = cls(samples, layout, clues)
                return trees if trees.is_sound else None
        return None

    def __init__(self, samples: Sequence[Any], layout: object, clues: Clues) -> None:
        self._layout = layout
        nodes = [sample for sample in distinct(samples) if self._is_node(sample)]
        for node in nodes:
            nodes += filter(self._is_node, _fields(node))
        columns = [list(column) for column in zip(*map(_fields, nodes), strict=True)]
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
            isinstance(end, _CONTAINERS) and end for end in ends
        )
        if self.is_sound:
            self._nodes, self._ends, self.blanks = nodes, infer(ends, clues), blank[:1]
            self._values = {
                n: infer(c, clues) for n, c in enumerate(columns) if n not in self._links
            }
            self._key = next(iter(self._values))
            self._forms = {*map(self._form, nodes)}
            self._is_mixed = len({*map(_kind, columns[self._key])}) > 1
            super().__init__(samples)

    def _is_node(self, value: Any) -> bool:
        return _layout(value) == self._layout

    def _form(self, node: Any) -> object:
        """In an expression, the operators have children and the numbers have none."""
        fields = _fields(node)
        return _kind(fields[self._key]), *(self._is_node(fields[n]) for n in self._links)

    def _in_order(self, tree: Any, path: tuple[int, ...] = ()) -> Iterator[tuple[Any, Any]]:
        """Each node and each end, with its path."""
        links = self._links if self._is_node(tree) else []
        for link in links[:1] if len(links) > 1 else ():
            yield from self._in_order(_fields(tree)[link], (*path, link))
        yield path, tree
        for link in links[1:] if len(links) > 1 else links:
            yield from self._in_order(_fields(tree)[link], (*path, link))

    def _put(self, tree: Any, path: tuple[int, ...], new: Any) -> Any:
        if not path:
            return new
        fields = [*_fields(tree)]
        fields[path[0]] = self._put(fields[path[0]], path[1:], new)
        return _with_fields(tree, fields)

    def _keys(self, tree: Any) -> dict[tuple[int, ...], Any]:
        nodes = ((path, node) for path, node in self._in_order(tree) if self._is_node(node))
        return {(*path, self._key): _fields(node)[self._key] for path, node in nodes}

    def facts(self, value: Any) -> Facts:
        keys = [*self._keys(value).values()]
        facts: Facts = {"not empty": bool(keys)}
        if len(keys) > 1:
            facts["distinct"] = len({*map(repr, keys)}) == len(keys)
            facts["rising"] = _tried(lambda: keys == sorted(keys))
        if self._is_mixed:
            nodes = filter(self._is_node, (node for _, node in self._in_order(value)))
            facts["forms"] = self._forms.issuperset(map(self._form, nodes))
        return facts

    def parts(self, value: Any) -> Iterable[tuple[Shape, Any]]:
        for path, part in self._in_order(value):
            if self._is_node(part):
                yield from ((shape, _fields(part)[n]) for n, shape in self._values.items())
            elif path:
                yield self._ends, part

    def varied(self, value: Any, rng: Random) -> Any:
        path, old = rng.choice([*self._in_order(value)])
        if not self._is_node(old) or rng.random() < 0.2:
            fields = [
                self._values[n].fresh(rng) if n in self._values else self._ends.fresh(rng)
                for n in range(len(_fields(self._nodes[0])))
            ]
            fields[rng.choice(self._links)] = old
            new = _with_fields(self._nodes[0], fields)
        else:
            fields, index = [*_fields(old)], rng.choice([*self._values])
            fields[index] = self._values[index].varied(fields[index], rng)
            mirror = [*_fields(old)]
            for here, there in zip(self._links, self._links[::-1], strict=True):
                mirror[here] = _fields(old)[there]
            others = [self._ends.fresh(rng), _fields(old)[rng.choice(self._links)]]
            others += [
                rng.choice(self._nodes),
                _with_fields(old, fields),
                _with_fields(old, mirror),
            ]
            new = rng.choice(others)
        tree = self._put(value, path, new)
        keys = self._keys(tree)
        if "rising" in self.kept and _tried(lambda: bool(sorted(keys.values()))):
            for place, key in zip(keys, sorted(keys.values()), strict=True):
                tree = self._put(tree, place, key)
        return tree


class Objects(Shape):
    """What is made by one call, then put through steps."""

    def __init__(self, samples: Sequence[Made], clues: Clues) -> None:
        self.start = Arguments([*map(_fields, samples)], clues)
        steps = [step for sample in samples for step in sample.history]
        self._steps = list({step.form: step for step in steps}.values())
        self._shapes = {
            form: Arguments([step.args for step in steps if step.form == form], clues)
            for form in (step.form for step in self._steps)
        }
        self._longest = max(len(sample.history) for sample in samples) + 4
        super().__init__(samples)

    def facts(self, value: Any) -> Facts:
        facts: Facts = {"short": len(value.history) <= self._longest, "used": bool(value.history)}
        for form in self._shapes:
            calls = [repr(step.args) for step in value.history if step.form == form and step.args]
            facts["distinct", form] = len({*calls}) == len(calls) if len(calls) > 1 else None
        return facts

    def parts(self, value: Any) -> Iterable[tuple[Shape, Any]]:
        later = ((self._shapes[step.form], step.args) for step in value.history)
        return [(self.start, _fields(value)), *later]

    def step(self, rng: Random, must_answer: bool = False) -> Step:
        step = rng.choice([step for step in self._steps if step.answers or not must_answer])
        shape = self._shapes[step.form]
        return replace(step, args=shape.varied(rng.choice(shape.samples), rng))

    def varied(self, value: Any, rng: Random) -> Any:
        if not self._steps or (_fields(value) and rng.random() < 0.3):
            return _with_fields(value, self.start.varied(_fields(value), rng))
        history = [*value.history]
        if history and rng.random() < 0.35:
            old = history[index := rng.randrange(len(history))]
            args = self._shapes[old.form].varied(old.args, rng)
            # A boundary often lies at one of the object's own numbers, such as the whole balance.
            own = [n for step in (value.step, *history) for n in step.args if _kind(n) is float]
            if own and [*map(_kind, args)] == [float] and rng.random() < 0.5:
                args = [rng.choice(own)]
            history[index] = replace(old, args=args)
            return replace(value, history=history)
        return replace(value, history=edited(history, self.step(rng), rng))
