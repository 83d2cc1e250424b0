import pytest

from grader import agree, nearly


@pytest.mark.parametrize(
    ("got", "expected", "holds"),
    [
        ({"a": [(0.1 + 0.2, 5)]}, {"a": [(0.3, 5.0)]}, True),
        (f"total : {0.1 + 0.2}", "total : 0.3", True),
        (10**20 + 1, 10**20, False),
        ("12.5", "12.50", False),
        ("007", "7", False),
        ([1], (1,), False),
        (None, 0.0, False),
    ],
)
def test_agree_forgives_rounding_only(got, expected, holds):
    if holds:
        assert agree(lambda: got, lambda: expected)
    else:
        with pytest.raises(AssertionError):
            agree(lambda: got, lambda: expected)


def test_agree_requires_only_the_exceptions_that_are_announced():
    def inverse(x):
        return 1 / x

    assert agree(lambda x: 0, inverse, 0) is False
    inverse.__doc__ = "Raises ZeroDivisionError for 0."
    with pytest.raises(pytest.fail.Exception):
        agree(lambda x: 0, inverse, 0)


@pytest.mark.parametrize(
    ("got", "expected", "holds"),
    [
        ([[2, 1], [0.1 + 0.2]], [[0.3], [1, 2]], True),
        ({"a": (1, 2)}, {"a": (2, 1)}, True),
        ([1, 1, 2], [1, 2, 2], False),
        ([1], [], False),
        ([1, 2], (2, 1), False),
        ("ab", "ba", False),
    ],
)
def test_any_order_forgives_the_order_only(got, expected, holds):
    assert (got == nearly(expected, any_order=True)) is holds
    assert got != nearly(expected)
