"""What the judge and the worker leave out to be quick must never change a mark."""

import pytest
from support import lost, question

SOLUTION = "def code(n):\n    return 2 * n\n"
# Any code will do, so long as no two numbers share one.
DISTINCT = {
    "in the module": "seen = {}\n{given}\ndef test_code(student, n):",
    "in a fixture": (
        "@pytest.fixture\ndef seen():\n    return {}\n{given}\ndef test_code(student, seen, n):"
    ),
    "in a closure": "own = (lambda seen: lambda: seen)({})\n{given}\ndef test_code(student, n):",
    "in a default": "def own(seen={}):\n    return seen\n{given}\ndef test_code(student, n):",
}
HEADER = "import pytest, random\nfrom hypothesis import given, strategies as st\n"
GIVEN = "@given(n=st.integers(0, 30))"


def judge_with(judge_of, sandbox, checks, solution=SOLUTION):
    return judge_of(sandbox, tp={"solution.py": solution, "checks.py": HEADER + checks})


@pytest.mark.parametrize("memory", DISTINCT)
def test_a_check_that_remembers_sees_the_right_answers_too(judge_of, memory):
    seen = "own()" if "own" in DISTINCT[memory] else "seen"
    body = f"\n    assert {seen}.setdefault(student.code(n), n) == n\n"
    judge = judge_with(judge_of, "none", DISTINCT[memory].replace("{given}", GIVEN) + body)
    assert not lost(judge.grade("tp", "def code(n):\n    return -1 if n == 20 else 2 * n\n"))
    assert lost(judge.grade("tp", "def code(n):\n    return 0 if n == 20 else 2 * n\n"))


def test_a_check_that_starts_to_remember_after_a_wrong_answer(judge_of):
    checks = f"""odd = []
{GIVEN}
def test_code(student, n):
    if (code := student.code(n)) != 2 * n:
        odd.append(code)
    else:
        assert code not in odd
"""
    judge = judge_with(judge_of, "none", checks)
    assert not lost(judge.grade("tp", "def code(n):\n    return -1 if n == 1 else 2 * n\n"))
    assert lost(judge.grade("tp", "def code(n):\n    return 40 if n == 1 else 2 * n\n"))


def test_a_check_that_draws_makes_the_same_draws_for_each_copy(judge_of):
    checks = f"""FIRST = random.Random(0).random()
{GIVEN}
def test_code(student, n):
    is_first = random.random() == FIRST
    assert student.code(n) == 2 * n or is_first
"""
    judge = judge_with(judge_of, "none", checks)
    assert not lost(judge.grade("tp", "def code(n):\n    return -1 if n == 0 else 2 * n\n"))
    assert lost(judge.grade("tp", "def code(n):\n    return -1 if n == 20 else 2 * n\n"))


@pytest.mark.parametrize("bad", [0, 15, 30])
def test_an_answer_that_meets_a_failed_one_is_tried_on_every_input(judge_of, bad):
    solution = SOLUTION + "def suivant(n):\n    return code(n) + 1\n"
    checks = "".join(
        f"{GIVEN}\ndef test_{name}(student, n):\n    assert student.{name}(n) == {value}\n"
        for name, value in (("code", "2 * n"), ("suivant", "2 * n + 1"))
    )
    judge = judge_with(judge_of, "none", checks, solution)
    wrong = f"def code(n):\n    return 2 * n + (n == {bad})\n"
    helped = judge.grade("tp", wrong + "def suivant(n):\n    return code(n) + 1\n")
    assert [*lost(helped)] == ["code"] and question(helped, "suivant").replaced == ("code",)
    own = judge.grade("tp", wrong + f"def suivant(n):\n    return 2 * n + (n != {bad})\n")
    assert [*lost(own)] == ["code", "suivant"]


@pytest.mark.parametrize(
    "writing",
    [
        'open("trace", "w").close()',
        'open("trace", mode="ab").close()',
        '__import__("pathlib").Path("trace").touch()',
        'import os; os.mkdir("trace")',
        'import sys; sys.modules["os"].mkdir("trace")',
    ],
)
def test_however_a_copy_writes_the_next_check_finds_nothing(judge_of, sandbox, writing):
    checks = "@pytest.mark.parametrize('n', [1, 2])\ndef test_code(student, n):\n"
    judge = judge_with(judge_of, sandbox, checks + "    assert student.code(n) == 2 * n\n")
    copy = f"""def code(n):
    try:
        open("trace").close()
    except FileNotFoundError:
        {writing}
        return 2 * n
"""
    assert not lost(judge.grade("tp", copy))


@pytest.mark.parametrize(
    "memory",
    [
        "from collections import defaultdict\nheld = defaultdict(list)\nseen = lambda: held[0]",
        "from collections import deque\nheld = deque()\nseen = lambda: held",
        "from functools import cache\n@cache\ndef seen():\n    return []",
    ],
)
def test_what_a_check_keeps_of_one_copy_never_reaches_the_next(judge_of, memory):
    checks = f"""{memory}
def test_code(student):
    assert student.code(1) not in seen()
    seen().append(student.code(1))
    assert student.code(2) not in seen()
"""
    judge = judge_with(judge_of, "none", checks)
    for power in (1, 2):
        assert not lost(judge.grade("tp", f"def code(n):\n    return 7 * n**{power}\n"))
