"""Sample copies with beginners' mistakes, each with the exercise that it answers."""

from textwrap import dedent

from answers import WRONG, copy_of
from support import ROOT

# Besides the shipped ones.
COURSE = {
    "pairs": {
        "solution.py": '''
            def pairs(nombres: list) -> list:
                """Renvoie la liste des nombres pairs, dans l'ordre."""
                return [n for n in nombres if n % 2 == 0]
            ''',
        "checks.py": '''
            from hypothesis import given, strategies as st

            @given(nombres=st.lists(st.integers(0, 9), max_size=5))
            def test_pairs(student, solution, nombres):
                """Le résultat contient les nombres pairs, dans l'ordre."""
                before = list(nombres)
                assert student.pairs(nombres) == solution.pairs(before)
                assert nombres == before, "La liste ne doit pas être modifiée."
            ''',
    },
    "factorielle": {
        "solution.py": '''
            def factorielle(n: int) -> int:
                """Renvoie 1 × 2 × … × n."""
                return n * factorielle(n - 1) if n else 1
            ''',
        "checks.py": """
            def test_factorielle(student):
                assert student.factorielle(3) == 6
            """,
    },
    "cadre": {
        "solution.py": '''
            def cadre(n: int) -> None:
                """Affiche deux lignes de n étoiles, séparées par des espaces."""
                print(*"*" * n)
                print(*"*" * n)
            ''',
        "checks.py": """
            from grader import run

            def test_cadre(student):
                assert run(student.cadre, 2).output == "* *\\n* *\\n"
            """,
    },
    "variables": {
        "solution.py": """
            # grader: question
            carres = [n * n for n in range(4)]

            # grader: question
            motif = "[0-9]+(secret)?"
            """,
        "checks.py": """
            import re

            def test_carres(student):
                assert student.carres == [0, 1, 4, 9]

            def test_motif(student):
                assert re.fullmatch(student.motif, "12"), "Le motif reconnaît 12."
            """,
    },
    "objets": {
        "solution.py": '''
            # grader: given
            class Noeud:
                def __init__(self, v, suivant=None):
                    self.valeur, self.suivant = v, suivant

            def total(noeud):
                """Renvoie la somme des valeurs d'une liste chaînée."""
                return noeud.valeur + total(noeud.suivant) if noeud else 0

            def marquer(grille):
                """Ajoute 1 à la première case de la première ligne."""
                grille[0][0] += 1

            def sauver(texte):
                """Écrit le texte dans notes.txt."""
                with open("notes.txt", "w", encoding="utf-8") as fichier:
                    fichier.write(texte)

            class Compteur:
                """Compte à partir de 0."""

                def __init__(self):
                    self.n = 0

                def montrer(self):
                    """Ajoute 1, puis affiche le compte."""
                    self.n += 1
                    print(self.n)
            ''',
        "checks.py": """
            from fractions import Fraction
            from grader import run
            from solution import Noeud

            def test_total(student):
                assert student.total(Noeud(Fraction(1, 2), Noeud(float("inf")))) == float("inf")

            def test_marquer(student):
                ligne = [0]
                student.marquer(grille := [ligne, ligne])
                assert grille == [[1], [1]]

            def test_sauver(student, files):
                student.sauver("été")
                assert files.read("notes.txt") == "été"

            def test_Compteur(student):
                compteur = student.Compteur()
                assert run(compteur.montrer).output == "1\\n"
                assert run(compteur.montrer).output == "2\\n"
            """,
    },
}
SHIPPED = ("knn_pokemon", "knn_iris", "pile", "moyenne", "dichotomie", "mediatheque")

