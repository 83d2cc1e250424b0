import json

import pytest
from documents import code, ipynb, md
from support import ROOT, check_json, grader, question, write_course, write_files

from grader.course import Course
from grader.handout.script import script
from grader.intake import read_source
from grader.records import Submission

SCRIPT = (ROOT / "exercises/echelles/echelles.py").read_text("utf-8")
CELLS = json.loads((ROOT / "exercises/echelles/echelles.ipynb").read_bytes())["cells"]
AT = next(n for n, cell in enumerate(CELLS) if "(unites)" in "".join(cell["source"]))
BEFORE, SLOT, AFTER = CELLS[:AT], CELLS[AT], CELLS[AT + 1 :]
INVITATION = "Écris ta réponse ici, en gardant la ligne du dessus."
WORDS = "La taille en millimètres écrase l'âge"
FILLED = md(f"**Réponse (unites) :**\n\n{WORDS}")
FUNCTION = "def ramener_entre_0_et_1(t):\n    return [(x - min(t)) / (max(t) - min(t)) for x in t]"

IN_PLACE = {
    "in its cell": ipynb(*BEFORE, FILLED, *AFTER),
    "moved": ipynb(FILLED, *BEFORE, *AFTER),
    "copied": ipynb(*BEFORE, SLOT, *AFTER, FILLED),
    "twice": ipynb(*BEFORE, FILLED, FILLED, *AFTER),
    "raw": ipynb(*BEFORE, {**FILLED, "cell_type": "raw"}, *AFTER),
    "on the label's line": ipynb(*BEFORE, md(f"reponse (Unités): {WORDS}"), *AFTER),
    "comment": SCRIPT.replace(INVITATION, WORDS),
    "after the invitation": SCRIPT.replace(INVITATION, f"{INVITATION}\n#{WORDS}"),
}
ASTRAY = {
    "cell below": ipynb(*BEFORE, SLOT, md(WORDS), *AFTER),
    "cell above": ipynb(*BEFORE, md(WORDS), SLOT, *AFTER),
    "label erased": ipynb(*BEFORE, md(WORDS), *AFTER),
    "last cell": ipynb(*CELLS, md(WORDS)),
    "code cell": ipynb(*BEFORE, SLOT, code(WORDS), *AFTER),
    "turned into code": ipynb(*BEFORE, {**FILLED, "cell_type": "code"}, *AFTER),
    "string": SCRIPT.replace(INVITATION, f'\n"""\n{WORDS}\n"""'),
    "printed": SCRIPT.replace(INVITATION, f'\nprint("{WORDS}")'),
    "no hash": SCRIPT.replace(f"# {INVITATION}", WORDS),
    "at the end": f"{SCRIPT}\n# {WORDS}",
    "string at the end": f'{SCRIPT}\n"""\n{WORDS}\n"""\n',
    "own file": f"{FUNCTION}\n# {WORDS}",
    "in a function": SCRIPT + FUNCTION.replace("\n", f"\n    # {WORDS}\n"),
    "docstring": ipynb(*CELLS, code(FUNCTION.replace("\n", f'\n    """\n    {WORDS}"""\n'))),
}


@pytest.mark.parametrize("copy", IN_PLACE.values(), ids=IN_PLACE)
def test_an_answer_under_its_label(hand_in, copy):
    result = hand_in("echelles", copy)
    answer = question(result, "unites")
    assert (result.status, answer.status, answer.max_score) == ("review", "to_mark", 8)
    assert (answer.by_hand.text, answer.by_hand.is_unsure) == (WORDS, False)
    assert "Qui est le plus proche" in answer.by_hand.prompt and "c'est B" in answer.by_hand.notes


@pytest.mark.parametrize("copy", ASTRAY.values(), ids=ASTRAY)
def test_an_answer_astray_is_never_called_blank(hand_in, copy):
    result = hand_in("echelles", copy)
    answer = question(result, "unites").by_hand
    assert result.status == "review" and WORDS in answer.text and answer.is_unsure


