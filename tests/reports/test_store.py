import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from reports.samples import deliver, graded, missing, saved, text, to_review, unreadable
from support import grader as command

import grader
from grader.messages import Message
from grader.records import Ignored, Note, Source

DATA = bytes(range(256)) * 100
NOTEBOOK = Source("tp.ipynb", ("a = 1", "b = '\udc80é'"), (2, 5), (7, None))
NESTED = Message("intake.about", file="tp.py", cause=Message("common.line", line=3))
CLASS = [
    graded("ana", 2.5, helpers={"tools": "x = 1"}, files={"data/a.csv": DATA}, late_penalty=1.0),
    replace(graded("ben", source=NOTEBOOK, files={"a.csv": DATA}), notes=(Note(NESTED, 2),)),
    to_review("cy"),
    unreadable("di"),
    missing("ed"),
]


def reports(folder):
    """A workbook holds the time at which it was made, and the state holds its digest."""
    paths = (p for p in folder.rglob("*.*") if p.name not in ("marks.xlsx", "grader-state.json"))
    return {path.name: path.read_bytes() for path in paths}


def test_a_run_loads_as_it_was_saved(tmp_path):
    ignored = (Ignored("notes.txt", text("Not code.")),)
    deliver(CLASS, "--out", tmp_path, ignored=ignored)
    run = grader.load(tmp_path).run
    assert run.results == tuple(CLASS)
    assert run.intake.ignored == ignored
    assert (tmp_path / "grader-run.json").stat().st_size < 2 * len(DATA)


def test_report_writes_what_a_regrade_would(tmp_path):
    options = "--out", tmp_path, "--scale", 10, "--round", 0.5
    deliver(CLASS, *options, lang="fr")
    (tmp_path / "overrides.csv").write_text("student;question;points\ncy;;ok\nana;evens;9")
    done = command("report", tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Notées : 3" in done.stdout
    assert [copy["mark"] for copy in saved(tmp_path).values()] == [9, 10, 7.5, None, None]
    rewritten = reports(tmp_path)
    deliver(CLASS, *options, lang="fr")
    assert reports(tmp_path) == rewritten


def test_report_takes_other_settings_and_keeps_them(tmp_path):
    deliver(CLASS, "--out", tmp_path, lang="fr")
    assert "Graded: 2" in command("report", tmp_path, "--scale", 100, "--lang", "en").stdout
    grader.report(tmp_path)
    assert saved(tmp_path)["ben"]["mark"] == 100


def test_a_message_that_a_later_release_drops_keeps_its_words(tmp_path):
    deliver(CLASS, "--out", tmp_path)
    path = tmp_path / "grader-run.json"
    path.write_text(path.read_text().replace("common.line", "gone.line"))
    [note] = grader.load(tmp_path).run.results[1].notes
    assert all(note.message.render(lang) == NESTED.render(lang) for lang in ("fr", "en"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:200],
        lambda data: "[]",
        lambda data: data.replace('"format": 1', '"format": 2'),
        lambda data: json.dumps(json.loads(data) | {"results": [{"status": "graded"}]}),
    ],
)
def test_a_damaged_run_is_named(tmp_path, damage):
    deliver(CLASS, "--out", tmp_path)
    path = tmp_path / "grader-run.json"
    path.write_text(damage(path.read_text()))
    with pytest.raises(grader.GraderError, match=r"grader-run\.json cannot be read"):
        grader.load(tmp_path)


def test_another_folder_is_left_alone(tmp_path):
    with pytest.raises(grader.GraderError, match="holds no saved run"):
        grader.report(tmp_path)
    assert not list(tmp_path.iterdir())


def test_runs_into_one_folder_take_turns(tmp_path):
    deliver([graded(f"copy{number}") for number in range(200)], "--out", tmp_path)
    with ThreadPoolExecutor(3) as threads:
        runs = threads.map(lambda n: command("report", tmp_path, "--scale", n), (5, 10, 40))
        assert [done.stderr for done in runs] == [""] * 3
    mark = saved(tmp_path)["copy0"]["mark"]
    assert f"Mark /{mark:g}," in (tmp_path / "marks.csv").read_text("utf-8")
    grader.report(tmp_path)
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["feedback"]


def test_a_worksheet_that_has_gone_leaves_no_stale_marks(tmp_path):
    sheet, out = tmp_path / "sheet.csv", tmp_path / "out"
    sheet.write_text("Identifier,Full name,Grade,Maximum Grade\n1,ben,,100")
    deliver(CLASS, "--out", out, "--moodle-worksheet", sheet)
    (out / "overrides.csv").write_text("student,points\nben,15")
    grader.report(out)
    assert b"1,ben,75.00" in (out / "moodle-worksheet.csv").read_bytes()
    sheet.unlink()
    assert "is no longer there" in " ".join(command("report", out).stdout.split())
    assert not (out / "moodle-worksheet.csv").exists()
