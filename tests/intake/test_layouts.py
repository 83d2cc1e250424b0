"""Whose files are which: folders, zips and the platforms' downloads."""

import struct
import zipfile
import zlib

import pytest
from intake_support import (
    RIGHT,
    STUB,
    WRONG,
    functions,
    ignored,
    notebook,
    rows,
    small_course,
    take,
    zipped,
)
from support import keys, write_files

from grader.messages import GraderError

TOWNS = functions("distance", "trajet")


def students(intake):
    return [submission.student for submission in intake.submissions]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"double.py": RIGHT}, ["in"]),
        ({"double.py": STUB}, ["in"]),
        ({"double/double.py": RIGHT, "double/double.ipynb": notebook(STUB)}, ["in"]),
        ({"double.py": RIGHT, "x/villes.py": TOWNS}, ["in", "in"]),
        ({"villes.py": "import u\n" + TOWNS, "u.py": functions("plus_court")}, ["in"]),
        ({"a.py": RIGHT}, ["a"]),
        ({"double.py": STUB, "a.py": RIGHT}, ["a"]),
        ({"double.py": STUB, "a.py": ""}, ["a"]),
        ({"double.py": RIGHT, "a.ipynb": b"[]"}, ["a", "double"]),
        ({"double.py": RIGHT, "double (1).py": WRONG}, ["double", "double (1)"]),
        ({"a/double.py": RIGHT, "b/double.py": RIGHT}, ["a", "b"]),
        ({"a/double.py": RIGHT, "b/double.py": STUB}, ["a", "b"]),
        (
            {"c10.py": RIGHT, "c9.zip": zipped({"x.py": RIGHT}), "j.m/x.py": ""},
            ["c9", "c10", "j.m"],
        ),
    ],
)
def test_a_folder_is_one_copy_or_a_class(hand_in, files, expected):
    intake = hand_in(files)
    assert students(intake) == expected
    assert intake.is_class == (expected[0] != "in")
    reading = "a whole class" if intake.is_class else "one copy"
    assert intake.reading.render("en").startswith(f"The folder in/ was read as {reading}")


@pytest.mark.parametrize(
    ("other", "options", "ending"),
    [
        ({"README.md": ""}, (), "one copy."),
        ({"b/rendu.pdf": ""}, (), "add --as class."),
        ({"b.py": RIGHT}, (), "add --as copy."),
        ({"b.py": RIGHT}, ("--as", "class"), "(copies: 2)."),
    ],
)
def test_the_other_reading_is_offered_when_it_may_be_right(hand_in, other, options, ending):
    assert hand_in({"a/double.py": RIGHT, **other}, *options).reading.render("en").endswith(ending)


def test_the_reading_can_be_forced(hand_in):
    assert students(hand_in({"a/double.py": RIGHT}, "--as", "class")) == ["a"]
    assert students(hand_in({"b.py": TOWNS}, "--as", "copy")) == ["in", "in"]


def test_no_path_means_the_exercises_folder(tmp_path):
    course = small_course(tmp_path)
    with pytest.raises(GraderError, match="grader build"):
        take(course)
    write_files(tmp_path, {"exercises/double/double.py": STUB, "exercises/double/b.py": RIGHT})
    assert rows(take(course)) == [("exercises", "double", "b.py")]


def test_several_paths(course, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"a/t.py": RIGHT, "b/t.py": WRONG, "c.py": RIGHT}))
    assert students(take(course, "*/t.py", "c.py", "./c.py")) == ["t (a/t.py)", "t (b/t.py)", "c"]
    assert students(take(course, "a", "b")) == ["t (a/t.py)", "t (b/t.py)"]


@pytest.mark.parametrize("table", ["classe.csv", "CLASSE.CSV"])
def test_a_table_among_several_paths_is_no_pupil(course, tmp_path, monkeypatch, table):
    monkeypatch.chdir(write_files(tmp_path, {"a.py": RIGHT, table: "Nom\nA\n"}))
    intake = take(course, "*.*")
    assert (students(intake), ignored(intake)) == (["a"], {table: "not_python"})


def test_wrong_usage_is_an_error(hand_in):
    for options, at, cause in [
        ((), "", "No copy found"),
        ((), "nowhere", "does not exist"),
        (("-e", "nope"), "", "nope"),
        ((), "cut.zip", "damaged"),
    ]:
        with pytest.raises(GraderError, match=cause):
            hand_in({"cut.zip": b"PK"} if at == "cut.zip" else {"a.csv": "1"}, *options, at=at)


@pytest.mark.parametrize("wrapper", ["", "export/", "Classe 1G3/"])
@pytest.mark.parametrize("shape", ["{}.py", "{}/double.py"])
def test_a_zip_of_either_layout(hand_in, wrapper, shape):
    files = {wrapper + shape.format(name): RIGHT for name in "ab"}
    assert students(hand_in({"export.zip": zipped(files)}, at="export.zip")) == ["a", "b"]


