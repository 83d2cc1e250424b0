# grader: data mediatheque.sql

# grader: given
import sqlite3


# grader: given
def executer(requete):
    """Renvoie les lignes que donne la requête : une liste de tuples."""
    base = sqlite3.connect(":memory:")
    with open("mediatheque.sql", encoding="utf-8") as fichier:
        base.executescript(fichier.read())
    lignes = base.execute(requete).fetchall()
    base.close()
    return lignes


# grader: question
requete_anciens = "SELECT titre FROM livre WHERE annee < 1850 ORDER BY annee"

# grader: question
requete_verne = """
SELECT titre, annee FROM livre
JOIN auteur ON auteur.id = livre.id_auteur
WHERE nom = 'Verne'
"""
