"""A solution that remembers must be started afresh for each check."""

import ast

import pytest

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
