"""Régler les k plus proches voisins

L'algorithme a deux limites.

**Les unités changent les voisins.** Parmi (1,80 m ; 36 ans), (1,85 m ; 38 ans) et
(1,78 m ; 40 ans), la deuxième personne est la plus proche de la première. Mais si la taille est
en millimètres, c'est la troisième ! Il faut donc ramener tous les attributs à la même échelle.

**La réponse dépend de k.** Pour choisir k, on met de côté des fleurs dont on connaît l'espèce,
et on regarde combien l'algorithme en reconnaît.

Ici, un point est un tuple de nombres, et une fleur est un couple `(point, espèce)`. La fonction
`predire` est fournie. Complète les quatre autres, et garde `iris.csv` à côté de ton travail.
"""

import math

import statistics


def predire(point, exemples, k):
    """Renvoie l'espèce que les k exemples les plus proches attribuent à ce point."""
    classement = sorted(exemples, key=lambda exemple: math.dist(point, exemple[0]))
    return statistics.mode(espece for _, espece in classement[:k])


def normaliser(points: list) -> list:
    """Renvoie une nouvelle liste de tuples, où chaque attribut est ramené entre 0 et 1.

    Une valeur x devient (x - mini) / (maxi - mini), sans arrondi, où mini et maxi sont les extrêmes
    de cet attribut parmi tous les points. Si mini et maxi sont égaux, x devient 0. La liste reçue
    n'est pas vide, et elle n'est pas modifiée.

    >>> normaliser([(1800, 36), (1850, 38), (1750, 40)])
    [(0.5, 0.0), (1.0, 0.5), (0.0, 1.0)]
    """
    pass  # À compléter.


def taux_de_reussite(tests: list, exemples: list, k: int) -> float:
    """Renvoie la proportion des fleurs de tests dont predire retrouve l'espèce.

    C'est un nombre entre 0 et 1, sans arrondi. predire s'appuie sur exemples, avec k voisins.
    La liste tests n'est pas vide.

    >>> exemples = [((0, 0), "setosa"), ((9, 9), "virginica")]
    >>> taux_de_reussite([((1, 0), "setosa"), ((2, 2), "virginica")], exemples, 1)
    0.5
    """
    pass  # À compléter.


def table_de_confusion(tests: list, exemples: list, k: int) -> dict:
    """Renvoie un dictionnaire qui compte les fleurs de tests par couple (espèce vraie, prédite).

    Les couples qui ne se produisent jamais sont absents, ou comptés 0.

    >>> exemples = [((0, 0), "setosa"), ((9, 9), "virginica")]
    >>> table = table_de_confusion([((1, 0), "setosa"), ((2, 2), "virginica")], exemples, 1)
    >>> table[("setosa", "setosa")], table[("virginica", "setosa")]
    (1, 1)
    """
    pass  # À compléter.


def meilleur_k(tests: list, exemples: list, valeurs_de_k: list) -> int:
    """Renvoie la valeur de k, parmi celles proposées, qui a le meilleur taux de réussite.

    En cas d'égalité, c'est la plus petite. La liste valeurs_de_k n'est ni vide ni forcément triée.

    >>> exemples = [((0,), "virginica"), ((2,), "setosa"), ((3,), "setosa")]
    >>> meilleur_k([((0,), "setosa")], exemples, [1, 3])
    3
    """
    pass  # À compléter.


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
        'normaliser': [
            ('normaliser([(1800, 36), (1850, 38), (1750, 40)])', '[(0.5, 0.0), (1.0, 0.5), (0.0, 1.0)]'),
        ],
        'taux_de_reussite': [
            ('exemples = [((0, 0), "setosa"), ((9, 9), "virginica")]', ''),
            ('taux_de_reussite([((1, 0), "setosa"), ((2, 2), "virginica")], exemples, 1)', '0.5'),
        ],
        'table_de_confusion': [
            ('exemples = [((0, 0), "setosa"), ((9, 9), "virginica")]', ''),
            ('table = table_de_confusion([((1, 0), "setosa"), ((2, 2), "virginica")], exemples, 1)', ''),
            ('table[("setosa", "setosa")], table[("virginica", "setosa")]', '(1, 1)'),
        ],
        'meilleur_k': [
            ('exemples = [((0,), "virginica"), ((2,), "setosa"), ((3,), "setosa")]', ''),
            ('meilleur_k([((0,), "setosa")], exemples, [1, 3])', '3'),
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
    with open("iris.csv", encoding="utf-8") as fichier:
        lignes = [ligne.strip().split(",") for ligne in fichier][1:]
    points = normaliser([tuple(float(x) for x in ligne[:4]) for ligne in lignes])
    if points:
        fleurs = [(points[i], lignes[i][4]) for i in range(len(lignes))]
        de_cote = fleurs[::3]  # Une fleur sur trois sert de test.
        connues = fleurs[1::3] + fleurs[2::3]
        k = meilleur_k(de_cote, connues, list(range(1, 30, 2)))
        print("Meilleur k :", k)
        print("Taux de réussite :", taux_de_reussite(de_cote, connues, k))
        print("Table de confusion :", table_de_confusion(de_cote, connues, k))
