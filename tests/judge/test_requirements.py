"""Recursion that is required or banned, and what else is read from a copy before it runs."""

import pytest
from support import lost, with_edits

SOLUTION = """
    # grader: program

    # grader: require recursion
    def somme(t):
        if not t:
            return 0
        return t[0] + somme(t[1:])

    # grader: ban recursion
    def double(x):
        return 2 * x

    # grader: require recursion
    def pair(n):
        return n == 0 or impair(n - 1)

    def impair(n):
        return n != 0 and pair(n - 1)

    if __name__ == "__main__":
        print(double(int(input())))
    """
CHECKS = """
    from grader import run

    def test_somme(student):
        assert (student.somme([1, 2]), student.somme([]), student.somme([4])) == (3, 0, 4)
    def test_double(student):
        assert (student.double(1), student.double(2)) == (2, 4)
    def test_pair(student):
        assert student.pair(2) and not student.pair(1)
    def test_impair(student):
        assert student.impair(1) and not student.impair(2)
    def test_program(student):
        assert [run(student.program, inputs=[n]).output for n in (1, 2)] == ["2\\n", "4\\n"]
    """
RECURSIVE = "return t[0] + somme(t[1:])"


@pytest.fixture(scope="module")
def grade(judge_of, sandbox):
    judge = judge_of(sandbox, tp={"solution.py": SOLUTION, "checks.py": CHECKS})
    return lambda *edits: judge.grade("tp", with_edits(SOLUTION, *edits))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (RECURSIVE, "somme = sum(t)\n    return somme", {"somme": "forbidden"}),
        (RECURSIVE, "return sum(t) * pair(2)", {"somme": "forbidden"}),
        (
            RECURSIVE,
            "def somme(u):\n        return u[0] + somme(u[1:]) if u else 0\n    return somme(t)",
            {},
        ),
        ("return 2 * x", "double = 2 * x\n    return double", {}),
        ("return 2 * x", "return 2 + double(x - 1) if x else 0", {"double": "forbidden"}),
    ],
)
def test_recursion_is_a_call_of_the_function_itself(grade, old, new, expected):
    assert lost(grade(old, new)) == expected


def test_a_syntax_error_in_a_function_spares_the_program(grade):
    assert lost(grade("def double(x):", "def double(x)")) == {"double": "error"}


def test_a_program_may_wait_for_enter_at_its_end(grade):
    last = "print(double(int(input())))"
    assert lost(grade(last, f"{last}\n    input('Appuie sur Entrée')")) == {}
    assert lost(grade(last, f"{last}\n    suite = input()")) == {}
    assert lost(grade(last, f"n = int(input())\n    {last}")) == {"program": "failed"}
