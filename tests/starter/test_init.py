"""`grader init`, and the GitHub files of every kind."""

import shutil
import subprocess

import pytest
from support import DOUBLE, ROOT, grader, write_course, write_files

from grader.course import Course
from grader.handout.generate import pupil_files, write_generated
from grader.starter.launcher import launcher
from grader.starter.new_course import start_course
from grader.starter.pupil_repository import repository_files


def test_a_new_course_overwrites_nothing(tmp_path):
    own = {".gitignore": "mine", "data/iris.csv": "mine", "exercises/pile/pile.py": "mine"}
    done = grader("init", write_files(tmp_path, own), check=True)
    assert {name: (tmp_path / name).read_text() for name in own} == own
    assert done.stdout.count("Kept") == len(own)
    assert Course(tmp_path).names == Course(ROOT).names
    assert (tmp_path / "examples/class/exemple_01.py").is_file()
    assert not list(tmp_path.rglob("__pycache__"))
    assert not (tmp_path / ".grader").exists()
    rebuilt = write_generated(tmp_path / "exercises", pupil_files(Course(ROOT).exercises()))
    assert (rebuilt.written, rebuilt.edited) == ([], [tmp_path / "exercises/pile/pile.py"])


def test_an_existing_course_gets_workflows_but_no_exercise_and_no_second_wheel(tmp_path):
    solution = DOUBLE["solution.py"] + "# grader: library yaml\n"
    write_course(tmp_path, double={**DOUBLE, "solution.py": solution})
    write_files(tmp_path, {".grader/older.whl": "old"})
    result = start_course(tmp_path, ["gitlab"], "fr")
    assert {path.relative_to(tmp_path).as_posix() for path in result.written} == {
        *(".gitignore", ".gitlab-ci.yml", ".grader/grade.sh", "class.csv", "requirements.txt"),
        ".grader/site.sh",
        launcher("fr")[0],
    }
    assert result.kept == [tmp_path / ".grader/older.whl"]
    assert (tmp_path / "requirements.txt").read_text("utf-8").splitlines()[1:] == ["PyYAML"]
    pupils = repository_files(tmp_path / "eleves", Course(tmp_path).exercises(), ["gitlab"])
    assert pupils["double/requirements.txt"] == b"PyYAML\n"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_every_github_workflow(tmp_path):
    for lang in ("fr", "en"):
        start_course(write_course(tmp_path / lang, double=DOUBLE), ["github"], lang)
    write_files(tmp_path / "pupil", repository_files(tmp_path, [], ["github"]))
    workflows = [*tmp_path.glob("*/.github/workflows/*"), ROOT / ".github/workflows/tests.yml"]
    assert len(workflows) == 8
    done = subprocess.run(["actionlint", *workflows], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
