"""What each format says pupils may see, read without running anything."""

import ast
from textwrap import dedent

import pytest
from documents import code, ipynb, md
from support import write_files

from grader.authoring.imports.assertions import with_asserts
from grader.authoring.imports.bank import entries
from grader.authoring.imports.material import Role
from grader.authoring.imports.reading import read_material
from grader.course.asserts import is_a_test
from grader.messages import GraderError

DOUBLE = "def double(x):\n    return 2 * x"


def raw(text):
    return {**md(text), "cell_type": "raw"}


def material(folder, files):
    write_files(folder, files)
    paths = [folder / name for name in files]
    statement = next((path for path in paths[1:] if path.suffix == ".md"), None)
    return read_material(paths[0], statement, None)


def texts(found, role):
    return [piece.text.strip() for piece in found.pieces if piece.role is role]


def refusal(folder, files):
    with pytest.raises(GraderError) as caught:
        material(folder, files)
    return str(caught.value)


def test_mere_code_is_no_document(tmp_path):
    assert material(tmp_path, {"c.py": DOUBLE}) is None
    assert material(tmp_path, {"c.ipynb": ipynb(code(DOUBLE))}) is None


@pytest.mark.parametrize(
    "line",
    ["**Réponse :** deux", "### Correction", "> *Solution 2* :", "<summary>Voir la solution"],
)
def test_a_text_that_announces_an_answer_is_kept_back(tmp_path, line):
    found = material(tmp_path, {"c.ipynb": ipynb(md(f"Combien ?\n{line}\nDeux."), code(DOUBLE))})
    assert found.texts[0].text == f"Combien ?\n<!-- grader: secret -->\n{line}\nDeux."
    files = {"c.py": DOUBLE, "e.md": f"Combien ?\n{line}\nDeux."}
    assert "e.md, line 2: an answer seems to start here" in refusal(tmp_path, files)


def test_a_heading_may_announce_the_next_cell(tmp_path):
    cells = md("# Corrigé"), md("Les solutions sont entières."), md("**Réponse :**"), md("Deux.")
    found = material(tmp_path, {"c.ipynb": ipynb(*cells, md("## Suite"), code(DOUBLE))})
    assert ["secret" in piece.text for piece in found.texts] == [False, False, True, True, False]


def test_a_tag_keeps_a_cell_from_pupils(tmp_path):
    cells = [
        md("Combien ?", metadata={"solution2": "hidden", "solution2_first": True}),
        md("Deux.", metadata={"solution2": "hidden"}),
        code(DOUBLE, metadata={"tags": ["solution"]}),
        code("assert double(1) == 2", metadata={"tags": ["remove-cell"]}),
    ]
    found = material(tmp_path, {"c.ipynb": ipynb(*cells)})
    assert texts(found, Role.TEXT) == ["Combien ?", "<!-- grader: secret -->\nDeux."]
    assert texts(found, Role.OWN) == [DOUBLE]
    assert texts(found, Role.SECRET) == ["assert double(1) == 2"]


def test_figures_come_along_from_anywhere(tmp_path):
    write_files(tmp_path, {"img/a b.png": b"A", "tp/b.png": b"B"})
    text = "![a](../img/a%20b.png) <img src='b.png'> ![c](c.png) ![d](https://example.org/d.png)"
    found = material(tmp_path / "tp", {"c.py": DOUBLE, "e.md": text})
    assert found.figures == {"figures/1.png": b"A", "b.png": b"B"}
    assert found.texts[0].text.startswith("![a](figures/1.png) <img src='b.png'> *[c.png]* ![d](")
    assert [notice.key for notice in found.notices] == ["imports.no_figure"]


@pytest.mark.parametrize(
    "body",
    [
        "### BEGIN SOLUTION\nx = 1",
        "x = 1\n### END SOLUTION",
        "# BEGIN SOLUTION\n# BEGIN SOLUTION\n# END SOLUTION",
        "### BEGIN HIDDEN TESTS\nassert x\n### END SOLUTION",
    ],
)
def test_an_unpaired_mark_stops(tmp_path, body):
    said = refusal(tmp_path, {"c.ipynb": ipynb(md("Titre"), code(body))})
    assert "c.ipynb, cell 2" in said and "no matching mark" in said


