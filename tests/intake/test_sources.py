import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from intake_support import RIGHT, causes, markdown, notebook, zipped

from grader.intake import read_source
from grader.intake.skim import skim
from grader.messages import GraderError
from grader.text import decode, fold

ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text", [RIGHT, "x='é'\n", "# É\n", "print('œ€')\n", "# coding: utf-8\nà=1"]
)
def test_every_way_of_saving_gives_the_same_text(text, encoding, newline):
    assert read_source("a.py", text.replace("\n", newline).encode(encoding)).cells == (text,)


@given(st.text("a#'\n\x1bÃ©éœ€░中😀\u0301"))
def test_valid_utf8_is_never_read_as_anything_else(text):
    assert decode(text.encode()) == text


def test_fold_drops_case_accents_and_spacing():
    assert fold(" E\u0301LÈVE\u00a0d'Œuvre ") == "eleved'oeuvre"


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_notebook_keeps_its_code_cells_unchanged_with_their_numbers(encoding):
    lines = {"cell_type": "code", "id": "same", "source": ["%%time\r\n", "é = 1"]}
    cells = [markdown("# Titre"), lines, {"cell_type": "raw", "id": "same"}, {"source": "!pip"}]
    text = json.dumps({"cells": cells, "nbformat_minor": 2}, ensure_ascii=False)
    source = read_source("a.ipynb", text.encode(encoding))
    assert (source.cells, source.cell_numbers) == (("%%time\né = 1", "!pip"), (2, 4))
    assert source.place(3).render("en") == "cell “!pip”, line 1"


def test_a_cell_of_an_unknown_type_is_not_dropped():
    assert read_source("a.ipynb", notebook({"cell_type": "Code ", "source": RIGHT})).text == RIGHT


def test_format_3():
    code = {"cell_type": "code", "input": ["def f():\n", "    return 1"], "outputs": []}
    cells = [{"cell_type": "heading", "level": 1, "source": ["Titre"]}, code]
    data = json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}).encode()
    source = read_source("a.ipynb", data)
    assert (source.cells, source.cell_numbers) == (("def f():\n    return 1",), (2,))


@pytest.mark.parametrize(
    "damage",
    [{"outputs": None}, {"outputs": [3]}, {"metadata": None}, {"attachments": []}, {"id": {}}],
)
@pytest.mark.parametrize("version", [None, "4", 3, 99])
def test_damage_beside_the_code_costs_nothing(damage, version):
    cell = {"cell_type": "code", "source": RIGHT, **damage}
    assert read_source("a.ipynb", notebook(cell, nbformat=version, metadata=None)).text == RIGHT


@pytest.mark.parametrize("key", ["source", "input"])
def test_code_stored_under_the_other_formats_key_is_kept(key):
    cells = [{"cell_type": "code", key: RIGHT}]
    for stored in ({"cells": cells}, {"worksheets": [{"cells": cells}]}):
        assert read_source("a.ipynb", json.dumps(stored).encode()).text == RIGHT


def test_the_content_outranks_the_suffix():
    assert read_source("a.py", notebook(RIGHT)).cells == (RIGHT,)
    assert read_source("a.ipynb", RIGHT.encode()).cells == (RIGHT,)


def test_a_stored_image_is_left_behind():
    cell = {"cell_type": "code", "source": RIGHT, "outputs": [{"image/png": "A" * 5_000_000}]}
    assert read_source("a.ipynb", notebook(cell)).text == RIGHT


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[]", "not_a_notebook"),
        (b'{"cells": [3]}', "not_a_notebook"),
        (b'{"worksheets": 3}', "not_a_notebook"),
        (b"[" * 100_000, "not_a_notebook"),
        (b"[" * 2_000_001, "notebook_too_complex"),
        (notebook(RIGHT)[:-30], "notebook_damaged"),
        (b"\n<!DOCTYPE html>\n<pre>\ndef double(x):", "other_format"),
        (b"%PDF-1.7", "other_format"),
        (zipped({"a": "b"}), "other_format"),
        (b"\0\1\2", "not_text"),
        (notebook("#" * 1_100_000), "code_too_long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(data, cause):
    with pytest.raises(GraderError, match=r"^a\.ipynb: ") as caught:
        read_source("a.ipynb", data)
    assert causes([caught.value.message]) == [cause]


KEYS = st.sampled_from(["cells", "worksheets", "source", "input", "cell_type", "nbformat"])
JSON = st.recursive(
    st.none() | st.integers(0, 5) | st.sampled_from(["code", "x\r\n", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(
    st.sampled_from(["a.py", "a.ipynb"]),
    st.binary() | (JSON | st.fixed_dictionaries({"cells": JSON})).map(json.dumps).map(str.encode),
)
def test_any_bytes_give_a_source_or_a_named_cause(name, data):
    try:
        assert b"\r" not in read_source(name, data).text.encode()
    except GraderError as error:
        assert error.message.render("fr").startswith(name)


@pytest.mark.parametrize(
    ("code", "is_work"),
    [
        (
            'def f(\n    x: int = g(1),\n) -> int:\n    """a\nreturn 1\n"""\n    ...  # return 2',
            False,
        ),
        ("def f(x): pass\nprint(f(1))", False),
        ("def f(x):\n\traise NotImplementedError('à faire')", False),
        ("def f(x): return x", True),
        ("  def f(x):\n  # comment\n\n    return '#'", True),
        ("def f(x)\n    return x", True),
        ("def f(x):\n\xa0\xa0return x", True),
        ("f = lambda x: x", True),
        ('"""left open\ndef f(x):\n    return x', True),
    ],
)
def test_work_is_told_from_a_stub(code, is_work):
    found = skim([code])
    assert "f" in found.definitions
    assert ("f" in found.work) == is_work


@pytest.mark.parametrize("piece", ["def f(", "def f(\n", '"', '"""\\', "\n", " ", "import a,", ":"])
def test_long_runs_of_odd_text_come_to_an_end(piece):
    assert "last" in skim([piece * 50_000, "def last(): pass"]).definitions
