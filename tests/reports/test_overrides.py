import os
import shutil
from pathlib import Path

import pytest
from openpyxl import Workbook
from reports.samples import CODE, deliver, graded, missing, saved, to_review, unreadable
from support import grader

from grader import api
from grader.api import load
from grader.messages import GraderError

HEADER = "student;exercise;question;points;comment;version\n"
CLASS = [graded("Élève Un", 2), to_review("cy"), unreadable("di"), missing("ed")]


@pytest.fixture
def regrade(tmp_path):
    def run(rows=None, results=CLASS, *options, header=HEADER, encoding="utf-8"):
        if rows is not None:
            (tmp_path / "overrides.csv").write_text(header + rows, encoding)
        deliver(results, "--out", tmp_path, *options)
        return saved(tmp_path)

    return run


def test_a_change_shows_in_every_report(regrade, tmp_path, capsys):
    row = "Élève Un;;evens;7,5;Nearly there\n"
    copies = regrade(row, CLASS, "--junit", tmp_path / "junit.xml")
    assert copies["Élève Un"]["score"] == 17.5
    assert copies["Élève Un"]["questions"][1]["override"]["automatic_score"] == 2
    page = os.fsdecode("feedback/Élève Un.html".encode())
    names = ["marks.csv", "index.html", page, "junit.xml", "results.json"]
    for report in [capsys.readouterr().out, *((tmp_path / n).read_text("utf-8") for n in names)]:
        assert "17.5" in report
        assert "Nearly there" in report
    assert (tmp_path / "overrides.csv").read_text("utf-8") == HEADER + row


def test_regrading_recomputes_the_rest(regrade):
    regrade("ana;;double;4\nben;;;11", [graded("ana", 2), graded("ben", 2), graded("cy", 2)])
    copies = regrade(None, [graded("ana"), graded("ben"), graded("cy")])
    assert [copy["mark"] for copy in copies.values()] == [14, 11, 20]


@pytest.mark.parametrize(
    ("row", "student", "status", "mark"),
    [
        ("cy;;;OK", "cy", "graded", 15),
        ("cy;;;;Only a comment", "cy", "review", None),
        ("cy;;evens;10", "cy", "review", None),
        ("di;;;8", "di", "graded", 8),
        ("ed;lists;;0", "ed", "graded", 0),
        ("Élève Un;;;Abs", "Élève Un", "missing", None),
        ("un_eleve;LISTS;;7/10", "Élève Un", "graded", 14),
        ("ELEVE UN;;Q2; 9.5 ", "Élève Un", "graded", 19.5),
    ],
)
def test_what_a_row_can_say(regrade, row, student, status, mark):
    copy = regrade(row)[student]
    assert (copy["status"], copy["mark"]) == (status, mark)


def test_the_teachers_total_is_final_but_a_question_still_pays_for_lateness(regrade):
    late = [graded(name, 2, late_penalty=3.0) for name in ("ana", "ben")]
    assert [c["mark"] for c in regrade("ana;;;15\nben;;evens;5", late).values()] == [15, 12]


@pytest.mark.parametrize("lang", ["fr", "en"])
def test_the_file_we_create_can_be_filled_in(tmp_path, lang):
    results = [graded("=1+1", 2), graded("1+1", 2), unreadable("di")]
    deliver(results, "--out", tmp_path, lang=lang)
    path, comma = tmp_path / "overrides.csv", b";" if lang == "fr" else b","
    path.write_bytes(
        path.read_bytes().replace(b"lists" + comma * 3, b"lists" + comma * 2 + b"9" + comma, 1)
    )
    deliver(results, "--out", tmp_path, lang=lang)
    assert [copy["mark"] for copy in saved(tmp_path).values()] == [9, 12, None]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_as_a_spreadsheet_saves_it(regrade, encoding):
    header = "Mes notes\n\nNOTE\tÉlève\tQuestion\tCommentaire\tClasse\n"
    copies = regrade("\t\t\n13,5\tÉlève Un\t\tTrès bien\t1A\n", header=header, encoding=encoding)
    assert copies["Élève Un"]["mark"] == 13.5
    assert copies["Élève Un"]["override"]["comment"] == "Très bien"


