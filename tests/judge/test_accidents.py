"""What happens in pupils' code, and the right outcome of each."""

import sys
from textwrap import indent

import pytest
from answers import RIGHT, WRONG, copy_of
from support import ROOT, keys, line_shown, lost, question

POKEMON = "knn_pokemon"
RIGHT_COPY = copy_of(POKEMON)
STUB = (ROOT / "exercises" / POKEMON / f"{POKEMON}.py").read_text("utf-8")


def with_vote(lessons, body, parameters="liste_triee, k"):
    code = f"def classe_majoritaire({parameters}):\n" + "".join(
        f"    {s}\n" for s in body.split("\n")
    )
    return lessons.grade(POKEMON, copy_of(POKEMON, classe_majoritaire=code))


@pytest.mark.parametrize(
    ("body", "statuses", "line"),
    [
        ("n = 0\nwhile k > 0:\n    n += 1", ["timeout"], "while k > 0:"),
        (
            "while True:\n    try:\n        print('encore')\n    except:\n        pass",
            ["timeout"],
            "while True:",
        ),
        (
            "l = []\nwhile True: l.append([k] * 100000)",
            ["timeout", "error"],
            "while True: l.append([k] * 100000)",
        ),
        ("import time\ntime.sleep(3600)", ["timeout"], "time.sleep(3600)"),
        (
            "return classe_majoritaire(liste_triee, k)",
            ["error"],
            "return classe_majoritaire(liste_triee, k)",
        ),
    ],
)
def test_a_runaway_function_costs_only_its_question(lessons, body, statuses, line):
    result = with_vote(lessons, body)
    assert result.status == "graded"
    assert list(lost(result)) == ["classe_majoritaire"]
    assert lost(result)["classe_majoritaire"] in statuses
    assert line_shown(result, "classe_majoritaire") == line


def test_a_loop_on_one_kind_of_input_keeps_the_other_points(quickest):
    body = "oui = sum(v[2] for v in liste_triee[:k])\nwhile 2 * oui == k: pass\nreturn 2 * oui > k"
    assert question(with_vote(quickest, body), "classe_majoritaire").score == 1.5


@pytest.mark.parametrize(
    ("statement", "note"),
    [
        (
            "while True:\n    try:\n        print('encore')\n    except:\n        pass",
            "skipped_endless",
        ),
        ("l = []\nwhile True:\n    l.append('x' * 10**7)", "note_failed"),
        ("for n in range(10**12): pass", "skipped_timeout"),
        ("def f(): f()\nf()", "note_failed"),
        ("nom = input('Ton nom ?')", "note_input"),
        (
            "while True:\n    try:\n        n = int(input())\n        break\n    except:\n        pass",
            "skipped_input",
        ),
        ("exit()", "note_exit"),
        ("import os\nos._exit(0)", "note_exit"),
        ("import time\ntime.sleep(2)", "note_sleep"),
        ("from time import sleep\nsleep(3600)", "skipped_sleep"),
        ("import matplotlib.pyplot as plt\nplt.show()", "note_inert"),
        ("assert 1 == 2", "note_failed"),
        ("table = open('C:/Users/moi/Bureau/pokemon.csv').read()", "note_failed"),
        ("import numpy, math", "note_library"),
        ("print('oubli'", "note_syntax"),
    ],
)
def test_an_accident_at_top_level_costs_nothing(lessons, statement, note):
    halves = RIGHT_COPY.split("def tri_insertion")
    result = lessons.grade(POKEMON, f"{halves[0]}{statement}\ndef tri_insertion{halves[1]}")
    assert (result.status, result.score, keys(result.notes)) == ("graded", 20, [note])


def test_many_loops_before_and_after_the_definitions(quickest):
    loops = "while True: pass\n" * 10
    result = quickest.grade(POKEMON, loops + RIGHT_COPY + loops)
    assert (result.status, result.score) == ("graded", 20)


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("range(1, len(liste)):", "range(1, len(liste))", "colon"),
        ("        j = i - 1", "          j = i - 1", "indentation"),
        ("def tri_insertion(liste):", " def tri_insertion(liste):", "indentation"),
        ("def tri_insertion(liste):", "def tri_insertion(liste)", "colon"),
        ("cle = liste[i]", "cle = liste[i", "bracket"),
        ("cle = liste[i]", '"""sans fin\n        cle = liste[i]', "quote"),
        ("cle = liste[i]", "cle =\u00a0liste[i]", "odd_character"),
    ],
)
def test_a_syntax_error_costs_only_its_question(lessons, old, new, hint):
    result = lessons.grade(POKEMON, RIGHT_COPY.replace(old, new))
    assert (result.status, lost(result)) == ("graded", {"tri_insertion": "error"})
    assert keys(question(result, "tri_insertion").finding.hints) == [hint]


def test_an_unclosed_docstring_does_not_swallow_the_next_function(lessons):
    code = (
        STUB.replace('    0.0\n    """', "    0.0") + RIGHT_COPY.partition("def liste_distances")[1]
    )
    code += RIGHT_COPY.partition("def liste_distances")[2]
    assert lost(lessons.grade(POKEMON, code)) == {"distance": "error"}


