"""Régler les k plus proches voisins

L'algorithme a deux limites.

**Les unités changent les voisins.** Parmi (1,80 m ; 36 ans), (1,85 m ; 38 ans) et
(1,78 m ; 40 ans), la deuxième personne est la plus proche de la première. Mais si la taille est
en millimètres, c'est la troisième ! Il faut donc ramener tous les attributs à la même échelle.

**La réponse dépend de k.** Pour choisir k, on met de côté des fleurs dont on connaît l'espèce,
et on regarde combien l'algorithme en reconnaît.

Ici, un point est un tuple de nombres, et une fleur est un couple `(point, espèce)`. La fonction
`predire` est fournie. Complète les quatre autres, et garde `iris.csv` à côté de ton travail.
"""

import math

import statistics


def predire(point, exemples, k):
    """Renvoie l'espèce que les k exemples les plus proches attribuent à ce point."""
    classement = sorted(exemples, key=lambda exemple: math.dist(point, exemple[0]))
    return statistics.mode(espece for _, espece in classement[:k])


def normaliser(points: list) -> list:
    """Renvoie une nouvelle liste de tuples, où chaque attribut est ramené entre 0 et 1.

    Une valeur x devient (x - mini) / (maxi - mini), sans arrondi, où mini et maxi sont les extrêmes
    de cet attribut parmi tous les points. Si mini et maxi sont égaux, x devient 0. La liste reçue
    n'est pas vide, et elle n'est pas modifiée.

    >>> normaliser([(1800, 36), (1850, 38), (1750, 40)])
    [(0.5, 0.0), (1.0, 0.5), (0.0, 1.0)]
    """
    pass  # À compléter.


def taux_de_reussite(tests: list, exemples: list, k: int) -> float:
    """Renvoie la proportion des fleurs de tests dont predire retrouve l'espèce.

    C'est un nombre entre 0 et 1, sans arrondi. predire s'appuie sur exemples, avec k voisins.
    La liste tests n'est pas vide.

    >>> exemples = [((0, 0), "setosa"), ((9, 9), "virginica")]
    >>> taux_de_reussite([((1, 0), "setosa"), ((2, 2), "virginica")], exemples, 1)
    0.5
    """
    pass  # À compléter.


def table_de_confusion(tests: list, exemples: list, k: int) -> dict:
    """Renvoie un dictionnaire qui compte les fleurs de tests par couple (espèce vraie, prédite).

    Les couples qui ne se produisent jamais sont absents, ou comptés 0.

    >>> exemples = [((0, 0), "setosa"), ((9, 9), "virginica")]
    >>> table = table_de_confusion([((1, 0), "setosa"), ((2, 2), "virginica")], exemples, 1)
    >>> table[("setosa", "setosa")], table[("virginica", "setosa")]
    (1, 1)
    """
    pass  # À compléter.


def meilleur_k(tests: list, exemples: list, valeurs_de_k: list) -> int:
    """Renvoie la valeur de k, parmi celles proposées, qui a le meilleur taux de réussite.

    En cas d'égalité, c'est la plus petite. La liste valeurs_de_k n'est ni vide ni forcément triée.

    >>> exemples = [((0,), "virginica"), ((2,), "setosa"), ((3,), "setosa")]
    >>> meilleur_k([((0,), "setosa")], exemples, [1, 3])
    3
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


if __name__ == "__main__":
    with open("iris.csv", encoding="utf-8") as fichier:
        lignes = [ligne.strip().split(",") for ligne in fichier][1:]
    points = normaliser([tuple(float(x) for x in ligne[:4]) for ligne in lignes])
    if points:
        fleurs = [(points[i], lignes[i][4]) for i in range(len(lignes))]
        de_cote = fleurs[::3]  # Une fleur sur trois sert de test.
        connues = fleurs[1::3] + fleurs[2::3]
        k = meilleur_k(de_cote, connues, list(range(1, 30, 2)))
        print("Meilleur k :", k)
        print("Taux de réussite :", taux_de_reussite(de_cote, connues, k))
        print("Table de confusion :", table_de_confusion(de_cote, connues, k))
