import pytest
from intake_support import RIGHT, WRONG, causes, functions, rows, take
from support import write_course, write_files

from grader.course import Course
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


def test_no_part_counts_for_zero_while_it_may_be_there(hand_in):
    copies = {
        "a.py": RIGHT + functions("trajet"),
        "b/1.py": RIGHT,
        "b/2.py": functions("renamed"),
        "c/1.py": RIGHT,
        "c/2.pdf": "%PDF",
        "d.py": RIGHT,
    }
    assert rows(hand_in(copies, "-e", "double+villes")) == [
        ("a", "double", "a.py"),
        ("a", "villes", "a.py"),
        ("b", "double", "1.py", "fits_none"),
        ("c", "double", "1.py", "not_code"),
        ("d", "double", "d.py"),
    ]
    intake = hand_in({"e.py": RIGHT + "print('b')"}, "-e", "double+bonjour", at="e.py")
    assert rows(intake) == [("e", "double", "e.py", "may_hold")]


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


@pytest.fixture
def versions(tmp_path):
    """Takes copies of a course with two versions of two functions, and of a program."""
    solutions = {}
    for v in "ab":
        solutions[f"first_{v}"] = f'def f(x):\n    """Do it the {v} way."""\n    return x\n'
        solutions[f"second_{v}"] = f'def g(x):\n    """And the {v} way."""\n    return x\n'
        solutions[f"show_{v}"] = f'"""Show {v}"""\n# grader: program\nprint("{v}")\n'
    exercises = {name: {"solution.py": code, "checks.py": ""} for name, code in solutions.items()}
    course = Course(write_course(tmp_path / "course", **exercises))

    def run(code, *options):
        path = write_files(tmp_path, {"tp.py": code.format_map(solutions)}) / "tp.py"
        submissions = take(course, path, *options).submissions
        return [(s.exercise, s.rivals, s.is_guess, *causes(s.review)) for s in submissions]

    return run


def test_versions_of_two_exercises_in_one_file(versions):
    options = "-e", "first_a+second_a/first_b+second_b"
    assert versions("{first_b}{second_b}", *options) == [
        ("first_b", (), False),
        ("second_b", (), False),
    ]
    assert versions(functions("f", "g"), *options) == [
        ("first_a", ("first_b",), True),
        ("second_a", ("second_b",), True),
    ]
    assert versions(functions("f", "g"), "-e", "first_b+second_b") == [
        ("first_b", ("first_a",), False),
        ("second_b", ("second_a",), False),
    ]


def test_versions_of_a_program(versions):
    assert versions("{show_b}", "-e", "show_a/show_b") == [("show_b", (), False)]
    assert versions("print(1)", "-e", "show_a/show_b") == [("show_a", ("show_b",), True)]


def test_another_versions_statement_is_not_passed_over(versions):
    found = versions("{first_a}{second_a}", "-e", "first_b+second_b")
    assert found == [(None, (), False, "not_asked")]
    assert versions("{first_a}", "-e", "first_b") == [
        ("first_b", ("first_a",), False, "other_statement")
    ]