PAIRS = """\
def pairs(nombres):
    \"""Renvoie la liste des nombres pairs, dans l'ordre.\"""
    resultat = []
    for n in nombres:
        if n % 2 == 0:
            resultat.append(n)
    return resultat
"""
PILE = """\
class Pile:
    def __init__(self):
        self.contenu = []

    def est_vide(self):
        return self.contenu == []

    def empiler(self, valeur):
        self.contenu.append(valeur)

    def depiler(self):
        return self.contenu.pop()
"""
MOYENNE = """\
nombre = int(input("Combien de notes ? "))
total = 0
for i in range(nombre):
    note = float(input("Note : "))
    total = total + note
print("Moyenne :", total / nombre)
print("Admis" if total / nombre >= 10 else "Rattrapage")
"""
DICHOTOMIE = """\
def recherche_dichotomique(tableau, cible):
    gauche, droite = 0, len(tableau) - 1
    while gauche <= droite:
        milieu = (gauche + droite) // 2
        if tableau[milieu] == cible:
            return milieu
        if tableau[milieu] < cible:
            gauche = milieu + 1
        else:
            droite = milieu - 1
"""
OBJETS = dedent(COURSE["objets"]["solution.py"]).strip() + "\n"
_POKEMON, _IRIS = WRONG["knn_pokemon"], WRONG["knn_iris"]
_GIVEN = 'def categorie(individu):\n    return individu["species"]\n\n\n'


def _slips(exercise, right, **edits):
    """Each edit is a text and what replaces it, once or more."""
    for label, texts in edits.items():
        code = right
        for old, new in zip(texts[::2], texts[1::2], strict=True):
            assert old in code, label
            code = code.replace(old, new, 1)
        yield f"{exercise}/{label}", code


