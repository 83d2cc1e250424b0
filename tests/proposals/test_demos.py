"""A demo takes points only from an answer that is known to be wrong."""

import pytest
from support import write_files

import grader as api
from grader.api import create

CORRECTED = """
    def sommet(t):
        return t.index(max(t))
    def saluer(nom):
        print("Bonjour", nom)
    print(sommet([1, 7, 2]))
    print(sommet([5, 0, 3, 5]))
    print(sommet([0, 2, 4]))
    saluer("Ada")
    """
INDEX, GREETING = "return t.index(max(t))", 'print("Bonjour", nom)'
COPIES = {
    "same": (INDEX, "return max(range(len(t)), key=t.__getitem__)"),
    "last_tie": (INDEX, "return max((x, i) for i, x in enumerate(t))[1]"),
    "value": (INDEX, "return max(t)"),
    "early": (INDEX, "return t.index(max(t[:2]))"),
    "crash": (INDEX, "return t.index(max(t[0], t[1], t[2], t[3]))"),
    "prints": (INDEX, "print(t.index(max(t)))"),
    "blank": (INDEX, "pass"),
    "wording": (GREETING, 'print(f"Bonjour {nom} !")'),
    "returns": (GREETING, 'return "Bonjour " + nom'),
}
FIRM = {"same": 20, "crash": 13.33, "prints": 10, "blank": 10, "returns": 10}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demos")
    (folder / "solutions").mkdir()
    copies = {f"class/{name}.py": CORRECTED.replace(*edit) for name, edit in COPIES.items()}
    write_files(folder, {"tp.py": CORRECTED, **copies})
    create("tp", folder / "tp.py", course=folder, jobs=1)
    return folder


def graded(course, edit=str):
    """The firm marks, then the disputes by their call."""
    path = course / "solutions" / "tp" / "checks.py"
    path.write_text(edit(checks := path.read_text("utf-8")), "utf-8")
    with api.grade(course / "class", course=course, exercise="tp", jobs=1) as job:
        book = job.finish()
    path.write_text(checks, "utf-8")
    assert all(entry.score == 20 for entry in book.entries if entry.status == "review")
    firm = {entry.student: entry.score for entry in book.entries if entry.status == "graded"}
    return firm, {dispute.call: dispute for dispute in book.disputes}


def test_another_value_waits_for_a_ruling_and_the_other_demos_then_count(course):
    firm, disputes = graded(course)
    assert firm == FIRM
    assert {call: (d.expected, {a.got for a in d.answers}) for call, d in disputes.items()} == {
        "sommet([0, 2, 4])": ("2", {"4", "1"}),
        "sommet([5, 0, 3, 5])": ("0", {"3", "5"}),
        "saluer('Ada')": ("print('Bonjour Ada')", {"print('Bonjour Ada !')"}),
    }
    lines = [disputes[call].line for call in ("sommet([0, 2, 4])", "saluer('Ada')")]
    firm, left = graded(course, lambda checks: "\n".join([checks, *lines]))
    assert firm == FIRM | {"crash": 12.5, "value": 10, "early": 15, "wording": 10}
    assert [entry.student for d in left.values() for entry in d.entries] == ["last_tie"]


@pytest.mark.parametrize("edit", [("_unconfirmed", ""), ('= "ask"', '= "firm"')])
def test_a_confirmed_demo_is_firm(course, edit):
    firm, disputes = graded(course, lambda checks: checks.replace(*edit))
    assert firm["last_tie"] < 20 and not disputes


def test_without_proposals_a_demo_still_only_asks(course):
    firm, _ = graded(course, lambda checks: checks.replace('= "ask"', '= "off"'))
    assert firm == FIRM


def ruled(folder, code, copies, gaps):
    """The marks once the disputes of these kinds have been ruled against the copies."""
    (folder / "solutions").mkdir()
    head = code.partition("\n")[0]
    files = {f"class/{name}.py": f"{head}\n    {body}" for name, body in copies.items()}
    write_files(folder, {"tp.py": code, **files})
    create("tp", folder / "tp.py", course=folder, jobs=1)
    disputes = graded(folder)[1].values()
    lines = [d.line for d in disputes if {answer.gap for answer in d.answers} <= gaps]
    return graded(folder, lambda checks: "\n".join([checks, *lines]))[0]


@pytest.mark.parametrize(
    ("gaps", "marks"), [({"value"}, {"set": 5}), ({"value", "order"}, {"set": 8, "idle": 0})]
)
def test_items_and_their_order_are_ruled_on_apart(tmp_path, gaps, marks):
    code = "def tri(t):\n    return sorted(t)\n"
    code += "print(tri([2, 1]), tri([3, 1, 3]), tri([5, 4, 4, 0]))"
    copies = {"set": "return sorted({*t})", "idle": "return t"}
    assert ruled(tmp_path, code, copies, gaps) == marks


def test_to_define_an_untested_function_earns_nothing_after_a_ruling(tmp_path):
    code = "def double(x: int):\n    return 2 * x"
    copies = {"wrong": "return -x - 1", "right": "return x + x"}
    assert ruled(tmp_path, code, copies, {"value"}) == {"wrong": 0, "right": 20}
