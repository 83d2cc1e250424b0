"""Inside one copy: which exercise, which file, which helpers."""

import pytest
from intake_support import (
    RIGHT,
    STUB,
    WRONG,
    functions,
    ignored,
    markdown,
    notebook,
    rows,
    small_course,
    take,
    zipped,
)
from support import ROOT, write_files

from grader.course import Course
from grader.messages import GraderError

FLOWERS = functions("distance", "voisins", "majorite")


@pytest.mark.parametrize(
    ("name", "code", "exercise", "review"),
    [
        ("a.py", FLOWERS, "fleurs", []),
        ("a.py", functions("Double"), "double", []),
        ("a.py", functions("doubel"), "double", []),
        ("a.py", functions("distance", "plusCourt"), "villes", []),
        ("a.py", "km_h = 3.6\n", "vitesse", []),
        ("a.py", '"""Dire bonjour\n"""\nprint(1)\n', "bonjour", []),
        ("Villes.PY", functions("distance"), "villes", []),
        ("tp villes (1).py", functions("distance"), "villes", []),
        ("bonjour.py", "print(1)\n", "bonjour", []),
        ("double_jean.py", FLOWERS, "fleurs", []),
        ("villes.py", FLOWERS, "villes", ["fits_another"]),
        ("a.py", functions("distance"), None, ["fits_several"]),
        ("a.py", functions("autre"), None, ["fits_none"]),
        ("a.py", "# rien\n", None, []),
        ("a.whatever", RIGHT, "double", []),
    ],
)
def test_recognition(hand_in, name, code, exercise, review):
    [(_, found, _, *reasons)] = rows(hand_in({name: code}, at=name))
    assert (found, reasons) == (exercise, review)


def test_the_exercise_option_settles_a_tie(hand_in):
    intake = hand_in({"a.py": functions("distance")}, "-e", "villes", at="a.py")
    assert rows(intake) == [("a", "villes", "a.py")]


def test_the_exercise_option_leaves_other_work_aside_and_doubts_a_misfit(hand_in):
    intake = hand_in({"a/x.py": RIGHT, "a/y.py": FLOWERS, "b.py": FLOWERS}, "-e", "double")
    assert rows(intake) == [("a", "double", "x.py"), ("b", "double", "b.py", "fits_another")]
    assert ignored(intake) == {"a/y.py": "other_exercise"}


def test_each_exercise_of_a_copy_gets_a_result(hand_in):
    assert rows(hand_in({"a.py": RIGHT + FLOWERS, "b/x.py": RIGHT, "b/y.py": FLOWERS})) == [
        ("a", "double", "a.py"),
        ("a", "fleurs", "a.py"),
        ("b", "double", "x.py"),
        ("b", "fleurs", "y.py"),
    ]


@pytest.mark.parametrize(
    "path", ["TP (1).ipynb", "tp.PY", "tp.py.txt", "tp.txt", "tp", "tp.ipynb.json", "x/y/tp.py"]
)
def test_a_renamed_answer_is_found_beside_the_untouched_handout(hand_in, path):
    answer = notebook(RIGHT) if "ipynb" in path else RIGHT
    intake = hand_in({"a/double.py": STUB, f"a/{path}": answer, "a/notes.txt": "double"})
    assert rows(intake) == [("a", "double", path.split("/")[-1])]
    assert intake.submissions[0].origin == f"a/{path}"


def test_an_answer_in_an_inner_zip(hand_in):
    intake = hand_in({"a/tp.zip": zipped({"tp/more.zip": zipped({"tp.py": RIGHT})})})
    assert [s.origin for s in intake.submissions] == ["a/tp.zip/tp/more.zip/tp.py"]


def test_real_candidates_compete_but_two_saves_of_the_same_code_do_not(hand_in):
    files = {"a/double.py": RIGHT, "a/v2.py": WRONG, "b/x.py": RIGHT, "b/x.ipynb": notebook(RIGHT)}
    assert rows(hand_in(files)) == [("a", "double", "double.py", "rivals"), ("b", "double", "x.py")]


def test_entries_of_one_name_are_told_apart(hand_in):
    intake = hand_in({"a.zip": zipped([("tp.py", WRONG), ("tp.py", RIGHT)]), "b.py": RIGHT})
    [reason] = intake.submissions[0].review
    assert "a.zip/tp.py [2] was graded, rather than a.zip/tp.py." in reason.render("en")


@pytest.mark.parametrize("folder", ["__MACOSX", ".ipynb_checkpoints", "__pycache__", ".venv"])
def test_clutter_never_competes(hand_in, folder):
    intake = hand_in({"a/tp.py": RIGHT, f"a/{folder}/tp.py": WRONG, f"{folder}/tp.py": WRONG})
    assert rows(intake) == [("a", "double", "tp.py")]
    assert ignored(intake) == {folder: "clutter"}


@pytest.mark.parametrize("code", [[STUB], []])
@pytest.mark.parametrize("text", [f"Voici :\n```python\n{RIGHT}```", "def double(x):\nreturn 2*x"])
def test_an_answer_in_markdown_goes_to_review(hand_in, code, text):
    intake = hand_in({"a.ipynb": notebook(*code, markdown(text))})
    assert rows(intake) == [("a", "double", "a.ipynb", "in_prose")]


def test_markdown_that_shows_a_signature_or_repeats_the_code_is_fine(hand_in):
    files = {"a.ipynb": notebook(markdown(STUB), STUB), "b.ipynb": notebook(markdown(WRONG), RIGHT)}
    assert rows(hand_in(files)) == [("a", "double", "a.ipynb"), ("b", "double", "b.ipynb")]


