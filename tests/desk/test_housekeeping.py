"""Naming, strengthening and deleting what the teacher has made at the desk."""

import mimetypes
import re

import pytest
from desk.teacher import Refused, Teacher, alike, hand_in, marks
from reports.samples import graded

from grader.desk.shelf import FolderLabel, folders_in, new_folder

HALF = "def half(x):\n    return x // 2\n"
HOLES = "def total(t):\n    s = {}\n    for x in t:\n        if x > 10:\n            s = {}\n    return s\n"


def test_a_deleted_assignment_can_be_taken_back_and_leaves_its_name_free(course, teacher):
    folder = hand_in(course, [alike("Ana", "a")])
    teacher.mark().send("New comment", action="write", text="Too long.", change="-3")
    teacher.click("Copies").send("/delete")
    assert "No assignment" in teacher.text and not folder.exists()
    assert marks(course / ".trash/1/results/tp") == {"Ana": 17}
    hand_in(course, [alike("Ana", "a")])
    assert "Too long." not in teacher.mark().text and 'id="drift"' not in teacher.page
    teacher.click("Copies").send("/delete")
    assert marks(course / ".trash/2/results/tp") == {"Ana": 20}


def test_an_assignment_that_holds_another_is_not_deleted(course, teacher):
    hand_in(course, [alike("Ana", "a")])
    inner = hand_in(course, [alike("Ben", "a")], name="tp/inner")
    with pytest.raises(Refused, match="holds other assignments"):
        teacher.open().click("Copies").send("/delete")
    assert marks(inner) == {"Ben": 20}


def test_an_exercise_is_deleted_only_once_no_assignment_is_on_it(course, teacher):
    hand_in(course, [graded("Ana", exercise="double")])
    with pytest.raises(Refused, match="“tp” is on this exercise"):
        teacher.click("Exercises", "<b>double").send("/delete")
    teacher.open().click("Copies").send("/delete").click("Exercises", "<b>double").send("/delete")
    assert not (course / "solutions/double").exists()
    assert (course / ".trash/2/solutions/double/solution.py").is_file()


def test_the_assignments_of_one_day_keep_their_order(course, teacher):
    for title in ("tp", "ds"):
        hand_in(course, [alike("Ana", "a")], name=new_folder(course, FolderLabel(title)).path.name)
    teacher.open("ds").click("Copies").send("Settings", title="ds 1")
    assert [folder.label.title for folder in folders_in(course)] == ["tp", "ds 1"]


def test_a_taken_name_is_refused_while_the_page_still_holds_the_files(teacher):
    with pytest.raises(Refused, match="already exists"):
        teacher.click("Exercises").send("Make an exercise", corrected={"Double.py": HALF})


def test_a_statement_and_a_starter_come_in_and_a_ticked_test_is_added(course, teacher):
    teacher.click("Exercises").send(
        "Make an exercise",
        name="Sujet É",
        corrected={"corrigé.py": HOLES.format(0, "s + x")},
        starter={"élève.py": HOLES.format("...", "...")},
        statement={"énoncé.md": "Complete `total`.\n\n```\n>>> total([4, 15])\n15\n```\n"},
    )
    assert "Complete total" in teacher.text and "s = ..." in teacher.text
    offers = re.findall(r'name="offer" value="(.*?)"', teacher.send("Verify").page)
    checks = course / "solutions/sujet_e/checks.py"
    assert "_ruling_" not in checks.read_text("utf-8") + teacher.page
    with pytest.raises(Refused, match="Nothing was added"):
        teacher.send("Add these tests", offer="stale")
    teacher.send("Add these tests", offer=offers[0])
    assert checks.read_text("utf-8").count("_ruling_") == 1
    assert 'id="verdict"' in teacher.page and offers[0] not in teacher.page


def test_scripts_are_served_as_such_whatever_the_system_calls_them(serve, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    teacher = Teacher(serve().entrance)
    for path in ("static/desk.js", "shared/class.js"):
        response, _ = teacher.ask("GET", teacher.home + path)
        assert response.getheader("Content-Type").startswith("text/javascript")
