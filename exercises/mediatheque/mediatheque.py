# # Interroger une médiathèque
#
# Le fichier `mediatheque.sql` crée une base de données de deux tables. Garde-le à côté de ton travail.
#
# - **auteur** (<u>id</u>, nom)
# - **livre** (<u>id</u>, titre, annee, #id_auteur)
#
# La fonction `executer`, déjà écrite, renvoie les lignes que donne une requête. Essaie par exemple
# `print(executer("SELECT * FROM auteur"))`.
#
# Chaque réponse est une requête SQL, écrite dans une chaîne. Elle doit rester juste si le contenu des tables change.


import sqlite3


def executer(requete):
    """Renvoie les lignes que donne la requête : une liste de tuples."""
    base = sqlite3.connect(":memory:")
    with open("mediatheque.sql", encoding="utf-8") as fichier:
        base.executescript(fichier.read())
    lignes = base.execute(requete).fetchall()
    base.close()
    return lignes


# ## Question 1
#
# Dans `requete_anciens`, demande le titre des livres parus strictement avant 1850, du plus ancien au plus récent.


requete_anciens = "SELECT ... FROM ..."


# ## Question 2
#
# Dans `requete_verne`, demande le titre, puis l'année, des livres dont l'auteur se nomme `'Verne'`. L'ordre des
# lignes est libre.


requete_verne = "SELECT ... FROM ..."
