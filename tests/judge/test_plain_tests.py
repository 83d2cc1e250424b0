"""Checks as pytest users write them, without Hypothesis."""

import pytest
from support import question

SOLUTION = """
    def miroir(l):
        l.reverse()

    def fib(n):
        a, b = 0, 1
        for _ in range(n):
            a, b = b, a + b
        return a

    def maxi(l):
        return max(l)

    class Pile:
        def __init__(self):
            self._items = []
        def empiler(self, x):
            self._items.append(x)
        def depiler(self):
            return self._items.pop()
    """
CHECKS = """
    import random
    import pytest
    from hypothesis import given, strategies as st

    NOTES = [[1], 2, 3]
    dice = random.Random(4)

    @pytest.mark.parametrize("l", [[1, 2, 3]])
    def test_miroir_parameter(student, l):
        student.miroir(l)
        assert l == [3, 2, 1]

    def test_miroir_global(student):
        student.miroir(NOTES)
        assert NOTES == [3, 2, [1]] and dice.randrange(100) == 30

    @given(st.data())
    def test_miroir_strategy(student, data):
        student.miroir(l := data.draw(PAIR))
        assert l == [2, 1]

    PAIR = st.just([1, 2])

    @pytest.mark.xfail
    def test_miroir_later(student):
        assert student.miroir(None)

    def test_fib_large(student):
        assert student.fib(90) == 2880067194370816120

    def test_fib_medium(student):
        assert student.fib(28) == 317811

    def test_maxi(student):
        assert student.maxi([1, 3]) == 3

    def test_maxi_empty(student):
        with pytest.raises(ValueError):
            student.maxi([])

    def test_Pile(student):
        pile = student.Pile()
        pile.empiler(1)
        assert pile.depiler() == 1
    """


MIXED = {"solution.py": SOLUTION, "checks.py": CHECKS}


@pytest.fixture
def score(judge_of, sandbox):
    return lambda name, code: (
        question(judge_of(sandbox, mixed=MIXED).grade("mixed", code), name).score
    )


def test_the_checks_data_is_fresh_for_each_copy(score):
    assert score("miroir", "def miroir(l):\n    return l[::-1]") == 0
    assert score("miroir", "def miroir(l):\n    l.pop()") == 0
    for word in ("un", "deux"):
        assert score("miroir", f"def miroir(l):\n    print('{word}')\n    l.reverse()") == 5


def test_a_timeout_does_not_fail_a_later_test_that_is_only_slow(judge_of):
    slow = "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)"
    assert question(judge_of("auto", mixed=MIXED).grade("mixed", slow), "fib").score == 2.5


def test_one_right_value_and_one_crash_is_not_a_constant_answer(score):
    assert score("maxi", "def maxi(l):\n    return sorted(l)[-1]") == 2.5


def test_a_class_may_derive_from_list(score):
    assert (
        score("Pile", "class Pile(list):\n    empiler = list.append\n    depiler = list.pop") == 5
    )
