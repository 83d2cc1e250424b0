"""Runs one of the asserts or examples that the teacher's document holds."""

import contextlib
from functools import partial
from typing import Any

from grader.course.examples import try_example
from grader.course.exercise import Test
from grader.worker.console import run_here


def run_test(test: Test, scope: dict[str, Any], prints: bool) -> None:
    for source, is_a_test in test.setup:
        with contextlib.suppress(*[Exception] * is_a_test):  # That one has its own points.
            try_example(source, "", scope, False)
    if try_example(test.text.text, test.wanted, scope, prints) is not None:
        raise AssertionError(f">>> {test.text.text}\n{test.wanted}".strip())


def is_a_result(test: Test, reference: dict[str, Any]) -> bool:
    """Whether the example shows what the reference returns. Printing that must not pass."""
    try:
        run_here(partial(run_test, test, dict(reference), False), ())
    except Exception:
        return False
    return True
