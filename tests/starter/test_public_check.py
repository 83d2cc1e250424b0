"""`python .grader` in a pupil's repository, under a bare Python."""

import pytest
from pupils import answered, answered_notebook, run_bare
from support import ROOT, write_files

from grader.course import Course
from grader.handout.generate import pupil_files
from grader.handout.script import script
from grader.starter import pupil_repository

COURSE = Course(ROOT)
PILE, MOYENNE = COURSE.exercises("pile", "moyenne")


@pytest.fixture
def check(tmp_path):
    def run(exercise, **work):
        """The exit code and the lines, with the pupil's work given by suffix."""
        files = pupil_files([exercise])
        files |= pupil_repository.repository_files(tmp_path, [exercise], ["github"])
        stem = f"{exercise.name}/{exercise.name}"
        write_files(tmp_path, files | {f"{stem}.{kind}": t.encode() for kind, t in work.items()})
        done = run_bare(".grader", cwd=tmp_path, env={"GITHUB_STEP_SUMMARY": ""})
        assert not done.stderr, done.stderr
        return done.returncode, [" ".join(line.split()) for line in done.stdout.splitlines()]

    return run


def test_an_untouched_exercise_fails_in_one_line(check):
    code, lines = check(PILE)
    assert (code, lines[2]) == (1, "À FAIRE Pas encore de réponse dans pile.py ou pile.ipynb.")


def test_a_notebook_with_input_plots_magics_and_a_module_of_its_own(check, tmp_path):
    exercise = COURSE.exercise("knn_iris")
    write_files(tmp_path, {"knn_iris/outils.py": exercise.source.encode()})
    extras = "%matplotlib inline\nimport matplotlib.pyplot as plt\nk = int(input())\nplt.show()"
    answers = [
        f"import outils\ndef {q.name}(*a):\n    return outils.{q.name}(*a)"
        for q in exercise.questions
    ]
    code, lines = check(exercise, ipynb=answered_notebook(exercise, extras, *answers))
    assert "Fichier essayé : knn_iris.ipynb" in lines
    assert [line for line in lines if line.startswith("OK")] == [
        f"OK {question.name}" for question in exercise.questions
    ]
    assert code == 0


def test_a_loop_costs_only_itself(check, monkeypatch):
    monkeypatch.setattr(pupil_repository, "_SECONDS", 2)
    loops = (
        "import time\n"
        "while True: time.sleep(1)\n"
        "while 1:\n    try: input()\n    except: pass\n"
        "def bien_parenthese(texte):\n    while True: time.sleep(1)\n"
    )
    code, lines = check(PILE, py=answered(script(PILE), PILE.source + loops))
    assert code == 1
    assert lines[3:7] == [
        "OK Pile",
        "À REVOIR bien_parenthese : ton code ne se termine pas (une boucle sans fin ?)",
        "Instruction ignorée, car elle ne se termine pas : while True: time.sleep(1)",
        "Instruction ignorée, car elle ne se termine pas : while 1:",
    ]


def test_a_syntax_error_costs_only_its_question(check):
    code, lines = check(PILE, py=PILE.source.replace("in texte:", "in texte"))
    assert (code, lines[3]) == (1, "OK Pile")
    assert lines[4].startswith("À REVOIR bien_parenthese : erreur de syntaxe")
    assert lines[4].endswith("for signe in texte")


def test_a_whole_program_in_a_script_or_a_notebook(check):
    assert check(MOYENNE, py=MOYENNE.source)[0] == 0
    wrong = MOYENNE.source.replace('"Admis" if', '"::error::Reçu" if')
    code, lines = check(MOYENNE, ipynb=answered_notebook(MOYENNE, wrong))
    assert code == 1
    assert lines[3:10] == [
        "À REVOIR programme",
        'exemple : programme("2", "12", "15")',
        "attendu : …",
        "Moyenne : 13.5",
        "Admis",
        "obtenu : Moyenne : 13.5",
        ":\\:error::Reçu",
    ]


def test_two_answers_or_a_damaged_notebook_are_pointed_out(check):
    _, lines = check(PILE, py=PILE.source, ipynb=answered_notebook(PILE))
    assert "Tu as répondu dans le script et dans le carnet : n'en garde qu'un." in lines
    code, lines = check(PILE, py=PILE.source, ipynb="<<<<<<< HEAD")
    assert code == 1
    assert lines[2].startswith("À REVOIR pile.ipynb est abîmé")
    assert "OK Pile" in lines
