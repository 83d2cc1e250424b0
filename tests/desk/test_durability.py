"""Nothing that showed as saved is lost: to a kill, a regrade, another tab or a spreadsheet."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from desk.teacher import Refused, Teacher, alike, hand_in, marks
from reports.samples import CODE, saved
from support import ROOT

import grader
from grader.store import ledger

CLASS = [alike("Ana", "a"), alike("Ben", "b", 4)]


@pytest.fixture
def folder(course):
    return hand_in(course, CLASS)


def give(teacher, points):
    return teacher.send('value="points"', points=points)


def test_a_mark_and_its_undoing_survive_a_kill(course, folder, serve):
    command = [sys.executable, "-m", "grader", "open", course, "--no-browser", "--lang", "en"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next(
                found[0] for line in process.stdout if (found := re.search(r"http\S+", line))
            )
            give(Teacher(address).mark(), "3")
        finally:
            process.kill()
    assert marks(folder) == {"Ana": 13, "Ben": 14}
    with (folder / "grader-history.jsonl").open("a") as history:
        history.write('\n{"event": "do", "remo')
    again = Teacher(serve().entrance).open()
    again.send("/quit")
    assert saved(folder)["Ana"]["mark"] == 13  # The reports on the disk have caught up.
    Teacher(serve().entrance).open().send("/undo")
    assert marks(folder)["Ana"] == 20


def test_a_regrade_keeps_the_marks_and_asks_about_a_changed_copy(course, folder, teacher):
    give(give(teacher.mark(), "3"), "5")
    hand_in(course, [CLASS[0], alike("Ben", "c", 8, code=CODE + "\n# new")])
    assert marks(folder) == {"Ana": 13, "Ben": 15}
    assert "Changed since you marked them 1 Ben" in teacher.open().click("Decide").text
    teacher.send("Keep what I wrote", action="keep")
    assert not grader.load(folder).changed


def test_a_page_from_before_a_regrade_marks_nothing(course, folder, teacher):
    teacher.mark()
    hand_in(course, [*CLASS, alike("Cyd", "a")])
    with pytest.raises(Refused, match="have changed"):
        give(teacher, "0")
    assert marks(folder) == {"Ana": 20, "Ben": 14, "Cyd": 20}


def test_tabs_and_launches_that_save_at_once_lose_nothing(folder, serve):
    first, second = serve(), serve()
    tabs = [Teacher(server.entrance).mark() for server in (first, first, second, second)]

    def comment(number):
        for letter in "abc":
            tabs[number].send(
                "New comment", action="write", text=f"{letter} {number}!", change="-0.5"
            )

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(comment, range(4)))
    assert marks(folder)["Ana"] == 14


def test_the_teachers_own_rows_and_columns_stay(folder, teacher):
    own = "Devoir 1\r\nClasse;Élève;Note;Appréciation\r\n1G;Ben;12,5;Très bien\r\n"
    (folder / "overrides.csv").write_bytes(own.encode("cp1252"))
    teacher.mark().send("New comment", action="write", text="Clair ; « net »", change="-1,5")
    assert marks(folder) == {"Ana": 18.5, "Ben": 12.5}
    text = (folder / "overrides.csv").read_text("utf-8-sig")
    assert text.startswith("Devoir 1\nClasse;Élève;Note;Appréciation;")
    assert "\n1G;Ben;12,5;Très bien\n" in text
    (folder / "overrides.csv").write_text(text.replace("-1.5", "-4"), "utf-8")
    assert 'id="points">6<' in teacher.visit(teacher.path).page
    assert "no longer in overrides.csv" not in teacher.text


def test_an_older_file_saved_over_ours_is_noticed_and_mended(folder, teacher):
    give(teacher.mark(), "3")
    older = (folder / "overrides.csv").read_text("utf-8")
    give(teacher.click('data-key="ArrowLeft'), "6")
    (folder / "overrides.csv").write_text(older + "Ben,,,,Seen.\n", "utf-8")
    assert "no longer in overrides.csv" in teacher.open().text
    teacher.send("/drift", action="restore")
    assert marks(folder)["Ana"] == 16
    assert "Seen." in (folder / "overrides.csv").read_text("utf-8")
    (folder / "overrides.csv").unlink()
    teacher.open().send("/drift", action="accept")
    assert "no longer" not in teacher.text
    assert marks(folder)["Ana"] == 20


def test_a_file_held_by_a_spreadsheet_is_a_refusal(folder, teacher, monkeypatch):
    before, lock = (folder / "overrides.csv").read_bytes(), folder / ".~lock.overrides.csv#"
    lock.touch()
    with pytest.raises(Refused, match="open in a spreadsheet"):
        give(teacher.mark(), "3")
    lock.unlink()

    def as_on_windows(source, target):
        raise PermissionError(13, "The file is used by another process")

    with monkeypatch.context() as patch, pytest.raises(Refused, match="Nothing was saved"):
        patch.setattr(os, "replace", as_on_windows)
        give(teacher, "3")
    assert (folder / "overrides.csv").read_bytes() == before
    assert 'id="points">10<' in teacher.mark().page
    give(teacher, "3")
    assert marks(folder)["Ana"] == 13


def test_a_faulty_row_is_named_and_the_file_left_alone(folder, teacher):
    teacher.mark()
    (folder / "overrides.csv").write_text("student,points\nAna,25\n")
    with pytest.raises(Refused, match="row 2"):
        give(teacher, "3")
    assert "row 2" in teacher.open().text
    assert (folder / "overrides.csv").read_text() == "student,points\nAna,25\n"


def test_a_folder_of_the_first_release_keeps_its_marks(course, teacher):
    old = ROOT / "tests/reports/from_0_1"
    shutil.copytree(old / "solutions", course / "solutions", dirs_exist_ok=True)
    folder, twin = (shutil.copytree(old / "out", course / name) for name in ("tp", ".twin"))
    expected = grader.grade(
        old / "class", roster=old / "class.csv", course=course, out=twin, jobs=1
    ).finish()
    copies = {f"class/{path.name}": path.read_bytes() for path in (old / "class").iterdir()}
    roster = {"class.csv": (old / "class.csv").read_bytes()}
    teacher.open().send("Add copies", how="all", copies=copies, roster=roster)
    assert [e.mark for e in grader.load(folder).entries] == [e.mark for e in expected.entries]
    assert any(entry.adjusted for entry in expected.entries)
    teacher.click("Mark by question", "double</code>").send(
        "New comment", action="write", text="Seen."
    )
    assert [e.mark for e in grader.load(folder).entries] == [e.mark for e in expected.entries]


def test_a_spreadsheet_that_saves_during_our_save_keeps_its_row(folder, teacher, monkeypatch):
    original = ledger.edited

    def interrupted(*args):
        (folder / "overrides.csv").write_text("student,points\nBen,9\n")
        return original(*args)

    monkeypatch.setattr(ledger, "edited", interrupted)
    with pytest.raises(Refused, match="has just changed"):
        give(teacher.mark(), "3")
    assert marks(folder) == {"Ana": 20, "Ben": 9}