def test_a_cell_of_comments_is_as_a_text_cell(hand_in):
    result = hand_in("echelles", ipynb(code("# B puis C"), *CELLS))
    assert question(result, "unites").by_hand.text == "B puis C"


@pytest.mark.parametrize(
    ("copy", "seen"),
    [
        (SCRIPT.replace("38 ans |", "38 ans | <--"), "<--"),
        (f"{SCRIPT}\n# B puis C\n", "B puis C"),
        (f"{SCRIPT}\n'B'\n", "B"),
        (f"{SCRIPT}\n{FUNCTION}  # B", "# B"),
        (f"# plutôt B\n{SCRIPT}", "plutôt B"),
        (f"{SCRIPT}\n{FUNCTION}\nunites = 'B'", "'B'"),
        (f"{SCRIPT}\n{FUNCTION}\nprint('B')", "'B'"),
    ],
    ids=["statement", "comment", "string", "after code", "first line", "variable", "printed"],
)
def test_a_few_words_apart_from_the_code_may_be_the_answer(hand_in, copy, seen):
    assert seen in question(hand_in("echelles", copy), "unites").by_hand.text


def test_striking_choices_out_is_an_answer(tmp_path, start_judge):
    text = "Le coût ?\n\n- constant\n- linéaire\n\n<!-- grader: written cout 2 -->\nLe premier."
    solution = code("def f(n):\n    return n\n# grader: secret\nassert f(2) == 2")
    course = write_course(tmp_path, essai={"solution.ipynb": ipynb(md(text), solution)})
    judge = start_judge(course, (), "auto")
    blank = script(Course(course).exercise("essai")).replace("pass", "return n")
    assert judge.grade("essai", blank).status == "graded"
    result = judge.grade("essai", blank.replace("# - linéaire\n", ""))
    assert (result.status, question(result, "cout").by_hand.text) == ("review", "- constant")


def test_a_line_of_the_statement_may_be_the_answer(hand_in):
    row = "| B | 1,85 m | 38 ans |"
    result = hand_in("echelles", ipynb(*BEFORE, SLOT, md(row), *AFTER))
    assert row in question(result, "unites").by_hand.text


BLANK = {
    "notebook": ipynb(md("Nom : Exemple Un"), *CELLS, code(f"{FUNCTION}  # À compléter.")),
    "cell removed": ipynb(*BEFORE, *AFTER, code(FUNCTION)),
    "script": SCRIPT.replace("def ramener_entre_0_et_1(valeurs):", f"# print(t)\n{FUNCTION}"),
    "signed": f"# Exemple Un\n{SCRIPT}\n{FUNCTION}",
}


@pytest.mark.parametrize("copy", BLANK.values(), ids=BLANK)
def test_a_blank_answer_needs_no_marking(hand_in, copy):
    result = hand_in("echelles", copy)
    assert (result.status, result.score) == ("graded", 12)
    assert question(result, "unites").status == "missing"


def test_a_criterion_shows_the_code_unless_there_is_none(short):
    code = "def rendu_glouton(s, p):\n    return [1] * s"
    criterion = question(short.grade("rendu_monnaie", f"x = 1\n{code}"), "lisibilite")
    assert (criterion.status, criterion.by_hand.text, criterion.lines) == ("to_mark", code, (2, 3))
    result = short.grade("rendu_monnaie", "# Réponse (optimal) : non")
    assert [q.status for q in result.questions] == ["missing", "missing", "to_mark"]


