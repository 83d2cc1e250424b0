"""La recherche dichotomique

Dans un tableau trié, inutile de regarder toutes les cases : en comparant la valeur cherchée à
celle du milieu, on élimine d'un coup la moitié du tableau.
"""


def recherche_dichotomique(tableau: list[int], cible: int) -> int | None:
    """Renvoie un indice où se trouve cible dans le tableau, ou None si elle n'y est pas.

    - Le tableau est trié par ordre croissant, peut être vide, et n'est pas modifié.
    - Si cible y figure plusieurs fois, n'importe lequel de ses indices convient.
    - Le coût doit être logarithmique : parcourir le tableau est trop lent, même avec `in`
      ou pour vérifier qu'il est trié, et en recopier une tranche (`tableau[:m]`) aussi.
    - La méthode index et le module bisect sont interdits.

    >>> recherche_dichotomique([2, 3, 5, 7, 11], 7)
    3
    >>> recherche_dichotomique([2, 3, 5, 7, 11], 4) is None
    True
    """
    pass  # À compléter.


# ------------------------- Ton travail s'arrête ici -------------------------
def auto_verification(*questions):
    """Essaie ton travail sur les exemples de l'énoncé. Ne modifie pas cette fonction."""
    try:
        from auto_verification import auto_verification
    except ImportError:
        return print("Pour essayer les exemples, place auto_verification.py à côté de ce fichier.")
    return auto_verification(*questions, travail=globals())


if __name__ == "__main__":
    auto_verification()