def test_what_may_hide_the_answer_is_never_missing(hand_in):
    files = {
        "a/double.py": STUB,
        "a/mine.py": functions("autre"),
        "b/tp.pdf": b"%PDF-",
        "c/photo.jpg": b"\xff",
        "d/tp.py": RIGHT,
        "d/tp.ipynb": b"[]",
        "e/tp.py": RIGHT,
        "e/rapport.pdf": b"%PDF-",
    }
    assert rows(hand_in(files)) == [
        ("a", "double", "double.py", "fits_none"),
        ("b", "double", None, "not_code"),
        ("c", "double", None, "not_code"),
        ("d", "double", "tp.py", "not_a_notebook"),
        ("e", "double", "tp.py"),
    ]


def test_helpers_are_the_own_modules_that_the_copy_imports(hand_in):
    files = {
        "a/tp.py": "import os, outils as o\nimport b\n# import unused\n" + RIGHT,
        "a/outils.py": "def f():\n    from paquet.un import X\n",
        "a/paquet/__init__.py": "",
        "a/paquet/un.py": "X = 1\n",
        "a/unused.py": "Y = 1\n",
        "b.py": "import c, voisin\n" + RIGHT,
        "c.py": RIGHT,
        "voisin.py": "Z = 1\n",
    }
    intake = hand_in(files)
    helpers = {s.student: sorted(s.helpers) for s in intake.submissions}
    assert helpers == {"a": ["outils", "paquet", "paquet.un"], "b": [], "c": []}
    assert ignored(intake) == {"a/unused.py": "no_answer_inside", "voisin.py": "neighbour_module"}
    assert hand_in({}, at="a/tp.py").submissions[0].helpers == {}


def test_an_answer_spread_over_modules_is_one_answer(hand_in):
    files = {
        "a/fleurs.py": "from calcul import *\n",
        "a/calcul.py": FLOWERS,
        "b/tp.py": FLOWERS,
        "b/main.py": "from tp import voisins\nprint(voisins(1))\n",
        "c/tp.py": "from calcul import distance\n" + functions("voisins", "majorite"),
        "c/calcul.py": functions("distance"),
    }
    assert rows(hand_in(files)) == [
        ("a", "fleurs", "fleurs.py"),
        ("b", "fleurs", "tp.py"),
        ("c", "fleurs", "tp.py"),
    ]


@pytest.mark.parametrize("name", Course(ROOT).names)
def test_no_shipped_handout_competes_with_its_answer(tmp_path, name):
    course = Course(ROOT)
    files = {f"a/{f.name}": f.read_bytes() for f in (ROOT / "exercises" / name).glob("*.*")}
    files["a/mine.py"] = course.exercise(name).source
    assert rows(take(course, write_files(tmp_path, files))) == [("a", name, "mine.py")]


def test_a_broken_exercise_stops_only_copies_that_may_answer_it(tmp_path):
    course = small_course(tmp_path)
    write_files(tmp_path, {"solutions/draft/solution.py": "def", "double.py": RIGHT, "a.py": RIGHT})
    assert rows(take(course, tmp_path / "double.py")) == [("double", "double", "double.py")]
    assert rows(take(course, tmp_path / "a.py", "-e", "double")) == [("a", "double", "a.py")]
    with pytest.raises(GraderError, match="draft"):
        take(course, tmp_path / "a.py")


@pytest.mark.parametrize(
    ("code", "exercise", "review"),
    [
        ("def voisins(points, k):\n    return points[:k]\n", "fleurs", ["other_parameters"]),
        ("def voisins(points):\n    return points\n", "fleurs", ["other_parameters"]),
        ("def voisins(x: dict[str, list[int]] = (1, 2)) -> int:\n    return x\n", "fleurs", []),
        (FLOWERS.replace("x", "y"), "fleurs", []),
        ("def double(n):\n    return 2 * n\n" + functions("autre"), "double", []),
        ("def double(a, b):\n    return a\n", "double", []),
        ("def double(a, b):\n    return a\n" + functions("autre"), "double", ["other_parameters"]),
    ],
)
def test_a_name_alone_does_not_settle_the_exercise(hand_in, code, exercise, review):
    assert rows(hand_in({"a.py": code}, at="a.py")) == [("a", exercise, "a.py", *review)]
    assert rows(hand_in({}, "-e", exercise, at="a.py")) == [("a", exercise, "a.py")]
    named = f"tp {exercise}.py"
    assert not hand_in({named: code}, at=named).submissions[0].review


def test_an_unrelated_knn_is_not_the_shipped_exercise(tmp_path):
    write_files(tmp_path, {"a.py": "def knn(train, test, k):\n    return train[:k]\n"})
    [submission] = take(Course(ROOT), tmp_path / "a.py").submissions
    assert submission.review


@pytest.mark.parametrize(
    "cell",
    [
        ">>> def double(x):\n...     return 2 * x\n...\n>>> double(2)\n4",
        ">>> def double(x):\n\treturn 2 * x",
        f"get_ipython().run_cell_magic('time', '', {RIGHT!r})",
        'get_ipython().run_cell_magic("time", "", "def double(x):\\n    return 2 * x")',
    ],
)
def test_a_console_paste_or_a_wrapped_cell_is_an_answer(hand_in, cell):
    intake = hand_in({"a/double.py": STUB, "a/mine.py": cell, "b.ipynb": notebook("", cell)})
    assert rows(intake) == [("a", "double", "mine.py"), ("b", "double", "b.ipynb")]
