"""A solution that remembers must be started afresh for each check."""

import ast

import pytest
from support import write_course

from grader.course import Course
from grader.course.state import keeps_state


@pytest.mark.parametrize(
    "solution",
    [
        "class C:\n    seen: list = []",
        "class C:\n    n = 0\n    def up(self): type(self).n += 1",
        "def f(x, *, seen=[]): seen.append(x)",
        "def f(): f.calls += 1",
        "with open('a') as file:\n    rows = list(file)\ndef f(): return rows.pop()",
    ],
)
def test_state_is_found_wherever_it_is_kept(solution):
    assert keeps_state(ast.parse(solution))


def test_constants_and_the_attributes_of_an_instance_are_no_state():
    solution = "N = 3\nclass C:\n    size: int = N\n    def __init__(self, *, n): self.items = [n]"
    assert not keeps_state(ast.parse(solution))


@pytest.mark.parametrize(
    ("imports", "call", "shares"),
    [
        ("from random import *\nfrom math import *", "randint(1, 6)", {"chance"}),
        ("from random import *", "len([])", set()),
        ("from math import *", "sqrt(2)", set()),
        ("from random import randint as hasard", "hasard(1, 6)", {"chance"}),
        ("import gzip", "gzip.open('a')", {"files"}),
    ],
)
def test_what_a_stand_in_must_be_lent(tmp_path, imports, call, shares):
    files = {"solution.py": f"{imports}\ndef f():\n    return {call}\n", "checks.py": ""}
    (question,) = Course(write_course(tmp_path, tp=files)).exercise("tp").questions
    assert (question.shares, question.pure) == (shares, not shares)
