"""Exercises that lean on the solution in every way that a site must replay, or must not tell."""

from textwrap import dedent

VARIED = {
    "solution.py": '''
        # grader: library numpy
        # grader: data outils.py
        from math import isqrt

        # grader: given
        from outils import moitie

        # grader: given
        class Point:
            def __init__(self, x, y):
                self.x, self.y = x, y

            def __eq__(self, other):
                return (self.x, self.y) == (other.x, other.y)

        class Vide(ValueError):
            pass

        PRIVATE_TABLE = [271828, 314159]
        tickets_donnes = 0

        def _private_helper(n):
            return n + PRIVATE_TABLE[0] * 0

        def racine(n):
            """Renvoie la partie entière de la racine de n.

            >>> racine(17)
            4
            """
            return isqrt(_private_helper(n))

        def milieu(a, b):
            """Renvoie le Point au milieu de a et b."""
            return Point(moitie(a.x + b.x), (a.y + b.y) / 2)

        def ticket():
            """Renvoie 1, puis 2, puis 3..."""
            global tickets_donnes
            tickets_donnes += 1
            return tickets_donnes

        def termes(f, x):
            """Génère sans fin x, f(x), f(f(x))..."""
            while True:
                yield x
                x = f(x)

        def sauver(texte):
            """Écrit le texte en majuscules dans notes.txt, et affiche sa longueur."""
            with open("notes.txt", "w", encoding="utf-8") as fichier:
                fichier.write(texte.upper())
            print(len(texte))

        def diviseur(n):
            """Renvoie un diviseur de n, au choix."""
            return [d for d in range(1, n + 1) if n % d == 0][-1]

        def centrer(tableau):
            """Retire à un tableau NumPy sa moyenne."""
            return tableau - tableau.mean()

        class File:
            """Une file."""

            def __init__(self):
                self._private_items = []

            def ajouter(self, valeur):
                """Ajoute une valeur."""
                self._private_items.append(valeur)

            def retirer(self):
                """Retire la plus ancienne, ou lève ValueError."""
                if not self._private_items:
                    raise Vide("vide")
                return self._private_items.pop(0)

        # grader: question
        proverbe = "tout vient à point à qui sait attendre"
        ''',
    "outils.py": "def moitie(x):\n    return x / 2\n",
    "oracles.py": "def divides(d, n):\n    return n % d == 0\n",
    "old_solution.py": "PRIVATE_TABLE = []\n",
    "mistakes.py": '''
        def racine_rounded_secret_name(n):
            """Il faut tronquer, pas arrondir."""
            return round(n**0.5 + 0.000123456)
        ''',
    "checks.py": """
        import random
        from itertools import islice
        from pathlib import Path

        import numpy as np
        import pytest
        from hypothesis import given, strategies as st
        from oracles import divides
        from solution import Point

        from grader import agree, run

        points = st.builds(Point, st.integers(0, 9), st.integers(0, 9))

        @given(n=st.integers(0, 10**6))
        def test_racine(student, solution, n):
            agree(student.racine, solution.racine, n)

        def test_racine_at_random(student, solution):
            for n in random.sample(range(10**9), 5):
                assert student.racine(n) == solution.racine(n)

        @given(a=points, b=points)
        def test_milieu(student, solution, a, b):
            assert student.milieu(a, b) == solution.milieu(a, b)

        def test_ticket(student, solution):
            assert [student.ticket() for _ in "abc"] == [solution.ticket() for _ in "abc"]

        @pytest.mark.parametrize("step", [2, 3])
        def test_termes(student, solution, step):
            own, right = (islice(m.termes(lambda x: step * x, 1), 4) for m in (student, solution))
            assert list(own) == list(right)

        def test_sauver(student, solution, files, capsys):
            solution.sauver("été")
            printed = capsys.readouterr().out
            assert run(student.sauver, "été").output == printed
            assert files.read("notes.txt") == Path("notes.txt").read_text("utf-8")

        @pytest.mark.parametrize("n", [12, 35])
        def test_diviseur(student, solution, n):
            assert divides(own := student.diviseur(n), n)
            assert own % solution.diviseur(own) == 0

        def test_centrer(student, solution):
            values = np.array([1.0, 2.0, 6.0])
            np.testing.assert_allclose(student.centrer(values), solution.centrer(values))

        @given(values=st.lists(st.integers(0, 9), max_size=4))
        def test_File(student, solution, values):
            own, right = student.File(), solution.File()
            for value in values:
                own.ajouter(value), right.ajouter(value)
            assert [own.retirer() for _ in values] == [right.retirer() for _ in values]
            for queue in (own, right):
                with pytest.raises(ValueError):
                    queue.retirer()

        def test_proverbe(student, solution):
            assert student.proverbe == solution.proverbe
        """,
}
RIGHT = dedent(VARIED["solution.py"]).lstrip()
SLIPS = {
    "racine": ("isqrt(_private_helper(n))", "round(n**0.5)"),
    "milieu": ("(a.y + b.y) / 2", "a.y"),
    "ticket": ("+= 1", "+= 2"),
    "termes": ("yield x", "yield f(x)"),
    "sauver": ("texte.upper()", "texte"),
    "diviseur": ("if n % d == 0][-1]", "][-2]"),
    "centrer": ("tableau.mean()", "tableau.min()"),
    "File": ("pop(0)", "pop()"),
    "proverbe": ("attendre", "courir"),
}


def slipped(*names):
    code = RIGHT
    for name in names:
        assert SLIPS[name][0] in code
        code = code.replace(*SLIPS[name])
    return code
