"""Checks that import the exercise, and follow no naming rule."""

import subprocess
import sys

import pytest
from support import grader, write_course, write_files

SOLUTION = """
    def double(x):
        return 2 * x

    def tester(x):
        return x % 2 == 0

    # grader: question
    BASE = 10

    class Pile:
        def __init__(self):
            self.items = []
        def empiler(self, x):
            self.items.append(x)
        def taille(self):
            return len(self.items)
    """
RIGHT = SOLUTION.replace("\n    ", "\n")
STYLES = {
    "par-noms": """
        import unittest
        import pytest
        from par_noms import *

        def test_small():
            assert double(1) == 2

        @pytest.mark.weight(2)
        def test_large():
            assert double(100) == 200

        def test_together():
            assert tester(double(2)) and not tester(3)

        class Others(unittest.TestCase):
            def setUp(self):
                self.pile = Pile()

            @pytest.mark.weight(4)
            def test_one(self):
                self.pile.empiler(1)
                self.assertEqual(self.pile.taille(), 1)

            def test_none(self):
                for _ in range(2):
                    with self.subTest():
                        self.assertEqual(self.pile.taille(), 0)

        def test_ten():
            assert BASE == 10
        """,
    "en_tete": """
        import pytest
        import en_tete as m
        from en_tete import BASE as TEN, Pile

        LARGE = m.double(100)
        full = Pile()
        full.empiler(1)
        assert TEN == 10

        @pytest.mark.parametrize("f", [m.double])
        def test_small(f):
            assert f(1) == 2

        @pytest.mark.weight(2)
        def test_large():
            assert LARGE == 200

        @pytest.fixture(params=[m.double(2)])
        def four(request):
            return request.param

        def test_together(four):
            from en_tete import tester
            assert tester(four) and not tester(3)

        @pytest.mark.weight(4)
        def test_one():
            assert full.taille() == 1

        class TestOthers:
            empty = Pile()

            def test_none(self):
                assert self.empty.taille() == 0
        """,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {name: {"solution.py": SOLUTION, "checks.py": text} for name, text in STYLES.items()}
    return write_course(tmp_path_factory.mktemp("course"), **files)


@pytest.fixture(scope="module")
def judge(start_judge, course, sandbox):
    return start_judge(course, (), sandbox)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("old", "new", "losses"),
    [
        ("", "", {}),
        ("2 * x", "min(2 * x, 50)", {"double": 2.5}),
        ("2 * x", "5 if x == 2 else 2 * x", {"double": 1.25}),
        ("2 * x", "1 / 0", {"double": 5}),
        ("x % 2 == 0", "x % 2 == 1", {"tester": 5}),
        ("BASE = 10", "BASE = 2", {"BASE": 5}),
        ("BASE = 10", "", {"BASE": 5}),
        ("len(self.items)", "len(self.items) or -1", {"Pile": 1}),
        ("len(self.items)", "2 * len(self.items)", {"Pile": 4}),
    ],
)
def test_a_mistake_costs_its_own_tests_once(judge, style, old, new, losses):
    result = judge.grade(style, RIGHT.replace(old, new))
    assert result.status == "graded"
    assert {q.name: 5 - q.score for q in result.questions if q.score < 5} == pytest.approx(losses)


def test_plain_pytest_imports_the_reference(course):
    command = [sys.executable, "-m", "pytest", "-q", "--strict-markers", "solutions"]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert done.returncode == 0 and "11 passed" in done.stdout, done.stdout


def check(folder, checks, name="calcul", solution="def mean(x):\n    return x[0]", copy=None):
    write_course(folder, **{name: {"solution.py": solution, "checks.py": checks}})
    write_files(folder, {f"pupil/{name}.py": copy or "def mean(x):\n    return -x[0]"})
    return grader("check", "pupil", "--jobs", 1, "--json", "-", cwd=folder)


@pytest.mark.parametrize(
    ("checks", "advice"),
    [
        (
            "from solution import mean\ndef test_a():\n    assert mean([1])",
            "from calcul import mean",
        ),
        ("from calcul import moyenne", "cannot import name 'moyenne'"),
        ("import pytest\n@pytest.mark.weight(0)\ndef test_a(student): pass", "one number above 0"),
    ],
)
def test_a_slip_is_refused(tmp_path, checks, advice):
    done = check(tmp_path, checks)
    assert done.returncode == 2 and advice in " ".join(done.stderr.split())


@pytest.mark.parametrize(
    "test",
    [
        "def test_a(student):\n    assert student.mean([1]) == statistics.mean([1])",
        "def test_a():\n    assert statistics.mean([1]) == 1",
    ],
)
def test_an_exercise_may_have_a_librarys_name(tmp_path, test):
    done = check(tmp_path, f"import statistics\n{test}", "statistics")
    assert '"status": "failed"' in done.stdout, done.stderr


def test_a_test_of_the_reference_alone_is_named(tmp_path):
    checks = """
        from solution import mean
        def test_real(student):
            assert student.mean([1]) == 1
        def test_slip():
            assert mean([2]) == 2
        def test_meant(solution):
            assert solution.mean([2]) == 2
        """
    done = check(tmp_path, checks)
    assert done.returncode == 0 and "test_slip" in done.stderr and "test_meant" not in done.stderr


def test_the_fixture_s_copy_sees_patches_and_has_types(tmp_path, start_judge, sandbox):
    solution = """
        import random

        # grader: given
        class De:
            def __init__(self, face):
                self.face = face

        def lancer():
            return De(random.randint(1, int(input())))
        """
    checks = """
        import random

        def test_lancer(student, monkeypatch):
            monkeypatch.setattr("builtins.input", lambda *prompt: "1000")
            random.seed(4)
            de = student.lancer()
            assert type(de) is student.De and de.face == random.Random(4).randint(1, 1000)
        """
    course = write_course(tmp_path, des={"solution.py": solution, "checks.py": checks})
    judge, right = start_judge(course, (), sandbox), solution.replace("\n        ", "\n")
    scores = [judge.grade("des", code).score for code in (right, right.replace("(1,", "(0,"))]
    assert scores == [20, 0]