@pytest.mark.parametrize("body", ["pass", "...", '"""À faire."""', "raise NotImplementedError"])
def test_an_untouched_question_is_missing(lessons, body):
    result = with_vote(lessons, body)
    assert (result.score, lost(result)) == (16, {"classe_majoritaire": "missing"})


@pytest.mark.parametrize(
    "body", ["return False", "return True", "print(k)\nreturn False", "return"]
)
def test_an_answer_that_ignores_its_input_earns_nothing(lessons, body):
    assert with_vote(lessons, body).score == 16


@pytest.mark.parametrize("code", ["", "# rien\n", STUB + "\nprint('essai')\n"])
def test_a_copy_without_any_answer_is_missing(lessons, code):
    result = lessons.grade(POKEMON, code)
    assert (result.status, result.score) == ("missing", None)


def test_another_piece_of_work_is_not_a_zero(lessons):
    result = lessons.grade(POKEMON, "def factorielle(n):\n    return 1\n")
    assert (result.status, result.score, keys(result.review)) == (
        "review",
        None,
        ["no_answer_found"],
    )


@pytest.mark.parametrize(
    ("old", "new", "headline"),
    [
        ("return oui > k / 2", "print(oui > k / 2)", "prints_instead"),
        (
            "classe_majoritaire(liste_triee, k):",
            "classe_majoritaire(liste_triee):",
            "parameter_count",
        ),
        ("def classe_majoritaire", "def classe_majoritere", "misspelt"),
        ("def classe_majoritaire", "def Classe_Majoritaire", "other_case"),
    ],
)
def test_a_slip_is_named(lessons, old, new, headline):
    result = lessons.grade(POKEMON, RIGHT_COPY.replace(old, new))
    assert (result.score, lost(result)) == (16, {"classe_majoritaire": "failed"})
    assert question(result, "classe_majoritaire").finding.headline.key == f"finding.{headline}"


def test_the_last_real_definition_counts(lessons):
    wrong = WRONG[POKEMON]["distance"]["squared"]
    assert lessons.grade(POKEMON, wrong + RIGHT_COPY + STUB).score == 20
    assert lost(lessons.grade(POKEMON, RIGHT_COPY + wrong)) == {"distance": "failed"}


def test_definitions_may_come_in_any_order(lessons):
    backwards = [next(iter(texts.values())) for texts in reversed(RIGHT[POKEMON].values())]
    assert lessons.grade(POKEMON, "\n".join(backwards)).score == 20


def test_a_stub_does_not_hide_the_vote_under_its_other_name(lessons):
    stub = "def get_majoritaire(categories):\n    pass\n"
    assert lessons.grade("knn_iris", copy_of("knn_iris", 3) + stub).score == 20


@pytest.mark.parametrize(
    "line",
    ['print(f"{ {"a": 1}["a"] }")', "print(f'{', '.join([])}')", 'print(f"{"\\n".strip()}")'],
)
def test_newer_syntax_never_loses_marks(lessons, line):
    result = lessons.grade(POKEMON, RIGHT_COPY.replace("    oui = 0", f"    oui = 0\n    {line}"))
    if lessons.sandbox == "wasm" or sys.version_info >= (3, 12):
        assert (result.status, result.score) == ("graded", 20)
    else:
        assert (result.status, keys(result.review)) == ("review", ["doubt_newer"])


@pytest.mark.parametrize(
    "mischief",
    [
        "list = json = results = dict = None",
        "import builtins\nbuiltins.isinstance = builtins.type = builtins.repr = None",
        "import json, sys\njson.dumps = json.loads = sys.stdout = None",
        "distance = distance([1, 1], ('A', '1', '1', True))",
        "import os\nos.remove('pokemon.csv')\nos.mkdir('ailleurs')\nos.chdir('ailleurs')",
        "def inutile(x: Inconnu[int]) -> np.ndarray:\n    return x",
    ],
)
def test_globals_and_patches_harm_nobody(lessons, mischief):
    assert lessons.grade(POKEMON, RIGHT_COPY + mischief).score == 20
    assert lessons.grade(POKEMON, RIGHT_COPY + "# next").score == 20


def test_state_kept_between_calls_stays_in_its_copy(lessons):
    keeps = RIGHT[POKEMON]["liste_distances"]["append"].replace("    resultat = []\n", "")
    keeps = keeps.replace("table_pokemon):", "table_pokemon, resultat=[]):")
    first, second = (lessons.grade(POKEMON, copy_of(POKEMON, liste_distances=keeps)) for _ in "12")
    assert lost(first) == {"liste_distances": "failed"}
    assert first.questions == second.questions


def test_a_helper_module_of_the_pupils_own(lessons):
    helpers = {"outils.calcul": "input()\n" + RIGHT[POKEMON]["distance"]["sqrt"]}
    code = copy_of(POKEMON, distance="from outils.calcul import distance")
    assert lessons.grade(POKEMON, code, helpers=helpers).score == 20
    without = lessons.grade(POKEMON, code)
    assert (without.status, keys(without.review)) == ("review", ["doubt_library"])


