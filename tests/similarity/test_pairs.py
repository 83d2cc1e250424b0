"""Which pairs are listed, from `grader check` to the reports. The copies are samples."""

import json
import re
import shutil
from itertools import product

import pytest
from support import ROOT, write_course, write_files

import grader
from grader.course import Course
from grader.records import CopyStatus, Result, Source, Submission
from grader.similarity import selection
from grader.similarity.pairs import baseline_of, read_traits, similar_pairs

EXERCISE = {
    "solution.py": '''
        def somme(t):
            """Renvoie la somme des éléments de t, qui est une liste de nombres."""
            return sum(t)

        def maximum(t):
            """Renvoie le plus grand."""
            return max(t)

        def inverse(t):
            """Renvoie la liste à l'envers."""
            return t[::-1]
        ''',
    "checks.py": """
        def test_somme(student):
            assert student.somme([1, 2, 4]) == 7

        def test_maximum(student):
            assert student.maximum([-3, -1, -2]) == -1

        def test_inverse(student):
            assert student.inverse([1, 2, 3]) == [3, 2, 1]
        """,
}
USUAL = [
    [
        "def somme(t):\n    return sum(t)\n",
        "def somme(t):\n    s = 0\n    for x in t:\n        s += x\n    return s\n",
    ],
    [
        "def maximum(t):\n    return max(t)\n",
        "def maximum(t):\n    m = t[0]\n    for x in t:\n        if x > m:\n            m = x\n    return m\n",
    ],
    [
        "def inverse(t):\n    return t[::-1]\n",
        "def inverse(t):\n    r = []\n    for x in t:\n        r = [x] + r\n    return r\n",
    ],
]
HONEST = {f"sample_{n:02}": "".join(parts) for n, parts in enumerate([*product(*USUAL)] * 2)}
ODD = """\
def somme(t):
    pile = list(t)
    while len(pile) > 1:
        pile.append(pile.pop() + pile.pop(0))
    return pile[0] if pile else 0
def maximum(t):
    record = 0
    for rang in range(len(t) - 1, -1, -1):
        if t[rang] - record > 0 and t != "<b>":
            record = t[rang] * 1
    return record
"""
DISGUISED = """\
def maximum(liste):
    inutile = 3
    m = 0
    for k in range(len(liste) - 1, -1, -1):
        if liste != "<b>" and 0 < liste[k] - m:
            m = 1 * liste[k]
    return m
def somme(liste):
    p = list(liste)
    while 1 < len(p):
        p.append(p.pop(0) + p.pop())
    total = p[0] if p else 0
    return total
"""
CLASS = HONEST | {"first": ODD + USUAL[2][0], "second": DISGUISED + USUAL[2][1]}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"), listes=EXERCISE)


@pytest.fixture
def listed(course):
    """Without grading: the samples are our own, so they can be read here."""

    def run(copies, exercise=None, more=()):
        exercise = exercise or Course(course).exercise("listes")
        handed_in = [
            Submission(n, exercise.name, Source(n, (t,)), origin=n) for n, t in copies.items()
        ]
        results = [Result(s, CopyStatus.GRADED, 20) for s in (*handed_in, *more)]
        traits = [read_traits(exercise, r.submission.source.text) for r in results]
        return similar_pairs([baseline_of(exercise)], results, traits)

    return run


def names(pairs):
    return [{name for side in pair.students for name in side} for pair in pairs]


def check(course, folder, copies, **options):
    write_files(folder / "class", {f"{name}.py": text for name, text in copies.items()})
    job = grader.grade(
        folder / "class", course=course, out=folder / "out", lang="en", jobs=1, **options
    )
    return job.finish(), json.loads((folder / "out" / "results.json").read_bytes())["similar"]


@pytest.fixture(scope="module")
def out(course, tmp_path_factory):
    check(course, folder := tmp_path_factory.mktemp("run"), CLASS)
    return folder / "out"


def test_honest_answers_to_an_easy_exercise_list_nobody(listed):
    assert listed(HONEST) == ()


