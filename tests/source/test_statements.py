"""However one function is damaged, the splitter ends and the others survive."""

import ast

from answers import copy_of
from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader.source.outline import outline_of
from grader.source.readings import readings
from grader.source.script import Asked, Script
from grader.source.statements import split

NAMES = ["distance", "liste_distances", "tri_insertion", "classe_majoritaire", "knn_prediction"]
COPY = copy_of("knn_pokemon")
START, END = COPY.index("def tri_insertion"), COPY.index("\n\n\ndef classe_majoritaire")
pieces = st.sampled_from(
    [
        *"()[]{}:'\"\\@#%!?=,\t\n \0\f\u00a0",
        '"""',
        "def ",
        "class ",
        "else",
        "\n    ",
        "\nx",
        "lambda",
        "f'{",
    ]
)


def definitions(text):
    return {
        s.names[0]: ast.dump(s.node) for s in split([text], "copy", NAMES) if s.code and s.names
    }


@settings(max_examples=400)
@given(
    place=st.integers(START + len("def "), END),
    removed=st.integers(0, 3),
    added=st.lists(pieces, max_size=3),
)
@example(place=END, removed=0, added=["\\"])
@example(place=END, removed=0, added=["\n", "@"])
@example(place=START, removed=0, added=["else"])
@example(place=START, removed=0, added=[" "])
@example(place=START, removed=0, added=[")"])
@example(place=START, removed=3, added=[])
def test_damage_to_one_function_spares_the_others(place, removed, added):
    damaged = COPY[:place] + "".join(added) + COPY[min(END, place + removed) :]
    whole, found = definitions(COPY), definitions(damaged)
    del whole["tri_insertion"]
    assert whole.items() <= found.items()


@settings(max_examples=300)
@given(
    st.lists(
        st.lists(pieces | st.sampled_from([*NAMES, "pass", "return"]) | st.text(max_size=2)).map(
            "".join
        ),
        min_size=1,
        max_size=3,
    )
)
@example(["(" * 5000])
@example(["x = " + "1 + " * 20_000 + "1"])
@example(["x = " + "1 + " * 900 + "1"])
@example(["distance = a" + ".b" * 2500])
@example(["\ud800"])
def test_any_text_has_an_outline(cells):
    asked = [Asked(name, "function", bans=("sorted", "recursion")) for name in NAMES]
    script = Script(cells, asked)
    assert list(outline_of(script).answers) == NAMES
    assert all(readings(script, question) for question in asked)
    count = "\n".join(cells).count("\n") + 1
    assert all(1 <= s.first <= s.last <= count for s in script.statements)
