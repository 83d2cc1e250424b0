from collections import Counter
from itertools import groupby

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from solution import get_data

MEASURES = ("sepal_length", "sepal_width", "petal_length", "petal_width")
SPECIES = ("setosa", "versicolor", "virginica")


def flower(*values):
    """Four measures, then the species if it is known."""
    return dict(zip((*MEASURES, "species"), values, strict=False))


def at(petal_length, species):
    return flower(1.0, 1.0, petal_length, 1.0, species)


def flowers_of(measure):
    return st.builds(flower, measure, measure, measure, measure, st.sampled_from(SPECIES))


ORIGIN = flower(1.0, 1.0, 1.0, 1.0)
measures = st.integers(1, 80).map(lambda tenths: tenths / 10)
unknowns = st.builds(flower, measures, measures, measures, measures)
flowers = flowers_of(measures)
crowded_flowers = flowers_of(st.sampled_from([1.0, 1.1, 0.9]))
labels = st.sampled_from([*SPECIES, "rose", "tulipe"])


@st.composite
def with_k(draw, items):
    known = draw(st.lists(items, min_size=1, max_size=8))
    return known, draw(st.integers(1, len(known)))


def ranks(unknown, known, k):
    """For each distance, nearest first: the species found there, and how many of the k they fill.

    Distances are counted in whole tenths, so ties are exact and a pupil may round either way.
    """

    def gap(other):
        return sum(round(10 * (unknown[key] - other[key])) ** 2 for key in MEASURES)

    for _, tied in groupby(sorted(known, key=gap), gap):
        species = Counter(other["species"] for other in tied)
        if k > 0:
            yield species, min(k, species.total())
        k -= species.total()


def can_win(species, unknown, known, k):
    *inside, (border, seats) = ranks(unknown, known, k)
    votes = sum((group for group, _ in inside), Counter())
    taken = min(seats, border[species])
    best = votes[species] + taken
    rivals = [other for other in SPECIES if other != species]
    room = sum(min(border[rival], best - votes[rival]) for rival in rivals)
    return all(votes[rival] <= best for rival in rivals) and room >= seats - taken


def check_neighbours(student, unknown, known, k):
    allowed = list(ranks(unknown, known, k))
    result = student.select_knn(unknown, known, k)
    assert isinstance(result, list) and len(result) == k
    for species, seats in allowed:
        assert Counter(result[:seats]) <= species
        result = result[seats:]


def check_prediction(student, unknown, known, k):
    allowed = [species for species in SPECIES if can_win(species, unknown, known, k)]
    assert student.knn(unknown, known, k) in allowed


def test_get_data_reads_the_real_file(student, solution):
    """Chaque ligne de iris.csv donne un dictionnaire, dont les mesures sont des flottants."""
    assert student.get_data() == solution.get_data()


@settings(max_examples=20)
@given(known=st.lists(flowers, min_size=1, max_size=5))
@example(known=[flower(10.25, 3.0, 1.5, 0.5, "virginica")])
def test_get_data_reads_other_contents(student, files, known):
    """Le résultat contient les fleurs du fichier, quelles qu'elles soient, dans l'ordre."""
    lines = [known[0].keys(), *(other.values() for other in known)]
    files.write("iris.csv", "".join(",".join(map(str, line)) + "\n" for line in lines))
    assert student.get_data() == known


@given(unknown=unknowns, other=flowers)
@example(unknown=ORIGIN, other=flower(1.1, 1.2, 1.3, 1.4, "setosa"))
def test_distance_is_euclidean_or_its_square(student, solution, unknown, other):
    """Le résultat est la distance euclidienne sur les quatre mesures, ou toujours son carré."""
    power = 2 if student.distance(ORIGIN, at(3.0, "setosa")) > 3 else 1
    expected = solution.distance(unknown, other) ** power
    assert abs(student.distance(unknown, other) - expected) < 1e-9, {"expected": expected}


