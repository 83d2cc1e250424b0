import pytest
from intake_support import RIGHT, WRONG, functions, rows
from support import write_files

from grader.intake.versions import version_named
from grader.messages import GraderError
from grader.records import Assignment

TOWNS = functions("distance", "trajet", "plus_court")


def test_only_the_assignments_exercises_are_graded(hand_in):
    copies = {
        "a.py": RIGHT + TOWNS,
        "b.py": functions("distance"),  # It fits `fleurs` as well.
        "c.py": functions("distance", "voisins", "majorite"),
    }
    assert rows(hand_in(copies, "-e", "double + villes")) == [
        ("a", "double", "a.py"),
        ("a", "villes", "a.py"),
        ("b", "villes", "b.py"),
        ("c", None, None, "not_asked"),
    ]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("double+double", "twice"),
        ("double/double", "twice"),
        ("double+nope", "nope"),
        ("double+", "double"),
    ],
)
def test_a_senseless_assignment_is_refused(hand_in, text, problem):
    with pytest.raises(GraderError, match=problem):
        hand_in({"a.py": RIGHT}, "-e", text)


@pytest.mark.parametrize(
    ("names", "text", "meant"),
    [
        ("ds1_b ds1_a", "A", "ds1_a"),
        ("ds1_a ds1_b", "2", "ds1_b"),
        ("ds1_a ds1_b", "1", "ds1_a"),
        ("tp_2 tp_1", "Sujet 1", "tp_1"),
        ("piles files", "B", "files"),
        ("piles files", "Files", "files"),
        ("piles files", "C", None),
    ],
)
def test_how_a_class_list_names_a_version(names, text, meant):
    assignment = Assignment(tuple((name,) for name in names.split()))
    assert version_named(text, assignment) == (meant and (meant,))


def test_a_second_chance_with_a_class_list(hand_in, tmp_path):
    roster = "Nom;Copie;Binôme\nUN;tp.py;B1\nDEUX;;B1\nTROIS;;"
    write_files(tmp_path, {"list.csv": roster, "again/un.py": RIGHT})
    options = "--roster", tmp_path / "list.csv", "--second-chance", tmp_path / "again"
    intake = hand_in({"tp.py": WRONG, "trois.py": WRONG}, *options)
    assert [s.attempt for s in intake.submissions] == [1, 2, 1, 2, 1]
    assert rows(intake) == [
        ("UN", "double", "tp.py"),
        ("UN", "double", "un.py"),
        ("DEUX", "double", "tp.py"),
        ("DEUX", "double", "un.py", "partners_second_chance"),
        ("TROIS", "double", "trois.py"),
    ]
