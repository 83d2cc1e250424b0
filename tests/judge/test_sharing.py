"""A container stays one object from call to call, as it does in plain Python."""

from textwrap import dedent

import pytest
from support import keys, lost, question, with_edits, write_course

SOLUTION = """
    # grader: given
    from collections import namedtuple
    # grader: given
    Point = namedtuple("Point", "x y")

    class Grille:
        def __init__(self, ligne):
            self.cases = [list(ligne) for _ in "ab"]
        def vider(self):
            self.cases[0].clear()

    def creer():
        return []

    class File:
        def __init__(self):
            self.t = []
        def enfiler(self, x):
            self.t.append(x)
        def defiler(self):
            return self.t.pop(0)
    def servir(clients):
        f = File()
        for client in clients:
            f.enfiler(client)
        for rang in range(len(clients)):
            f.defiler()["rang"] = rang

    def abscisse(p):
        x, _ = p
        return x
    def premier(n, test):
        return n > 1 and all(test(n, d) for d in range(2, n))
    """
CHECKS = """
    from solution import Point

    def test_Grille_rows(student):
        g = student.Grille([0])
        g.cases[0][0] = 1
        assert g.cases == [[1], [0]]
    def test_Grille_argument(student):
        g = student.Grille(ligne := [5])
        g.vider()
        assert ligne == [5]
    def test_creer(student):
        assert student.creer() == [] and student.creer() is not student.creer()
    def test_File(student):
        f = student.File()
        f.enfiler(a := [1]), f.enfiler([2])
        assert f.defiler() is a
    def test_servir(student):
        student.servir(clients := [{"nom": "a"}, {"nom": "b"}])
        assert [client["rang"] for client in clients] == [0, 1]
    def test_abscisse(student):
        assert student.abscisse(Point(1, 2)) == 1
    def test_premier_oui(student):
        assert all(student.premier(n, lambda a, b: a % b) for n in (2, 3, 5))
    def test_premier_non(student):
        assert not any(student.premier(n, lambda a, b: a % b) for n in (4, 9))
    """


@pytest.fixture(scope="module")
def grade(judge_of, sandbox):
    judge = judge_of(sandbox, tp={"solution.py": SOLUTION, "checks.py": CHECKS})
    return lambda *edits: judge.grade("tp", with_edits(SOLUTION, *edits))


@pytest.mark.parametrize(
    ("old", "new", "name", "share"),
    [
        ('[list(ligne) for _ in "ab"]', "[list(ligne)] * 2", "Grille", 0.5),
        ('[list(ligne) for _ in "ab"]', "[ligne, ligne[:]]", "Grille", 0.5),
        ("creer():\n    return []", "creer(t=[]):\n    return t", "creer", 0),
        ("pop(0)", "pop()", "File", 0),  # Its stand-in hands back the very dicts that it got.
        ("n > 1", "n > 2", "premier", 0.5),  # The calls that it never met might have varied.
    ],
)
def test_a_mistake_costs_its_own_tests(grade, old, new, name, share):
    result = grade(old, new)
    answer = question(result, name)
    assert (keys(result.review), list(lost(result))) == ([], [name])
    assert answer.score == pytest.approx(share * answer.max_score)


def test_a_given_namedtuple_keeps_its_fields(grade):
    assert lost(grade("return x", "return p.x")) == {}


@pytest.mark.parametrize("new", ["[list(ligne)] * 2", "[ligne, ligne[:]]"])
def test_the_lines_shown_share_what_the_check_shared(grade, new):
    old = '[list(ligne) for _ in "ab"]'
    finding = question(grade(old, new), "Grille").finding
    lines, seen = "\n".join((*finding.steps, finding.call)), []
    for code in (dedent(SOLUTION), dedent(SOLUTION).replace(old, new)):
        exec(code + lines, scope := {})
        seen.append(repr(scope["x_1"]))
    assert seen[0] != seen[1]


def test_a_fixture_or_a_bare_except_cannot_hide_that_a_batch_went_astray(
    start_judge, sandbox, tmp_path
):
    solution = "def lier(g, a, b):\n    g[a], g[b] = [b], [a]\ndef taille(g):\n    return len(g)"
    checks = """
        import pytest

        @pytest.fixture
        def graphe(student):
            student.lier(g := {}, 1, 2), student.lier(g, 3, 4)
            return g
        def test_lier_fixture(graphe):
            assert graphe[1] == [2]
        def test_taille(student):
            try:
                student.lier(g := {}, 1, 2)
                size = student.taille(g)
            except:
                size = None
            assert size == 2
        """
    course = write_course(tmp_path, tp={"solution.py": solution, "checks.py": checks})
    judge = start_judge(course, (), sandbox)
    backwards = solution.replace("g[a], g[b] = [b], [a]", "g[b], g[a] = [a], [b]")
    assert [judge.grade("tp", backwards + end).score for end in ("", "\n# again")] == [20, 20]
