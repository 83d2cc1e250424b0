import json

import pytest
from support import DOUBLE, check_json, grader, write_course, write_files

from grader import agree
from grader.authoring.drafting import free_folder
from grader.authoring.extraction import extract
from grader.course import Course
from grader.messages import GraderError
from grader.records import Source

CELLS = [
    "%matplotlib inline\n!pip install numpy\nimport matplotlib.pyplot as plt\nTVA = 0.055",
    "def moyenne(notes):\n    pass",
    "def moyenne(notes):\n    return sum(notes) / len(notes)",
    "def ttc(prix: float):\n    return round(prix * (1 + TVA), 2)",
    "def vol(n: int):\n    return [1] if n == 1 else [n, *vol(3 * n + 1 if n % 2 else n // 2)]",
    "def echanger(t):\n    t[0], t[-1] = t[-1], t[0]",
    "class Sac:\n    def __init__(self):\n        self.n = 0\n"
    "    def poser(self, x: int):\n        self.n += 1\n"
    "    def __len__(self):\n        return self.n",
    "def premier(n: int):\n    return n > 1 and all(n % d for d in range(2, n))",
    "def fibo(n):\n    a, b = 0, 1\n    for _ in range(n):\n        a, b = b, a + b\n    return a",
    "def voyelles(mot: str):\n    return sum(lettre in 'aeiouy' for lettre in mot)",
    "fibo(100)",
    "def tracer(notes):\n    plt.plot(notes)",
    "notes = [12, 8.5]\nmoyenne = moyenne(notes)\nechanger(notes)\ntracer(notes)\nplt.show()",
]
RIGHT = """
    def moyenne(notes):
        return sum(note / len(notes) for note in notes)
    def ttc(prix):
        return round(prix + prix * 5.5 / 100, 2)
    def vol(n):
        termes = [n]
        while termes[-1] != 1:
            termes.append(termes[-1] * 3 + 1 if termes[-1] % 2 else termes[-1] // 2)
        return termes
    def echanger(t):
        t[-1], t[0] = t[0], t[-1]
        return t
    class Sac:
        def __init__(self):
            self.objets = []
        def poser(self, x):
            self.objets.append(x)
            return self
        def __len__(self):
            return len(self.objets)
    def premier(n, d=2):
        return n > 1 and (d == n or (n % d != 0 and premier(n, d + 1)))
    def fibo(n):
        return n if n < 2 else fibo(n - 1) + fibo(n - 2)
    def voyelles(mot):
        return sum(map(mot.lower().count, "aeiouy"))
    """
WRONG = """
    def moyenne(notes):
        return sum(notes) // len(notes)
    def ttc(prix):
        return prix * 1.055
    def vol(n):
        return [n, 1]
    def echanger(t):
        t = t[::-1]
    class Sac:
        def poser(self, x):
            self.n = 1
        def __len__(self):
            return getattr(self, "n", 0)
    def premier(n):
        return n > 1 and all(n == d or n % d for d in (2, 3, 5, 7, 11, 13, 17))
    def fibo(n):
        return [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55][min(n, 10)]
    def voyelles(mot):
        return sum(lettre not in "bcdfgjklmnpqrstvwxz" for lettre in mot)
    """


def new(course, files, name="tp"):
    (course / "solutions").mkdir(exist_ok=True)
    write_files(course, files)
    return grader("new", name, "--from", next(iter(files)), "--jobs", 1, cwd=course)


def test_a_corrected_notebook_grades_at_once(tmp_path):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in CELLS]})
    done = new(tmp_path, {"corrigé.ipynb": notebook, "a/tp.py": RIGHT, "b/tp.py": WRONG})
    assert done.returncode == 0, done.stderr
    assert "Left out: tracer" in done.stdout and "as it is: TVA." in done.stdout
    assert [copy["score"] for copy in check_json("a", "b", "--jobs", 1, cwd=tmp_path)] == [20, 0]


def test_each_unknown_parameter_is_named_and_nothing_is_written(tmp_path):
    code = (
        "def f(table, k: int, key: list):\n    return k\nclass C:\n    def put(self, item): ...\n"
    )
    done = new(tmp_path, {"tp.py": code})
    assert done.returncode == 2 and not any((tmp_path / "solutions").iterdir())
    asked = [line.partition("?")[0] for line in done.stderr.splitlines() if line.startswith("- ")]
    assert asked == ["- f: what is “table”", "- f: what is “key”", "- C.put: what is “item”"]


def test_checks_that_would_prove_nothing_are_not_written(tmp_path):
    code = """
        def secret(word: str):
            return word[::-1] == "x" * 30
        def parse(date: str):
            return int(date)
        def spin(n: int):
            while n != 7:
                n += 2
        """
    done = new(tmp_path, {"tp.py": code})
    assert done.returncode == 2 and not any((tmp_path / "solutions").iterdir())
    for request in ("secret gives nothing", "parse fails on nearly all", "spin takes too long"):
        assert request in done.stderr


@pytest.mark.parametrize("name", ["double", "Double", "../x", "random", "nul", "_x"])
def test_a_taken_or_unusable_name_is_refused(tmp_path, name):
    course = Course(write_course(tmp_path, double=DOUBLE))
    assert free_folder(course, "triple") == tmp_path / "solutions" / "triple"
    with pytest.raises(GraderError):
        free_folder(course, name)


def test_the_template_is_listed_with_its_points(tmp_path):
    (tmp_path / "solutions").mkdir()
    assert grader("new", "essai", cwd=tmp_path).returncode == 0
    assert grader("list", cwd=tmp_path).stdout.split()[-2:] == ["20", "double"]


def test_a_solution_keeps_what_its_questions_need_and_no_demo(tmp_path):
    code = (
        "import csv, random\nimport outils\nAGES = {}\nwith open('ages.csv') as f:\n"
        "    for nom, age in csv.reader(f):\n        AGES[nom] = age\n"
        "def age(nom):\n    return outils.entier(AGES[nom])\n"
        "def de():\n    return random.random()\nsecret = age('A')\nprint(secret)\n"
    )
    write_files(tmp_path, {"ages.csv": "A,1", "outils.py": "entier = int", "notes.csv": ""})
    found = extract(Source("tp.py", (code,)), tmp_path)
    assert [file.name for file in found.files] == ["ages.csv", "outils.py"]
    assert "# grader: given\nwith open" in found.solution
    assert "secret" not in found.solution and "def de" not in found.solution


@pytest.mark.parametrize(
    ("got", "expected", "holds"),
    [
        ({"a": [(0.1 + 0.2, 5)]}, {"a": [(0.3, 5.0)]}, True),
        (f"total : {0.1 + 0.2}", "total : 0.3", True),
        (10**20 + 1, 10**20, False),
        ("12.5", "12.50", False),
        ("007", "7", False),
        ([1], (1,), False),
        (None, 0.0, False),
    ],
)
def test_agree_forgives_rounding_only(got, expected, holds):
    if holds:
        assert agree(lambda: got, lambda: expected)
    else:
        with pytest.raises(AssertionError):
            agree(lambda: got, lambda: expected)


def test_agree_requires_only_the_exceptions_that_are_announced():
    def inverse(x):
        return 1 / x

    assert agree(lambda x: 0, inverse, 0) is False
    inverse.__doc__ = "Raises ZeroDivisionError for 0."
    with pytest.raises(pytest.fail.Exception):
        agree(lambda x: 0, inverse, 0)
