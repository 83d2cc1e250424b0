"""Une pile

Une pile fonctionne comme une pile d'assiettes : le dernier élément posé est le premier retiré.
Écris la classe `Pile`, puis sers-t'en pour vérifier des parenthèses.
"""


class Pile:
    """Une pile de valeurs quelconques. Deux piles sont indépendantes l'une de l'autre.

    >>> pile = Pile()
    >>> pile.empiler(1)
    >>> pile.empiler(2)
    >>> pile.depiler()
    2
    >>> pile.est_vide()
    False
    """

    def __init__(self):
        """Crée une pile vide."""
        pass  # À compléter.

    def est_vide(self) -> bool:
        """Renvoie True si la pile est vide, sinon False."""
        pass  # À compléter.

    def empiler(self, valeur) -> None:
        """Pose la valeur au sommet de la pile. Ne renvoie rien."""
        pass  # À compléter.

    def depiler(self):
        """Retire la valeur du sommet et la renvoie. Lève IndexError si la pile est vide."""
        pass  # À compléter.


def bien_parenthese(texte: str) -> bool:
    """Renvoie True si les parenthèses et les crochets du texte sont bien emboîtés, sinon False.

    Chaque signe ouvrant doit être refermé par le signe du même type, le dernier ouvert en premier.
    Les autres caractères ne comptent pas.

    >>> bien_parenthese("f(t[0])")
    True
    >>> bien_parenthese("([)]")
    False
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
