"""The notebook handouts, read by nbformat and run by a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient
from pupils import answered_notebook
from support import ROOT, check_json, write_files

from grader.course import Course
from grader.handout.generate import pupil_files
from grader.handout.notebook import notebook

COURSE = Course(ROOT)


@pytest.mark.parametrize("name", COURSE.names)
def test_valid_with_a_heading_for_each_question(name):
    exercise = COURSE.exercise(name)
    document = nbformat.reads(notebook(exercise), nbformat.NO_CONVERT)
    nbformat.validate(document)
    headings = [cell.source.split("\n")[0] for cell in document.cells]
    assert [heading for heading in headings if heading.startswith("## Question")] == [
        f"## Question {number} : `{question.name}`"
        for number, question in enumerate(exercise.questions, 1)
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
    assert (printed.count("À FAIRE"), printed.count("OK  ")) == (5, 0)

    outputs, printed = outputs_of(document)
    assert (printed.count("À FAIRE"), printed.count("OK  ")) == (0, 5)
    assert any("image/png" in output.get("data", {}) for output in outputs)
    nbformat.write(document, folder / "rendu.ipynb")
    assert [copy["score"] for copy in check_json(folder / "rendu.ipynb", "--jobs", 1)] == [20]
