import shutil
from functools import cache

import pytest
from feedback.wrong_copies import COURSE, SAMPLES, SHIPPED
from support import ROOT, write_course


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feedback")
    shutil.copytree(ROOT / "data", folder / "data")
    for name in SHIPPED:
        shutil.copytree(ROOT / "solutions" / name, folder / "solutions" / name)
    return write_course(folder, **COURSE)


@pytest.fixture(scope="session")
def judge(shared_judge, course, sandbox):
    return shared_judge(course, (), sandbox)


@pytest.fixture(scope="session")
def sample(judge):
    """The result of a sample, by its name."""
    return lambda name: _result(judge, name)


@cache
def _result(judge, name):
    return judge.grade(name.partition("/")[0], SAMPLES[name])
