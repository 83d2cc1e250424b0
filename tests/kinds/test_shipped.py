"""Right and wrong sample answers to each short exercise."""

import pytest
from support import ROOT

from grader.course import Course

MINIMUM = "def indice_du_plus_petit(t, d):\n    return t.index(min(t[d:]), d)\n"
SORT = """
def tri_selection(t):
    for d in range(len(t) - 1):
        i = indice_du_plus_petit(t, d)
        t[d], t[i] = t[i], t[d]
"""
DAYS = """
import calendar
def jours_du_mois(m, a):
    return [31, 28 + calendar.isleap(a), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][m - 1]
"""
TREE = """
def est_dans_abr(a, c):
    return a is not None and (a.valeur == c or est_dans_abr(a.gauche if c < a.valeur else a.droit, c))
"""
SCALE = "def ramener_entre_0_et_1(t):\n    return [(x - min(t)) / (max(t) - min(t)) for x in t]"
OLD = 'requete_anciens = "select titre from livre where annee <= 1849 order by annee asc;"\n'
VERNE = "requete_verne = \"SELECT titre, annee FROM auteur a, livre WHERE a.id = id_auteur AND nom = 'Verne' ORDER BY titre\""
DICE = "import random\ndef somme_de_deux_des():\n    return "
CHANGE = """
def rendu_glouton(s, pieces):
    rendu = []
    for p in pieces:
        rendu, s = rendu + [p] * (s // p), s % p
    return rendu
"""
TESTS = """
def tester_est_croissant(f):
    assert f([]) and f([-5, -5, 0])
    for t in [3, 1, 2], [1, 3, 2]:
        assert f(t) == False
"""
SAMPLES = [
    ("tri_selection", MINIMUM + SORT, 20),
    ("tri_selection", MINIMUM.replace("[d:]), d", ")") + SORT, 15),
    ("tri_selection", MINIMUM + "def tri_selection(t):\n    t.sort()", 10),
    ("bissextile", DAYS, 20),
    ("bissextile", DAYS.replace("calendar.isleap(a)", "(a % 4 == 0)"), 16.67),
    ("abr", TREE, 20),
    ("abr", TREE.replace("c < a", "c > a"), 10),
    ("echelles", SCALE, 12),
    ("echelles", SCALE.replace("(max(t) - min(t))", "max(t)"), 0),
    ("mediatheque", OLD + VERNE, 20),
    ("mediatheque", OLD.replace("1849", "1850") + VERNE, 15),
    ("mediatheque", OLD.replace("asc", "desc") + VERNE, 15),
    ("mediatheque", OLD + VERNE.replace("nom = 'Verne'", "a.id = 3"), 10),
    ("mediatheque", OLD + VERNE.replace("FROM", "FORM"), 10),
    ("deux_des", DICE + "sum(random.choices(range(1, 7), k=2))", 20),
    ("deux_des", DICE + "2 + int(6 * random.random()) + random.randrange(6)", 20),
    ("deux_des", DICE + "random.randint(2, 12)", 10),
    ("deux_des", DICE + "2 * random.randint(1, 6)", 0),
    ("jeu_de_tests", TESTS, 20),
    ("jeu_de_tests", TESTS.replace("f([]) and ", ""), 16),
]


@pytest.mark.parametrize(("name", "code", "score"), SAMPLES)
def test_a_sample_answer(short, name, code, score):
    result = short.grade(name, code)
    assert (result.status, round(result.score, 2)) == ("graded", score)


@pytest.mark.parametrize(
    ("code", "score"), [(CHANGE, 14), (CHANGE.replace("(s // p)", "(s >= p)"), 6)]
)
def test_a_sample_answer_with_a_criterion(short, code, score):
    result = short.grade("rendu_monnaie", code)
    assert (result.status, round(result.score, 2)) == ("review", score)


@pytest.mark.parametrize("suffix", ["py", "ipynb"])
@pytest.mark.parametrize(
    "name", [e.name for e in Course(ROOT).exercises() if e.is_a_document and "knn" not in e.name]
)
def test_an_untouched_handout_is_missing(hand_in, name, suffix):
    result = hand_in(name, (ROOT / "exercises" / name / f"{name}.{suffix}").read_bytes())
    assert (result.status, result.review) == ("missing", ())