def test_saved_as_a_workbook(regrade, tmp_path):
    book = Workbook()
    book.active.append(["student", "points"])
    book.active.append(["ed", 12.5])
    book.save(tmp_path / "overrides.xlsx")
    assert regrade()["ed"]["mark"] == 12.5
    book.create_sheet().append(["A sheet of my own", 3])
    book.save(tmp_path / "overrides.xlsx")
    assert regrade()["ed"]["mark"] == 12.5
    for row in (["student", "points"], ["cy", 9]):
        book.worksheets[1].append(row)
    book.save(tmp_path / "overrides.xlsx")
    with pytest.raises(GraderError, match="row 3 of another sheet"):
        regrade()
    (tmp_path / "overrides.ods").touch()
    with pytest.raises(GraderError, match="its marks would be lost"):
        regrade()


def test_a_percentage_in_a_workbook_is_not_taken_for_points(regrade, tmp_path):
    book = Workbook()
    book.active.append(["student", "points"])
    book.active.append(["ed", 0.75])
    book.active["B2"].number_format = "0%"  # As typing `75%` leaves it.
    book.save(tmp_path / "overrides.xlsx")
    with pytest.raises(GraderError, match="row 2: “75%” is not a number"):
        regrade()


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("nobody;;;12", "row 2: no copy matches “nobody”"),
        ("\n\nEleve Une;;;12", "row 4: .* Did you mean “Élève Un”"),
        ("cy;loops;;12", "row 2: this row is about loops"),
        ("cy;;odds;2", "row 2: there is no question “odds”"),
        ("cy;;;20,5", "row 2: 20,5 is impossible"),
        ("cy;;evens;11", "row 2: .* between 0 and 10"),
        ("cy;;;-21", "row 2: -21 is impossible"),
        ("cy;;evens;-6", "row 2: this question has 5 points"),
        ("ed;;;+1", "row 2: there is no mark here"),
        ("cy;;;+1\ncy;;;+1", "row 3: overrides.csv, row 2, is already"),
        ("cy;;;12\ncy;;evens;3", "row 3: these points would change nothing"),
        ("cy;12", "row 2: “12” in the “exercise” column"),
        ("di;loops", "row 2: .* “grade as”"),
        ("cy;;12", "row 2: “12” is in the “question” column"),
        ("cy;;;;12,5", "row 2: the comment “12,5” looks like a mark"),
        ("cy;;;;;12", "row 2: “12” is in the “version” column"),
        ("cy;;;12;Good; but slow", "row 2: “but slow” is in the “version” column"),
        ('"cy;;;12"', "row 2: “cy;;;12” is all in one cell"),
        ("cy,12", "row 2: “cy,12” is all in one cell"),
        ("cy 12", "row 2: “cy 12” is all in one cell"),
        ("cy;;;nan", "row 2: “nan” is not a number"),
        ("cy;;;1 5", "row 2: “1 5” is not a number"),
        ("cy;;;3/0", "row 2: “3/0” is not a number"),
        ("cy;;evens;ok", "row 2: “ok” is not a number"),
        ("di;;;ok", "row 2: this copy has no automatic mark"),
        ("ed;;evens;1", "row 2: no question could be graded"),
        ("cy;;;12\ncy;lists;;13", "row 3: overrides.csv, row 2, is already"),
        ("cy;;;12;a;b;c", "row 2: “c” is in an unknown"),
    ],
)
def test_a_wrong_row_is_named_and_nothing_changes(regrade, tmp_path, rows, problem):
    before = regrade()
    with pytest.raises(GraderError, match=problem):
        regrade(rows)
    assert saved(tmp_path) == before


@pytest.mark.parametrize(
    ("contents", "problem"),
    [
        ("student,points,comment\ncy,12,5", "“12,5” is cut in two"),
        ("student,points,comment\ncy,12,5,Good", "row 2"),
        ("student,questoin,points\ncy,evens,5", "“evens” is in an unknown"),
        ("student,points,note\ncy,12,13", "“13” is in an unknown or repeated"),
        ("cy,12", "no header row"),
        ("student,question,points,comment,mine\ncy,,,,12", "“12” is in an unknown"),
    ],
)
def test_ambiguous_files_are_refused(regrade, contents, problem):
    with pytest.raises(GraderError, match=problem):
        regrade(contents, header="")


def test_a_lost_file_is_not_silent(regrade, tmp_path, capsys):
    regrade("ed;;;8")
    (tmp_path / "overrides.csv").unlink()
    assert regrade()["ed"]["mark"] is None
    assert "no longer holds your earlier changes" in capsys.readouterr().out


