import pytest
from support import ROOT

from grader.intake import read_source
from grader.records import Submission

SHORT = "abr bissextile deux_des echelles jeu_de_tests mediatheque rendu_monnaie tri_selection"


@pytest.fixture(scope="session")
def short(shared_judge, sandbox):
    """A judge for the short exercises."""
    return shared_judge(ROOT, tuple(SHORT.split()), sandbox)


@pytest.fixture
def hand_in(short):
    """Grades a whole file, as the intake reads it."""

    def grade(exercise, data):
        source = read_source("copy", data if isinstance(data, bytes) else data.encode())
        return short.grading.grade([Submission("sample", exercise, source)])[0]

    return grade