def test_names_are_taken_literally_and_composed(hand_in):
    files = {"E\u0301lève d'Un [1]+(2)/x.py": RIGHT, "Élève d'Un [1]+(2)/y.py": STUB, "b.py": ""}
    assert rows(hand_in(files)) == [
        ("b", "double", None),
        ("Élève d'Un [1]+(2)", "double", "x.py"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp850"])
def test_zip_names_with_no_declared_encoding(hand_in, encoding):
    name = "Élève-Àè.py".encode(encoding)
    data = zipped({"x" * len(name): RIGHT}).replace(b"x" * len(name), name)
    assert students(hand_in({"c.zip": data}, at="c.zip")) == ["Élève-Àè"]


def test_every_child_of_a_class_is_accounted_for(hand_in):
    extras = {
        "boite.py": "attachment",
        "fleurs.csv": "attachment",
        "sujet_tp2.pdf": "attachment",
        "Énoncé.ipynb": "attachment",
        "README.md": "attachment",
        "liste.xlsx": "not_python",
        "double.py": "handout",
        "Thumbs.db": "clutter",
    }
    files = dict.fromkeys(extras, STUB) | {"a.py": RIGHT, "b.pdf": "", "sujet_c.py": STUB}
    intake = hand_in(files | {"out/results.json": "{}"})
    assert rows(intake) == [
        ("a", "double", "a.py"),
        ("b", "double", None, "not_code"),
        ("sujet_c", "double", "sujet_c.py"),
    ]
    assert ignored(intake) == extras | {"out": "earlier_results"}


def test_every_child_of_one_copy_is_accounted_for(hand_in):
    intake = hand_in({"double.py": RIGHT, "b.py": "", "c/photo.png": "", "d.pdf": ""})
    assert sorted(ignored(intake)) == ["b.py", "c", "d.pdf"]


@pytest.mark.parametrize(("joint", "folder"), [("/", ""), ("_/", "_"), ("_", "_")])
def test_moodle(hand_in, joint, folder):
    def path(name, number, file):
        return f"{name}_{number}_assignsubmission_file{joint}{file}"

    files = {
        path("Élève EXEMPLE", 11, "tp.py"): "import outils\n" + RIGHT,
        path("Élève EXEMPLE", 11, "outils.py"): "X = 1\n",
        path("Élève EXEMPLE", 12, "tp_1.zip"): zipped({"double.py": WRONG}),
        path("Participant", 13, "double.py"): RIGHT,
        "Texte EXEMPLE_14_assignsubmission_onlinetext/onlinetext.html": RIGHT,
    }
    intake = hand_in({"m.zip": zipped(files)}, at="m.zip")
    assert rows(intake) == [
        ("Élève EXEMPLE (11)", "double", "tp.py"),
        ("Élève EXEMPLE (12)", "double", "double.py"),
        ("Participant 13", "double", "double.py"),
        ("Texte EXEMPLE", "double", None, "not_code"),
    ]
    first = intake.submissions[0]
    assert (first.platform, first.platform_id, list(first.helpers)) == ("moodle", "11", ["outils"])
    assert first.moodle_folder == f"Élève EXEMPLE_11_assignsubmission_file{folder}"


def test_canvas(hand_in):
    files = {
        "exempleun_11_901_tp_1.py": RIGHT,
        "exempleun_11_902_notes.txt": "",
        "exempleun_LATE_12_903_double.py": WRONG,
        "exempledeux_13_text.html": "",
        "anon_aB3dE_904_tp.py": RIGHT,
    }
    intake = hand_in(files)
    assert rows(intake) == [
        ("anon_aB3dE", "double", "tp.py"),
        ("exempledeux", "double", None, "not_code"),
        ("exempleun (11)", "double", "tp_1.py"),
        ("exempleun (12)", "double", "double.py"),
    ]
    assert keys(intake.submissions[3].notes) == ["canvas_late"]


@pytest.mark.parametrize("names", [["tp_1_2_a", "tp_1_3_b"], ["a_1_2027_tp", "b_1_2027_tp"]])
def test_numbers_in_names_are_not_canvas(hand_in, names):
    assert students(hand_in({f"{name}.py": RIGHT for name in names})) == names


def test_no_line_of_capytales_report_is_lost(hand_in):
    report = """Archive créée le 2 janvier 2027

        1/5 … (erreur)
        2/5 Un EXEMPLE (1G3) (erreur)
        3/5 Un EXEMPLE (1G4) : rendu
        4/5 Deux EXEMPLE (1G3)\u00a0: rendu
        5/5 Trois EXEMPLE (1G3) : rendu (erreur)"""
    files = {f"exemple_{name}.py": RIGHT for name in ("un", "deux", "trois")}
    assert rows(hand_in({"rapport.txt": report, **files})) == [
        ("1/5", "double", None, "not_exported"),
        ("Deux EXEMPLE", "double", "exemple_deux.py"),
        ("Trois EXEMPLE", "double", "exemple_trois.py", "export_failed"),
        ("Un EXEMPLE (exemple_un.py)", "double", "exemple_un.py"),
        ("Un EXEMPLE (rapport.txt 2/5)", "double", None, "not_exported"),
    ]


def test_capytale(hand_in):
    report = [
        "Archive créée le 2 janvier 2027",
        "",
        "1/6 Élève Un D'EXEMPLE (1G3) : rendu",
        "2/6 Deux EXEMPLE (1G3) : corrigé (14)",
        "3/6 Deux EXEMPLE (1G4) : en cours",
        "4/6 … : ??? (erreur)",
        "5/6 Cœur DE L'EXEMPLE (1G3 (NSI)) : en cours",
        "6/6 Six EXEMPLE (1G3) : rendu (erreur)",
    ]
    files = {
        "rapport.txt": "\r\n".join(report),
        "dexemple_eleve-un.ipynb": notebook(RIGHT),
        "exemple_deux.py": WRONG,
        "exemple_deux(1).py": "",
        "de-lexemple_cur.ipynb": notebook(""),
        "_tests.py": RIGHT,
        "ma_correction.py": RIGHT,
        "consigne.html": "",
    }
    intake = hand_in({"export.zip": zipped(files)}, at="export.zip")
    assert rows(intake) == [
        ("4/6", "double", None, "not_exported"),
        ("Cœur DE L'EXEMPLE", "double", None),
        ("Deux EXEMPLE", "double", "exemple_deux.py"),
        ("Deux EXEMPLE (1)", "double", None),
        ("Élève Un D'EXEMPLE", "double", "dexemple_eleve-un.ipynb"),
        ("Six EXEMPLE", "double", None, "not_exported"),
    ]
    assert set(ignored(intake)) == {"rapport.txt", "_tests.py", "ma_correction.py", "consigne.html"}


@pytest.mark.parametrize(
    "line", ["{n}/3 {first} EXEMPLE (1G3) : rendu", "{n}/3 : EXEMPLE {first} (1G3) : rendu"]
)
def test_capytale_with_a_folder_for_each_pupil(hand_in, line):
    report = [line.format(n=n, first=first) for n, first in enumerate(["Un", "Un", "Trois"], 1)]
    files = {"rapport.txt": "\r\n".join(["Archive créée le 02/01/2027 10:00:00", "", *report])}
    for folder, code in {"exemple_un": RIGHT, "exemple_un(1)": WRONG, "exemple_trois": ""}.items():
        own = {"tp.py": code, "ma_solution.py": RIGHT, "consigne.html": "", "notes.csv": "1"}
        files |= {f"{folder}/{name}": text for name, text in own.items()}
    intake = hand_in({"export.zip": zipped(files)}, at="export.zip")
    assert {s.origin: (s.source and s.source.text, s.review) for s in intake.submissions} == {
        "exemple_un/tp.py": (RIGHT, ()),
        "exemple_un(1)/tp.py": (WRONG, ()),
        "exemple_trois": (None, ()),
    }
    assert ignored(intake)["exemple_un/ma_solution.py"] == "attachment"


@pytest.mark.parametrize(("checked", "name"), [(b"LEF?VRE.py", "LEFÈVRE"), (b"renamed", "LEF?VRE")])
@pytest.mark.filterwarnings("ignore")
def test_a_zips_unicode_path_counts_while_it_matches_the_name(hand_in, checked, name):
    entry = zipfile.ZipInfo("LEF?VRE.py")
    field = struct.pack("<BL", 1, zlib.crc32(checked)) + "LEFÈVRE.py".encode()
    entry.extra = struct.pack("<HHBHH", 0xCAFE, 1, 0, 0x7075, len(field)) + field
    assert students(hand_in({"c.zip": zipped([(entry, RIGHT)])}, at="c.zip")) == [name]


@pytest.mark.parametrize("suffix", ["7z", "RAR", "tar.gz", "tar.xz"])
def test_another_archive_is_to_be_extracted_first(hand_in, suffix):
    with pytest.raises(GraderError, match="Extract it first"):
        hand_in({f"a.{suffix}": b"\x1f\x8b\0"}, at=f"a.{suffix}")
    assert [row[2:] for row in rows(hand_in({"b.py": RIGHT}))] == [
        (None, "extract_first"),
        ("b.py",),
    ]


def test_moodles_default_group_is_everybodys_and_nobodys(hand_in):
    intake = hand_in({"Default group_assignsubmission_file/tp.py": RIGHT})
    assert rows(intake) == [("Default group", "double", "tp.py", "default_group")]
