import doctest
import shutil
import subprocess
import sys

import psutil
import pytest
from support import DOUBLE, ROOT, write_course, write_files

import grader

RIGHT = "def double(x): return 2 * x"
ENDLESS = "def double(x):\n    while True: pass"


@pytest.fixture
def room(tmp_path, monkeypatch):
    monkeypatch.chdir(write_course(tmp_path, double=DOUBLE))
    return write_files(tmp_path, {"class/a.py": ENDLESS, "class/b.py": RIGHT, "class/c.py": RIGHT})


def test_the_manuals_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs" / "api.md"
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried > 10 and not failed
    assert all(f"grader.{name}" in page.read_text("utf-8") for name in grader.__all__)


def test_importing_the_package_loads_nothing_else():
    code = "import sys, grader; print([m for m in sys.modules if m.startswith('grader.')])"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"[]"


def test_a_slow_copy_does_not_hold_back_the_others(room):
    job = grader.grade("class", jobs=2)
    assert [result.submission.student for result in job] == ["b", "c", "a"]
    assert [result.score for result in job.finish().run.results] == [0, 20, 20]


def test_a_closed_job_leaves_no_process_and_no_report(room):
    before = set(psutil.Process().children())
    with grader.grade("class", out="out", jobs=1) as job:
        next(iter(job))
    assert set(psutil.Process().children()) <= before
    assert not (room / "out").exists()
    with pytest.raises(ValueError, match="closed"):
        job.finish()


@pytest.mark.parametrize(
    "options", [{"exercise": "nope"}, {"scale": 0}, {"lang": "de"}, {"late_penalty": 2}]
)
def test_a_wrong_option_is_raised_by_the_call_itself(room, options):
    with pytest.raises(grader.GraderError):
        grader.grade("class", **options)
