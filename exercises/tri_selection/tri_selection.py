# # Le tri par sélection
#
# Pour trier un tableau, on cherche son plus petit élément et on l'échange avec le premier. On recommence avec
# le reste du tableau, et ainsi de suite.
#
# | Étape | Tableau |
# |---|---|
# | Au départ | 5, 8, 1, 3 |
# | On échange 5 et 1 | **1**, 8, 5, 3 |
# | On échange 8 et 3 | **1**, **3**, 5, 8 |


# ## Question 1
#
# Écris la fonction `indice_du_plus_petit(tab, debut)`. Parmi les éléments de `tab` dont l'indice est au moins
# `debut`, elle cherche le plus petit et renvoie son indice. S'il apparaît plusieurs fois, c'est le premier qui
# compte. On a toujours `0 <= debut < len(tab)`.
#
# ```python
# >>> indice_du_plus_petit([5, 8, 1, 3], 0)
# 2
# >>> indice_du_plus_petit([1, 8, 5, 3], 1)
# 3
# ```


def indice_du_plus_petit(tab, debut):
    pass  # À compléter.


# ## Question 2
#
# Remplace les `...` pour que `tri_selection` trie le tableau en place, par ordre croissant. Elle ne renvoie rien.
# Les outils de tri de Python sont interdits.
#
# ```python
# >>> tab = [5, 8, 1, 3]
# >>> tri_selection(tab)
# >>> tab
# [1, 3, 5, 8]
# ```


def tri_selection(tab):
    for ... in range(len(tab)):
        indice = indice_du_plus_petit(..., debut)
        valeur = tab[debut]
        tab[debut] = ...
        tab[indice] = ...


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