def test_namesakes_are_never_guessed(regrade):
    results = [graded("Léa A"), graded("Lea A")]
    assert [copy["mark"] for copy in regrade("Lea A;;;3", results).values()] == [20, 3]
    with pytest.raises(GraderError, match="fits several copies"):
        regrade("LEA A;;;3", results)


def test_a_row_does_not_follow_the_pupil_to_the_next_assignment(regrade):
    regrade("ana;;;3", [graded("ana")])
    with pytest.raises(GraderError, match="this row is about lists"):
        regrade(None, [graded("ana", exercise="loops")])


def test_a_changed_copy_is_flagged_until_the_teacher_answers(regrade, tmp_path):
    regrade(None, [graded("ana", 2)])
    changed = [graded("ana", code=CODE + "\n# again")]
    # Typed while reading the first reports, then saved again by a spreadsheet.
    for row in ("ana;;;13,5", "ana;;;13.50"):
        copy = regrade(row, changed)["ana"]
        assert (copy["mark"], copy["override"]["outdated"]) == (13.5, True)
    assert copy["version"] in (tmp_path / "marks.csv").read_text("utf-8")
    assert not regrade(f"ana;;;13,5;;{copy['version']}", changed)["ana"]["override"]["outdated"]


def test_a_confirmation_does_not_cover_a_later_copy(regrade):
    assert regrade("cy;;;ok", [to_review("cy")])["cy"]["mark"] == 15
    assert regrade(None, [to_review("cy", code="other")])["cy"]["mark"] is None


@pytest.mark.parametrize(
    ("points", "key"),
    [
        ("13", "6641d970855646e0118ade9a"),
        ("ok", "05927739ec55ffa39101d0fd"),
        ("abs", "569145c65461208026b5ea21"),
    ],
)
def test_the_first_state_format_still_opens(regrade, tmp_path, points, key):
    (tmp_path / "grader-state.json").write_text(
        '{"format": 1, "files": {}, "versions": {}, "moodle": {},'
        f' "overrides": {{"{key}": ["lists", "v050df3d8"]}}}}'
    )
    copies = regrade(f"ana;;;{points}", [graded("ana", code="changed")])
    assert copies["ana"]["override"]["outdated"]
    assert not regrade(None, [graded("ana")])["ana"]["override"]["outdated"]


WIDE = "élève;exercice;question;points;commentaire;version;plus ou moins;corriger comme\n"


@pytest.mark.parametrize(
    ("row", "mark"),
    [
        ("Élève Un;;;+1", 13),
        ("Élève Un;;;-2,5", 9.5),
        ("Élève Un;;;;;;1", 13),
        ("Élève Un;;;15;;;−1", 14),
        ("Élève Un;;evens;+3", 15),
        ("Élève Un;;;+9", 20),
        ("Élève Un;;;-15", 0),
        ("Élève Un;;;+1\nÉlève Un;;evens;5", 16),
    ],
)
def test_points_more_or_less(regrade, row, mark):
    assert regrade(row, header=WIDE)["Élève Un"]["mark"] == mark


def test_a_relative_change_follows_the_regrade_and_confirms_nothing(regrade):
    assert regrade("ana;;;+1", [graded("ana", 2)])["ana"]["mark"] == 13
    assert regrade(None, [graded("ana", 5)])["ana"]["mark"] == 16
    assert regrade("cy;;;+1")["cy"]["mark"] is None
    assert regrade("cy;;;ok;;;1", header=WIDE)["cy"]["mark"] == 16


def test_a_plus_sign_that_a_spreadsheet_dropped_is_noticed(regrade):
    regrade("Élève Un;;;+1,5")
    with pytest.raises(GraderError, match=r"row 2: this row said \+1,5"):
        regrade("Élève Un;;;1,5")


def test_a_bare_number_under_another_scale_is_never_guessed(regrade):
    with pytest.raises(GraderError, match="row 2: “9” may be out of 10"):
        regrade("cy;;;9", CLASS, "--scale", 10)
    for typed, mark in [("9 sur 10", 9), ("9 out of 20", 4.5), ("14", 7), ("0", 0)]:
        assert regrade(f"cy;;;{typed}", CLASS, "--scale", 10)["cy"]["mark"] == mark
    regrade("cy;;;9")
    assert regrade(None, CLASS, "--scale", 10)["cy"]["mark"] == 4.5


PAIR = [graded(name, 2, origin="ana+ben.py") for name in ("ana", "ben")] + [
    graded("cy", 2, origin="cy.py")
]


