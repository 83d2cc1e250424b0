"""Rendre la monnaie

Un **algorithme glouton** fait à chaque étape le choix qui semble le meilleur, sans revenir en
arrière. Pour rendre la monnaie, il donne la plus grosse pièce possible, puis il recommence.
"""


def rendu_glouton(somme: int, pieces: list) -> list:
    """Renvoie les pièces que choisit l'algorithme glouton, de la plus grosse à la plus petite.

    somme est un entier positif ou nul. pieces donne les valeurs disponibles, chacune à volonté,
    par ordre décroissant. La dernière vaut toujours 1.

    >>> rendu_glouton(9, [10, 5, 2, 1])
    [5, 2, 2]
    """
    pass  # À compléter.


assert rendu_glouton(3, [2, 1]) == [2, 1]


# Avec [4, 3, 1], rend-il toujours le moins de pièces possible ? Justifie.
# Réponse (optimal) :
# Écris ta réponse ici, en gardant la ligne du dessus.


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
