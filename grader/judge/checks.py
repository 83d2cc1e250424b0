"""A check: one of the teacher's tests, ready to run against any session."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.judge.session import Session

EXAMPLES = ">>>"


@dataclass(frozen=True)
class Check:
    """One pytest item, or the docstring examples of a question."""

    name: str
    question: str
    test: str  # Shared by the cases of a parametrised test.
    rule: str
    line: int
    is_property: bool
    run: Callable[["Session"], None]  # Raises if it fails.
