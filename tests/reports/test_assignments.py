"""Marks made of several copies, and bonus questions."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from reports.samples import FINDING, deliver, graded, missing, saved, to_review, unreadable
from support import DOUBLE, grader, write_course, write_files

from grader.messages import GraderError
from grader.records import QuestionResult, Status


@pytest.fixture
def marks(tmp_path):
    def run(results, versions=None, rows="", options=""):
        (tmp_path / "overrides.csv").write_text("student;exercise;question;points\n" + rows)
        deliver(results, "--out", tmp_path, *options.split(), versions=versions)
        book = json.loads((tmp_path / "results.json").read_bytes())["gradebook"]
        return [entry["status"] if entry["mark"] is None else entry["mark"] for entry in book]

    return run


def loops(*args, **options):
    return graded(*args, exercise="loops", **options)


TEST = [
    *(graded("ana", 5), loops("ana", 0)),
    loops("ben"),
    *(graded("cyd"), to_review("cyd", exercise="loops")),
    missing("dan"),
    unreadable("eve"),
]


def test_two_exercises_make_one_mark(marks, tmp_path):
    assert marks(TEST, "lists+loops") == [25, 20, "review", "missing", "review"]
    assert marks(TEST, "lists+loops", options="--scale 20")[:2] == [12.5, 10]
    assert "lists has no answer" in (tmp_path / "feedback" / "ben.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("row", "pupil", "mark"),
    [
        ("ana;;;31", 0, 31),
        ("ana;lists+loops;;-1", 0, 24),
        ("ana;loops;;14", 0, 29),
        ("ana;loops;evens;2", 0, 27),
        ("ana;;loops.evens;2", 0, 27),
        ("ben;lists;;7", 1, 27),
        ("ben;loops;;+1", 1, 21),
        ("cyd;;;ok", 2, 35),
        ("cyd;loops;;ok", 2, 35),
        ("cyd;lists;;ok", 2, "review"),
        ("dan;;;12", 3, 12),
        ("eve;lists;;12", 4, "review"),
        ("eve;lists;;12\neve;loops;;abs", 4, 12),
    ],
)
def test_a_row_is_about_the_mark_or_one_of_its_exercises(marks, row, pupil, mark):
    assert marks(TEST, "lists+loops", row)[pupil] == mark


@pytest.mark.parametrize(
    ("rows", "problem"),
    [("ana;;evens;2", "several copies"), ("ana;;;30\nana;loops;;14", "row 3: .* change nothing")],
)
def test_unclear_rows_about_several_exercises(marks, rows, problem):
    with pytest.raises(GraderError, match=problem):
        marks(TEST, "lists+loops", rows)


def test_versions_share_a_column_whatever_their_points(marks):
    out_of_40 = replace(loops("ben", 0), max_score=40.0)
    results = [
        graded("ana", 5),
        out_of_40,
        missing("cyd"),
        loops("cyd"),
        graded("dan"),
        loops("dan"),
    ]
    assert marks(results, "lists/loops") == [15, 5, 20, "review"]
    assert marks(results, "lists/loops", "dan;lists;;abs")[3] == 20


CHANCES = [
    *(graded("ana", 2), graded("ana", 8, attempt=2, code="again")),
    *(graded("ben", 8), graded("ben", 2, attempt=2, code="again")),
    graded("cyd", 5),
    *(missing("dan"), graded("dan", 1, attempt=2)),
    *(graded("eve"), unreadable("eve", attempt=2)),
]


def test_a_second_chance(marks, tmp_path):
    assert marks(CHANCES) == [18, 18, 15, 11, "review"]
    assert marks(CHANCES, options="--keep last") == [18, 12, 15, 11, "review"]
    page = (tmp_path / "feedback" / "ben.html").read_text("utf-8")
    assert "First chance: 18/20. Second chance: 12/20. The later one counts." in page
    rows = "ana;lists;;9\nben;lists (2);evens;10\neve;lists (2);;abs"
    assert marks(CHANCES, rows=rows) == [9, 20, 15, 11, 20]


def test_a_mark_given_to_the_first_copy_does_not_hide_the_second(marks):
    assert marks(CHANCES[:1], rows="ana;lists;;13") == [13]
    assert marks(CHANCES[:2], rows="ana;lists;;13") == [18]


def test_an_unreadable_copy_waits_in_each_column_until_it_is_marked(marks, tmp_path, capsys):
    absent = missing("dan", exercise=None)
    results = [graded("ana"), loops("ben"), unreadable("cyd"), absent]
    assert marks(results) == [
        20,
        "missing",
        "missing",
        20,
        "review",
        "review",
        "missing",
        "missing",
    ]
    assert capsys.readouterr().out.count("Graded: 1. To review: 1. Missing: 2.") == 2
    assert marks(results, rows="cyd;lists;;8\ndan;loops;;3")[4:] == [8, "missing", "missing", 3]
    assert (saved(tmp_path)["cyd"]["exercise"], saved(tmp_path)["cyd"]["mark"]) == ("lists", 8)
    with pytest.raises(GraderError, match=r"row 2: .*cyd / lists, cyd / loops"):
        marks(results, rows="cyd;;;8")


def test_moodle_gets_the_one_mark(marks, tmp_path):
    sheet = write_files(tmp_path, {"s.csv": "Identifier,Full name,Grade,Maximum Grade\n1,ana,,100"})
    marks(TEST, "lists+loops", options=f"--moodle-worksheet {sheet / 's.csv'}")
    assert b"1,ana,62.50,100" in (tmp_path / "moodle-worksheet.csv").read_bytes()


def with_bonus(result, points):
    status, finding = (Status.PASSED, None) if points else (Status.MISSING, FINDING)
    bonus = QuestionResult("extra", status, points, 2.0, finding, is_bonus=True)
    return replace(result, questions=(*result.questions, bonus))


def test_a_bonus_makes_up_for_lost_points_but_never_passes_the_maximum(marks, tmp_path):
    results = [
        with_bonus(graded("ana", 5), 2.0),
        with_bonus(graded("ben"), 2.0),
        with_bonus(graded("cyd"), 0.0),
        with_bonus(graded("dan", late_penalty=1.0), 2.0),
    ]
    assert marks(results) == [17, 20, 20, 19] == [result.score for result in results]
    assert ",extra /+2," in (tmp_path / "marks.csv").read_text("utf-8")
    page = (tmp_path / "feedback" / "ben.html").read_text("utf-8")
    assert "extra (bonus)" in page and "The total stops at 20." in page
    assert marks(results, rows="ana;;extra;1\nben;;;-1") == [16, 19, 20, 19]
    assert marks([results[1], loops("ben", 5)], "lists+loops") == [37]


def test_a_bonus_left_out_fails_no_ci(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    files = "--junit", tmp_path / "junit.xml", "--gradescope", tmp_path / "scope.json"
    copy = with_bonus(graded("ana"), 0.0)
    assert deliver([copy], *files, "--fail-under", 20, is_class=False) == 0
    assert "::error" not in capsys.readouterr().out
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("failures") == "0"
    tests = json.loads((tmp_path / "scope.json").read_bytes())["tests"]
    assert [test["max_score"] for test in tests] == [10, 10, 0]


def test_a_bonus_through_the_commands(tmp_path):
    extra = '\n        # grader: bonus 2\n        def opposite(x):\n            "-x"\n            return -x\n'
    check = "\n        def test_opposite(student):\n            assert student.opposite(3) == -3\n"
    files = {"solution.py": DOUBLE["solution.py"] + extra, "checks.py": DOUBLE["checks.py"] + check}
    write_files(write_course(tmp_path, double=files), {"a.py": "def opposite(x): return -x"})
    listed = grader("list", cwd=tmp_path).stdout
    assert "(20 points)" in listed and "+2  opposite (bonus)" in listed
    assert (
        "Total: 2/20" in grader("check", "a.py", "-e", "double", "--jobs", 1, cwd=tmp_path).stdout
    )
    verified = grader("verify", "--jobs", 1, cwd=tmp_path)
    assert verified.returncode == 0, verified.stdout
