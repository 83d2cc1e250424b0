"""De quelle espèce est cette fleur ?

Le fichier `iris.csv` décrit 150 iris de trois espèces : setosa, versicolor et virginica. Pour
reconnaître une fleur inconnue, on cherche ses **k plus proches voisines**, puis on les fait voter.

- Une fleur est un dictionnaire. Ses clés sont quatre mesures en centimètres (`"sepal_length"`,
  `"sepal_width"`, `"petal_length"`, `"petal_width"`) et son espèce (`"species"`).
- La fleur inconnue a les quatre mesures, mais pas d'espèce.

Complète les cinq fonctions sans changer leur nom ni leurs paramètres. Chacune doit
**renvoyer** son résultat avec `return`. Garde le fichier `iris.csv` à côté de ton travail.
"""


def categorie(individu):
    """Renvoie l'espèce d'une fleur."""
    return individu["species"]


def get_data() -> list:
    """Lit le fichier iris.csv du dossier courant et renvoie la liste de ses fleurs, dans l'ordre.

    La première ligne donne les cinq clés, séparées par des virgules. Les quatre mesures sont
    converties en flottants. Le fichier est lu à chaque appel : il peut contenir d'autres fleurs,
    en nombre différent.

    >>> fleurs = get_data()
    >>> len(fleurs)
    150
    >>> fleurs[0]["sepal_length"], fleurs[0]["species"]
    (5.1, 'setosa')
    """
    pass  # À compléter.


def distance(inconnu: dict, individu: dict) -> float:
    """Renvoie la distance euclidienne entre deux fleurs, sur les quatre mesures, sans arrondi.

    Tu peux aussi renvoyer son carré, qui classe les voisines dans le même ordre, à condition de
    faire toujours le même choix.

    >>> a = {"sepal_length": 5.0, "sepal_width": 3.0, "petal_length": 1.0, "petal_width": 1.0}
    >>> b = {"sepal_length": 6.0, "sepal_width": 1.0, "petal_length": 5.0, "petal_width": 3.0}
    >>> b["species"] = "virginica"
    >>> round(distance(a, b), 6) in (5, 25)
    True
    """
    pass  # À compléter.


def select_knn(inconnu: dict, individus: list, k: int) -> list:
    """Renvoie la liste des espèces des k fleurs les plus proches de l'inconnue.

    La plus proche vient en premier ; à distance égale, l'ordre est libre. On a toujours
    1 <= k <= len(individus). La liste individus et ses fleurs ne sont pas modifiées.

    >>> a = {"sepal_length": 5.0, "sepal_width": 3.0, "petal_length": 1.0, "petal_width": 1.0}
    >>> loin = dict(a, petal_length=6.0, species="virginica")
    >>> pres = dict(a, petal_length=1.5, species="setosa")
    >>> select_knn(a, [loin, pres, loin], 2)
    ['setosa', 'virginica']
    """
    pass  # À compléter.


def get_majoritaire(categories: list) -> str:
    """Renvoie l'étiquette la plus fréquente d'une liste non vide de chaînes.

    En cas d'égalité, n'importe laquelle des plus fréquentes convient. Les étiquettes ne sont pas
    forcément des espèces d'iris. Le cours appelle aussi cette fonction select_majoritaire.

    >>> get_majoritaire(["setosa", "virginica", "virginica"])
    'virginica'
    >>> get_majoritaire(["chat", "chien"]) in ("chat", "chien")
    True
    """
    pass  # À compléter.


def knn(inconnu: dict, individus: list, k: int) -> str:
    """Renvoie l'espèce la plus fréquente parmi les k fleurs les plus proches de l'inconnue.

    Les égalités se règlent librement, comme dans select_knn et get_majoritaire. On a toujours
    1 <= k <= len(individus).

    >>> a = {"sepal_length": 5.0, "sepal_width": 3.0, "petal_length": 1.0, "petal_width": 1.0}
    >>> loin = dict(a, petal_length=6.0, species="virginica")
    >>> pres = dict(a, petal_length=1.5, species="setosa")
    >>> knn(a, [loin, pres, loin], 1)
    'setosa'
    >>> knn(a, [loin, pres, loin], 3)
    'virginica'
    """
    pass  # À compléter.


def afficher_nuage(individus, inconnu):
    """Dessine les fleurs selon la taille de leurs pétales, et l'inconnue en noir."""
    try:
        import matplotlib.pyplot as plt
    except ImportError:
        print("Installe Matplotlib pour voir le graphique.")
        return
    for espece, symbole in [("setosa", "o"), ("versicolor", "s"), ("virginica", "^")]:
        fleurs = [fleur for fleur in individus if categorie(fleur) == espece]
        longueurs = [fleur["petal_length"] for fleur in fleurs]
        largeurs = [fleur["petal_width"] for fleur in fleurs]
        plt.scatter(longueurs, largeurs, s=16, marker=symbole, label=espece)
    position = inconnu["petal_length"], inconnu["petal_width"]
    plt.scatter(*position, s=120, color="black", marker="*", label="inconnue")
    plt.xlabel("Longueur du pétale (cm)")
    plt.ylabel("Largeur du pétale (cm)")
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
    iris = get_data()
    mystere = {"sepal_length": 6.0, "sepal_width": 2.9, "petal_length": 4.9, "petal_width": 1.6}
    if iris:
        print("Avec k = 5, la fleur mystère est :", knn(mystere, iris, 5))
        afficher_nuage(iris, mystere)
    else:
        print("Écris get_data pour voir le graphique.")
