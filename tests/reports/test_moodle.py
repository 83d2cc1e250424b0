import csv
import zipfile

import pytest
from intake_support import RIGHT, WRONG, small_course
from reports.samples import deliver, graded, missing, to_review
from support import check_json, write_files

from grader.messages import GraderError

ENGLISH = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
FRENCH = (
    "Identifiant;Nom complet;Note;Note maximale;Dernière modification (note);"
    "Feedback par commentaires\n"
)


def moodle(number):
    folder = f"Sample_{number}_assignsubmission_file"
    return {"platform": "moodle", "platform_id": str(number), "moodle_folder": folder}


CLASS = [graded("A", 2.5, **moodle(1)), to_review("B", **moodle(2)), missing("C", **moodle(3))]


@pytest.fixture
def fill(tmp_path):
    def run(sheet, results=CLASS, *options):
        path = tmp_path / "sheet.csv"
        path.write_text(sheet, "utf-8")
        deliver(results, "--out", tmp_path, "--moodle-worksheet", path, *options)
        assert path.read_text("utf-8") == sheet
        with (tmp_path / "moodle-worksheet.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))[1:]

    return run


def test_only_what_we_mark_changes(fill):
    rows = """\
Participant3;C;;100,00;-;
Participant2;B;;100,00;-;- keep this
Participant1;Other Sample;;100,00;-;Keep this too
Participant4;=1+1;9,50;100,00;-;
"""
    assert fill(FRENCH + rows) == [
        ["Participant3", "C", "", "100,00", "-", ""],
        ["Participant2", "B", "", "100,00", "-", "- keep this"],
        ["Participant1", "Other Sample", "62.50", "100,00", "-", "Keep this too"],
        ["Participant4", "'=1+1", "9,50", "100,00", "-", ""],
    ]


def test_the_chosen_rounding_carries_over(fill):
    assert fill(ENGLISH + "Participant 1,A,,100.00,-,", CLASS, "--round", "1")[0][2] == "65.00"


def test_a_grade_typed_in_moodle_stays_but_ours_is_corrected(fill, capsys):
    assert fill(ENGLISH + "Participant 1,A,15.00,20.00,-,")[0][2] == "15.00"
    assert "already has the grade 15.00" in capsys.readouterr().out
    assert fill(ENGLISH + "Participant 1,A,,20.00,-,")[0][2] == "12.50"
    regraded = [graded("A", **moodle(1))]
    assert fill(ENGLISH + "Participant 1,A,12.50,20.00,-,", regraded)[0][2] == "20.00"


def test_confirming_a_copy_keeps_a_grade_typed_in_moodle(fill, tmp_path, capsys):
    (tmp_path / "overrides.csv").write_text("student,points\nB,ok")
    assert fill(ENGLISH + "Participant 2,B,18.00,20.00,-,")[0][2] == "18.00"
    assert "already has the grade 18.00" in capsys.readouterr().out


def test_an_override_and_its_comment_arrive_once(fill, tmp_path):
    (tmp_path / "overrides.csv").write_text("student,points,comment\nA,14,x < 3")
    [row] = fill(ENGLISH + "Participant 1,A,15.00,20.00,-,Earlier.")
    assert (row[2], row[5]) == ("14.00", "Earlier.<p>x &lt; 3</p>")
    assert fill(ENGLISH + ",".join(row)) == [row]


def test_other_copies_go_by_name_unless_two_share_it(fill, capsys):
    rows = "Participant 1,Élève Un,,20,-,\nParticipant 2,Twin,,20,-,\nParticipant 3,Twin,,20,-,"
    filled = fill(ENGLISH + rows, [graded("un_eleve"), graded("twin")])
    assert [row[2] for row in filled] == ["20.00", "", ""]
    assert "no row for twin" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("sheet", "problem"),
    [
        ("Name,Mark\nA,", "not a Moodle grading worksheet"),
        (ENGLISH + "Participant 9,A,,20,-,", "No copy matches"),
        (ENGLISH + "Participant 1,Someone Else,,20,-,", "No copy matches"),
        (ENGLISH + "Participant 1,A,,Good,-,", "row 2: the maximum grade “Good”"),
    ],
)
def test_the_wrong_worksheet(fill, sheet, problem):
    with pytest.raises(GraderError, match=problem):
        fill(sheet)


