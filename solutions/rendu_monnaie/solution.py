"""Rendre la monnaie

Un **algorithme glouton** fait à chaque étape le choix qui semble le meilleur, sans revenir en
arrière. Pour rendre la monnaie, il donne la plus grosse pièce possible, puis il recommence.
"""


# grader: criterion lisibilite 2 Les noms sont parlants, et la méthode gloutonne se reconnaît.
def rendu_glouton(somme: int, pieces: list) -> list:
    """Renvoie les pièces que choisit l'algorithme glouton, de la plus grosse à la plus petite.

    somme est un entier positif ou nul. pieces donne les valeurs disponibles, chacune à volonté,
    par ordre décroissant. La dernière vaut toujours 1.

    >>> rendu_glouton(9, [10, 5, 2, 1])
    [5, 2, 2]
    """
    rendu = []
    for piece in pieces:
        while somme >= piece:
            rendu.append(piece)
            somme -= piece
    return rendu


# grader: public
assert rendu_glouton(3, [2, 1]) == [2, 1]

# grader: secret
assert rendu_glouton(0, [2, 1]) == []
assert rendu_glouton(10, [10, 5, 2, 1]) == [10]
assert rendu_glouton(148, [50, 20, 10, 5, 2, 1]) == [50, 50, 20, 20, 5, 2, 1]
assert rendu_glouton(301, [2, 1]) == [2] * 150 + [1]
assert rendu_glouton(6, [4, 3, 1]) == [4, 1, 1]

# grader: written optimal 4 Avec [4, 3, 1], rend-il toujours le moins de pièces possible ? Justifie.
# Non. Pour 6, l'algorithme rend 4 + 1 + 1, alors que 3 + 3 suffit. Tout contre-exemple convient.
