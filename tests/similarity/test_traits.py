"""What a worker takes from a copy: a disguise leaves its shape, and a real difference does not."""

from textwrap import dedent

import pytest

from grader.source.script import Asked, Script
from grader.source.traits import COMMENT, KIND, SHAPE, SPARE, WHOLE, is_packed, traits_of, unpacked

ORIGINAL = """
    def f(items, limit):
        total = 0
        kept = []
        for i in range(len(items)):
            if items[i] > limit and i != 3:
                total += items[i] * 2
            else:
                kept.append(i)
        return total - len(kept)
    """
DISGUISED = {
    "renamed": ORIGINAL.replace("items", "t").replace("total", "s").replace("limit", "m"),
    "reordered": ORIGINAL.replace("total = 0", "@")
    .replace("kept = []", "total = 0")
    .replace("@", "kept = list()"),
    "flipped": ORIGINAL.replace("items[i] > limit and i != 3", "not 3 == i and limit < items[i]"),
    "spelt out": ORIGINAL.replace("total += items[i] * 2", "total = 2 * items[i] + total"),
    "branches swapped": """
        def f(items, limit):
            total = 0
            kept = []
            for i in range(0, len(items)):
                if items[i] <= limit or i == 3:
                    kept.append(i)
                    continue
                total += items[i] * 2
            return total - len(kept)
        """,
    "more variables, padding and a while": '''
        def f(items, limit):
            """Does the sum."""
            data = items
            total = 0
            unused = 12
            kept = []
            log = []
            size = len(data)
            i = 0
            while i < size:
                is_large = data[i] > limit
                log.append(i)
                if False:
                    print("here")
                if is_large and i != 3:
                    total += data[i] * 2
                else:
                    kept.append(i)
                i += 1
            for _ in range(3):
                pass
            answer = total - len(kept)
            return answer
        ''',
}


def read(text, kind="function"):
    return traits_of(Script([dedent(text)], [Asked("f", kind)]))


def of_kind(packed, kind):
    return {trait for trait, _ in unpacked(packed) if trait & KIND == kind}


@pytest.mark.parametrize("name", DISGUISED)
def test_a_disguise_leaves_the_shape(name):
    assert dedent(DISGUISED[name]) != dedent(ORIGINAL)
    assert of_kind(read(DISGUISED[name])[0], WHOLE) == of_kind(read(ORIGINAL)[0], WHOLE) != set()


@pytest.mark.parametrize(
    ("old", "new"),
    [(">", ">="), ("* 2", "* 3"), (" and ", " or "), ("total - len(kept)", "len(kept) - total")],
)
def test_another_meaning_is_another_shape(old, new):
    assert of_kind(read(ORIGINAL.replace(old, new))[0], WHOLE) != of_kind(read(ORIGINAL)[0], WHOLE)


def test_a_helper_belongs_to_its_answer_under_any_name():
    text = "def {0}(x):\n    return x * x + 7\ndef f(y):\n    return {0}(y) - 1\nprint(f(41))"
    (one, rest), (two, _) = read(text.format("aide")), read(text.format("carre"))
    assert of_kind(one, SHAPE) == of_kind(two, SHAPE)
    assert {line for _, line in unpacked(one)} == {1, 2, 3, 4}
    assert {line for trait, line in unpacked(rest) if trait & KIND == SPARE} == {5}


def test_one_name_may_carry_every_result_past_some_padding():
    plain = "def f(x):\n    if x:\n        return x - 1\n    return 0"
    padded = "def f(x):\n    if x:\n        r = x - 1\n        u = 2\n        return r\n    r = 0\n    pass\n    return r"
    assert of_kind(read(plain)[0], WHOLE) == of_kind(read(padded)[0], WHOLE)


def test_an_inner_function_may_have_any_name_and_parameters():
    text = "def f(x):\n    def {0}(a, {1}):\n        return a - {1}\n    return {0}(1, x)"
    one, two = read(text.format("aide", "x"))[0], read(text.format("ecart", "b"))[0]
    assert of_kind(one, WHOLE) == of_kind(two, WHOLE) != set()


def test_a_class_keeps_its_shape_under_other_attributes():
    text = "class f:\n    def __init__(self):\n        self.{0} = []\n    def add(self, x):\n        self.{0}.append(x)"
    one, two = (read(text.format(name), "class")[0] for name in ("contenu", "valeurs"))
    assert of_kind(one, WHOLE) == of_kind(two, WHOLE) != set()


def test_a_program_is_all_of_the_file():
    text = "{0} = int(input())\nfor k in range({0}):\n    print(k * {0})"
    one, two = (read(text.format(name), "program")[0] for name in ("n", "nombre"))
    assert of_kind(one, WHOLE) == of_kind(two, WHOLE) != set()


def test_code_that_cannot_be_read_has_the_shape_of_its_lines():
    text = "def f(x):\n    {0} = x +\n    return {0}"
    one, two = (read(text.format(name))[0] for name in "ab")
    assert of_kind(one, SHAPE) == of_kind(two, SHAPE) != set()


def test_a_hash_in_a_string_is_no_comment():
    rest = read("def f():\n    x = '# pas ici'\n    return x  # mais là")[1]
    assert {line for trait, line in unpacked(rest) if trait & KIND == COMMENT} == {3}


@pytest.mark.parametrize(
    "text",
    [
        "def f(x):\n    return " + "+".join(["x"] * 300),
        "def f(x):\n" + "".join(f"    print(x, {n})\n" for n in range(1400)),
        "def f(a0):\n"
        + "".join(f"    a{n + 1} = a{n} * a{n}\n" for n in range(200))
        + "    return a200",
        "def f(x):\n    return 0x" + "f" * 9000 + ", '\\ud800'",
        "# mot\n" * 50_000 + '"""',
    ],
    ids=["deep", "long", "doubling", "odd values", "comments"],
)
def test_what_comes_back_is_bounded(text):
    assert any(found := read(text)) and all(map(is_packed, found))