def test_feedback_zip_leaves_out_unconfirmed_copies(tmp_path):
    deliver(CLASS, "--out", tmp_path)
    with zipfile.ZipFile(tmp_path / "moodle-feedback.zip") as archive:
        first, third = archive.namelist()
        assert first == "Sample_1_assignsubmission_file/feedback.html"
        assert third == "Sample_3_assignsubmission_file/feedback.html"
        assert archive.read(first) == (tmp_path / "feedback" / "A.html").read_bytes()


# As `gradingtable.php` writes it for a team assignment. Group 1's number is a stranger's too.
TEAMS = """\
Identifiant,Nom complet,Statut,Groupe,Note,Note maximale,Dernière modification (note)
Participant1,Un EXEMPLE,Remis,Équipe_B,,20,-
Participant2,Deux ESSAI,Remis,L'A & co,,20,-
Participant3,Trois MODÈLE,Remis,L'A & co,,20,-
Participant4,Quatre TYPE,Remis,Groupe par défaut,,20,-
Participant5,Cinq SPÉCIMEN,Aucun,Équipe C,,20,-
"""
BY_GROUP = {"LA amp; co_1": RIGHT, "Équipe B_2": WRONG, "Groupe par défaut": RIGHT}
BY_MEMBER = {
    "Équipe B-Un EXEMPLE_1": WRONG,
    "LA  co-Deux ESSAI_2": RIGHT,
    "LA  co-Trois MODÈLE_3": RIGHT,
}


@pytest.mark.parametrize("with_roster", [False, True])
@pytest.mark.parametrize("folders", [BY_GROUP, BY_MEMBER])
def test_a_teams_mark_goes_to_its_members(tmp_path, folders, with_roster):
    files = {f"in/{name}_assignsubmission_file/tp.py": code for name, code in folders.items()}
    write_files(tmp_path, files | {"sheet.csv": TEAMS})
    options = ["--moodle-worksheet", tmp_path / "sheet.csv", "--out", tmp_path / "out"]
    options += ["--roster", tmp_path / "sheet.csv"] * with_roster
    check_json(tmp_path / "in", "--course", small_course(tmp_path / "course").root, *options)
    rows = csv.DictReader((tmp_path / "out/moodle-worksheet.csv").read_text("utf-8").splitlines())
    assert [row["Note"] for row in rows] == ["0.00", "20.00", "20.00", "", ""]


def test_groups_that_cannot_be_told_apart_get_nothing(fill, capsys):
    def team(name, number):
        return graded(
            name, **moodle(number) | {"moodle_folder": f"{name}_{number}_assignsubmission_file"}
        )

    sheet = "Identifier,Group,Grade,Maximum Grade\n1,G1.1,,20\n2,G11,,20\n3,G2,,20\n"
    filled = fill(sheet, [team("G11", 1), team("G2", 2), team("Renamed", 3)])
    assert [row[2] for row in filled] == ["", "", "20.00"]
    assert "no row for G11" in capsys.readouterr().out


def test_a_partner_who_has_no_account_in_the_download_goes_by_name(fill):
    copies = [graded("A", **moodle(1)), graded("B", platform="moodle")]
    filled = fill(ENGLISH + "Participant 1,A,,20,-,\nParticipant 2,B,,20,-,", copies)
    assert [row[2] for row in filled] == ["20.00", "20.00"]


def test_the_teacher_learns_what_moodle_would_skip(fill, tmp_path, capsys):
    (tmp_path / "overrides.csv").write_text("student,points\nA,0")
    fill(ENGLISH + "Participant 1,A,,20,-,")
    said = " ".join(capsys.readouterr().out.split())
    assert "moodle-worksheet.csv before moodle-feedback.zip" in said
    assert "tick “Allow updating records" in said
    assert "check these: A." in said
