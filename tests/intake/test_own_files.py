"""What comes with an answer: the pupil's data and modules, and the order in which cells ran."""

import json

import pytest
from intake_support import RIGHT, causes, functions, markdown, notebook, zipped

from grader.intake import limits, read_source

FLOWERS = functions("distance", "voisins", "majorite")


def test_run_counts_are_whole_numbers_or_none():
    counts = [7, None, "*", True, 2.5, -1, {}, 3]
    cells = [{"cell_type": "code", "source": "x", "execution_count": count} for count in counts]
    source = read_source("a.ipynb", notebook(markdown("a"), *cells, "y"))
    assert source.run_counts == (7, None, None, None, None, None, None, 3, None)
    old = {"worksheets": [{"cells": [{"cell_type": "code", "input": "x", "prompt_number": 4}]}]}
    assert read_source("a.ipynb", json.dumps(old).encode()).run_counts == (4,)
    assert read_source("a.py", b"x").run_counts == ()


def test_only_the_pupils_own_data_comes_with_the_answer(hand_in):
    files = {
        "a/tp/tp.py": FLOWERS + "logo = open('logo.png')\n",
        "a/tp/data/notes.csv": b"1",
        "a/tp/fleurs.csv": b"edited",
        "a/tp/logo.png": b"named",
        "a/tp/photo.jpg": b"no",
        "a/tp/rapport.pdf": b"no",
        "a/tp/.venv/x.txt": b"no",
        "a/above.csv": b"no",
        "b.zip": zipped({"tp.py": FLOWERS, "fleurs.csv": "a,b\n", "data/fleurs.csv": "a,b\n"}),
        "c.py": FLOWERS + "open('c.csv'), open('notes.csv')\n",
        "c.csv": b"no",
        "notes.csv": b"no",
    }
    assert {s.student: s.files for s in hand_in(files).submissions} == {
        "a": {"data/notes.csv": b"1", "fleurs.csv": b"edited", "logo.png": b"named"},
        "b": {"data/fleurs.csv": b"a,b\n"},
        "c": {},
    }
    assert hand_in({}, at="a/tp/tp.py").submissions[0].files == {}


@pytest.mark.parametrize("joint", "/_")
def test_moodle_says_whose_data_it_is_and_equal_data_is_held_once(hand_in, joint):
    own = {"tp.py": RIGHT, "notes.csv": b"1,2,3"}
    files = {f"P_{n}_assignsubmission_file{joint}{f}": own[f] for n in (1, 2) for f in own}
    one, two = hand_in(files | {"P_2_assignsubmission_file_x.csv": b""}).submissions
    assert one.files == {"notes.csv": b"1,2,3"}
    assert one.files["notes.csv"] is two.files["notes.csv"]


@pytest.mark.parametrize(
    ("line", "size", "kept", "review"),
    [
        ("", limits.OTHER_DATA_BYTES + 1, False, []),
        ("# open('data/big.csv')", limits.NAMED_DATA_BYTES + 1, False, []),
        ("open('data/big.csv')", limits.OTHER_DATA_BYTES + 1, True, []),
        ("open(f'data/{name}.csv')", limits.OTHER_DATA_BYTES + 1, True, []),
        ("open(r'C:\\tp\\BIG.csv')", limits.NAMED_DATA_BYTES + 1, False, ["too_much_data"]),
    ],
)
def test_a_file_left_out_matters_only_if_the_code_names_it(hand_in, line, size, kept, review):
    [found] = hand_in({"a/tp.py": RIGHT + line, "a/data/big.csv": b"1" * size}).submissions
    assert (bool(found.files), causes(found.review)) == (kept, review)


def test_clutter_never_crowds_out_a_named_file_and_no_path_leads_elsewhere(hand_in):
    files = {f"{n}.csv": "" for n in range(limits.DATA_FILES)} | {"C:x": "", "nul.txt": ""}
    files |= {"tp.py": RIGHT + "open('z.csv')", "z.csv": "1", "../up.csv": ""}
    [found] = hand_in({"a.zip": zipped(files)}, "--as", "class").submissions
    assert (len(found.files), found.files["z.csv"], found.review) == (limits.DATA_FILES, b"1", ())
    assert all(name.endswith(".csv") and name != "up.csv" for name in found.files)


@pytest.mark.parametrize(
    ("text", "helpers"), [("N = 2\n", ["boite"]), ("# Saved again\r\nN = 1\r\n", [])]
)
def test_a_declared_module_comes_only_if_the_pupil_changed_it(hand_in, text, helpers):
    [found] = hand_in({"a/tp.py": "import boite\n" + FLOWERS, "a/boite.py": text}).submissions
    assert (list(found.helpers), found.files, found.review) == (helpers, {}, ())


@pytest.mark.parametrize(
    "line",
    [
        "%run outils.py",
        "%run outils",
        '%run -i "./outils.py" 3',
        "get_ipython().run_line_magic('run', 'outils.py')",
    ],
)
def test_a_module_that_is_run_counts_as_imported(hand_in, line):
    intake = hand_in({"a/tp.ipynb": notebook(line, RIGHT), "a/outils.py": "X = 1\n"})
    assert intake.submissions[0].helpers == {"outils": "X = 1\n"}
