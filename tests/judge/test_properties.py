"""Properties of whole copies. `GRADER_TEST_COPIES` says how many to try."""

import os
import sys
from functools import cache
from textwrap import dedent
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from judge.whole_copies import ANSWERS, CHECKS, GIVEN, REFERENCES, choices, edited, plain
from support import question

several = settings(max_examples=int(os.environ.get("GRADER_TEST_COPIES", "25")))


@pytest.fixture(scope="module")
def judge(judge_of, sandbox):
    return judge_of(sandbox, **REFERENCES)


def marks(result):
    return result.status, {q.name: q.score for q in result.questions}


@several
@given(data=st.data(), answers=choices, reference=st.sampled_from(list(REFERENCES)))
def test_harmless_edits_keep_the_mark(judge, data, answers, reference):
    tidy = judge.grade("tp", *(plain(code) for code in (GIVEN, *answers.values())))
    cells, counts = data.draw(edited(answers))
    assert marks(judge.grade(reference, *cells, counts=counts)) == marks(tidy)


@cache
def passes_in_plain_python(name, code):
    """The answer alone, after right versions of all the other questions."""
    scope, checks, lines = {}, {}, iter(range(100_000))
    for other, versions in ANSWERS.items():
        exec(GIVEN + plain(code if other == name else versions[0]), scope)
    exec(dedent(CHECKS), checks)

    def count_lines(*_):
        next(lines)  # Raises in an endless loop.
        return count_lines

    previous = sys.gettrace()
    sys.settrace(count_lines)
    try:
        for title, test in checks.items():
            if title.startswith(f"test_{name}"):
                test(SimpleNamespace(**scope))
    except Exception:
        return False
    finally:
        sys.settrace(previous)
    return True


@several
@given(data=st.data(), answers=choices)
def test_plain_python_is_the_oracle(judge, data, answers):
    cells, counts = data.draw(edited(answers))
    result = judge.grade("tp", *cells, counts=counts)
    for name, code in answers.items():
        if passes_in_plain_python(name, code):
            assert question(result, name).status == "passed" or result.status == "review"
        else:
            assert question(result, name).status != "passed"


def test_the_oracle_tells_right_from_wrong():
    verdicts = [passes_in_plain_python("ecart", code) for code in ANSWERS["ecart"]]
    assert verdicts == [True, True, False, False]
