import io
import zipfile

import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from intake_support import RIGHT, WRONG, functions, rows, zipped
from openpyxl import Workbook

from grader.intake.roster import read_roster
from grader.messages import GraderError
from grader.tables import read_table

CLASS = "NOM;Prénom\nEXEMPLE;Élève-Un\nD'ESSAI;Deux\nEXEMPLE;Trois\nLE MODÈLE;Cœur\n"
NAMES = ["EXEMPLE Élève-Un", "D'ESSAI Deux", "EXEMPLE Trois", "LE MODÈLE Cœur"]


@pytest.fixture
def table(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "list.csv").write_bytes(text.encode(encoding))
        return tmp_path / "list.csv"

    return write


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        CLASS.replace("\n", "\r\n"),
        CLASS.replace(";", "\t"),
        CLASS.replace(";", " , "),
        CLASS.replace(";", " "),
        CLASS.partition("\n")[2],
        "sep=;\n" + CLASS,
        "Élèves\nLycée, 1G3\n;;\n\n" + CLASS + ";\nTotal : 4 élèves\n",
        CLASS.replace("NOM;Prénom", "Last name;FIRST_NAME").replace("\n", ";12,5\n"),
        CLASS.replace(";", " ").replace("NOM Prénom", "Élève").replace("\n", ";Groupe\n"),
        CLASS.replace("NOM;Prénom", "Nom patronymique;Prénom usuel"),
        CLASS.replace(";", " ").replace(
            "NOM Prénom", "Nom et prénom de l'élève;Nom du responsable"
        ),
        "Nom d'usage;Nom de famille;Prénom 1;Prénom 2\n;EXEMPLE;Élève-Un;Bis\nD'ESSAI;AUTRE;Deux\n"
        ";EXEMPLE;Trois\n;LE MODÈLE;Cœur\n",
        CLASS + "Moy. de la classe :;12,5\nNote la plus haute\nÉdité le 2 janvier\nPage 1/1\n",
        CLASS.replace("EXEMPLE;Trois", "Groupe B;\nNOM;Prénom\nEXEMPLE;Trois"),
        "Groupe 1;;;;Groupe 2\nN°;Nom;Prénom;;N°;Nom;Prénom\n1;EXEMPLE;Élève-Un;;1;LE MODÈLE;Cœur\n"
        "2;D'ESSAI;Deux\n3;EXEMPLE;Trois;;;;\n",
        "Groupe A;Groupe B\n{0};{2}\n{1};{3}\n".format(*NAMES),
        "{0};{2}\n{1};{3}\n".format(*NAMES),
        "Élève;;Responsable\n" + "".join(f"{r};{r}\n" for r in CLASS.splitlines()),
    ],
)
def test_every_way_of_saving_a_list_gives_the_same_pupils(table, text, encoding):
    assert [pupil.name for pupil in read_roster(table(text, encoding)).pupils] == NAMES


def test_a_workbook_keeps_its_row_numbers(tmp_path):
    book = Workbook()
    sheet = book.create_sheet()
    sheet["B3"], sheet["C3"], sheet["B5"], sheet["C5"] = "Nom", "Id", "EXEMPLE", 12.0
    book.save(tmp_path / "list.xlsx")
    assert read_table(tmp_path / "list.xlsx").rows[4] == ["", "EXEMPLE", "12"]
    [pupil] = read_roster(tmp_path / "list.xlsx").pupils
    assert (pupil.name, pupil.login, pupil.row) == ("EXEMPLE", "12", 5)


def test_a_csv_keeps_its_empty_rows_and_its_separator(table):
    found = read_table(table('a,b\n\n"x;\ny;\nz;",12\n'))
    assert (found.rows, found.delimiter) == ([["a", "b"], [], ["x;\ny;\nz;", "12"]], ",")
    assert read_table(table("a;12,5\n")).rows == [["a", "12,5"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no pupil"),
        ("a;b;c\nd;e;f\n", "No column of names"),
        ('Nom\n"EXEMPLE\nESSAI\n', "row 2: a quotation mark"),
        ("Nom;Dépôt\n;https://example.invalid/a\n", "row 2: the pupil has no name"),
        ("PK\3\4", "neither a CSV"),
        ("<html><td>Nom", "neither a CSV"),
        ("Nom;Nom;Copie\nA;B;tp.py\n", "several pupils on a row"),
    ],
)
def test_an_unusable_list_is_refused_with_its_cause(table, text, cause):
    with pytest.raises(GraderError, match=cause):
        read_roster(table(text))


