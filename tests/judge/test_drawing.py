"""The judge draws what Hypothesis itself would, for all that it skips."""

import hashlib
import pickle
import subprocess
import sys

from support import ROOT

from grader.course import Course
from grader.grading import Grading
from grader.judge.pool import Pool

DRAWS = """
import pickle, sys
from hypothesis import given, seed, settings, strategies as st
from hypothesis.internal.conjecture import providers

rows = st.tuples(st.integers(1, 9).map(str), st.floats(), st.booleans())
records = st.fixed_dictionaries({"a": st.binary(), "b": st.builds(complex, st.integers(0, 5))})
seen = []

@seed("name")
@settings(max_examples=40, database=None, derandomize=False)
@given(table=st.lists(rows, unique=True, max_size=4), record=records)
def test(table, record):
    seen.append((table, record))

if sys.argv[1] == "judge":
    from grader.judge import inputs

    inputs.install()
    inputs.driver = inputs.Driver("name", lambda body: body(), draw_into=[])
else:
    providers._get_local_constants = lambda: providers._local_constants
test()
print(len(seen), ascii(seen))
"""


def test_the_inputs_are_those_of_plain_hypothesis(tmp_path):
    ours, plain = (
        subprocess.check_output([sys.executable, "-c", DRAWS, side], cwd=tmp_path)
        for side in ("judge", "plain")
    )
    assert ours == plain and ours.startswith(b"40 ")


def test_the_shipped_inputs_have_not_drifted():
    """A class graded again after an upgrade must meet the same inputs. Change this digest only
    with the shipped checks, or with a line in the changelog."""
    with Pool(1) as pool:
        Grading(pool, Course(ROOT).exercises("knn_pokemon", "dichotomie", "moyenne"), copies=1)
        recorded = pool.share("record", pool.on_each("list_checks")[0])
        drawn = {name: found.inputs or () for _, name, found in map(pickle.loads, recorded)}
    inputs = [pickle.loads(one.pickled) for name in sorted(drawn) for one in drawn[name]]
    assert hashlib.sha256(ascii(inputs).encode()).hexdigest()[:16] == "fcce3701499427c4"
