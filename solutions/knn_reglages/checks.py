import csv

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

A, B = "setosa", "virginica"
coordinates = st.integers(0, 9)
flowers = st.tuples(st.tuples(coordinates, coordinates), st.sampled_from([A, B, "versicolor"]))
left_out = st.lists(flowers, min_size=1, max_size=4)
known = st.lists(flowers, min_size=4, max_size=6)
values_of_k = st.integers(1, 4)
values = st.integers(-200, 2000).map(lambda n: n / 4)
clouds = st.integers(1, 3).flatmap(
    lambda size: st.lists(st.tuples(*[values] * size), min_size=2, max_size=5)
)
# From the origin, k = 1 says B, and k = 3 or 4 says A.
LINE = [((0, 0), B), ((2, 0), A), ((3, 0), A), ((4, 0), A)]
with open("iris.csv", encoding="utf-8") as file:
    IRIS = [(tuple(map(float, row[:4])), row[4]) for row in list(csv.reader(file))[1:]]
TESTS, EXAMPLES = IRIS[::3], IRIS[1::3]


def check_scale(student, solution, points):
    before = list(points)
    expected = solution.normaliser(points)
    assert student.normaliser(points) == [pytest.approx(point) for point in expected]
    assert points == before, "La liste reçue ne doit pas être modifiée."


@given(points=clouds)
@example(points=[(1, 10), (2, 40), (4, 20)])
@example(points=[point for point, _ in IRIS])
def test_normaliser_rescales_each_attribute(student, solution, points):
    """Chaque valeur x devient (x - mini) / (maxi - mini), attribut par attribut."""
    columns = list(zip(*points, strict=True))
    if any(min(column) == max(column) for column in columns):  # That case has its own test.
        points = [*points, tuple(max(column) + 1 for column in columns)]
    check_scale(student, solution, points)


@pytest.mark.parametrize("points", [[(3, 1), (3, 2)], [(5.0, 7.0)]])
def test_normaliser_constant_attribute(student, solution, points):
    """Un attribut qui a partout la même valeur devient 0."""
    check_scale(student, solution, points)


@given(tests=left_out, examples=known, k=values_of_k)
@example(tests=[((0, 0), A), ((0, 0), B), ((4, 0), A)], examples=LINE, k=1)
@example(tests=TESTS, examples=EXAMPLES, k=5)
def test_taux_de_reussite(student, solution, tests, examples, k):
    """Le taux est le nombre de bonnes prédictions divisé par le nombre de tests."""
    expected = solution.taux_de_reussite(tests, examples, k)
    assert student.taux_de_reussite(tests, examples, k) == pytest.approx(expected)


@given(tests=left_out, examples=known, k=values_of_k)
@example(tests=[((0, 0), A), ((0, 0), A)], examples=LINE, k=1)
@example(tests=TESTS, examples=EXAMPLES, k=5)
def test_table_de_confusion(student, solution, tests, examples, k):
    """Chaque clé est un couple (espèce vraie, espèce prédite), associé à son nombre de fleurs."""
    expected = solution.table_de_confusion(tests, examples, k)
    table = student.table_de_confusion(tests, examples, k)
    assert {pair: count for pair, count in table.items() if count != 0} == expected


@given(tests=left_out, examples=known, ks=st.lists(values_of_k, min_size=1, unique=True))
@example(tests=[((0, 0), A)], examples=LINE, ks=[1, 3])
@example(tests=TESTS, examples=EXAMPLES, ks=[45, 35, 25, 15, 5])
def test_meilleur_k_has_the_best_rate(student, solution, tests, examples, ks):
    """Le résultat est une des valeurs proposées, et aucune autre n'a un meilleur taux."""
    rates = {k: solution.taux_de_reussite(tests, examples, k) for k in ks}
    assert rates.get(student.meilleur_k(tests, examples, ks)) == max(rates.values())


@pytest.mark.parametrize(
    ("species", "ks", "expected"), [(A, [4, 1, 3], 3), (A, [1, 3, 4], 3), ("versicolor", [4, 2], 2)]
)
def test_meilleur_k_tie(student, species, ks, expected):
    """Parmi les valeurs qui ont le meilleur taux, on choisit la plus petite."""
    assert student.meilleur_k([((0, 0), species)], LINE, ks) == expected
