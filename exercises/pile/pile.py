"""Une pile

Une pile fonctionne comme une pile d'assiettes : le dernier élément posé est le premier retiré.
Écris la classe `Pile`, puis sers-t'en pour vérifier des parenthèses.
"""


class Pile:
    """Une pile de valeurs quelconques. Deux piles sont indépendantes l'une de l'autre.

    >>> pile = Pile()
    >>> pile.empiler(1)
    >>> pile.empiler(2)
    >>> pile.depiler()
    2
    >>> pile.est_vide()
    False
    """

    def __init__(self):
        """Crée une pile vide."""
        pass  # À compléter.

    def est_vide(self) -> bool:
        """Renvoie True si la pile est vide, sinon False."""
        pass  # À compléter.

    def empiler(self, valeur) -> None:
        """Pose la valeur au sommet de la pile. Ne renvoie rien."""
        pass  # À compléter.

    def depiler(self):
        """Retire la valeur du sommet et la renvoie. Lève IndexError si la pile est vide."""
        pass  # À compléter.


def bien_parenthese(texte: str) -> bool:
    """Renvoie True si les parenthèses et les crochets du texte sont bien emboîtés, sinon False.

    Chaque signe ouvrant doit être refermé par le signe du même type, le dernier ouvert en premier.
    Les autres caractères ne comptent pas.

    >>> bien_parenthese("f(t[0])")
    True
    >>> bien_parenthese("([)]")
    False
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
        'Pile': [
            ('pile = Pile()', ''),
            ('pile.empiler(1)', ''),
            ('pile.empiler(2)', ''),
            ('pile.depiler()', '2'),
            ('pile.est_vide()', 'False'),
        ],
        'bien_parenthese': [
            ('bien_parenthese("f(t[0])")', 'True'),
            ('bien_parenthese("([)]")', 'False'),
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
