# # Écrire un jeu de tests
#
# Quelqu'un a écrit une fonction `est_croissant(tab)`. Elle doit renvoyer `True` si chaque élément du tableau
# d'entiers `tab` est inférieur **ou égal** au suivant, et `False` sinon. Un tableau vide est croissant.
#
# Tu ne verras pas son code : à toi d'écrire les `assert` qui diront si elle est juste. Tes tests doivent tous
# accepter une version juste. Ils seront aussi essayés sur cinq versions fausses, et chacune de celles qu'ils
# détectent te rapporte des points. Pense aux cas limites !


def tester_est_croissant(est_croissant):
    assert est_croissant([1, 2, 3]) == True
    # Ajoute tes tests ici.


# Pour essayer tes tests, écris ta propre version, juste ou fausse, et passe-la en argument :
# `tester_est_croissant(ma_version)`. Si rien ne s'affiche, tes tests l'ont acceptée.
