# # Chercher dans un arbre binaire de recherche
#
# Dans un **arbre binaire de recherche**, la valeur d'un nœud est plus grande que toutes celles de son
# sous-arbre gauche, et plus petite que toutes celles de son sous-arbre droit. L'arbre vide est `None`.
#
# ```text
#       8
#     /   \
#    3     10
#   / \      \
#  1   6      14
# ```


class Noeud:
    def __init__(self, valeur, gauche=None, droit=None):
        self.valeur = valeur
        self.gauche = gauche
        self.droit = droit


exemple = Noeud(8, Noeud(3, Noeud(1), Noeud(6)), Noeud(10, None, Noeud(14)))


# Remplace les `...` pour que la fonction récursive `est_dans_abr` renvoie `True` si la clé figure dans l'arbre,
# et `False` sinon.


def est_dans_abr(arbre, cle):
    if arbre is None:
        return ...
    if cle == arbre.valeur:
        return ...
    if ...:
        return est_dans_abr(arbre.gauche, cle)
    return ...


# Si ta fonction est juste, la cellule suivante s'exécute sans erreur.


assert est_dans_abr(exemple, 6) == True
assert est_dans_abr(exemple, 7) == False
