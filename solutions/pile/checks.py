import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

balanced = st.recursive(
    st.sampled_from(["", "x"]),
    lambda inner: st.builds(str.format, st.sampled_from(["({}){}", "[{}]{}"]), inner, inner),
    max_leaves=6,
)


def test_Pile_last_in_first_out(student):
    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.stack, self.model = student.Pile(), []

        @rule(value=st.integers(0, 9))
        def push(self, value):
            self.stack.empiler(value)
            self.model.append(value)

        @precondition(lambda self: self.model)
        @rule()
        def pop(self):
            assert self.stack.depiler() == self.model.pop(), "Le dernier posé sort en premier."

        @invariant()
        def knows_when_empty(self):
            assert self.stack.est_vide() == (not self.model), "est_vide dit si la pile est vide."

    run_state_machine_as_test(Machine, settings=settings(max_examples=30, stateful_step_count=12))


def test_Pile_empty(student):
    """Dépiler une pile vide lève IndexError."""
    stack = student.Pile()
    stack.empiler("a")
    assert stack.depiler() == "a", "Le dernier posé sort en premier."
    with pytest.raises(IndexError):
        stack.depiler()


def test_Pile_any_values(student):
    """Une pile accepte toutes les valeurs, en nombre quelconque."""
    stack, values = student.Pile(), [None, "", *range(40)]
    for value in values:
        stack.empiler(value)
        assert not stack.est_vide()
    assert [stack.depiler() for _ in values] == values[::-1]


def test_Pile_independent(student):
    """Deux piles sont indépendantes l'une de l'autre."""
    first, second = student.Pile(), student.Pile()
    first.empiler(1)
    second.empiler(2)
    assert first.depiler() == 1
    assert first.est_vide() and not second.est_vide()


@given(text=balanced | st.text("()[]x", max_size=8))
@example(text="{a + 2 < B,")
@example(text="(")
@example(text=")")
@example(text="]")
@example(text="(]")
@example(text=")(")
@example(text="[(])")
@example(text="([x])()")
@example(text="([" * 60 + "])" * 60)
@example(text="([" * 60 + "])" * 59 + "]]")
def test_bien_parenthese(student, solution, text):
    """Chaque signe ouvrant est refermé par le signe du même type, le dernier ouvert en premier."""
    assert student.bien_parenthese(text) == solution.bien_parenthese(text)
