"""The judge draws what Hypothesis itself would, for all that it skips."""

import subprocess
import sys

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