@given(unknown=unknowns, case=with_k(flowers))
@example(unknown=ORIGIN, case=([at(3.0, "setosa"), at(2.0, "virginica")], 1))
@example(unknown=ORIGIN, case=([at(3.0, "setosa"), at(2.0, "virginica")], 2))
@example(unknown=flower(6.0, 2.9, 4.9, 1.6), case=(get_data(), 40))
def test_select_knn_nearest_first(student, unknown, case):
    """Le résultat est la liste des espèces des k plus proches, la plus proche en premier."""
    check_neighbours(student, unknown, *case)


@given(case=with_k(crowded_flowers))
@example(case=([at(2.0, "setosa"), at(2.0, "virginica")], 2))
@example(case=([at(2.0, "setosa"), at(2.0, "setosa"), at(3.0, "virginica")], 2))
def test_select_knn_ties(student, case):
    """Les k plus proches sont gardées, même si plusieurs sont à la même distance."""
    check_neighbours(student, ORIGIN, *case)


@pytest.mark.parametrize("k", [1, 3])
def test_select_knn_leaves_the_flowers_alone(student, k):
    """Le résultat est la liste des espèces des k plus proches, la plus proche en premier."""
    known = [at(4.0, "setosa"), at(2.0, "virginica"), at(3.0, "versicolor")]
    before = [dict(other) for other in known]
    check_neighbours(student, ORIGIN, known, k)
    assert known == before, "La liste individus et ses fleurs ne doivent pas être modifiées."


@given(votes=st.lists(labels, min_size=1, max_size=12))
@example(votes=["rose", "setosa", "setosa"])
@example(votes=["setosa", "setosa", "virginica"])
@example(votes=["rose", "setosa", "rose", "virginica", "tulipe"])
@example(votes=["setosa"] * 49 + ["rose"] * 51 + ["virginica"] * 50)
def test_get_majoritaire_clear_winner(student, votes):
    """Le résultat est l'étiquette la plus fréquente."""
    (winner, most), *others = Counter(votes).most_common()
    if others and others[0][1] == most:  # Ties have their own test.
        votes = [*votes, winner]
    assert student.get_majoritaire(votes) == winner


@pytest.mark.parametrize(
    "order", ["01", "012", "01122", "11220", "12021", "00112", "22110", "102210"]
)
def test_get_majoritaire_tie(student, order):
    """En cas d'égalité, le résultat est l'une des étiquettes les plus fréquentes."""
    votes = [SPECIES[int(digit)] for digit in order]
    most = max(map(votes.count, votes))
    winners = [vote for vote in votes if votes.count(vote) == most]
    assert student.get_majoritaire(votes) in winners


@given(unknown=unknowns, case=with_k(flowers))
@example(unknown=ORIGIN, case=([at(3.0, "setosa"), at(2.0, "virginica"), at(4.0, "setosa")], 1))
@example(unknown=ORIGIN, case=([at(3.0, "setosa"), at(2.0, "virginica"), at(4.0, "setosa")], 3))
def test_knn_votes(student, unknown, case):
    """Le résultat est l'espèce la plus fréquente parmi les k plus proches."""
    check_prediction(student, unknown, *case)


@pytest.mark.parametrize(
    ("order", "k"),
    [
        *((order, 3) for order in ("0110", "1001", "0011", "1100", "0101", "1010")),
        *((order, 4) for order in ("0120", "0121", "0122")),
        ("0001111", 7),
        ("00000111111", 11),
    ],
)
def test_knn_exactly_k_voters(student, order, k):
    """Les k plus proches votent : ni une de plus, ni une de moins."""
    known = [at(2.0 + rank, SPECIES[int(digit)]) for rank, digit in enumerate(order)]
    check_prediction(student, ORIGIN, known, k)


@pytest.mark.parametrize(("row", "k"), [(0, 3), (70, 5), (83, 1), (106, 7), (133, 15)])
def test_knn_on_real_flowers(student, solution, row, k):
    """Le résultat est l'espèce la plus fréquente parmi les k plus proches."""
    known = solution.get_data()
    unknown = known.pop(row)
    del unknown["species"]
    check_prediction(student, unknown, known, k)
