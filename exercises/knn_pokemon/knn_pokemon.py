"""Ce Pokémon est-il légendaire ?

On connaît les points de vie et l'attaque d'un Pokémon inconnu. Pour deviner s'il est
légendaire, on cherche les k Pokémon qui lui ressemblent le plus, puis on les fait voter :
c'est l'algorithme des **k plus proches voisins**.

- Le Pokémon inconnu est une liste de deux entiers, `[points de vie, attaque]`.
- Une ligne de la table est un tuple `(nom, points de vie, attaque, légendaire)`, par exemple
  `("Pikachu", "35", "55", False)`. Attention : les deux nombres sont encore des **chaînes**.

Complète les cinq fonctions sans changer leur nom ni leurs paramètres. Chacune doit
**renvoyer** son résultat avec `return`. Garde le fichier `pokemon.csv` à côté de ton travail.
"""


def charger_table(nom_fichier="pokemon.csv"):
    """Renvoie la table des Pokémon : une liste de tuples (nom, pv, attaque, légendaire)."""
    table = []
    with open(nom_fichier, encoding="utf-8") as fichier:
        fichier.readline()  # La première ligne donne le titre des colonnes.
        for ligne in fichier:
            nom, pv, attaque, legendaire = ligne.strip().split(",")
            table.append((nom, pv, attaque, legendaire == "OUI"))
    return table


def distance(pok_inconnu: list, pok_de_la_base: tuple) -> float:
    """Renvoie la distance euclidienne, sans arrondi, entre l'inconnu et une ligne de la table.

    Elle sépare les éléments 0 et 1 de pok_inconnu (des entiers) des éléments 1 et 2 de
    pok_de_la_base (des chaînes, à convertir).

    >>> distance([32, 51], ("Pikachu", "35", "55", False))
    5.0
    >>> distance([106, 110], ("Mewtwo", "106", "110", True))
    0.0
    """
    pass  # À compléter.


def liste_distances(pok_inconnu: list, table_pokemon: list) -> list:
    """Renvoie une nouvelle liste de tuples (nom, distance à l'inconnu, légendaire).

    Elle a un tuple par ligne de la table, dans l'ordre de la table. La table n'est pas modifiée.

    >>> table = [("Mew", "100", "100", True), ("Rondoudou", "115", "45", False)]
    >>> liste_distances([100, 45], table)
    [('Mew', 55.0, True), ('Rondoudou', 15.0, False)]
    """
    pass  # À compléter.


def tri_insertion(liste: list) -> list:
    """Trie par insertion une liste de tuples (nom, distance, légendaire), puis la renvoie.

    - L'ordre est celui des distances croissantes. La liste peut être vide.
    - Le tri se fait en place : on modifie la liste reçue, et c'est elle qu'on renvoie.
    - Le tri est stable : à distance égale, les tuples restent dans leur ordre de départ.
    - sorted, la méthode sort et les modules heapq et bisect sont interdits ici.

    >>> tri_insertion([("Mew", 7.0, True), ("Abo", 7.0, False), ("Évoli", 2.0, False)])
    [('Évoli', 2.0, False), ('Mew', 7.0, True), ('Abo', 7.0, False)]
    """
    pass  # À compléter.


def classe_majoritaire(liste_triee: list, k: int) -> bool:
    """Renvoie True si strictement plus de la moitié des k premiers sont légendaires, sinon False.

    liste_triee contient des tuples (nom, distance, légendaire), et 1 <= k <= len(liste_triee).

    >>> voisins = [("Mew", 1.0, True), ("Abo", 2.0, False), ("Lugia", 3.0, True)]
    >>> classe_majoritaire(voisins, 3)
    True
    >>> classe_majoritaire(voisins, 2)
    False
    """
    pass  # À compléter.


def knn_prediction(pok_inconnu: list, base_apprentissage: list, k: int) -> bool:
    """Renvoie le vote (True ou False) des k Pokémon de la base les plus proches de l'inconnu.

    Le vote est celui de classe_majoritaire, et 1 <= k <= len(base_apprentissage). À distance
    égale, la ligne qui vient en premier dans la base passe devant. La base n'est pas modifiée.

    >>> abo, abra = ("Abo", "35", "60", False), ("Abra", "25", "20", False)
    >>> base = [abo, ("Mew", "100", "100", True), abra]
    >>> knn_prediction([90, 90], base, 1)
    True
    >>> knn_prediction([90, 90], base, 3)
    False
    """
    pass  # À compléter.


def afficher_nuage(table, pok_inconnu):
    """Dessine les Pokémon, les légendaires en rouge, et l'inconnu en noir."""
    try:
        import matplotlib.pyplot as plt
    except ImportError:
        print("Installe Matplotlib pour voir le graphique.")
        return
    groupes = [(False, "steelblue", "autres"), (True, "red", "légendaires")]
    for legendaire, couleur, legende in groupes:
        lignes = [ligne for ligne in table if ligne[3] == legendaire]
        pv = [int(ligne[1]) for ligne in lignes]
        attaques = [int(ligne[2]) for ligne in lignes]
        plt.scatter(pv, attaques, s=12, color=couleur, label=legende)
    plt.scatter(*pok_inconnu, s=120, color="black", marker="*", label="inconnu")
    plt.xlabel("Points de vie")
    plt.ylabel("Attaque")
    plt.legend()
    plt.show()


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
    table_pokemon = charger_table()
    mega_scarhino = [80, 185]  # Mega Heracross, en anglais.
    for k in (3, 5, 7):
        prediction = knn_prediction(mega_scarhino, table_pokemon, k)
        print(f"Avec k = {k}, Méga-Scarhino est-il légendaire ? {prediction}")
    afficher_nuage(table_pokemon, mega_scarhino)