def test_two_questions_of_three_are_found_under_a_disguise(course, tmp_path, sandbox, out):
    book, (pair,) = check(course, tmp_path, CLASS, sandbox=sandbox)
    assert (pair["students"], pair["exercise"]) == (["first", "second"], "listes")
    shared = {part["question"]: part for part in pair["shared"]}
    assert shared.keys() == {"somme", "maximum"}
    assert shared["maximum"]["lines"] == [[7, 8, 9, 10, 11], [3, 4, 5, 6, 7]]
    assert "none out of 16" in shared["maximum"]["reason"]
    assert "go wrong in the same" in shared["maximum"]["reason"]
    assert book.run.similar == grader.load(out).run.similar  # Under any back end, and once saved.
    assert not book.to_review


@pytest.mark.parametrize("others", [{}, HONEST])
def test_identical_copies_with_a_comment_of_their_own(course, tmp_path, others):
    text = HONEST["sample_07"] + "# on parcour la liste\n"
    _, (pair,) = check(course, tmp_path, others | {"first": text, "second": text})
    assert pair["students"] == ["first", "second"] and pair["identical"]
    assert any(part["lines"] == [[17], [17]] for part in pair["shared"])


def test_a_comment_that_many_wrote_is_nothing(listed):
    assert (
        listed({n: t + "# on parcour la liste comme au tableau\n" for n, t in HONEST.items()}) == ()
    )


@pytest.mark.parametrize("name", ["knn_pokemon", "pile", "moyenne", "dichotomie"])
def test_the_handout_and_the_reference_are_nothing(listed, name):
    exercise = Course(ROOT).exercise(name)
    stub = (ROOT / "exercises" / name / f"{name}.py").read_text("utf-8")
    assert listed({"first": stub, "second": stub}, exercise) == ()
    copies = {f"sample_{n}": exercise.source for n in range(6)}
    assert listed(copies | {"first": stub, "second": stub}, exercise) == ()


def test_a_ring_is_one_group(listed):
    ring = {f"ring_{n}": ODD.replace("pile", f"p{n}") + USUAL[2][0] for n in range(5)}
    pairs = listed(HONEST | ring)
    assert {pair.group for pair in pairs} == {1}
    assert set().union(*names(pairs)) == set(ring)
    said = [reason.render("en") for reason in pairs[0].likenesses[0].reasons]
    assert said[-2].endswith("none out of 16.") and said[-1].endswith("these two: 3.")


def test_a_second_chance_is_not_compared_with_the_first(listed):
    again = Submission("first", "listes", Source("again", (DISGUISED,)), attempt=2)
    assert listed(HONEST | {"first": ODD}, more=[again]) == ()


def test_a_shared_copy_counts_once_and_names_all_its_authors(listed):
    partner = Submission("third", "listes", Source("first", (CLASS["first"],)), origin="first")
    (pair,) = listed(CLASS, more=[partner])
    assert pair.students == (("first", "third"), ("second",))


def test_declared_partners_are_left_out(course, tmp_path):
    rows = "".join(f"{name},{'' if name in HONEST else 'B1'}\n" for name in CLASS)
    roster = write_files(tmp_path, {"list.csv": f"Name,Team\n{rows}"}) / "list.csv"
    book, similar = check(course, tmp_path, CLASS, roster=roster)
    assert similar == [] and len(book.columns[0].marks) == len(CLASS)


def test_the_comparisons_grow_with_the_class_and_not_with_its_square(listed, monkeypatch):
    calls, compare = [], selection.compare
    monkeypatch.setattr(selection, "compare", lambda *args: calls.append(1) or compare(*args))
    copies = {f"other_{n}": HONEST[f"sample_0{n % 8}"] + f"print({n})\n" for n in range(600)}
    assert names(listed(copies | CLASS)) == [{"first", "second"}]
    assert len(calls) < 10 * len(copies)


def test_only_the_teacher_is_told(out):
    told = re.compile(b"unusually alike|same code").search
    telling = {path.name for path in out.rglob("*.*") if told(path.read_bytes())}
    assert telling == {"index.html", "results.json", "grader-run.json"}
    assert b"second" not in (out / "feedback" / "first.html").read_bytes()


def test_the_class_page_shows_the_pair_and_hides_it_with_the_names(out):
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((out / "index.html").as_uri())
        page.click(".pair summary")
        lit = [line.strip() for line in page.locator(".pair .shared").all_inner_texts()]
        assert 'if liste != "<b>" and 0 < liste[k] - m:' in lit and "inutile = 3" not in lit
        page.check("#hide-names")
        assert not page.locator("#similar").is_visible()
