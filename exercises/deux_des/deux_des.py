# # Lancer deux dés
#
# Écris la fonction `somme_de_deux_des`. Elle simule le lancer de deux dés équilibrés à six faces, et renvoie la
# somme obtenue, un entier. Le module `random` fournit `randint(a, b)`, qui tire au hasard un entier de `a` à `b`
# **inclus**.
#
# Les sommes n'ont pas toutes la même chance de sortir. On obtient 7 de six façons, mais 12 d'une seule :
#
# $$P(7) = \frac{6}{36} \qquad P(12) = \frac{1}{36}$$
#
# Ton résultat change donc d'un appel à l'autre :
#
# ```python
# >>> somme_de_deux_des()
# 9
# ```


from random import randint


def somme_de_deux_des():
    pass  # À compléter.
