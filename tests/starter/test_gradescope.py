"""The autograder zip, in a folder laid out as Gradescope's is."""

import json
import os
import subprocess
import sys
import sysconfig
from functools import partial
from importlib.metadata import version
from zipfile import ZipFile

import pytest
from pupils import answered_notebook
from support import DOUBLE, ROOT, grader, write_course, write_files

from grader.course import Course
from grader.messages import GraderError
from grader.sandbox.wasm.component import ensure_component
from grader.starter.gradescope import write_autograder


@pytest.mark.skipif(os.name == "nt", reason="the scripts run in a POSIX shell")
def test_setup_then_submissions(tmp_path):
    exercise = Course(ROOT).exercise("knn_reglages")
    grader("gradescope", exercise.name, "--out", tmp_path / "a.zip", "--lang", "fr", check=True)
    with ZipFile(tmp_path / "a.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        archive.extractall(tmp_path / "source")
    assert os.listdir(tmp_path / "source/course/solutions") == [exercise.name]
    (tmp_path / "results").mkdir()

    # With the same tools as here, the sandbox in the user's cache is the one that setup.sh wants.
    pins = "".join(f"{name}=={version(name)}\n" for name in ("wasmtime", "componentize-py"))
    environment = {
        **os.environ,
        "AUTOGRADER": str(tmp_path),
        "GRADER_CACHE": str(ensure_component(lambda: None).parent),
        "UV_CONSTRAINT": str(write_files(tmp_path, {"pins.txt": pins}) / "pins.txt"),
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
    }
    subprocess.run(["bash", "source/setup.sh"], cwd=tmp_path, env=environment, check=True)

    # A submission runs under another host name, and must not build the sandbox again.
    [packages] = tmp_path.glob("source/venv/lib/*/site-packages")
    write_files(packages, {"host.pth": "import platform; platform.node = lambda: 'another'"})
    wrong = exercise.source.replace("sorted(valeurs_de_k)", "valeurs_de_k")
    write_files(tmp_path, {"submission/rendu.ipynb": answered_notebook(exercise, wrong)})
    done = subprocess.run(
        ["bash", "source/run_autograder"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    results = json.loads((tmp_path / "results/results.json").read_bytes())
    assert [test["status"] for test in results["tests"]] == ["passed"] * 3 + ["failed"]
    assert 15 <= results["score"] < 20


@pytest.mark.skipif(os.name == "nt", reason="the scripts run in a POSIX shell")
def test_setup_accepts_a_notebook_with_a_written_question_only_if_it_passes(tmp_path):
    course = Course(ROOT)
    write_autograder(tmp_path / "a.zip", course, course.exercise("echelles"), "en")
    with ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path)
    (tmp_path / "venv").symlink_to(sys.prefix)
    ending = (tmp_path / "setup.sh").read_text().partition("./*.whl\n")[2]
    environment = {**os.environ, "GRADER_CACHE": str(ensure_component(lambda: None).parent)}
    finish = partial(subprocess.call, ["bash", "-ec", ending], cwd=tmp_path, env=environment)
    assert finish() == 0
    (tmp_path / "reference.py").write_text("x = 1")
    assert finish() == 1


def test_only_an_earlier_autograder_is_replaced(tmp_path):
    course = Course(write_course(tmp_path, double=DOUBLE))
    for _ in range(2):
        write_autograder(tmp_path / "a.zip", course, course.exercise("double"), "en")
    with ZipFile(tmp_path / "copies.zip", "w") as archive:
        archive.writestr("copy.py", "")
    with pytest.raises(GraderError, match="did not write it"):
        write_autograder(tmp_path / "copies.zip", course, course.exercise("double"), "en")
    with ZipFile(tmp_path / "copies.zip") as archive:
        assert archive.namelist() == ["copy.py"]


def test_an_exercise_with_a_library_is_refused_at_once(tmp_path):
    solution = DOUBLE["solution.py"] + "# grader: library numpy\n"
    course = Course(write_course(tmp_path, double={**DOUBLE, "solution.py": solution}))
    with pytest.raises(GraderError, match="numpy"):
        write_autograder(tmp_path / "a.zip", course, course.exercise("double"), "en")
