import re

import pytest
from support import DOUBLE, grader, write_course

from grader.authoring.verify.mutants import mutants_of
from grader.authoring.verify.report import report
from grader.authoring.verify.verification import verify
from grader.course import Course

IMPORTS = """
        from hypothesis import example, given, settings, strategies as st
        few = settings(max_examples=20)
"""
# No survivor here is a gap: another tie rule, or a difference on inputs that are ruled out.
SOUND = {
    "solution.py": """
        def mode(items: list[int]) -> int:
            return max(sorted(items), key=items.count)

        def first(table: list[int]) -> int:
            return min(table[:2])

        def half(n: int) -> int:
            assert n >= 0
            return abs(n) // 2
        """,
    "checks.py": IMPORTS
    + """
        @few
        @given(items=st.lists(st.integers(0, 3), min_size=1, max_size=5))
        @example(items=[1, 2, 1])
        def test_mode(student, items):
            assert items.count(student.mode(items)) == max(map(items.count, items))

        @few
        @given(table=st.lists(st.integers(), min_size=1, max_size=5).map(sorted))
        def test_first(student, table):
            assert student.first(table) == table[0]

        @few
        @given(n=st.integers(0, 99))
        def test_half(student, n):
            assert student.half(n) == n // 2
        """,
}
WEAK = {
    "solution.py": """
        def is_adult(age: int) -> bool:
            return age >= 18

        def size(x):
            return abs(x)

        def price(n):
            return n + 0.5

        # grader: alias same
        def identity(x):
            return x

        # grader: given
        def same(x):
            return x

        def is_prime(n):
            return n > 1 and all(n % d for d in range(2, n))

        def count(f, items):
            return len([x for x in items if f(x) > 0])

        def label(f):
            if f(0) == 12345:
                return "rare"
            return f(1)

        class Counter:
            def __init__(self):
                self.n = 0
            def up(self):
                return self.n
            def total(self, x: int):
                return -x
        """,
    "checks.py": IMPORTS
    + """
        @few
        @given(age=st.integers(0, 10) | st.integers(30, 40))
        def test_is_adult(student, solution, age):
            assert student.is_adult(age) == solution.is_adult(age)

        @few
        @given(x=st.integers(0, 9))
        def test_size(student, x):
            assert student.size(x) == x

        def test_price(student):
            assert abs(student.price(1) - 1.5) < 5

        def test_identity(student):
            assert student.identity(1) == 1

        def test_is_prime(student):
            assert [n for n in range(12) if student.is_prime(n)] == [2, 3, 5, 7, 11]

        def test_count(student):
            assert student.count(abs, [5]) == 1

        def test_label(student):
            assert student.label(str) == "1"

        def test_Counter(student):
            assert student.Counter().up() == 0
        """,
    "mistakes.py": '''
        def is_adult_strictly(age):
            """18 compte."""
            return age > 18

        def size_negated(x):
            """Le signe."""
            return -x

        def size_subtracted(x):
            """La soustraction."""
            return 0 - x
        ''',
}


@pytest.fixture(scope="module")
def weak(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("weak"), weak=WEAK)
    grader("build", cwd=course)
    with (course / "exercises/weak/weak.py").open("a") as stub:
        stub.write("# Filled in.\n")
    done = grader("verify", "--jobs", 1, cwd=course)
    assert done.returncode == 1, done.stderr
    return done.stdout


def section(text, title):
    return next(part for part in text.split("\n\n") if title in part)


def verified(folder, files, lang):
    """Whether the exercise is trusted, and the report. It saves starting the command."""
    course = Course(write_course(folder, tp=files))
    result = verify(course, "tp", jobs=1, sandbox="auto", tell=print)
    return result.is_trusted, report("tp", result, lang)


def test_allowed_answers_and_inputs_outside_the_question_do_not_fail(tmp_path):
    is_trusted, text = verified(tmp_path, SOUND, "en")
    assert is_trusted, text
    assert "+ return max((items), key=items.count)" in section(text, "Other answers")
    assert "+ return min(table[:1])" in section(text, "Set apart")
    assert "+ return (n) // 2" in section(text, "Set apart")


@pytest.mark.parametrize(
    "evidence",
    [
        r"\+ return age > 18\s+input: +is_adult\(18\)\s+reference: True\s+mutant: +False",
        r"range\(2, n\)\[:4\]\)\s+input: +is_prime\(\d+\)\s+reference: False",
        r"\+ return \+x\s+input: +Counter\(\).total\([1-9]",
    ],
)
def test_a_narrow_strategy_is_given_an_input(weak, evidence):
    assert re.search(evidence, section(weak, "MISSING INPUTS"))


def test_a_loose_assertion_is_shown_with_both_answers(weak):
    evidence = r"\+ return n - 0.5\s+input: +price\(1\)\s+reference: 1.5\s+mutant: +0.5"
    assert re.search(evidence, section(weak, "ACCEPT MOST"))


def test_known_mistakes_must_be_caught_with_their_own_hint(weak):
    assert "“is_adult_strictly” passes every check" in weak
    assert "“size_subtracted” gets the hint of “size_negated”" in weak


def test_a_stub_must_earn_nothing(weak):
    for stub in ("weak.py", "weak.ipynb"):
        assert f"stub {stub} earns points for identity" in weak


def test_a_stub_that_was_filled_in_is_not_current(weak):
    assert "exercises/weak/weak.py is not" in weak and "weak/weak.ipynb" not in weak


def test_a_failing_reference_is_not_trusted(tmp_path):
    broken = DOUBLE | {"solution.py": DOUBLE["solution.py"].replace("2 * x", "3 * x")}
    is_trusted, text = verified(tmp_path, broken, "fr")
    assert not is_trusted and "échoue sur la solution de référence" in text


def changed_lines(folder, solution):
    course = Course(write_course(folder, f={"solution.py": solution, "checks.py": ""}))
    original = set(course.exercise("f").source.split("\n"))
    mutants = mutants_of(course.exercise("f"))
    assert {mutant.questions for mutant in mutants} == {("f",)}
    return {line.strip() for m in mutants for line in set(m.source.split("\n")) - original}


def test_a_loop_gives_up_early_and_a_letter_is_forgotten(tmp_path):
    changed = changed_lines(tmp_path, "def f(s):\n    while s[0] in 'ab':\n        s = s[1:]\n")
    assert {"for _ in range(4):", "if not (s[0] in 'ab'): break", "while s[0] in 'a':"} <= changed
    assert not [line for line in changed if "XX" in line]


def test_only_what_pupils_write_is_mutated(tmp_path):
    solution = '''
        _RATE = 2
        # grader: given
        BASE = 10
        def f(x: int = ...) -> list[1]:
            """Doc."""
            assert x > 5
            return BASE, _RATE, input("?")
        '''
    changed = changed_lines(tmp_path, solution)
    assert changed == {"_RATE = None", "_RATE = 1", "_RATE = 3", "return None"}


def test_what_could_not_be_searched_is_not_called_equivalent(weak):
    assert "f(x) >= 0" in section(weak, "CHANGES THAT NOTHING NOTICES")
    assert '- return "rare"' in section(weak, "LINES THAT NO CHECK RUNS")
