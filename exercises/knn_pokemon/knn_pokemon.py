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
    # Pour le cas où tu aurais réutilisé l'un de ces noms.
    from builtins import (
        Exception, SyntaxError, ValueError, all, bool, compile, complex, dict, eval, float,
        globals, hasattr, int, len, list, map, max, print, repr, set, sorted, str, tuple, type,
        zip
    )
    import os
    import traceback

    exemples = {
        'distance': [
            ('distance([32, 51], ("Pikachu", "35", "55", False))', '5.0'),
            ('distance([106, 110], ("Mewtwo", "106", "110", True))', '0.0'),
        ],
        'liste_distances': [
            ('table = [("Mew", "100", "100", True), ("Rondoudou", "115", "45", False)]', ''),
            ('liste_distances([100, 45], table)', "[('Mew', 55.0, True), ('Rondoudou', 15.0, False)]"),
        ],
        'tri_insertion': [
            ('tri_insertion([("Mew", 7.0, True), ("Abo", 7.0, False), ("Évoli", 2.0, False)])', "[('Évoli', 2.0, False), ('Mew', 7.0, True), ('Abo', 7.0, False)]"),
        ],
        'classe_majoritaire': [
            ('voisins = [("Mew", 1.0, True), ("Abo", 2.0, False), ("Lugia", 3.0, True)]', ''),
            ('classe_majoritaire(voisins, 3)', 'True'),
            ('classe_majoritaire(voisins, 2)', 'False'),
        ],
        'knn_prediction': [
            ('abo, abra = ("Abo", "35", "60", False), ("Abra", "25", "20", False)', ''),
            ('base = [abo, ("Mew", "100", "100", True), abra]', ''),
            ('knn_prediction([90, 90], base, 1)', 'True'),
            ('knn_prediction([90, 90], base, 3)', 'False'),
        ],
    }
    qui_affichent = []

    def same(got, expected, relative=1e-09, absolute=1e-12):
        import cmath
        import re

        def all_same(own, right):
            pairs = zip(own, right)
            return len(own) == len(right) and all((same(*pair, relative, absolute) for pair in pairs))
        if hasattr(type(expected), 'tolist'):
            return all_same([got.tolist() if hasattr(type(got), 'tolist') else got], [expected.tolist()])
        match (got, expected):
            case [int(), int()]:
                pass
            case [int() | float() | complex(), int() | float() | complex()]:
                both_nan = got != got and expected != expected
                return both_nan or cmath.isclose(got, expected, rel_tol=relative, abs_tol=absolute)
            case [str(), str()]:
                own, right = (re.split('(-?\\d+\\.\\d+(?:e[-+]\\d+)?)', t) for t in (got, expected))
                return own[::2] == right[::2] and all((all_same([float(a)], [float(b)]) and (len(a.lstrip('-')) == len(b.lstrip('-')) or max(len(a), len(b)) > 11) for a, b in zip(own[1::2], right[1::2])))
            case [list(), list()] | [tuple(), tuple()]:
                return all_same(got, expected)
            case [dict(), dict()] if got.keys() == expected.keys():
                return all_same([got[key] for key in expected], [*expected.values()])
            case [set(), set()] if {*map(type, got | expected)} <= {int, float}:
                return all_same(sorted(got), sorted(expected))
        return bool(got == expected)

    def try_example(source, wanted, scope, prints):
        import ast
        import contextlib
        import io
        import re

        def words(text):
            found = re.findall('(\\d+\\.?\\d*)|(\\w+|[^\\s…])', text)
            return [float(number) if number else word for number, word in found]
        mode = 'eval' if [type(s) for s in ast.parse(source).body] == [ast.Expr] else 'exec'
        try:
            with contextlib.redirect_stdout(io.StringIO()) as screen:
                value = eval(compile(source, '<example>', mode), scope)
        except Exception as error:
            if not wanted.startswith('Traceback'):
                raise
            name = wanted.splitlines()[-1].split(':')[0].split('.')[-1]
            return None if name in [kind.__name__ for kind in type(error).__mro__] else repr(error)
        if wanted and (source.startswith('print(') or prints or mode == 'exec'):
            shown = screen.getvalue() + ('' if value is None else repr(value))
            start = -len(words(wanted)) if wanted.startswith('…') else 0
            if words(shown)[start:] == words(wanted):
                return None
            if value is None:
                return shown.strip()
        try:
            holds = same(value, ast.literal_eval(wanted or 'None'))
        except (ValueError, SyntaxError):
            holds = repr(value).split() == wanted.split()
        return None if holds else repr(value)

    os.chdir(os.path.dirname(globals().get("__file__", "")) or ".")  # Là où sont les données.
    tout_passe = True
    for question in questions or exemples:
        portee, rates = dict(globals()), []
        for appel, attendu in exemples[question]:
            try:
                obtenu = try_example(appel, attendu, portee, question in qui_affichent)
            except Exception as erreur:
                obtenu = f"une erreur, {type(erreur).__name__} : {erreur}"
                endroit = traceback.extract_tb(erreur.__traceback__)[-1]
                if endroit.line:
                    obtenu += f"\ndans {endroit.name} : {endroit.line}"
            if obtenu is not None:
                rates.append((appel, attendu or "rien", obtenu or "rien"))
        tout_passe = tout_passe and not rates
        total = len([attendu for _, attendu in exemples[question] if attendu])
        if not rates:
            print(f"OK        {question}")
        elif len(rates) == total and all(r[2] in ("None", "Ellipsis", "rien") for r in rates):
            conseil = "print" if question in qui_affichent else "return"
            print(f"À FAIRE   {question} : pas encore de résultat (as-tu pensé à {conseil} ?)")
        else:
            print(f"À REVOIR  {question}")
            for rate in rates:
                for titre, texte in zip(("exemple", "attendu", "obtenu "), rate):
                    print(f"          {titre} :", texte.replace("\n", "\n" + " " * 20))
    if tout_passe and not questions:
        print("Bravo ! Mais les exemples ne couvrent pas tous les cas : relis bien l'énoncé.")
    return tout_passe


if __name__ == "__main__":
    auto_verification()


if __name__ == "__main__":
    table_pokemon = charger_table()
    mega_scarhino = [80, 185]  # Mega Heracross, en anglais.
    for k in (3, 5, 7):
        prediction = knn_prediction(mega_scarhino, table_pokemon, k)
        print(f"Avec k = {k}, Méga-Scarhino est-il légendaire ? {prediction}")
    afficher_nuage(table_pokemon, mega_scarhino)
