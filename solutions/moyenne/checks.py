from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader import run

marks = st.lists(st.integers(0, 40).map(lambda halves: halves / 2), min_size=1, max_size=5)


def last_lines(student, marks):
    typed = [len(marks), *(f"{mark:g}" for mark in marks)]
    return run(student.programme, inputs=typed).output.strip().splitlines()[-2:]


@settings(max_examples=40)
@given(marks=marks)
@example(marks=[1.0, 0.0, 0.0])
@example(marks=[12.5])
@example(marks=[rank * 7 % 41 / 2 for rank in range(35)])
def test_programme_average(student, marks):
    """L'avant-dernière ligne est « Moyenne : » suivi de la moyenne, à deux décimales près."""
    label, value = last_lines(student, marks)[0].split(":")
    assert label.strip() == "Moyenne"
    assert abs(float(value) - sum(marks) / len(marks)) < 0.0051


@settings(max_examples=40)
@given(marks=marks)
@example(marks=[10.0])
@example(marks=[9.5])
@example(marks=[9.96])
@example(marks=[9.5, 10.0, 10.0])
def test_programme_verdict(student, marks):
    """La dernière ligne est « Admis » à partir de 10 de moyenne, sinon « Rattrapage »."""
    expected = "Admis" if sum(marks) >= 10 * len(marks) else "Rattrapage"
    assert last_lines(student, marks)[-1].strip() == expected
