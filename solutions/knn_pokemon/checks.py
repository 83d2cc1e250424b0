import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from solution import charger_table

TABLE = charger_table()
names = st.sampled_from(["Mew", "Abo", "Lugia", "Évoli", "Zekrom", "Pikachu"])
stats = st.integers(1, 255)
unknowns = st.tuples(stats, stats).map(list)
rows = st.tuples(names, stats.map(str), stats.map(str), st.booleans())
# Around [50, 50] ties abound, and all are mirror images, which no rounding can split.
near = st.sampled_from(["50", "51", "49", "52", "48"])
crowded_rows = st.tuples(names, near, near, st.booleans())
triples = st.tuples(names, st.integers(0, 1200).map(lambda n: n / 4), st.booleans())
tied_triples = st.tuples(names, st.sampled_from([1.0, 2.0, 10.5]), st.booleans())


@st.composite
def with_k(draw, items):
    table = draw(st.lists(items, min_size=1, max_size=10))
    return table, draw(st.integers(1, len(table)))


def by_distance(triples):
    return sorted(triples, key=lambda triple: triple[1])


def voters(*votes):
    """They come in equidistant pairs, so that a tie may straddle the k-th."""
    return [("Mew", float(rank // 2), vote) for rank, vote in enumerate(votes)]


def close(a, b):
    return abs(a - b) < 1e-9


@given(unknown=unknowns, row=rows)
@example(unknown=[1, 1], row=("Mew", "2", "3", True))
def test_distance_is_euclidean(student, solution, unknown, row):
    """La distance est la racine carrée de la somme des carrés des deux écarts, sans arrondi."""
    expected = solution.distance(unknown, row)
    assert close(student.distance(unknown, row), expected)


@given(unknown=unknowns, table=st.lists(rows, max_size=8))
@example(unknown=[1, 1], table=[("Mew", "9", "9", True), ("Abo", "1", "2", False)])
@example(unknown=[80, 185], table=TABLE)
def test_liste_distances_values(student, solution, unknown, table):
    """Chaque ligne de la table donne (nom, distance, légendaire), dans l'ordre de la table."""
    expected = solution.liste_distances(unknown, table)
    result = student.liste_distances(unknown, table)
    for (name, gap, legendary), right in zip(result, expected, strict=True):
        assert (name, legendary) == (right[0], right[2]) and close(gap, right[1])


@pytest.mark.parametrize("size", [1, 3])
def test_liste_distances_is_a_new_list(student, size):
    table = [("Mew", "100", "100", True), ("Abo", "35", "60", False), ("Abra", "25", "20", False)]
    argument = table[:size]
    result = student.liste_distances([30, 30], argument)
    assert argument == table[:size], "La table ne doit pas être modifiée."
    assert isinstance(result, list) and [type(item) for item in result] == [tuple] * size, (
        "Le résultat est une liste, avec un tuple par ligne de la table."
    )


@given(items=st.lists(triples, max_size=10, unique_by=lambda triple: triple[1]))
@example(items=[("Abo", 2.0, False), ("Mew", 1.0, True)])
@example(items=[("Abo", 1.0, False), ("Mew", 2.5, True), ("Lugia", 2.25, True)])
@example(items=[("Mew", rank * 37 % 101 / 4, False) for rank in range(101)])
def test_tri_insertion_sorts(student, items):
    """La liste renvoyée contient les mêmes tuples, par distance croissante."""
    expected = by_distance(items)
    assert student.tri_insertion(items) == expected


@given(items=st.lists(tied_triples, min_size=2, max_size=8))
@example(items=[("Mew", 1.0, True), ("Abo", 1.0, False)])
@example(items=[("Abo", 1.0, False), ("Mew", 1.0, True)])
@example(items=[("Mew", 2.0, True), ("Abo", 2.0, False), ("Lugia", 1.0, True)])
def test_tri_insertion_is_stable(student, items):
    """Les distances sont croissantes et, à distance égale, les tuples gardent leur ordre."""
    expected = by_distance(items)
    result = student.tri_insertion(items)
    assert (items if result is None else result) == expected


@pytest.mark.parametrize("gaps", [(2.0, 1.0), (3.0, 1.0, 2.0), (1.0, 2.0), (1.0,), ()])
def test_tri_insertion_in_place(student, gaps):
    items = [("Mew", gap, True) for gap in gaps]
    expected = by_distance(items)
    result = student.tri_insertion(items)
    assert items == expected, "Le tri se fait en place : la liste reçue doit être triée à la fin."
    assert result is items, "La fonction renvoie la liste reçue elle-même, pas une copie."


@given(case=with_k(st.booleans()))
@example(case=([True, False, False], 1))
@example(case=([False, True], 1))
@example(case=([True, True, False], 3))
@example(case=([False, True, True], 3))
@example(case=([True, True, False, False, False], 3))
@example(case=([False] * 15 + [True] * 16 + [False] * 70, 31))
def test_classe_majoritaire_counts_the_first_k(student, solution, case):
    """Seuls les k premiers votent, et la majorité l'emporte."""
    votes, k = case
    if 2 * sum(votes[:k]) == k:  # Ties have their own test.
        k -= 1
    expected = solution.classe_majoritaire(voters(*votes), k)
    assert student.classe_majoritaire(voters(*votes), k) == expected


@pytest.mark.parametrize("votes", ["10", "01", "1100", "0101", "111000", "11", "0111", "101101"])
def test_classe_majoritaire_needs_more_than_half(student, votes):
    """Il faut strictement plus de la moitié de légendaires : une égalité donne False."""
    neighbours = voters(*(vote == "1" for vote in votes))
    expected = votes.count("1") > votes.count("0")
    assert student.classe_majoritaire(neighbours, len(votes)) == expected


@given(unknown=unknowns, case=with_k(rows))
@example(unknown=[1, 1], case=([("Abo", "9", "9", False), ("Mew", "2", "2", True)], 1))
@example(unknown=[1, 1], case=([("Abo", "9", "9", False), ("Mew", "2", "2", True)], 2))
@example(unknown=[1, 1], case=([("Abo", "6", "1", False), ("Mew", "4", "4", True)], 1))
@example(unknown=[126, 131], case=(TABLE, 3))  # Its neighbours end the file.
def test_knn_prediction_votes(student, solution, unknown, case):
    """La prédiction est le vote des k Pokémon les plus proches de l'inconnu."""
    table, k = case
    before = list(table)
    expected = solution.knn_prediction(unknown, table, k)
    assert student.knn_prediction(unknown, table, k) == expected
    assert table == before, "La base ne doit pas être modifiée."


@given(case=with_k(crowded_rows))
@example(case=([("Mew", "51", "50", True), ("Abo", "49", "50", False)], 1))
@example(case=([("Abo", "51", "50", True), ("Mew", "49", "50", False)], 1))
@example(case=([("Mew", "49", "50", False), ("Abo", "51", "50", True)], 1))
@example(case=([("Abo", "49", "50", False), *2 * [("Mew", "51", "50", True)]], 1))
def test_knn_prediction_ties(student, solution, case):
    """Les k plus proches votent et, à distance égale, la première ligne de la base passe devant."""
    table, k = case
    expected = solution.knn_prediction([50, 50], table, k)
    assert student.knn_prediction([50, 50], table, k) == expected
