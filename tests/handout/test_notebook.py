"""The notebook handouts, read by nbformat and run by a real kernel."""

import nbformat
import pytest
from documents import code, handout, ipynb, md, sources
from nbclient import NotebookClient
from pupils import answered_notebook
from support import ROOT, check_json, write_files

from grader.course import Course
from grader.handout.generate import pupil_files
from grader.handout.notebook import notebook
from grader.handout.stub import as_shown

COURSE = Course(ROOT)


@pytest.mark.parametrize("name", COURSE.names)
def test_valid_with_a_heading_for_each_question(name):
    exercise = COURSE.exercise(name)
    document = nbformat.reads(notebook(exercise), nbformat.NO_CONVERT)
    nbformat.validate(document)
    if exercise.prose:
        assert {as_shown(p) for p in exercise.prose} - {""} <= {c.source for c in document.cells}
        return
    headings = [cell.source.split("\n")[0] for cell in document.cells]
    assert [heading for heading in headings if heading.startswith("## Question")] == [
        f"## Question {number} : `{question.name}`"
        for number, question in enumerate(exercise.questions, 1)
    ]


def test_a_lone_notebook_checks_what_it_can_and_shows_the_rest(tmp_path, capsys):
    examples = md(">>> t = [1]\n>>> f(t)\n2\n>>> f([0.1])\n0.2\n>>> f([])\n0\n>>> f([2, 5])\n14")
    document = ipynb(examples, code("def f(t):\n    return 2 * sum(t)"))
    *_, call = sources(handout(tmp_path, {"solution.ipynb": document})["essai.ipynb"])
    exec(f"t = 'mine'\ndef f(t):\n    return 2 * t[0]\n{call}\nprint(t)", {})
    assert capsys.readouterr().out.splitlines() == [
        "OK f(t) -> 2",
        "0.2",
        "À REVOIR f([]) -> IndexError('list index out of range')",
        "À REVOIR f([2, 5]) -> 4",
        "mine",
    ]


def outputs_of(document):
    outputs = [output for cell in document.cells for output in cell.get("outputs", [])]
    return outputs, "".join(output.get("text", "") for output in outputs)


def test_a_lesson_runs_untouched_and_filled_in(tmp_path, monkeypatch):
    """In one kernel, as for a pupil."""
    monkeypatch.delenv("MPLBACKEND", raising=False)
    exercise = COURSE.exercise("knn_pokemon")
    folder = write_files(tmp_path, pupil_files([exercise])) / exercise.name
    untouched = nbformat.reads(notebook(exercise), 4)
    document = nbformat.reads(answered_notebook(exercise), 4)
    both = nbformat.from_dict(untouched)
    both.cells = [*untouched.cells, *document.cells]
    NotebookClient(both, timeout=120, resources={"metadata": {"path": folder}}).execute()

    _, printed = outputs_of(untouched)
    assert (printed.count("À FAIRE"), printed.count("OK ")) == (8, 0)

    outputs, printed = outputs_of(document)
    assert (printed.count("À FAIRE"), printed.count("OK ")) == (0, 8)
    assert any("image/png" in output.get("data", {}) for output in outputs)
    nbformat.write(document, folder / "rendu.ipynb")
    assert [copy["score"] for copy in check_json(folder / "rendu.ipynb", "--jobs", 1)] == [20]
