# # Une question d'échelle
#
# L'algorithme des $k$ plus proches voisins compare des distances. Voici trois personnes :
#
# | | Taille | Âge |
# |---|---|---|
# | A | 1,80 m | 36 ans |
# | B | 1,85 m | 38 ans |
# | C | 1,78 m | 40 ans |
#
# Exécute la cellule suivante : elle calcule la distance de A à B, puis de A à C, avec deux unités de taille.


from math import dist

print("En mètres      :", dist((1.80, 36), (1.85, 38)), dist((1.80, 36), (1.78, 40)))
print("En millimètres :", dist((1800, 36), (1850, 38)), dist((1800, 36), (1780, 40)))


# ## Question 1
#
# Qui est le plus proche voisin de A dans chaque cas ? Explique en deux ou trois phrases pourquoi la réponse change.


# Réponse (unites) :
# Écris ta réponse ici, en gardant la ligne du dessus.


# ## Question 2
#
# Pour que l'unité ne compte plus, on ramène chaque attribut entre 0 et 1. Si $m$ est sa plus petite valeur
# et $M$ la plus grande, une valeur $x$ devient :
#
# $$\frac{x - m}{M - m}$$
#
# Écris la fonction `ramener_entre_0_et_1`. Elle reçoit une liste qui contient au moins deux nombres
# différents, et renvoie la liste des valeurs transformées, dans le même ordre et sans arrondi.
#
# ```python
# >>> ramener_entre_0_et_1([36, 38, 40])
# [0.0, 0.5, 1.0]
# ```


def ramener_entre_0_et_1(valeurs):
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
