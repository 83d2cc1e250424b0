"""Each targeted message, with a copy that provokes it."""

import pytest
from answers import WRONG, copy_of
from support import ROOT, keys, line_shown, question

from grader.course import Course

POKEMON = "knn_pokemon"


def finding(judge, name, code, exercise=POKEMON):
    return question(judge.grade(exercise, copy_of(exercise, **{name: code})), name).finding


def test_a_finding_shows_the_call_both_values_and_the_rule(lessons):
    found = finding(lessons, "tri_insertion", WRONG[POKEMON]["tri_insertion"]["unstable"])
    assert found.call == "tri_insertion([('Mew', 1.0, True), ('Abo', 1.0, False)])"
    assert found.got == "[('Abo', 1.0, False), ('Mew', 1.0, True)]"
    assert found.expected == "[('Mew', 1.0, True), ('Abo', 1.0, False)]"
    assert "à distance égale" in found.rule


def test_a_changed_argument_is_shown(lessons):
    found = finding(lessons, "liste_distances", WRONG[POKEMON]["liste_distances"]["empties_table"])
    assert found.headline.key == "finding.changes_argument"
    assert [(change.name, change.after) for change in found.changes] == [("table_pokemon", "[]")]


def test_a_return_inside_the_loop_is_pointed_at(lessons):
    code = copy_of(POKEMON, liste_distances=WRONG[POKEMON]["liste_distances"]["early_return"])
    result = lessons.grade(POKEMON, code)
    assert line_shown(result, "liste_distances") == "return resultat"
    first_vote = "def classe_majoritaire(l, k):\n    for v in l:\n        return v[2]"
    assert keys(finding(lessons, "classe_majoritaire", first_vote).hints) == ["return_in_loop"]


def test_no_line_is_blamed_for_a_wrong_value(lessons):
    code = "def distance(a, b):\n    if a[0] < 999:\n        return a[0]\n    return 0"
    assert finding(lessons, "distance", code).line is None


@pytest.mark.parametrize(
    ("expression", "hint"),
    [
        ("a[0] - b[1]", "text_and_number"),
        ("str(a[0] - int(b[1]))", "text_for_number"),
        ("[a[0]]", "type"),
        ("racine(a[0])", "undefined"),
        ("a[2]", "index"),
        ("a[4 / 2]", "float_index"),
        ("float(a[0]) ^ 2", "caret"),
        ("a[0](2)", "not_callable"),
        ("a[0][0]", "not_a_sequence"),
        ("int(b[0])", "conversion"),
        ("a.append(1)[0]", "none"),
        ("{}[b[0]]", "key"),
        ("a[0] / 0", "zero"),
        ("min([])", "empty"),
        ("a.taille", "attribute"),
        ("distance(a)", "argument_count"),
        ("open('absent.txt')", "file"),
    ],
)
def test_plain_words_for_common_errors(lessons, expression, hint):
    found = finding(lessons, "distance", f"def distance(a, b):\n    return {expression}")
    assert keys(found.hints) == [hint]
    assert all(found.hints[0].render(lang) for lang in ("fr", "en"))


def test_a_known_mistake_is_recognised_however_it_is_written(lessons):
    codes = [
        "def distance(a, b):\n    return abs(a[0] - int(b[1])) + abs(a[1] - int(b[2]))",
        "def distance(a, b):\n    print(a)\n    return sum(((a[i] - float(b[i + 1])) ** 2) ** 0.5 for i in (0, 1))",
    ]
    results = [
        question(lessons.grade(POKEMON, copy_of(POKEMON, distance=c)), "distance") for c in codes
    ]
    assert results[0].behaviour == results[1].behaviour
    assert all("somme des deux écarts" in r.finding.hints[0].render("fr") for r in results)


def test_a_mistake_that_only_starts_like_a_known_one_gets_no_hint(lessons):
    code = "def distance(a, b):\n    return min(99, abs(a[0] - int(b[1])) + abs(a[1] - int(b[2])))"
    assert finding(lessons, "distance", code).hints == ()


@pytest.mark.parametrize("name", ["knn_pokemon", "knn_iris", "knn_reglages"])
def test_every_knn_question_has_a_known_mistake(name):
    exercise = Course(ROOT).exercise(name)
    assert {m.question for m in exercise.mistakes} == {q.name for q in exercise.questions}


def test_long_values_are_cut_around_the_difference(lessons):
    code = copy_of("knn_iris").replace(
        "return fleurs", "fleurs[-1]['species'] = 'rose'\n    return fleurs"
    )
    found = question(lessons.grade("knn_iris", code), "get_data").finding
    assert found.got.endswith("'rose'}]") and found.expected.endswith("'virginica'}]")
    assert len(found.got) < 2000


def test_a_failure_is_shrunk(doubles):
    for comment in ("", "# The second time, the shrinking is remembered."):
        result = doubles.grade(
            "double", f"def double(x):\n    return 2 * x if x < 1234 else 0\n{comment}"
        )
        assert (result.score, result.questions[0].finding.call) == (5, "double(1234)")


@pytest.mark.parametrize(
    ("result", "hints"), [("2 * sum(vus)", ["remembers"]), ("3 * vus[-1]", [])]
)
def test_a_default_value_is_blamed_only_if_it_changes_the_result(doubles, result, hints):
    code = f"def double(x, vus=[]):\n    vus.append(x)\n    return {result}"
    assert keys(question(doubles.grade("double", code), "double").finding.hints) == hints
