"""An answer is marked as its author saw it work, and what we withhold is never their fault."""

import unicodedata

import pytest
from support import ROOT, keys, lost, question

SOLUTION = """
    # grader: data notes.csv
    # grader: data outils.py
    from outils import SEUIL

    def double(x):
        return 2 * x
    def lire():
        return open("notes.csv").read().split()
    def admis(note):
        return "reçu" if note >= SEUIL else "refusé"
    # grader: question
    carres = [n * n for n in range(4)]
    """
CHECKS = """
    def test_double(student):
        assert [student.double(2), student.double(5)] == [4, 10]
    def test_lire(student):
        assert student.lire() == ["Zoé", "12"]
    def test_admis(student):
        assert [student.admis(10), student.admis(9)] == ["reçu", "refusé"]
    def test_carres(student):
        assert student.carres == [0, 1, 4, 9]
    """
RIGHT, DRAFT = "def double(x):\n    return 2 * x", "def double(x):\n    return x + 2"
PROGRAM = """n = int(input("Combien ? "))
m = sum(float(input("Note ? ")) for _ in range(n)) / n
print("Moyenne :", m)
print("Admis" if m >= 10 else "Rattrapage")
"""
WRONG_PROGRAM = PROGRAM.replace("/ n", "/ 2")
NEVER_STOPS = """input()
notes = []
while True:
    notes.append(float(input()))
    m = sum(notes) / len(notes)
    print("Moyenne :", m)
    print("Admis" if m >= 10 else "Rattrapage")
"""


@pytest.fixture(scope="module")
def outcome(judge_of, sandbox):
    """Of one question: its status, or why the copy goes to review."""
    files = {"notes.csv": "Zoé 12".encode("cp1252"), "outils.py": "SEUIL = 10"}
    files |= {"solution.py": SOLUTION, "checks.py": CHECKS}
    judge = judge_of(sandbox, tp=files)

    def graded(name, *cells, **options):
        result = judge.grade("tp", *cells, **options)
        return " ".join(keys(result.review)) or question(result, name).status

    return graded


@pytest.fixture(scope="module")
def programs(shared_judge, sandbox):
    return shared_judge(ROOT, ("moyenne",), sandbox)


@pytest.mark.parametrize(
    ("cells", "counts", "expected"),
    [
        ((RIGHT, DRAFT), (7, 3), "passed"),
        ((RIGHT, DRAFT), (7, None), "passed"),
        ((RIGHT, DRAFT), (3, 7), "failed"),
        ((RIGHT, DRAFT), (None, None), "doubt_rival"),
        ((DRAFT, RIGHT), (7, 3), "doubt_rival"),  # The kernel may have started again.
        ((DRAFT, RIGHT), (None, None), "passed"),
        ((f"{RIGHT}\n{DRAFT}",), (), "failed"),
        ((RIGHT, "from scipy.spatial import double"), (), "passed"),
        (("def double(x):\n    return sum([x, x])", "def sum(t):\n    pass"), (), "passed"),
        (
            ("import math\ndef double(x):\n    return math.prod([2, x])", "math.prod = 0"),
            (),
            "passed",
        ),
        (
            ("def f(x):\n    return 2 * x", "double = f", "def f(x):\n    pass"),
            (1, 4, 3),
            "doubt_rival",
        ),
        (("def f(x):\n    return 2 * x", "double = lambda x: f(x)", "f = 3"), (), "passed"),
        (("K = 2", "K = 3", "def double(x):\n    return K * x"), (9, 1, 10), "passed"),
    ],
)
def test_which_definition_counts(outcome, cells, counts, expected):
    assert outcome("double", *cells, counts=counts) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("carres = [n * n for n in nombres]", "nombres = range(4)"), "passed"),
        (("carres = [n * n for n in nombres]\nnombres = range(4)",), "error"),
        (
            (
                "def f():\n    global carres\n    carres = [0, 1, 4, 9]\nif __name__ == '__main__':\n    f()\nelse:\n    pass",
            ),
            "passed",
        ),
        (("carres = [0, 1, 4, 9]\ncarres.append(16)",), "doubt_rival"),
        (("carres = [0, 1, 4, 9]\ndef double(t):\n    t.clear()\ndouble(carres)",), "passed"),
        (
            (
                "from tqdm import tqdm\ncarres = []\nfor n in tqdm(range(4)):\n    carres.append(n * n)",
            ),
            "doubt_library",
        ),
        (("import matplotlib.pyplot as plt\ncarres = [1]\nplt.plot(carres)",), "failed"),
        (("carres, n = [], 0\nwhile n < 4:\n    carres = [n]",), "failed"),
    ],
)
def test_a_variable(outcome, cells, expected):
    assert outcome("carres", *cells) == expected


@pytest.mark.parametrize(
    ("cells", "helpers", "expected"),
    [
        (("%run mien.py",), {"mien": RIGHT}, "passed"),
        (("def double(x):\n    pass", "from mien import *"), {"mien": RIGHT}, "passed"),
        (("%run mien.py",), {}, "doubt_command"),
        ((f"%%writefile mien.py\n{RIGHT}", "%run -i mien"), {}, "passed"),
        ((f"%%writefile mien.py\n{RIGHT}", "from mien import double"), {}, "passed"),
        ((f"%%writefile mien.py\n{RIGHT}", "1"), {}, "doubt_command"),
        ((f"get_ipython().run_cell_magic('time', '', {RIGHT!r})",), {}, "passed"),
        ((">>> def double(x):\n...     return 2 * x\n...\n>>> double(1)\n2", "1"), {}, "passed"),
        (
            ("%matplotlib inline\n!pip install x", "def double(x):\n    return deux * x"),
            {},
            "error",
        ),
    ],
)
def test_notebook_commands(outcome, cells, helpers, expected):
    assert outcome("double", *cells, helpers=helpers).split()[0] == expected


