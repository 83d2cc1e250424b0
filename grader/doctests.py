"""Runs `>>>` examples as a test. `grader new --tests` writes calls to it for a doctest file."""

import contextlib
import doctest
from typing import Any

from grader.course.examples import try_example, wanted_text

__all__ = ["replay"]


def replay(names: dict[str, Any], session: str) -> None:
    """Asserts that the last example holds. The others lead up to it, whatever they show."""
    scope = dict(names)
    *steps, last = doctest.DocTestParser().get_examples(session)
    for step in steps:
        with contextlib.suppress(*[Exception] * bool(step.exc_msg)):
            try_example(step.source, "", scope, False)
    wanted = wanted_text(last.want)
    shown = try_example(last.source, wanted, scope, True)
    flags = sum(flag for flag, is_on in last.options.items() if is_on)
    if shown is not None and not doctest.OutputChecker().check_output(wanted, shown, flags):
        raise AssertionError(f">>> {last.source}{wanted}".strip())