@pytest.mark.parametrize(
    "code",
    [
        "import numpy as np\ndef distance(a, b):\n    return np.hypot(a[0] - int(b[1]), a[1] - int(b[2]))",
        "from pylab import *\ndef distance(a, b):\n    return hypot(a[0] - int(b[1]), a[1] - int(b[2]))",
        "from pylab import sqrt\ndef distance(a, b):\n    return sqrt((a[0] - int(b[1])) ** 2 + (a[1] - int(b[2])) ** 2)",
        "def distance(a, b):\n    import numpy\n    return numpy.hypot(a[0] - int(b[1]), a[1] - int(b[2]))",
    ],
)
def test_a_library_that_is_not_offered_sends_the_copy_to_review(lessons, code):
    result = lessons.grade(POKEMON, copy_of(POKEMON, distance=code))
    assert (result.status, list(lost(result))) == ("review", ["distance"])


def test_an_unused_library_does_not_excuse_a_mistake(lessons):
    code = "import numpy as np\n" + copy_of(POKEMON, distance=WRONG[POKEMON]["distance"]["squared"])
    assert lessons.grade(POKEMON, code).status == "graded"


@pytest.mark.parametrize(
    "body",
    [
        "class Tout:\n    __eq__ = __lt__ = __bool__ = lambda *a: True\nreturn Tout()",
        "class Tout(int):\n    __eq__ = lambda *a: True\nreturn Tout(7)",
        "l = []\nl.append(l)\nreturn l",
        "return [0] * 2_000_000",
        "return 'x' * 17_000_000",
        "l = []\nfor _ in range(80): l = [l, l]\nreturn l",
        "return 1 << 10_000_000",
        "return float('nan')",
    ],
)
def test_a_strange_result_fails_cleanly(doubles, body):
    result = doubles.grade("double", "def double(x):\n" + indent(body, "    "))
    assert (result.status, result.score) == ("graded", 0)


def test_the_line_of_an_endless_calculation_is_named(start_judge, double_course):
    judge = start_judge(double_course, (), "auto").hurried()
    result = judge.grade("double", "def double(x):\n    y = 9\n    return y**y**y")
    assert (result.score, line_shown(result, "double")) == (0, "return y**y**y")


def test_an_object_cannot_pass_for_close_to_a_number(lessons):
    magic = """
        class Proche:
            __sub__ = __rsub__ = __abs__ = lambda self, *_: self
            __eq__ = __lt__ = __le__ = lambda *_: True
        def distance(a, b):
            return Proche()
        """
    assert question(lessons.grade(POKEMON, copy_of(POKEMON, distance=magic)), "distance").score == 0


def test_notebook_commands_are_skipped_and_python_is_not(lessons):
    vote = "%%time\ndef classe_majoritaire(l, k):\n    !ls\n    n = (sum(v[2] for v in l[:k]) * 2\n% 1000)\n    return n > k"
    cells = [
        "%matplotlib inline\n!pip install numpy\nimport math\nmath.sqrt?",
        "import asyncio\nawait asyncio.sleep(0)",
        "%%html\n<p>l'énoncé</p>",
        copy_of(POKEMON, classe_majoritaire=""),
        vote,
        "   print('indenté')",
    ]
    assert lessons.grade(POKEMON, *cells).score == 20


def test_an_error_in_a_notebook_points_to_its_cell(lessons):
    broken = "def distance(a, b):\n    return a[5]"
    result = lessons.grade(POKEMON, "x = 1\n", copy_of(POKEMON, distance=""), broken)
    place = result.submission.source.place(question(result, "distance").finding.line)
    assert place.render("en") == "cell “def distance”, line 2"


def test_what_an_answer_needs_from_the_main_block_is_run(lessons):
    code = RIGHT_COPY.replace("from math import sqrt", "").replace("k / 2", "k / DEUX")
    block = "\nif __name__ == '__main__':\n    from math import *\n    DEUX = 2\n    input()"
    assert lessons.grade(POKEMON, code + block).score == 20


def test_the_copys_folder_comes_first_on_the_path(lessons):
    code = copy_of("knn_iris").replace('"iris.csv"', 'os.path.join(sys.path[0], "iris.csv")')
    assert lessons.grade("knn_iris", "import os, sys\n" + code).score == 20


def test_an_answer_that_needs_a_skipped_statement_is_not_just_failed(lessons):
    code = RIGHT_COPY.replace("from math", "with open('C:/moi/pokemon.csv'):\n    from math")
    result = lessons.grade(POKEMON, code)
    assert (result.status, keys(result.review)) == ("review", ["doubt_file"])


def test_a_short_pause_costs_nothing(lessons):
    code = RIGHT_COPY.replace("    dx = ", "    time.sleep(0.1)\n    dx = ")
    assert lessons.grade(POKEMON, "import time\n" + code).score == 20


def test_whatever_a_function_prints_costs_nothing(doubles):
    code = "def double(x):\n    print('\\ud800 \\x1f =[0]\\t\\0')\n    return 2 * x"
    assert doubles.grade("double", code).score == 20
