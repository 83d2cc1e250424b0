import errno
import os
from itertools import count
from pathlib import Path, PureWindowsPath

import pytest
from intake_support import zipped
from reports.samples import deliver, graded, saved
from support import DOUBLE, ROOT, grader, write_course

from grader.messages import GraderError
from grader.reports.page_names import page_names
from grader.store.verdicts import VERDICTS

BEFORE = [graded("ana", 2), graded("gone")]
AFTER = [graded("ana"), graded("new")]


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.name not in (".grader-lock", VERDICTS))
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_pages_follow_the_class_and_other_files_stay(tmp_path):
    deliver(BEFORE, "--out", tmp_path)
    (tmp_path / "feedback" / "mine.html").write_text("mine")
    deliver(AFTER, "--out", tmp_path)
    assert sorted(os.listdir(tmp_path / "feedback")) == ["ana.html", "mine.html", "new.html"]


@pytest.mark.parametrize("name", ["index.html", "marks.xlsx", "feedback/ana.html"])
def test_someone_elses_file_is_never_replaced(tmp_path, name):
    (tmp_path / "feedback").mkdir()
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(GraderError, match="not a report from grader"):
        deliver(AFTER, "--out", tmp_path)
    assert contents(tmp_path) == before


def test_an_edited_report_is_kept_aside(tmp_path, capsys):
    for typed in ("first", "second"):
        deliver(BEFORE, "--out", tmp_path)
        (tmp_path / "marks.csv").write_text(typed)
    (tmp_path / "feedback" / "gone.html").write_text("annotated")
    deliver(AFTER, "--out", tmp_path)
    assert {path.name: path.read_text() for path in (tmp_path / "edited").iterdir()} == {
        "marks (1).csv": "first",
        "marks (2).csv": "second",
        "gone (1).html": "annotated",
    }
    assert "marks.csv had been edited" in capsys.readouterr().out


@pytest.mark.parametrize("after_renaming", [False, True])
def test_ctrl_c_at_any_step_leaves_the_earlier_results(tmp_path, monkeypatch, after_renaming):
    deliver(BEFORE, "--out", tmp_path)
    before, rename = contents(tmp_path), os.replace
    for step in count():

        def interrupted(source, target, step=step, calls=count()):  # noqa: B008
            now = next(calls) == step
            if after_renaming or not now:
                rename(source, target)
            if now:
                raise KeyboardInterrupt

        monkeypatch.setattr(os, "replace", interrupted)
        try:
            deliver(AFTER, "--out", tmp_path)
        except KeyboardInterrupt:
            assert contents(tmp_path) == before
        else:
            break
    assert step > 10


def test_the_run_after_a_power_cut_mends_the_folder(tmp_path, monkeypatch):
    deliver(BEFORE, "--out", tmp_path)
    rename, calls = os.replace, count()

    def dying(source, target):
        if next(calls) >= 8:  # Nothing is undone either.
            raise SystemExit
        rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "replace", dying)
        patch.setattr("shutil.rmtree", lambda *args, **options: None)
        deliver(AFTER, "--out", tmp_path)
    deliver(AFTER, "--out", tmp_path)
    assert list(saved(tmp_path)) == ["ana", "new"]
    assert [path.name for path in tmp_path.rglob("*") if path.is_dir()] == ["feedback"]


def test_a_report_held_open(tmp_path, monkeypatch):
    deliver(BEFORE, "--out", tmp_path)
    before, rename = contents(tmp_path), os.replace

    def as_windows(source, target):
        if Path(source).name == "marks.xlsx":
            raise PermissionError(errno.EACCES, "in use")
        rename(source, target)

    monkeypatch.setattr(os, "replace", as_windows)
    with pytest.raises(GraderError, match=r"marks\.xlsx cannot be written: it is open"):
        deliver(AFTER, "--out", tmp_path)
    assert contents(tmp_path) == before


def test_a_full_disk(tmp_path, monkeypatch, capsys):
    options = "--out", tmp_path, "--junit", tmp_path / "junit.xml"
    deliver(BEFORE, *options)
    before, real_open, writes = contents(tmp_path), Path.open, count()

    def filling(path, mode="r", *args, **options):
        if mode == "wb" and next(writes) > 4:
            raise OSError(errno.ENOSPC, "full")
        return real_open(path, mode, *args, **options)

    monkeypatch.setattr(Path, "open", filling)
    with pytest.raises(GraderError, match="The disk is full"):
        deliver(AFTER, *options)
    assert contents(tmp_path) == before
    assert "new" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("--out class/results", "among the copies"),
        ("--out class/ana.py", "among the copies"),
        ("--out notes.txt", "a folder is needed"),
        ("--json class/ana.py", "not a report from grader"),
        ("--junit class", "a file is needed"),
        ("--json a --junit a", "over another file"),
        ("--out out --json out/overrides.csv", "over another file"),
        ("--gradescope a", "--as copy"),
        ("--moodle-worksheet notes.txt", "Add --out"),
    ],
)
def test_refused_before_anything_is_written(tmp_path, monkeypatch, options, problem):
    monkeypatch.chdir(tmp_path)
    Path("class").mkdir()
    Path("class/ana.py").write_text("x = 1")
    Path("notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(GraderError, match=problem):
        deliver(AFTER, *options.split(), paths=["class"])
    assert contents(tmp_path) == before


@pytest.mark.parametrize("option", ["--json", "--junit", "--gradescope"])
def test_a_single_file_replaces_its_earlier_self(tmp_path, option):
    path = tmp_path / "new folder" / "report"
    for points in (2.25, 7.75):
        deliver([graded("ana", points)], option, path, is_class=False)
    assert "17.75" in path.read_text()


def test_an_accented_name_gets_its_page_under_an_ascii_locale(tmp_path):
    write_course(tmp_path, double=DOUBLE)
    (tmp_path / "class.zip").write_bytes(zipped({"Zoé.py": "", "b.py": ""}))
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = ["check", "class.zip", "--out", "out", "--sandbox", "none", "--jobs", "1"]
    # The second run must know the page as its own. Among the shipped exercises, an empty
    # copy answers none, so that run waits for no judge.
    for course in (tmp_path, ROOT):
        done = grader(*command, "--course", course, cwd=tmp_path, env=ascii_only, errors="replace")
        assert done.returncode == 0, done.stderr
    assert sorted(os.listdir(os.fsencode(tmp_path / "out/feedback"))) == [
        "Zoé.html".encode(),
        b"b.html",
    ]


def test_page_names_are_valid_and_distinct_on_windows():
    students = ["Ana", "ana", "ana.", "é", "e\u0301", "CON", "nul.x", "../a", "a:b", "a?b", "..."]
    students += ["x" * 300, "x" * 301, "a\nb\udc80"]
    paths = [PureWindowsPath(name) for name in page_names(students).values()]
    assert len(set(paths)) == len(students)
    for path in paths:
        assert path.parent.name == "feedback"
        assert path.name.isprintable() and len(path.name) < 120
        assert not set(path.name) & set('<>:"/\\|?*')
        assert path.name.split(".")[0].upper() not in ("", "CON", "NUL")
