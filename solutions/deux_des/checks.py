"""Right answers may use chance in any way, so these look at frequencies, never at one draw."""

from collections import Counter

THROWS = 1800


def test_somme_de_deux_des_values(student):
    """Sur de nombreux lancers, on obtient tous les entiers de 2 à 12, et aucun autre."""
    assert {student.somme_de_deux_des() for _ in range(THROWS)} == set(range(2, 13))


def test_somme_de_deux_des_frequencies(student):
    """Chaque somme sort aussi souvent qu'avec deux vrais dés : 7 six fois plus que 12."""
    seen = Counter(student.somme_de_deux_des() for _ in range(THROWS))
    for total in range(2, 13):
        expected = THROWS * (6 - abs(total - 7)) / 36
        # Over six standard deviations: fair dice all but never fail.
        assert abs(seen[total] - expected) < 6 * expected**0.5
