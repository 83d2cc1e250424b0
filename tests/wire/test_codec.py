"""Values cross with their types, and nothing that a worker sends can hurt the judge."""

import collections
import datetime
import decimal
import json
import re

import numpy
import pandas
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader.feedback.calls import read_calls
from grader.wire.codec import MalformedError
from grader.wire.errors import Refusal, raised
from grader.wire.frames import Exchange, batch, requests_in, unpack
from grader.wire.peer import Peer


class Direct(Peer):
    """Two peers in one process."""

    def exchange(self, frame):
        return self.other.serve(frame)


def across(function, guarded=False):
    ours, theirs = Direct(None, None), Direct(None, None)
    ours.other, theirs.other, theirs.guarded = theirs, ours, guarded
    theirs.exported.append(function)
    return ours.remote(0)


atoms = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
keys = st.recursive(atoms, lambda inner: st.tuples(inner, inner), max_leaves=3)
values = st.recursive(
    atoms | st.dates() | st.fractions() | st.complex_numbers(allow_nan=False),
    lambda inner: (
        st.lists(inner)
        | st.lists(inner).map(tuple)
        | st.dictionaries(keys | st.sampled_from("tlrxh"), inner)
        | st.sets(st.integers(0, 7), max_size=1)
    ),
    max_leaves=8,
)


@given(values)
@example({"t": [1]})
@example({"r": 0})
@example([[(1, "a"), (2.0, None)], [(), ()], [(1,), ([],)]])
@example([frozenset({1}), range(3), collections.deque([1], 5), decimal.Decimal("1.50")])
@example([datetime.datetime(2027, 1, 2, 3), datetime.timedelta(1), bytearray(b"a"), "\ud800"])
def test_a_value_crosses_with_its_types(value):
    assert across(repr)(value) == repr(value)
    assert repr(across(lambda: value)()) == repr(value)


@given(st.lists(values, max_size=3))
@example([{"y": 1, "h": 2}, '{"y":"f"}'])
@example([10**5000, -0.0, float("nan"), "\ud800"])
@example([2 * [[1]], {(1, 2): [3]}])
def test_a_predecoded_request_is_the_same_request(arguments):
    def change(*received):
        shown = [*map(repr, filter(lambda value: type(value) is not int, received))]
        for value in received:
            if type(value) is list:
                value.reverse()
        return shown, received

    asker, answerer, requests = Direct(None, None), Direct(None, None), []
    asker.exchange = lambda frame: requests.append(frame) or "=[null]"
    asker.remote(0)(*arguments)
    answerer.exported.append(change)
    if isinstance(sent := requests_in(batch(requests[:1], predecoded=True))[0], bytes):
        operation, (key, *args), nodes, before = unpack(sent)
        reply = answerer.answer(operation, [answerer.exported[key], *args], {}, nodes, before)
        assert reply == answerer.serve(requests[0])
    else:
        assert sent == requests[0] and re.search(r'\{"[xsfyh]":', sent[len('?["call",0,{"y":0}') :])


def test_big_integers():
    assert across(lambda n: [n + 1, True])(10**5000) == [10**5000 + 1, True]


def test_subclasses_arrive_as_their_base():
    point = collections.namedtuple("point", "x y")
    result = across(
        lambda: [
            point(1, 2),
            collections.Counter("aa"),
            numpy.float64(1),
            numpy.int8(2),
            numpy.True_,
        ]
    )()
    assert repr(result) == "[(1, 2), {'a': 2}, 1.0, 2, True]"


def test_changes_and_identity_reach_the_callers_objects():
    def change(grid, record):
        grid[0].append(record)
        grid.reverse()
        record["n"] = float(record["n"])
        return grid, grid[0]

    first, second, record = [1], (2,), {"n": 1, "other": 2}
    grid = [first, second]
    result = across(change)(grid, record=record)
    assert result[0] is grid and result[1] is second
    assert grid[1] is first and first[1] is record and repr(record["n"]) == "1.0"


