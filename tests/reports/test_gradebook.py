import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from reports.samples import deliver, graded, missing, run_of, saved, to_review, unreadable

from grader.gradebook.book import Layout
from grader.gradebook.scale import ROUNDINGS, Scale

CLASS = [graded("Zoé", 2.5), missing("=1+1"), to_review("cy"), unreadable("di"), graded("007", 0)]


def lines(folder):
    data = (folder / "marks.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    return data.decode("utf-8-sig").splitlines()


def test_french_csv(tmp_path):
    deliver(CLASS, "--out", tmp_path, lang="fr")
    assert lines(tmp_path) == [
        "Élève;Note /20;État;double /10;evens /10;Commentaire",
        "Zoé;12,5;notée;10;2,5;",
        "'=1+1;;non rendue;;;",
        "cy;;à vérifier;;;Two files compete.",
        "di;;à vérifier;;;This is a PDF.",
        "007;10;notée;10;0;",
    ]


def test_english_csv_with_a_scale(tmp_path):
    deliver(CLASS, "--out", tmp_path, "--scale", "10", "--round", "0,5")
    assert lines(tmp_path)[:2] == [
        "Pupil,Mark /10,Status,double /10,evens /10,Comment",
        "Zoé,6.5,graded,10,2.5,",
    ]


def test_workbook_holds_numbers_and_text(tmp_path):
    deliver(CLASS, "--out", tmp_path)
    rows = list(load_workbook(tmp_path / "marks.xlsx").active.iter_rows(min_row=2))
    assert [(name.value, name.data_type, mark.value) for name, mark, *_ in rows] == [
        ("Zoé", "s", 12.5),
        ("=1+1", "s", None),
        ("cy", "s", None),
        ("di", "s", None),
        ("007", "s", 10),
    ]


def test_several_exercises_keep_one_row_a_pupil(tmp_path):
    results = [graded("ana"), graded("ana", 0, exercise="loops"), graded("ben", exercise="loops")]
    deliver(results, "--out", tmp_path)
    assert lines(tmp_path)[1:] == [
        "ana,20,graded,10,10,,10,graded,10,0,",
        "ben,,missing,,,,20,graded,10,10,",
    ]


@pytest.mark.parametrize(
    ("scale", "points", "mark"),
    [
        (Scale(step=0.5), 12.25, 12.5),
        (Scale(step=1), 12.5, 13),
        (Scale(step=0.5, rounding="up"), 12.01, 12.5),
        (Scale(step=0.5, rounding="up"), 12.000000001, 12),
        (Scale(step=0.1, rounding="down"), 0.3, 0.3),
        (Scale(10), 12.25, 6.13),
        (Scale(10), 12.01, 6.01),
        (Scale(5), 12.5, 3.13),
        (Scale(100), 40 / 3, 66.67),
        (Scale(step=3, rounding="up"), 19, 20),
        (Scale(step=3, rounding="down"), 20, 20),
    ],
)
def test_rounding(scale, points, mark):
    assert scale.convert(points, 20) == mark


@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(0, 10), st.sampled_from(list(ROUNDINGS)))
def test_by_default_the_mark_is_the_score(points, rounding):
    [copy] = (
        Layout(run_of([graded("ana", points)]), scale=Scale(rounding=rounding)).gradebook().entries
    )
    assert copy.mark == copy.score == pytest.approx(10 + points, abs=0.00501)


def test_half_a_hundredth_goes_up_in_every_report(tmp_path, capsys):
    (tmp_path / "overrides.csv").write_text("student,comment\nana,Good")
    options = "--out", tmp_path, "--gradescope", tmp_path / "gradescope.json"
    deliver([graded("ana", 3.125)], *options, is_class=False)
    copy = saved(tmp_path)["ana"]
    assert copy["mark"] == copy["score"] == copy["override"]["automatic_score"] == 13.13
    assert lines(tmp_path)[1].startswith("ana,13.13,graded,10,3.13,")
    assert '"score": 3.13' in (tmp_path / "gradescope.json").read_text()
    assert "Total: 13.13/20" in capsys.readouterr().out
