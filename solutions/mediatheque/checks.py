"""A query is the pupil's code, so it runs in their copy, through the given `executer`."""

from pathlib import Path

import pytest

GIVEN = Path("mediatheque.sql").read_text("utf-8")
OTHER_BOOKS = """
UPDATE auteur SET nom = 'Sand' WHERE id = 3;
UPDATE auteur SET nom = 'Verne' WHERE id = 2;
INSERT INTO livre VALUES (8, 'Exemple A', 1850, 4), (9, 'Exemple B', 1849, 2), (10, 'Z', 1700, 1);
"""
# On both: an answer that spells out the rows, or an author's number, fits only one.
bases = pytest.mark.parametrize("base", [GIVEN, GIVEN + OTHER_BOOKS], ids=["given", "other"])


@bases
def test_requete_anciens_rows(student, solution, files, base):
    """La requête donne le titre des livres parus strictement avant 1850, et rien d'autre."""
    files.write("mediatheque.sql", base)
    expected = solution.executer(solution.requete_anciens)
    assert sorted(student.executer(student.requete_anciens)) == sorted(expected), {
        "expected": expected
    }


def test_requete_anciens_order(student, solution):
    """Les titres vont du livre le plus ancien au plus récent."""
    expected = solution.executer(solution.requete_anciens)
    assert student.executer(student.requete_anciens) == expected, {"expected": expected}


@bases
def test_requete_verne(student, solution, files, base):
    """La requête donne le titre et l'année des livres de Verne, quel que soit son numéro."""
    files.write("mediatheque.sql", base)
    expected = solution.executer(solution.requete_verne)
    assert sorted(student.executer(student.requete_verne)) == sorted(expected), {
        "expected": expected
    }
