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
    # Pour le cas où tu aurais réutilisé l'un de ces noms.
    from builtins import (
        Exception, SyntaxError, ValueError, all, bool, compile, complex, dict, eval, float,
        globals, hasattr, int, len, list, map, max, print, repr, set, sorted, str, tuple, type,
        zip
    )
    import os
    import traceback

    exemples = {
        'get_data': [
            ('fleurs = get_data()', ''),
            ('len(fleurs)', '150'),
            ('fleurs[0]["sepal_length"], fleurs[0]["species"]', "(5.1, 'setosa')"),
        ],
        'distance': [
            ('a = {"sepal_length": 5.0, "sepal_width": 3.0, "petal_length": 1.0, "petal_width": 1.0}', ''),
            ('b = {"sepal_length": 6.0, "sepal_width": 1.0, "petal_length": 5.0, "petal_width": 3.0}', ''),
            ('b["species"] = "virginica"', ''),
            ('round(distance(a, b), 6) in (5, 25)', 'True'),
        ],
        'select_knn': [
            ('a = {"sepal_length": 5.0, "sepal_width": 3.0, "petal_length": 1.0, "petal_width": 1.0}', ''),
            ('loin = dict(a, petal_length=6.0, species="virginica")', ''),
            ('pres = dict(a, petal_length=1.5, species="setosa")', ''),
            ('select_knn(a, [loin, pres, loin], 2)', "['setosa', 'virginica']"),
        ],
        'get_majoritaire': [
            ('get_majoritaire(["setosa", "virginica", "virginica"])', "'virginica'"),
            ('get_majoritaire(["chat", "chien"]) in ("chat", "chien")', 'True'),
        ],
        'knn': [
            ('a = {"sepal_length": 5.0, "sepal_width": 3.0, "petal_length": 1.0, "petal_width": 1.0}', ''),
            ('loin = dict(a, petal_length=6.0, species="virginica")', ''),
            ('pres = dict(a, petal_length=1.5, species="setosa")', ''),
            ('knn(a, [loin, pres, loin], 1)', "'setosa'"),
            ('knn(a, [loin, pres, loin], 3)', "'virginica'"),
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
    iris = get_data()
    mystere = {"sepal_length": 6.0, "sepal_width": 2.9, "petal_length": 4.9, "petal_width": 1.6}
    if iris:
        print("Avec k = 5, la fleur mystère est :", knn(mystere, iris, 5))
        afficher_nuage(iris, mystere)
    else:
        print("Écris get_data pour voir le graphique.")
