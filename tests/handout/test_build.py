"""`grader build` and `grader handout`."""

import pytest
from support import DOUBLE, ROOT, check_json, grader, write_course, write_files

from grader.course import Course
from grader.handout.generate import outdated, pupil_files
from grader.handout.publish import publish
from grader.messages import GraderError

ANSWER = "def double(x):\n    return x + x\n"


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "cours", double=DOUBLE)


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*") if p.is_file()
    }


def hand_out(root, folder, *names):
    publish(folder, pupil_files(Course(root).exercises(*names)), Course(root))


def reword(course):
    path = course / "solutions/double/solution.py"
    path.write_bytes(path.read_bytes().replace(b"Renvoie", b"Calcule"))


def test_the_committed_exercises_are_current():
    assert outdated(ROOT / "exercises", pupil_files(Course(ROOT).exercises())) == []


def test_build_refreshes_an_unedited_stub_and_keeps_an_edited_one(course):
    grader("build", cwd=course, check=True)
    script, notebook = (course / f"exercises/double/double.{kind}" for kind in ("py", "ipynb"))
    script.write_text(ANSWER)
    notebook.write_bytes(notebook.read_bytes().replace(b"\n", b"\r\n"))  # As git may check it out.
    reword(course)
    done = grader("build", cwd=course, check=True)
    assert script.read_text() == ANSWER
    assert f"Kept {script}" in done.stdout
    assert b"Calcule" in notebook.read_bytes()


def test_handouts_are_reproducible_and_hold_no_answer(tmp_path):
    for seed, lang in (("1", "fr"), ("2", "en")):
        arguments = (tmp_path / seed, "--github", "--gitlab", "--lang", lang)
        grader("handout", *arguments, env={"PYTHONHASHSEED": seed}, check=True)
    files = contents(tmp_path / "1")
    assert files == contents(tmp_path / "2")
    assert files["knn_iris/iris.csv"] == (ROOT / "data/iris.csv").read_bytes()
    everything = b"".join(files.values())
    for secret in (b"ecart_attaque", b"a_placer", b"_elements", b"def test_", b"hypothesis"):
        assert any(secret in path.read_bytes() for path in ROOT.glob("solutions/*/*.py"))
        assert secret not in everything


def test_an_untouched_handout_is_missing_not_a_zero(tmp_path):
    hand_out(ROOT, tmp_path, "moyenne", "pile")
    assert [result["status"] for result in check_json(tmp_path, "--jobs", 1)] == [
        "missing",
        "missing",
    ]


def test_handout_ignores_the_stub_that_the_teacher_filled_in(course, tmp_path):
    write_files(course, {"exercises/double/double.py": ANSWER})
    grader("handout", tmp_path / "eleves", cwd=course, check=True)
    files = contents(tmp_path / "eleves")
    assert sorted(files) == [
        ".generated.json",
        "double/auto_verification.py",
        "double/double.ipynb",
        "double/double.py",
    ]
    assert b"x + x" not in files["double/double.py"]


@pytest.mark.parametrize("folder", [".", "..", "exercises", "exercises/double", "solutions/new"])
def test_handout_refuses_the_teachers_folders(course, tmp_path, folder):
    before = contents(tmp_path)
    with pytest.raises(GraderError, match="could give the answers away"):
        hand_out(course, course / folder)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("exercise", ["double", "other"])
def test_handout_stops_at_a_filled_in_stub_even_of_another_exercise(course, tmp_path, exercise):
    write_course(course, other=DOUBLE)
    folder = tmp_path / "eleves"
    hand_out(course, folder, "double")
    before = contents(write_files(folder, {"double/double.py": ANSWER}))
    reword(course)
    with pytest.raises(GraderError, match=r"\(double/double\.py\)"):
        hand_out(course, folder, exercise)
    assert contents(folder) == before


def test_handout_updates_its_own_files_and_names_the_others(course, tmp_path):
    folder = tmp_path / "eleves"
    assert grader("handout", folder, "--github", cwd=course, check=True).stderr == ""
    own = {"README.md": "Le mien", "double/.ipynb_checkpoints/corrige.py": ANSWER, ".git/HEAD": ""}
    write_files(folder, own)
    write_course(course, other=DOUBLE)
    reword(course)
    done = grader("handout", folder, cwd=course, check=True)
    assert b"Calcule" in (folder / "double/double.py").read_bytes()
    assert (folder / ".grader/exercises/other.json").exists()
    assert (folder / "README.md").read_text() == "Le mien"
    assert "README.md: it has been edited" in done.stdout
    assert "write: double/.ipynb_checkpoints/corrige.py. Check" in done.stderr