@given(st.binary() | st.text('Nom;,"\n\té1').map(str.encode))
def test_any_bytes_give_pupils_or_a_named_cause(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(data)
    try:
        assert all(pupil.name for pupil in read_roster(path).pupils)
    except GraderError as error:
        assert "any.csv" in error.message.render("fr")


@pytest.mark.parametrize(
    ("stem", "owners"),
    [
        ("exemple_eleve-un", [0]),
        ("Élève Un EXEMPLE", [0]),
        ("TP2 double dessaideux (1)", [1]),
        ("d'essai", [1]),
        ("le-modele_cur", [3]),
        ("exemple_trois+deux_d'essai", [1, 2]),
        ("dessai et lemodele", [1, 3]),
    ],
)
def test_a_certain_match_takes_the_lists_name_and_order(hand_in, table, stem, owners):
    file = f"{stem}.py"
    assert rows(hand_in({file: RIGHT}, "--roster", table(CLASS))) == [
        (name, "double", file if place in owners else None) for place, name in enumerate(NAMES)
    ]


@pytest.mark.parametrize(
    ("stem", "suspects"),
    [
        ("exemple", [0, 2]),
        ("deux", [1]),
        ("exemple_trois_bis", [2]),
        ("exemple_troiz", [2]),
        ("dessai_trois", [1, 2]),
        ("inconnu_deux", []),
    ],
)
def test_an_uncertain_match_is_reported(hand_in, table, stem, suspects):
    *listed, copy = rows(hand_in({f"{stem}.py": RIGHT}, "--roster", table(CLASS)))
    assert copy == (stem, "double", f"{stem}.py", "uncertain" if suspects else "stranger")
    assert [row[2:] for row in listed] == [
        (None, "may_have_a_copy") if place in suspects else (None,) for place in range(4)
    ]


def test_a_pupil_may_hand_in_two_exercises_but_not_one_twice(hand_in, table):
    files = {"a_1.py": RIGHT, "a_2.py": functions("trajet"), "b.py": RIGHT, "b (1).py": WRONG}
    assert rows(hand_in(files, "--roster", table("Nom\nA\nB\n"))) == [
        ("A", "double", "a_1.py"),
        ("A", "villes", "a_2.py"),
        ("B", None, None, "may_have_a_copy"),
        ("b (1)", "double", "b (1).py", "uncertain"),
        ("b", "double", "b.py", "uncertain"),
    ]


def test_the_copy_column_settles_namesakes(hand_in, table):
    files = {"exemple_un.py": RIGHT, "exemple_un(1).py": WRONG}
    text = "Nom;Prénom;Copie\nEXEMPLE;Un;exemple_un(1).py\nEXEMPLE;Un;exemple_un\n"
    assert rows(hand_in(files, "--roster", table(text))) == [
        ("EXEMPLE Un (1)", "double", "exemple_un(1).py"),
        ("EXEMPLE Un (2)", "double", "exemple_un.py"),
    ]


def test_a_moodle_worksheet_matches_by_id(hand_in, table):
    files = {f"Participant_{n}_assignsubmission_file/{n}.py": RIGHT for n in (7, 8)}
    text = "Identifiant,Nom complet\nParticipant8,Un EXEMPLE\nParticipant 7,Deux EXEMPLE\n"
    assert rows(hand_in(files, "--roster", table(text))) == [
        ("Un EXEMPLE", "double", "8.py"),
        ("Deux EXEMPLE", "double", "7.py"),
    ]


@pytest.mark.parametrize("cells", [("B1", "b1"), ("", "Un Exemple"), ("ESSAI", "")])
def test_partners_share_the_work_but_not_the_account(hand_in, table, cells):
    text = "Nom;Prénom;Groupe;Binôme\nEXEMPLE;Un;A;{}\nESSAI;Deux;A;{}\nMODÈLE;Trois;A;\n"
    files = {"Un EXEMPLE_7_assignsubmission_file/tp.py": RIGHT}
    one, two, three = hand_in(files, "--roster", table(text.format(*cells))).submissions
    assert (one.source.text, two.source.text, three.source) == (RIGHT, RIGHT, None)
    assert (one.platform_id, two.platform_id, two.moodle_folder) == ("7", "", "")


def test_a_partner_keeps_their_own_answer_but_not_their_empty_copy(hand_in, table):
    text = "Nom;Binôme\nA;1\nB;1\nC;2\nD;2\n"
    intake = hand_in(
        {"a.py": RIGHT, "b.py": WRONG, "c.py": "", "d.py": RIGHT}, "--roster", table(text)
    )
    assert [row[2] for row in rows(intake)] == ["a.py", "b.py", "d.py", "d.py"]


@pytest.mark.parametrize("partner", ["oui", "EXEMPLE"])
def test_an_unclear_partner_is_refused(hand_in, table, partner):
    text = CLASS.replace("Prénom", "Prénom;Binôme").replace("Deux", f"Deux;{partner}")
    with pytest.raises(GraderError, match="row 3"):
        hand_in({"a.py": RIGHT}, "--roster", table(text))


def test_a_pupil_who_handed_in_a_photo_is_not_missing(hand_in, table):
    text = "Nom;Prénom\nEXEMPLE;Un\nESSAI;Deux\nTOTAL;Trois\nTotal;3\n"
    files = {"exemple_un.jpg": "", "essai.py": RIGHT, "essai_deux.png": "", "figure.png": ""}
    assert rows(hand_in(files, "--roster", table(text))) == [
        ("EXEMPLE Un", "double", None, "unread_file"),
        ("ESSAI Deux", "double", "essai.py"),
        ("TOTAL Trois", "double", None),
    ]


@pytest.mark.parametrize("names", [["MOY Max", "PAGE Min", "Max"], ["Groupe 1", "Groupe 2"]])
def test_a_name_made_of_a_footers_words_is_kept(table, names):
    found = read_roster(table("\n".join(["Nom", *names])))
    assert [pupil.name for pupil in found.pupils] == names


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
@pytest.mark.parametrize("text", ["Nom;Prénom\nA;B", "Nom\nFrançois", "Nom\nÉlise", "Nom\nAnaïs"])
def test_an_old_encoding_is_named(table, text, encoding):
    with pytest.raises(GraderError, match="CSV UTF-8"):
        read_roster(table(text, encoding))


def ods(sheets, active):
    def sheet(name, text):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        lines = ("".join(map(cell.format, line.split(";"))) for line in text.splitlines())
        body = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
        return f'<table:table table:name="{name}">{body}</table:table>'

    body = "".join(sheet(*item) for item in sheets.items())
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:spreadsheet>{body}</office:spreadsheet>",
        "settings.xml": f'<i config:name="ActiveTable" config:type="string">{active}</i>',
    }
    return zipped(parts, zipfile.ZIP_STORED)


