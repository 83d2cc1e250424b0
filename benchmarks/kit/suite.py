"""The lesson's own checks.py and docstring examples, callable from any peer."""

import inspect
import sys
from contextlib import chdir
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from hypothesis import HealthCheck, Phase, is_hypothesis_test, seed, settings
from hypothesis.internal.conjecture import providers

settings.register_profile(
    "lean",
    phases=[Phase.explicit, Phase.generate, Phase.shrink],
    report_multiple_bugs=False,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
if "--hypothesis-profile=default" not in sys.argv:
    settings.load_profile("lean")
# With this and the seeds below, peers draw the judge's inputs. It also spares them a scan.
providers._get_local_constants = lambda: providers._local_constants

with chdir(Path(__file__).parent):  # Where the data is.
    import checks  # Its tests take their settings as they are defined.
    import solution

import examples  # noqa: E402

for _name, _test in vars(checks).items():
    if _name.startswith("test_") and is_hypothesis_test(_test):
        seed(_name)(_test)


@cache
def load(path: Path) -> ModuleType:
    module = ModuleType("student")
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def run(test: str, student: Any) -> None:
    """Raises if the test, or any of its parametrised cases, fails."""
    if test in examples.BY_TEST:
        scope = dict(vars(student))
        for source, wanted in examples.BY_TEST[test]:
            given = examples.try_example(source, wanted, scope, False)
            assert given is None, f"{source} gave {given}"
        return
    function = getattr(checks, test)
    parameters = inspect.signature(function).parameters
    cases = [{"student": student} | ({"solution": solution} if "solution" in parameters else {})]
    for mark in getattr(function, "pytestmark", ()):
        if mark.name == "parametrize":
            name, values = mark.args
            cases = [case | {name: value} for case in cases for value in values]
    for case in cases:
        function(**case)
