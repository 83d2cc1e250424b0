"""La recherche dichotomique

Dans un tableau trié, inutile de regarder toutes les cases : en comparant la valeur cherchée à
celle du milieu, on élimine d'un coup la moitié du tableau.
"""


def recherche_dichotomique(tableau: list[int], cible: int) -> int | None:
    """Renvoie un indice où se trouve cible dans le tableau, ou None si elle n'y est pas.

    - Le tableau est trié par ordre croissant, peut être vide, et n'est pas modifié.
    - Si cible y figure plusieurs fois, n'importe lequel de ses indices convient.
    - Le coût doit être logarithmique : parcourir le tableau est trop lent, même avec `in`
      ou pour vérifier qu'il est trié.
    - La méthode index et le module bisect sont interdits.

    >>> recherche_dichotomique([2, 3, 5, 7, 11], 7)
    3
    >>> recherche_dichotomique([2, 3, 5, 7, 11], 4) is None
    True
    """
    pass  # À compléter.


# ------------------------- Ton travail s'arrête ici -------------------------


def auto_verification(*questions):
    """Essaie ton travail sur les exemples de l'énoncé. Ne modifie pas cette fonction."""
    # Pour le cas où tu aurais réutilisé l'un de ces noms.
    from builtins import (
        Exception, SyntaxError, ValueError, all, bool, compile, dict, eval, float, globals, int,
        isinstance, len, list, map, print, repr, tuple, type, zip
    )
    import os
    import traceback

    exemples = {
        'recherche_dichotomique': [
            ('recherche_dichotomique([2, 3, 5, 7, 11], 7)', '3'),
            ('recherche_dichotomique([2, 3, 5, 7, 11], 4) is None', 'True'),
        ],
    }
    qui_affichent = []

    def try_example(source, wanted, scope, prints):
        import ast
        import contextlib
        import io
        import math
        import re

        def same(a, b):
            if isinstance(a, list | tuple) and isinstance(b, list | tuple) and (type(a) is type(b)):
                return len(a) == len(b) and all(map(same, a, b))
            if isinstance(a, dict) and isinstance(b, dict):
                return a.keys() == b.keys() and all((same(a[key], b[key]) for key in b))
            if isinstance(a, int | float) and isinstance(b, int | float):
                are_exact = isinstance(a, int) and isinstance(b, int)
                return a == b if are_exact else math.isclose(a, b, abs_tol=1e-12)
            return bool(a == b)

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