@pytest.mark.parametrize(
    ("path", "files", "expected"),
    [
        ("notes.csv", {}, "passed"),
        ("Notes.CSV", {}, "passed"),
        ("note.csv", {}, "error"),
        ("data/notes.csv", {"data/notes.csv": "Zoé 12".encode()}, "passed"),
        ("data\\notes.csv", {"data/notes.csv": "Zoé 12".encode()}, "passed"),
        ("data/notes.csv", {}, "doubt_file"),
        ("C:\\Users\\eleve\\notes.csv", {}, "doubt_file"),
    ],
)
def test_a_file(outcome, path, files, expected):
    code = f"def lire():\n    return open({path!r}).read().split()"
    assert outcome("lire", code, files=files) == expected


def test_what_the_pupil_has_edited_of_the_exercises_files(outcome):
    code = "def lire():\n    return open('notes.csv').read().split(';')"
    assert outcome("lire", code) == "failed"
    assert outcome("lire", code, files={"notes.csv": "Zoé;12".encode()}) == "doubt_replaced"
    assert outcome("double", "from outils import double", helpers={"outils": RIGHT}) == "passed"


def test_an_accent_typed_as_two_characters(outcome):
    code = 'def admis(note):\n    return "reçu" if note >= 10 else "refusé"'
    assert outcome("admis", unicodedata.normalize("NFD", code)) == "passed"


def test_memory_held_by_trials(outcome):
    trials = "a = bytearray(110 * 2**20)\nb = bytearray(100 * 2**20)\n"
    code = "def double(x):\n    return len(bytearray(60 * 2**20)) and 2 * x"
    assert outcome("double", trials + code) == "passed"


def test_an_import_with_a_fallback_takes_it(outcome):
    code = "try:\n    from numpy import add\nexcept ImportError:\n    from operator import add\n"
    assert outcome("double", code + "def double(x):\n    return add(x, x)") == "passed"


@pytest.mark.parametrize(
    "cells",
    [
        (PROGRAM + "fin = input('Entrée pour quitter')",),
        ("input('Entrée pour commencer')\n" + PROGRAM,),
        (
            "while True:\n    "
            + PROGRAM.replace("\n", "\n    ")
            + "if input('Encore ? ') != 'o':\n        break",
        ),
        (
            "def main():\n    "
            + PROGRAM.replace("\n", "\n    ")
            + "\nif __name__ == '__main__':\n    main()",
        ),
        (PROGRAM, PROGRAM),
        (PROGRAM + "import os\nos._exit(0)",),
        (PROGRAM + "print('Entrée pour quitter', end='')\ninput()",),
        (*PROGRAM.split("print", 1)[:1], "m = somme(m)", "print" + PROGRAM.split("print", 1)[1]),
        ("sum = 0", PROGRAM),
        ("def f(x):\n    return x\n" + PROGRAM + "print(f(1))",),
        (PROGRAM.split("\n")[0], "m = 1 + input()", PROGRAM.split("\n", 1)[1]),
        (WRONG_PROGRAM, PROGRAM),
        (PROGRAM, "print(round(13.456, 2))"),
        (PROGRAM, "print('essai'"),
        (PROGRAM, "programme('2', '12', '15')"),
        (*PROGRAM.splitlines(), "print(m)"),
        (PROGRAM + "programme('2', '12', '15')",),
        ("import numpy as np, os\nos.system('cls')\n" + PROGRAM + "os.system('pause')",),
        ("import sys\nsys.stdout.reconfigure(encoding='utf-8')\n" + PROGRAM,),
        ("import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8')\n" + PROGRAM,),
        ("import sys\ninput = lambda _: sys.stdin.buffer.readline()\n" + PROGRAM,),
        ("lignes = iter(open(0))\ninput = lambda _: next(lignes)\n" + PROGRAM,),
    ],
)
def test_a_right_program_with_extras(programs, cells):
    result = programs.grade("moyenne", *cells)
    assert (result.status, result.score) == ("graded", 20)


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        ((PROGRAM, WRONG_PROGRAM), "review"),
        ((PROGRAM, "m = m // 1\n" + PROGRAM.split("\n", 2)[2]), "review"),
        ((PROGRAM + "print('Entrée pour quitter')\ninput()",), "review"),
        ((NEVER_STOPS,), "review"),
        (("n = input()\nprint(n)\n\n" + PROGRAM,), "review"),
        (("import math", PROGRAM.replace('print("Admis"', '("Admis"')), "review"),
        (("import math", PROGRAM.replace('print("Admis"', '("Oui"').replace("Ratt", "")), "graded"),
        (("from turtle import *\n" + WRONG_PROGRAM,), "graded"),
        ((PROGRAM + "print('Encore ?')\nif input() == 'o':\n    print('bis')",), "review"),
        ((WRONG_PROGRAM + "fin = input('Entrée')", "print(1)"), "graded"),
        ((PROGRAM.replace("range(n)", "range(n + 1)"),), "graded"),
    ],
)
def test_a_program_that_is_wrong_or_has_a_rival(programs, cells, status):
    result = programs.grade("moyenne", *cells)
    assert (result.status, list(lost(result))) == (status, ["programme"])


def test_a_cell_that_was_run_again_last(outcome):
    loop = "for n in range(4):\n    carres.append(n * n)"
    assert outcome("carres", "carres = []", loop, counts=(9, 2)) == "passed"
    assert (
        outcome("carres", "carres = [1]", "carres = [0, 1, 4, 9]", counts=(9, 2)) == "doubt_rival"
    )