def test_otter_marks_make_the_starter_and_the_tests(tmp_path):
    answer = """
        def aire(r):
            pi = 3 # SOLUTION
            r = abs(r) # SOLUTION NO PROMPT
            # BEGIN SOLUTION NO PROMPT
            r = r * r
            # END SOLUTION
            ''' # BEGIN PROMPT
            r = ...
            ''' # END PROMPT
            return pi * r # SOLUTION
    """
    output = {"output_type": "execute_result", "data": {"text/plain": ["12"]}}
    cells = [
        raw("# BEGIN QUESTION\nname: q1\npoints:\n  - 1\n  - 2.5"),
        *(raw("# BEGIN SOLUTION"), code(answer), raw("# END SOLUTION"), raw("# BEGIN TESTS")),
        code("aire(2)", outputs=[output]),
        code("# HIDDEN\ndef test_zero(aire):\n    assert aire(0) == 0\ntest_zero(aire) # IGNORE"),
        *(raw("# END TESTS"), raw("# END QUESTION"), code("## Ignore ##\nbrouillon = 1")),
    ]
    found = material(tmp_path, {"c.ipynb": ipynb(*cells)})
    assert texts(found, Role.ASIDE) == ["def aire(r):\n    pi = ...\n    r = ...\n    ..."]
    assert texts(found, Role.SHOWN) == ["assert aire(2) == 12"]
    assert texts(found, Role.SECRET) == ["def test_7_2():\n    assert aire(0) == 0"]
    assert [piece.points for piece in found.pieces if piece.role is Role.ANSWER] == [3.5]
    assert "END QUESTION" in refusal(tmp_path, {"c.ipynb": ipynb(*cells[:-3], cells[-2])})


@pytest.mark.parametrize(
    ("test", "holds_for", "fails_for"),
    [
        ("assert_equal(x,\n    1)", 1, 2),
        ("assert_almost_equal(x, 1, places=2)", 1.001, 1.1),
        ("assert_raises(ValueError, int, x)", "a", "1"),
        ("if x:\n    raise AssertionError('non')", 0, 1),
    ],
)
def test_other_ways_to_assert(test, holds_for, fails_for):
    rewritten = with_asserts(f"from nose.tools import *\n{test}")
    assert is_a_test(ast.parse(rewritten))
    exec(rewritten, {"x": holds_for})
    with pytest.raises(AssertionError):
        exec(rewritten, {"x": fails_for})


def test_slips_of_typing(tmp_path):
    hidden = "# BEGIN\xa0HIDDEN\xa0TESTS\nassert double(1)\n# END  HIDDEN TESTS"
    text = "```\n>>> double('a')\n\u2018aa\u2019\n```"
    found = material(tmp_path, {"c.ipynb": ipynb(md(text), code(DOUBLE), code(hidden))})
    assert texts(found, Role.SECRET) == ["assert double(1)"] and "\n'aa'\n" in found.texts[0].text
    assert "e.md is empty" in refusal(tmp_path, {"c.py": DOUBLE, "e.md": ""})


def test_a_mistyped_section_stops(tmp_path):
    text = f"# --- PMT:corr --- #\n{DOUBLE}\n# --- PMT:tests --- #\n# --- PMT:secret --- #\n"
    assert "c.py, line 5: “secret” is not a section" in refusal(tmp_path, {"c.py": text})
    text = text.replace("# --- PMT:secret --- #", "# -- PMT:secrets --")
    assert "c.py, line 5" in refusal(tmp_path, {"c.py": text})


def test_the_statement_may_hold_the_starter_and_the_data(tmp_path):
    statement = """
        ```python linenums='1'
        TAUX = 2
        def double(x):
            return ... * x
        ```
        ```python
        inutile = 1
        ```
    """
    found = material(tmp_path, {"c.py": DOUBLE, "e.md": dedent(statement)})
    assert "return ... * x" in found.starters[0].text
    assert texts(found, Role.SHOWN) == ["TAUX = 2"]


def test_a_bank_pairs_files_by_their_names(tmp_path):
    names = """01/correction.py 01/enonce.md 01/sujet.py tri.py tri_corrigé.py tri.md test_tri.py
        notes_eleves.py outils.py TP1.ipynb TP1-correction.ipynb .ipynb_checkpoints/a.ipynb lisez-moi.md"""
    write_files(tmp_path, dict.fromkeys(names.split(), "import outils"))
    found = {
        entry.name: [
            p and p.name for p in (entry.path, entry.statement, entry.starter, entry.tests)
        ]
        for entry in entries(tmp_path, "nsi", tmp_path / "cours")
    }
    assert found == {
        "nsi_01": ["correction.py", "enonce.md", "sujet.py", None],
        "nsi_notes": ["notes_eleves.py", None, None, None],
        "nsi_tp_1": ["TP1-correction.ipynb", None, None, None],
        "nsi_tri": ["tri_corrigé.py", "tri.md", "tri.py", "test_tri.py"],
    }
