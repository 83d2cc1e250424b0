"""The shipped exercises beyond k-NN, and kinds of question that need no marker."""

import pytest
from support import ROOT, keys, question, write_course

PROGRAM = """
notes = [float(input()) for _ in range(int(input("Combien ? ")))]
m = sum(notes) / len(notes)
print("Moyenne :", m)
print("Admis" if m >= 10 else "Rattrapage")
"""
STACK = """
class Pile:
    def __init__(self): self.t = []
    def est_vide(self): return self.t == []
    def empiler(self, v): self.t.append(v)
    def depiler(self): return self.t.pop()
def bien_parenthese(texte):
    p = Pile()
    for c in texte:
        if c in "([":
            p.empiler(c)
        elif c in ")]" and (p.est_vide() or p.depiler() + c not in ("()", "[]")):
            return False
    return p.est_vide()
"""
SLICES = """
def recherche_dichotomique(t, x):
    if not t:
        return None
    m = len(t) // 2
    if t[m] == x:
        return m
    if x < t[m]:
        return recherche_dichotomique(t[:m], x)
    i = recherche_dichotomique(t[m + 1:], x)
    return None if i is None else m + 1 + i
"""


@pytest.fixture(scope="module")
def shipped(shared_judge, sandbox):
    return shared_judge(ROOT, ("moyenne", "pile", "dichotomie"), sandbox)


@pytest.mark.parametrize(
    ("exercise", "code"),
    [
        ("moyenne", PROGRAM.replace('"Moyenne :", m', 'f"Moyenne : {m:.2f}"')),
        ("moyenne", "print('Bulletin')" + PROGRAM),
        (
            "moyenne",
            PROGRAM.replace("float(input())", "float(print('Note : ', end='') or input())"),
        ),
        ("pile", STACK),
    ],
)
def test_right_answers(shipped, exercise, code):
    assert shipped.grade(exercise, code).score == 20


@pytest.mark.parametrize(
    ("exercise", "code"),
    [
        ("moyenne", PROGRAM.replace("if m >=", "if round(m, 1) >=")),
        ("dichotomie", SLICES),
        ("pile", STACK.replace("self.t == []", "not any(self.t[-1:])")),
        ("pile", STACK.replace('in "(["', 'in "([{"')),
        (
            "dichotomie",
            "def recherche_dichotomique(t, x):\n    return {v: i for i, v in enumerate(t)}.get(x)",
        ),
    ],
)
def test_wrong_answers(shipped, exercise, code):
    assert 0 < shipped.grade(exercise, code).score < 20


def test_a_wrong_class_costs_once_or_goes_to_review(shipped):
    queue = STACK.replace("pop()", "pop(0)")
    assert question(shipped.grade("pile", queue), "bien_parenthese").score == 10
    own_attribute = shipped.grade("pile", queue.replace("return p.est_vide()", "return not p.t"))
    assert keys(own_attribute.review) == ["doubt_stand_in"]


def test_accents_exceptions_and_functions_as_arguments(start_judge, sandbox, tmp_path):
    solution = '''
        class Négatif(ValueError):
            """Le nombre est négatif."""

        def carré(x):
            if x < 0:
                raise Négatif
            return x * x

        def appliquer(f, l):
            return [f(x) for x in l]
        '''
    checks = """
        import pytest

        def test_carré(student):
            assert student.carré(3) == 9
            with pytest.raises(student.Négatif):
                student.carré(-1)

        def test_appliquer(student):
            assert student.appliquer(lambda x: x + 1, [0]) == [1]
        """
    course = write_course(tmp_path, divers={"solution.py": solution, "checks.py": checks})
    code = "def carré(x):\n    if x < 0: raise Négatif\n    return x ** 2\ndef appliquer(f, l):\n    return []"
    result = start_judge(course, (), sandbox).grade("divers", code)
    assert (result.score, question(result, "appliquer").finding.expected) == (10, "[1]")