def xls(sheets, active):
    book, data = xlwt.Workbook(), io.BytesIO()
    for name, text in sheets.items():
        sheet = book.add_sheet(name)
        for y, line in enumerate(text.splitlines()):
            for x, cell in enumerate(line.split(";")):
                sheet.write(y, x, cell)
    book.save(data)
    return data.getvalue()


def xlsx(sheets, active):
    book, data = Workbook(), io.BytesIO()
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(";"))
    book.active = book[active]
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("save", [ods, xls, xlsx])
def test_a_workbook_gives_the_sheet_that_shows_or_says_that_it_cannot(tmp_path, save):
    path = tmp_path / f"list.{save.__name__}"
    path.write_bytes(save({"empty": "", "one": CLASS}, "empty"))
    assert [pupil.name for pupil in read_roster(path).pupils] == NAMES
    if save is not xlsx:
        with pytest.raises(GraderError, match="save it"):
            read_table(path)
    path.write_bytes(save({"one": "Nom\nAUTRE", "two": CLASS}, "two"))
    if save is xls:
        with pytest.raises(GraderError, match="several sheets"):
            read_roster(path)
    else:
        assert [pupil.name for pupil in read_roster(path).pupils] == NAMES
    path.write_bytes(path.read_bytes()[:600])
    with pytest.raises(GraderError, match="save it"):
        read_roster(path)


def test_a_workbooks_percentages_stay_so_and_a_far_cell_is_refused(tmp_path):
    book = Workbook()
    for place, style in {"AB2": "0%", "AC2": "0.0 %", "AD2": "0.00"}.items():
        book.active[place], book.active[place].number_format = 0.75, style
    book.save(tmp_path / "list.xlsx")
    assert read_table(tmp_path / "list.xlsx").rows[1][-3:] == ["75%", "75%", "0.75"]
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "list.xlsx")
    with pytest.raises(GraderError, match="over the limit"):
        read_table(tmp_path / "list.xlsx")


def test_a_groups_number_is_not_a_participants(hand_in, table):
    files = {"Équipe_7_assignsubmission_file/tp.py": RIGHT}
    intake = hand_in(files, "--roster", table("Identifiant,Nom complet\nParticipant7,Un EXEMPLE\n"))
    assert rows(intake) == [
        ("Un EXEMPLE", "double", None),
        ("Équipe", "double", "tp.py", "stranger"),
    ]
