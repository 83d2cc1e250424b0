"""An exercise made from a corrected file and the tests that its author already had."""

import subprocess
import sys

import pytest
from support import write_course, write_files

from grader.authoring.drafter import Drafter
from grader.authoring.from_tests import draft_from_tests
from grader.course import Course
from grader.handout.script import script
from grader.messages import GraderError

CORRECTED = '''\
"""Un ascenseur."""
import math
from enum import Enum

HAUT, BAS = range(2)
PRIX = {}
for etage in range(3):
    PRIX[etage] = 2 * etage

class Panne(Exception):
    pass

class Etat(Enum):
    OUVERT = 1

def borner(n):
    return min(n, math.floor(9.5))

def prix(etage):
    if etage not in PRIX:
        raise Panne(etage)
    return PRIX[etage]

class Cabine:
    def __init__(self, etage=0):
        self.etage, self.etat = etage, Etat.OUVERT
    def aller(self, sens):
        self.etage = borner(self.etage + (1 if sens == HAUT else -1))

def inutile():
    return 1

print(prix(int(input())))
'''
UNITTEST = """
    import unittest
    from {module} import Cabine, HAUT, Panne, inutile, prix

    class Essais(unittest.TestCase):
        def test_1(self):
            self.assertEqual(prix(2), 4)
        def test_2(self):
            with self.assertRaises(Panne):
                prix(7)
        def test_3(self):
            cabine = Cabine()
            cabine.aller(HAUT)
            self.assertEqual(cabine.etage, 1)
        @unittest.skip("plus tard")
        def test_4(self):
            self.assertEqual(inutile(), 1)
    """
DOCTEST = """
    Le prix :

    ```
    >>> from corrige import *
    >>> prix(2)
    4
    >>> prix(7)
    Traceback (most recent call last):
    Panne: 7
    ```

        >>> cabine = Cabine()
        >>> cabine.aller(HAUT)
        >>> print("étage", cabine.etage)  # doctest: +ELLIPSIS
        ét... 1
    """
PYTEST = """
    import pytest
    import corrige as m
    from outils import monter

    def test_a(tarif):
        assert tarif(2) == 4
    def test_b():
        with pytest.raises(m.Panne):
            getattr(m, "prix")(7)
    def test_c():
        assert monter().etage == 1
    """
BESIDE = {
    "outils.py": "from corrige import *\ndef monter():\n    (c := Cabine()).aller(HAUT)\n    return c",
    "conftest.py": "import pytest\nfrom corrige import prix\n@pytest.fixture\ndef tarif():\n    return prix",
}
FORMS = {
    "par-tiret": ("corrige.py", {"t.py": UNITTEST.format(module="par_tiret"), "par_tiret.py": ""}),
    "par_fichier": ("solution.py", {"t.py": UNITTEST.format(module="solution")}),
    "autre_nom": ("corrige.py", {"t.py": UNITTEST.format(module="src.tp3")}),
    "exemples": ("corrige.py", {"t.md": DOCTEST}),
    "docstring": ("corrige.py", {"t.py": f'"""{DOCTEST.replace("```", "")}"""'}),
    "outille": ("corrige.py", {"t.py": PYTEST, **BESIDE}),
}


def draft(folder, name, corrected, files, code=CORRECTED):
    write_files(folder, {corrected: code, **files})
    drafter = Drafter(name, folder / corrected, "en", 1, "auto", print)
    return draft_from_tests(drafter, folder / next(iter(files)))[0]


@pytest.fixture(scope="session")  # A module's would be made again for each back end.
def course(tmp_path_factory):
    made = {name: draft(tmp_path_factory.mktemp("own"), name, *FORMS[name]) for name in FORMS}
    return write_course(tmp_path_factory.mktemp("course"), **made)


@pytest.fixture(scope="module")
def judge(shared_judge, course, sandbox):
    return shared_judge(course, (), sandbox)


@pytest.mark.parametrize("name", FORMS)
def test_what_the_tests_use_is_asked_and_marked(judge, course, name):
    exercise = Course(course).exercise(name)
    assert [q.name for q in exercise.questions] == ["HAUT", "prix", "Cabine"]
    stub = script(exercise)
    assert "borner" not in stub and "PRIX" not in stub
    copies = (
        CORRECTED,
        CORRECTED.replace("2 * etage", "etage"),
        CORRECTED.replace("(1 if", "(2 if"),
    )
    results = [judge.grade(name, copy) for copy in (*copies, stub)]
    assert [(r.status, round(r.score, 2)) for r in results[:3]] == [
        ("graded", 20),
        ("graded", 16.67),
        ("graded", 13.33),
    ]
    assert not results[3].score


def test_the_file_is_unchanged_and_runs_under_plain_pytest(course):
    checks = (course / "solutions" / "par_fichier" / "checks.py").read_text()
    assert checks.split() == UNITTEST.format(module="solution").split()
    done = subprocess.run([sys.executable, "-m", "pytest", "solutions"], cwd=course, stdout=-1)
    assert b"18 passed" in done.stdout, done.stdout.decode()


def test_examples_may_count_on_all_the_earlier_ones(tmp_path):
    code = "n = 0\ndef suivant():\n    global n\n    n += 1\n    return n"
    files = draft(
        tmp_path, "tickets", "c.py", {"t.txt": ">>> suivant()\n1\n>>> suivant()\n2"}, code
    )
    assert files["checks.py"].count(b">>> suivant()") == 3


@pytest.mark.parametrize(
    ("tests", "problem"),
    [
        (
            "from c import prix\ndef test_a():\n    assert prix(1) == 3",
            "t.py, line 3: “test_a” fails",
        ),
        ("def test_a():\n    assert 1", "No test of"),
        ("from c import prix\ndef test_a(:", "t.py, line 2: syntax error"),
        (b"\xff\x00\x01", "t.py, line 1: syntax error"),
    ],
)
def test_what_stands_in_the_way_is_placed_in_their_file(tmp_path, tests, problem):
    with pytest.raises(GraderError) as caught:
        draft(tmp_path, "lift", "c.py", {"t.py": tests})
    assert problem in caught.value.message.render("en")


DOUBLING = "def doubler(t):\n    t[:] = [2 * x for x in t]\n"
AS_A_SCRIPT = """
    from c import doubler

    def voir(t, attendu):
        doubler(t)
        assert t == attendu

    voir([1, 2], [2, 4])
    nombres = iter([2, 3])
    next(nombres)
    a = [next(nombres)]
    b = a
    doubler(t=b)
    assert a == [6]
    if __name__ == "__main__":
        voir([5], [10])
        c = [7]
        doubler(c)
        if c != [14]:
            raise ValueError(c)
    """


def test_every_test_of_a_script_counts_and_inputs_are_proposed(tmp_path, start_judge):
    files = draft(tmp_path, "tp", "c.py", {"t.py": AS_A_SCRIPT}, DOUBLING)
    judge = start_judge(write_course(tmp_path, tp=files), (), "auto")

    def mark(value):
        result = judge.grade("tp", DOUBLING.replace("2 * x", value))
        return result.status, round(result.score, 2)

    assert mark("x + x") == ("graded", 20)
    assert [mark(f"2 * x + (x == {n})") for n in (1, 3, 5, 7)] == [("graded", 15)] * 4
    assert mark("2 * x + (x == 4)") == ("review", 20)