def _samples():
    for exercise, questions in WRONG.items():
        for name, versions in questions.items():
            for label, code in versions.items():
                given = _GIVEN * (exercise == "knn_iris")
                yield f"{exercise}/{name}_{label}", given + copy_of(exercise, **{name: code})
    yield from _slips(
        "pairs",
        PAIRS,
        global_list=("    resultat = []\n", "", "def ", "resultat = []\ndef "),
        global_list_and_trial=(
            *("    resultat = []\n", "", "def ", "resultat = []\ndef "),
            *("return resultat\n", "return resultat\nprint(pairs([2, 4]))\n"),
        ),
        default_list=("    resultat = []\n", "", "(nombres)", "(nombres, resultat=[])"),
        return_at_column_0=("    return", "return"),
        line_at_column_0=("    resultat = []", "resultat = []"),
        return_in_loop=("    return", "        return"),
        prints=("return resultat", "print(resultat)"),
        debug_print=("    return resultat", "    print('ici')\n    if resultat:\n        return resultat"),
        returns_sort=("return resultat", "return resultat.sort()"),
        removes=("== 0:\n            resultat.append(n)", "== 1:\n            nombres.remove(n)", "return resultat", "return list(nombres)"),
        endless_append=("for n in nombres:\n        if n % 2 == 0:\n    ", "n = 0\n    while len(resultat) >= 0:\n"),
        helper_with_syntax_error=("n % 2 == 0", "est_pair(n)", "def ", "def est_pair(n)\n    return n % 2 == 0\n\ndef "),
        helper_that_crashes=("n % 2 == 0", "est_pair(n)", "def ", "def est_pair(n):\n    return 2 % n == 0\n\ndef "),
        misspelt_variable=("return resultat", "return resultats"),
        misspelt_method=("append", "apend"),
        append_two=("append(n)", "append(n, n)"),
        range_of_text=("in nombres", 'in range("3")'),
        reversed_comparison=("== 0", "=< 0"),
        single_equals=("== 0", "= 0"),
        capital_if=("if n", "If n"),
        increment=("resultat.append(n)", "n++"),
        else_with_condition=("    return", "        else n > 2:\n            pass\n    return"),
        missing_comma=("= []", "= [0 2]"),
        windows_path=("= []", '= open("C:\\Users\\moi")'),
        lookalike=("def pairs", "def liste_des_pairs"),
        trial_above=("def ", "n = int(input())\ndef ", "== 0", "== 1"),
        draws=("def ", "import random\ndef ", "n % 2 == 0", "random.random() < 0.5"),
    )  # fmt: skip
    yield from _slips(
        "pile",
        PILE,
        queue=("pop()", "pop(0)"),
        class_attribute=("    def __init__(self):\n        self.contenu = []", "    contenu = []"),
        misspelt_method=("def empiler", "def empile"),
        misspelt_init=("__init__", "_init_"),
        no_self_parameter=("empiler(self, ", "empiler("),
        no_self_at_all=("est_vide(self)", "est_vide()"),
        no_self_prefix=("self.contenu.append", "contenu.append"),
        local_in_init=("self.contenu = []", "contenu = []"),
        default_list=(
            "(self):\n        self.contenu = []",
            "(self, contenu=[]):\n        self.contenu = contenu",
        ),
        outside_the_class=("    def depiler(self):\n    ", "def depiler(self):\n"),
        holds_thirty=("self.contenu.append(valeur)", "self.contenu = self.contenu[:30] + [valeur]"),
    )
    yield from _slips(
        "moyenne",
        MOYENNE,
        keeps_last=("total + note", "note"),
        text=('float(input("Note : "))', 'input("Note : ")'),
        one_input_too_many=("range(nombre)", "range(nombre + 1)"),
    )
    yield from _slips(
        "dichotomie",
        DICHOTOMIE,
        endless=("milieu + 1", "milieu"),
        stops_early=("<= droite", "< droite"),
        linear=("(gauche + droite) // 2", "gauche"),
        true_division=("// 2", "/ 2"),
    )
    yield from _slips(
        "factorielle",
        "def factorielle(n):\n    if n == 0:\n        return 1\n    return n * factorielle(n - 1)\n",
        zero=("return 1", "return 0"),
        drops_the_result=("return n * factorielle", "factorielle"),
        no_base_case=("n == 0", "n == 0.5"),
    )
    yield "variables/fails_and_wrong", "motif = '[0-9]'\ncarres = [n * n for n in rang(4)]\n"
    query = (ROOT / "solutions/mediatheque/solution.py").read_text("utf-8")
    yield from _slips("mediatheque", query, no_condition=(" WHERE annee < 1850", ""))
    yield "cadre/trailing_space", "def cadre(n):\n    print('* ' * n)\n    print('* ' * n)\n"
    yield from _slips(
        "objets",
        OBJETS,
        given_objects=(" + total(noeud.suivant)", ""),
        shared_row=("grille[0][0] += 1", "for ligne in grille:\n        ligne[0] += 1"),
        writes_a_file=("write(texte)", "write(texte.upper())"),
        method_that_prints=("self.n += 1", "self.n = 1"),
    )
    yield from _slips(
        "knn_pokemon",
        copy_of("knn_pokemon"),
        swapped_arguments=("distance(pok_inconnu, pok),", "distance(pok, pok_inconnu),"),
        two_mistakes=("sqrt(dx * dx + dy * dy)", "dx + dy", "pok[3]))", "pok[2]))"),
        two_mistakes_apart=(
            "sqrt(dx * dx + dy * dy)",
            "dx + dy",
            "resultat.append(",
            "resultat.insert(0, ",
        ),
        syntax_error_elsewhere=("oui > k / 2", "oui >= k / 2", "cle = liste[i]", "cle = liste[i"),
        short_name=("def distance", "def dist"),
        no_import=("from math import sqrt\n", ""),
    )
    yield from _slips(
        "knn_iris",
        _GIVEN + copy_of("knn_iris"),
        crash_in_given_code=("categorie(fleur) for", "categorie(inconnu) for"),
        squared_on_three_measures=("in MESURES:", "in MESURES[:3]:", "somme ** 0.5", "somme"),
    )
    stub = (ROOT / "exercises/dichotomie/dichotomie.py").read_text("utf-8")
    yield "dichotomie/body_at_column_0", stub.replace("    pass  # À compléter.", "return None")


SAMPLES = dict(_samples())