@pytest.mark.parametrize(
    ("rows", "marks"),
    [
        ("ana;;;15", [15, 15, 12]),
        ("ana;;evens;5\nben;;double;9", [14, 14, 12]),
        ("ana;;;15\nben;;;;Well done", [15, 15, 12]),
        ("ana;;;15\nben;;;13", [15, 13, 12]),
        ("ana;;;15\nben;;;ok", [15, 12, 12]),
        ("ana;;evens;5\nben;;evens;+0", [15, 12, 12]),
        ("ana;;;abs", [None, 12, 12]),
        ("ana;;;abs\nben;;evens;5", [None, 15, 12]),
    ],
)
def test_a_change_to_a_shared_copy_reaches_both_unless_told_otherwise(regrade, rows, marks):
    assert [copy["mark"] for copy in regrade(rows, PAIR).values()] == marks


def test_another_overrides_file_is_not_passed_over(regrade, tmp_path):
    (tmp_path / "overrides (1).csv").write_text(HEADER + "cy;;;12")
    (tmp_path / "~$overrides.xlsx").write_bytes(b"\0")
    with pytest.raises(GraderError, match=r"overrides \(1\)\.csv, row 2: this row is not in"):
        regrade()
    assert regrade("cy;;;12,0")["cy"]["mark"] == 12


def test_a_row_that_sorting_put_above_the_header(regrade):
    assert regrade("ed;;;3", header="Marks;;term 2;2027\ncy;;;12\n" + HEADER)["cy"]["mark"] == 12


def test_names_alone_say_nothing(regrade):
    regrade(None, [graded("ana"), graded("GONE, Pupil")])
    assert regrade(None, [graded("ana", exercise="loops")])["ana"]["mark"] == 20


def test_a_changed_copy_is_not_called_out_of_the_gradebook(regrade, tmp_path, capsys):
    regrade("ana;;;13", [graded("ana")])
    capsys.readouterr()
    regrade(None, [graded("ana", code="changed")])
    for report in (capsys.readouterr().out, (tmp_path / "index.html").read_text("utf-8")):
        assert "Its mark is in the gradebook" in " ".join(report.split())
        assert "out of the gradebook" not in report


def test_a_folder_written_by_the_first_release_gives_the_same_marks(tmp_path):
    room = shutil.copytree(Path(__file__).parent / "from_0_1", tmp_path / "room")

    def marks():
        return {
            name: (c["status"], c["mark"], c["version"]) for name, c in saved(room / "out").items()
        }

    before, typed = marks(), (room / "out" / "overrides.csv").read_bytes()
    check = "check class --roster class.csv --out out --scale 10 --jobs 1"
    for command in (check, "report out"):
        done = grader(*command.split(), cwd=room)
        assert done.returncode == 0, done.stderr
        assert marks() == before
        assert "changed" not in done.stdout and "edited" not in done.stdout
    assert (room / "out" / "overrides.csv").read_bytes() == typed


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        (["evens,,Long.,-1,6", "evens,,Slow.,-2,all", "evens,8,,,"], 15),
        (["evens,,Long.,-1,6", "evens,,Long.,-1,6"], "overrides_twice"),
        (["evens,,Long.,-1,99"], "overrides_line"),
        (["evens,,Long.,,here"], "overrides_line"),
        (["evens,3,Long.,,6"], "overrides_line_alone"),
        (["evens,ok,,,"], "overrides_number"),
    ],
)
def test_rows_with_a_line_add_up_or_stop_the_run(tmp_path, rows, outcome):
    deliver([graded("Ana")], "--out", tmp_path)
    lines = ["student,question,points,comment,plus or minus,line", *(f"Ana,{row}" for row in rows)]
    (tmp_path / "overrides.csv").write_text("\n".join(lines))
    try:
        assert load(tmp_path).entries[0].mark == outcome
    except GraderError as error:
        assert error.message.key == f"outputs.{outcome}"


@pytest.mark.parametrize(
    ("row", "is_doubted"),
    [(",1", True), ("evens,2", True), (",1 out of 20", False), (",0", False), ("double,2", False)],
)
def test_a_bonus_that_may_have_lost_its_sign_is_pointed_out_once(tmp_path, row, is_doubted):
    deliver([graded("Ana", 5)], "--out", tmp_path)
    (tmp_path / "overrides.csv").write_text(f"student,question,points\nAna,{row}")
    told = []
    for _ in range(2):
        api.report(tmp_path, tell=told.append)
    assert [notice.key for notice in told] == ["outputs.overrides_likely_bonus"] * is_doubted