def test_from_the_copy_to_a_firm_mark(tmp_path):
    def hand_in(text):
        cells = *BEFORE, md(f"**Réponse (unites) :**\n{text}"), *AFTER, code(FUNCTION)
        files = {"un/echelles.ipynb": ipynb(*cells), "un/echelles.py": SCRIPT.encode()}
        write_files(tmp_path / "class", {**files, "deux/echelles.py": SCRIPT.encode()})

    def mark(*rows):
        if rows:
            write_files(
                out, {"overrides.csv": "\n".join(["student,exercise,question,points", *rows])}
            )
        options = "--out", out, "--junit", tmp_path / "junit.xml", "--jobs", 1
        [_, copy] = check_json(tmp_path / "class", *options)
        return copy["status"], copy["mark"], copy["questions"][0]["by_hand"]["to_mark"]

    out = tmp_path / "out"
    hand_in(f"<b>{WORDS}")
    assert mark() == ("review", None, True)
    pupils = "".join(p.read_text("utf-8") for p in out.rglob("*un*.html"))
    assert "&lt;b&gt;La taille" in pupils and "décide presque seul" not in pupils
    assert "?/8" in pupils
    assert "décide presque seul" in (out / "index.html").read_text("utf-8")
    assert "La taille" in (tmp_path / "junit.xml").read_text("utf-8")
    assert mark("un,echelles,,ok") == ("review", None, True)
    assert mark("un,echelles,unites,0") == ("graded", 12, False)
    assert mark("un,echelles,unites,5.5") == ("graded", 17.5, False)
    assert "instead of" not in "".join(p.read_text("utf-8") for p in out.rglob("*un*.html"))
    hand_in("Autre chose")
    assert mark() == ("review", None, True)


def test_a_document_beside_a_blank_answer_is_for_the_teacher_to_read(tmp_path):
    files = {"un/echelles.py": FUNCTION, "un/reponses.txt": WORDS, "deux/echelles.py": FUNCTION}
    firm, doubted = check_json(write_files(tmp_path, files), "--jobs", 1)
    assert (firm["status"], doubted["status"]) == ("graded", "review")
    assert "reponses.txt" in doubted["review"][0]


def test_the_list_names_it():
    assert "8  unites (marked by hand)" in grader("list", "echelles").stdout


COST = """
    # grader: written cout 2 Quel est le coût de la fonction ?
    # Il est constant.

    def f(n):
        return 2 * n

    # grader: secret
    assert f(2) == 4
    assert f(3) == 6
    """


@pytest.fixture(scope="module")
def cost(tmp_path_factory, start_judge, sandbox):
    """Grades a right `f`, below a label with some lines around it."""
    course = write_course(tmp_path_factory.mktemp("cost"), essai={"solution.py": COST})
    judge = start_judge(course, (), sandbox)

    def grade(below, above="", body="2 * n"):
        head = f"# Quel est le coût de la fonction ?\n{above}# Réponse (cout) :\n{below}"
        source = read_source("copy", f"{head}\n\n\ndef f(n):\n    return {body}\n".encode())
        return judge.grading.grade([Submission("sample", "essai", source)])[0]

    return grade


@pytest.mark.parametrize("kept", ["", f"# {INVITATION}\n", f"\n# {INVITATION}\n"])
@pytest.mark.parametrize(
    "line", ["constant", "O(1)", 'cout = "O(1)"', 'print("constant")', "print(f(6))\n# non"]
)
def test_a_short_answer_is_never_called_blank(cost, kept, line):
    result = cost(kept + line)
    assert result.status == "review"
    assert question(result, "cout").by_hand.text == line.replace("# ", "")


@pytest.mark.parametrize("above", ["# O(1)\n", "# O(1)\n\n", "O(1)\n"])
def test_the_answer_may_stand_above_its_label(cost, above):
    assert question(cost(f"# {INVITATION}", above), "cout").by_hand.text == "O(1)"


@pytest.mark.parametrize("line", ["1", "print(1)", "cout = 1"])
def test_code_in_the_label_s_place_may_be_the_answer(hand_in, line):
    result = hand_in("echelles", ipynb(*BEFORE, code(line), *AFTER))
    assert question(result, "unites").by_hand.text == line


def test_a_removed_invitation_is_no_firm_blank(cost):
    answer = question(cost(""), "cout")
    assert answer.status == "to_mark" and answer.by_hand.is_unsure


def test_what_a_question_of_code_uses_is_no_written_answer(cost):
    helpers = "import math\nK = 2\ndef aide(n):\n    return K * n"
    result = cost(f"# {INVITATION}\n\n{helpers}", body="aide(n)")
    assert (result.status, result.score) == ("graded", 18)