def test_rows_keep_their_identity_through_a_sort():
    rows = [(3, "c"), (1, "a"), (2, "b")]
    before = list(rows)
    assert across(lambda table: table.sort() or [*table[:1], (0, "new")])(rows)[0] is before[1]
    assert [id(row) for row in rows] == [id(before[n]) for n in (1, 2, 0)]


def test_a_function_that_fills_the_links_leaves_them_whole_for_the_next():
    key, kept = across(len), []
    peer = key._remote_peer
    peer.other.exported.append(lambda row: kept.append(row) or kept[0])
    for number in range(1200):
        key([number])
    assert len(peer._asked._containers) <= 16
    rows = [[number] for number in range(100)]
    assert all(peer.remote(1)(row) is rows[0] for row in rows)


def test_shared_rows_stay_shared():
    rows = across(lambda: [[0]] * 2)()
    assert rows[0] is rows[1]


def test_arrays_and_tables():
    def scale(array, table):
        array *= 2
        table["c"] = table["a"] * 2
        return table.groupby("b")["c"].sum()

    array, table = numpy.eye(2), pandas.DataFrame({"a": [1.5, None], "b": ["x", "y"]}, index=[7, 9])
    own_table = table.copy()
    pandas.testing.assert_series_equal(across(scale)(array, table), scale(numpy.eye(2), own_table))
    pandas.testing.assert_frame_equal(table, own_table)
    assert array.tolist() == [[2, 0], [0, 2]]


def test_an_exception_arrives_as_its_builtin_base():
    class EmptyError(IndexError):
        pass

    def fail():
        raise EmptyError

    with pytest.raises(IndexError) as caught:
        across(fail)()
    assert type(caught.value).__name__ == "EmptyError"


def test_a_guarded_side_cannot_be_explored():
    generator = across(lambda: (n for n in range(2)), guarded=True)()
    with pytest.raises(AttributeError):
        _ = generator.gi_frame
    assert list(generator) == [0, 1]


tags = st.sampled_from([*"tldsfrixhyoRT", "other"])
rare_names = st.sampled_from(
    ["builtins.range", "numpy.ndarray", "decimal.Decimal", "collections.deque", "pandas.Series"]
)
trees = st.recursive(
    st.integers(-2, 3) | st.sampled_from([None, "", "ValueError", 10**12, 1.5]) | rare_names,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(tags, inner, max_size=2),
    max_leaves=10,
)
replies = st.builds(
    "{}{}{}".format,
    st.sampled_from("=!#*"),
    st.lists(trees, max_size=3).map(json.dumps) | st.text(max_size=8),
    st.just("") | trees.map(lambda tree: "\x1f" + json.dumps(tree)),
)
BOMB = (
    '=[{"l":[{"t":[0]},'
    + ",".join(f'{{"t":[{{"r":{n}}},{{"r":{n}}}]}}' for n in range(2, 70))
    + ',{"s":[{"r":70}]}]}]'
)


@settings(max_examples=400)
@given(replies)
@example(BOMB)
@example("=" + "[" * 100_000)
@example('=[{"x":["builtins.range",0,1000000000000,1]}]')
@example('=[{"x":["decimal.Decimal","1e999999999"]}]')
@example('=[{"x":["numpy.ndarray","<U999999999",{"t":[9]},""]}]')
@example('=[0,0,{"t":[]}]')
@example('![""]')
@example('!["ExceptionGroup UnicodeDecodeError"]')
def test_any_reply_gives_a_value_or_a_named_refusal(reply):
    peer = Direct(None, None)
    peer.exchange = lambda frame: reply
    try:
        assert len(repr(peer.remote("f")([1], {2: 3}))) < 10_000
    except (Exception, Refusal) as error:
        assert isinstance(error, MalformedError | Refusal) or raised(error)
        assert isinstance(str(error), str)
    (call,) = read_calls([Exchange('?["call",0,{"y":"f"},{"l":[1]},{"d":[2,3]}]', reply)])
    assert (call.target, call.arguments) == ("f", ["[1]", "{2: 3}"]) and call.behaviour
