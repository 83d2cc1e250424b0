"""The docs' examples are real files: a block's first line gives its path."""

import re
import subprocess
import sys

import pytest
from support import ROOT, check_json, grader, write_files

BLOCK = re.compile(r"```python\n# (\S+\.py)(?:: ([^\n]*))?\n(.*?)```", re.DOTALL)
# Right answers that are written otherwise than the recipes' solutions.
OTHER_WAYS = {
    "compteur": """
        class Compteur:
            def __init__(self):
                self._total = 0
            @property
            def valeur(self):
                return self._total
            def ajouter(self, n):
                self._total += max(n, -self._total)
        """,
    "arbre": """
        def taille(arbre):
            noeuds = [arbre] if isinstance(arbre, Noeud) else []
            for noeud in noeuds:
                noeuds += [fils for fils in (noeud.gauche, noeud.droite) if fils]
            return len(noeuds)
        """,
    "retrait": """
        class SoldeInsuffisant(ValueError):
            pass
        def retirer(solde, montant):
            if not 0 <= montant <= solde:
                raise (ValueError if montant < 0 else SoldeInsuffisant)("non")
            return solde - montant
        """,
    "suite": """
        from itertools import accumulate, repeat
        def termes(f, x):
            return accumulate(repeat(x), lambda terme, _: f(terme))
        """,
    "saluer": """
        def saluer():
            prenom = input("Bonjour, qui es-tu ? ")
            print(f"Bonjour {prenom}")
        saluer()
        """,
    "parite": """
        def main():
            print(["pair", "impair"][int(input()) % 2])
            exit()
        if __name__ == "__main__":
            main()
        """,
    "carres": """
        carres = []
        for n in range(10):
            carres.append((n + 1) ** 2)
        """,
    "majuscules": """
        def majuscules(source, cible):
            sortie = open(cible, "w")
            for ligne in open(source):
                print(ligne.upper(), end="", file=sortie)
        """,
    "parts": """
        def parts(effectifs):
            return {nom: n / sum(effectifs.values()) * 100 for nom, n in sorted(effectifs.items())}
        """,
}


def blocks(page):
    return BLOCK.findall((ROOT / "docs" / page).read_text("utf-8"))


# Libraries need the native sandbox.
RECIPES = [b for b in blocks("recipes.md") if sys.platform == "linux" or "tableaux" not in b[0]]
WRONG = {path[6:-3]: statuses.split(", ") for path, statuses, _ in RECIPES if statuses}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {path: code for path, _, code in RECIPES}
    files |= {f"right/{name}.py": files[f"solutions/{name}/solution.py"] for name in WRONG}
    files |= {f"other/{name}.py": code for name, code in OTHER_WAYS.items()}
    return write_files(tmp_path_factory.mktemp("recipes"), files)


@pytest.fixture(scope="module")
def results(course):
    found = check_json("right", "wrong", "other", "--jobs", 1, cwd=course)
    return {(copy["student"], copy["exercise"]): copy for copy in found}


def test_every_recipe_has_a_wrong_copy(course):
    assert {folder.name for folder in (course / "solutions").iterdir()} == WRONG.keys()


@pytest.mark.parametrize("name", WRONG)
def test_recipe(results, name):
    for copy in ("right", "other") if name in OTHER_WAYS else ("right",):
        assert (results[copy, name]["status"], results[copy, name]["score"]) == ("graded", 20)
    assert [question["status"] for question in results["wrong", name]["questions"]] == WRONG[name]


def test_recipes_pass_under_plain_pytest(course):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "solutions"], cwd=course, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")


def test_tutorial(tmp_path):
    """Saves each file, and runs each command. What the page shows of its output must be there."""
    folder = tmp_path
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    for kind, block in re.findall(r"```(python|console)\n(.*?)```", page, re.DOTALL):
        if kind == "python":
            title, code = block.split("\n", 1)
            name, continued, _ = title.removeprefix("# ").partition(", continued")
            before = (folder / name).read_text("utf-8") if continued else ""
            write_files(folder, {name: before + code})
            continue
        for command, shown in re.findall(r"\$ (.*)\n((?:[^$\n].*\n)*)", block):
            program, *arguments = command.split()
            if program == "cd":
                folder /= arguments[0]
                continue
            one_core = ["--jobs", 1] * (arguments[0] in ("new", "verify", "check"))
            done = grader(*arguments, *one_core, cwd=folder)
            assert done.returncode == ("NEEDS WORK" in shown), done.stdout + done.stderr
            assert all(line in done.stdout for line in shown.splitlines()), done.stdout
    assert (folder / "results" / "index.html").is_file()
    assert (tmp_path / "sujets" / "trimestre" / "trimestre.ipynb").is_file()
