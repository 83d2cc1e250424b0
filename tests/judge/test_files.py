"""Each check finds the copy's folder as it was on import, less what demos wrote."""

import subprocess
import sys

import pytest
from support import lost, question, with_edits, write_course

SOLUTION = """
    # grader: data a.txt
    # grader: data b.txt
    # grader: data outils.py
    import os
    from zipfile import ZipFile
    from outils import carre

    # grader: given
    open("scores.txt", "w").write("Ada")

    def noter(mot):
        with open("sorties/notes.txt", "a") as fichier:
            fichier.write(mot)
    def ouvrir_et_noter(mot):
        os.makedirs("sorties", exist_ok=True)
        noter(mot)
    def remplacer():
        open("a.txt", "w").write(open("b.txt").read())
    def relire():
        return open("a.txt").read() + open("scores.txt").read()

    def membres(nom):
        return ZipFile(nom).namelist()
    def compter(nom):
        return len(membres(nom))

    def aire(x):
        return carre(x)
    def total(n):
        return sum(aire(i % 3) for i in range(n))

    class Carnet:
        def __init__(self, nom):
            self.texte = open(nom).read()
    """
CHECKS = """
    import io, zipfile
    from hypothesis import given, strategies as st

    def test_noter(student, files):
        files.write("sorties/notes.txt", "")
        student.noter("x")
        assert files.read("sorties/notes.txt") == "x"
    def test_ouvrir_et_noter_sans_relire(student):
        student.ouvrir_et_noter("x")
    def test_ouvrir_et_noter(student, files):
        student.ouvrir_et_noter("y")
        assert files.read("sorties/notes.txt") == "y"
    def test_remplacer(student):
        student.remplacer()
        assert student.relire() == "bAda"
    def test_relire(student):
        assert student.relire() == "aAda"

    def counts(files, function):
        for size in (1, 2):
            with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
                for number in range(size):
                    archive.writestr(zipfile.ZipInfo(str(number)), "")
            files.write("z.zip", content.getvalue())
            yield function("z.zip")
    def test_membres(student, files):
        assert list(counts(files, student.membres)) == [["0"], ["0", "1"]]
    def test_compter(student, files):
        assert list(counts(files, student.compter)) == [1, 2]

    def test_aire(student):
        assert student.aire(3) == 9
    def test_total(student):
        assert student.total(60_000) == 100_000

    def test_Carnet(student):
        student.ouvrir_et_noter("z")

        @given(st.booleans())
        def each_input(_):
            assert student.Carnet("sorties/notes.txt").texte == "z"

        each_input()
    """


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {"a.txt": "a", "b.txt": "b", "outils.py": "def carre(x):\n    return x * x"}
    files |= {"solution.py": SOLUTION, "checks.py": CHECKS}
    return write_course(tmp_path_factory.mktemp("course"), tp=files)


@pytest.fixture(scope="module")
def grade(start_judge, sandbox, course):
    judge = start_judge(course, (), sandbox)
    return lambda *edits, after="": judge.grade("tp", with_edits(SOLUTION, *edits) + after)


@pytest.mark.parametrize(
    "on_import",
    [
        "os.mkdir('sorties')",
        "ouvrir_et_noter('essai')",
        "def essais():\n    ouvrir_et_noter('essai')\n    remplacer()\nessais()",
    ],
)
def test_what_is_made_on_import_costs_nothing(grade, on_import):
    assert lost(grade(after=on_import)) == {}


def test_a_data_file_renamed_over_another_is_put_back(grade):
    old = 'open("a.txt", "w").write(open("b.txt").read())'
    assert lost(grade(old, 'os.replace("b.txt", "a.txt")')) == {}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("noter", "write(mot)", "write(mot * 2)"),  # Its stand-in needs the empty folder.
        ("membres", ".namelist()", ".namelist()[1:]"),
        ("aire", "return carre(x)", "return x"),  # Its answers are remembered.
    ],
)
def test_a_stand_in_is_lent_what_it_needs_and_no_more(grade, name, old, new):
    result = grade(old, new)
    assert (result.status, list(lost(result))) == ("graded", [name])


def test_one_copys_files_never_show_in_anothers_feedback(grade):
    leaves = (
        "\ndef ouvrir_et_noter(mot):\n    open('scores.txt', 'w').write('secret')\n    noter(mot)"
    )
    grade("write(mot)", "write(mot * 2)", after=leaves)
    result = grade('+ open("scores.txt").read()', "")
    assert question(result, "relire").finding.expected == "'aAda'"


def test_plain_pytest_agrees(course):
    command = [sys.executable, "-m", "pytest", "-q", "solutions/tp/checks.py"]
    done = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
