"""Every use of Hypothesis's private parts. `pyproject.toml` bounds its version for this module.

Once installed, any Hypothesis test in this process takes its inputs as the current `Driver` says.
"""

import contextlib
import functools
import io
import pickle
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from hypothesis import HealthCheck, Phase, Verbosity, core, settings
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.control import BuildContext, current_build_context
from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.internal.conjecture import engine, providers
from hypothesis.internal.conjecture.data import ConjectureData

from grader.cache import cache_folder

Body = Callable[[], Any]
_COST_OF_A_CALL = 5  # In choices drawn, the unit of the shrinking budget.
_PATIENCE = 8  # Tries that leave an input no shorter to read.


class Drawn(NamedTuple):
    pickled: bytes
    choices: tuple[Any, ...] | None  # None for an `@example`, which cannot be shrunk.
    size: tuple[int, int]


class NotReplayable(BaseException):
    """The test draws as it goes, or its inputs cannot be copied."""


@dataclass
class Driver:
    seed: str
    each_input: Callable[[Body], None]
    # With none of the next three, the test runs live.
    draw_into: list[Drawn] | None = None
    replay: Sequence[Drawn] | None = None
    shrink_from: Drawn | None = None
    shrink_budget: int = 0
    more_inputs: int = 1
    runs_body: bool = True  # Drawing needs it only for `assume` and its like.


driver: Driver | None = None


def install() -> None:
    # Its Unicode tables, which `st.text` would otherwise take 3 s to make at each run.
    set_hypothesis_home_dir(cache_folder() / "hypothesis")
    # It would mix the literals of whichever modules are loaded into what it draws.
    nothing = providers._local_constants
    providers._get_local_constants = lambda: nothing
    # Bookkeeping for its own failure report and for long runs: a fifth of the time of a draw.
    unlabelled = contextlib.nullcontext[dict[str, int]]({})
    ConjectureData.track_arg_label = lambda data, label: unlabelled  # type: ignore[method-assign, assignment, return-value]
    ConjectureData._pooled_constraints = lambda data, kind, constraints: constraints  # type: ignore[method-assign]
    core.StateForActualGivenExecution = _State  # type: ignore[misc, assignment]
    core.ConjectureRunner = _Runner  # type: ignore[attr-defined]


class _State(core.StateForActualGivenExecution):
    def __init__(
        self, stuff: Any, test: Any, own: settings, _: Random, wrapped: Any, **options: Any
    ) -> None:
        assert driver
        self.driver, self.body = driver, test
        if driver.draw_into is not None and Phase.generate not in own.phases:
            raise NotReplayable
        phases = {Phase.explicit, Phase.generate, Phase.target} & set(own.phases)
        if driver.replay is not None or driver.shrink_from is not None:
            phases = {Phase.generate}
        fixed = settings(
            own,
            max_examples=own.max_examples * driver.more_inputs,
            phases=[*phases, Phase.shrink] if driver.shrink_budget else list(phases),
            deadline=None,
            database=None,
            derandomize=False,
            report_multiple_bugs=False,
            print_blob=False,
            verbosity=Verbosity.quiet,
            suppress_health_check=list(HealthCheck),
        )

        @functools.wraps(test)
        def observed(*args: Any, **kwargs: Any) -> None:
            self._observe(args, kwargs)

        super().__init__(stuff, observed, fixed, Random(driver.seed), wrapped, **options)

    def _observe(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        body = functools.partial(self.body, *args, **kwargs)
        if self.driver.draw_into is None:
            self.driver.each_input(body)
            return
        inputs = {name: kwargs[name] for name in self.stuff.given_kwargs}
        choices = current_build_context().data.choices if self._runner else None
        drawn = Drawn(_pickled(inputs), choices, _size(inputs))
        if self.driver.runs_body:
            self.driver.each_input(body)
        self.driver.draw_into.append(drawn)

    def execute_once(self, data: ConjectureData, **options: Any) -> Any:
        """It would write out each `@example`, however large, for a report that nobody reads."""
        return super().execute_once(data, **options | {"print_test_case": False})  # type: ignore[no-untyped-call]

    def run_engine(self) -> None:
        if self.driver.replay is None:
            super().run_engine()  # type: ignore[no-untyped-call]
            return
        self.ever_executed = True
        arguments, fixtures = self.stuff.args, self.stuff.kwargs

        def body(drawn: Drawn) -> None:
            self.body(*arguments, **fixtures, **pickle.loads(drawn.pickled))

        # `note`, `event` and `assume` need a context.
        with BuildContext(ConjectureData.for_choices([]), wrapped_test=self.wrapped_test):
            for drawn in self.driver.replay:
                with contextlib.suppress(UnsatisfiedAssumption):
                    self.driver.each_input(functools.partial(body, drawn))


class _Runner(engine.ConjectureRunner):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._spent = 0
        self._lengths: list[int] = []  # Of the best failing input as text, after each try.

    def generate_new_test_cases(self) -> None:
        assert driver
        if driver.shrink_from is None:
            super().generate_new_test_cases()
        else:
            self.cached_test_function(driver.shrink_from.choices or ())

    def test_function(self, data: ConjectureData) -> None:
        assert driver
        super().test_function(data)
        if self.interesting_test_cases:
            best = next(iter(self.interesting_test_cases.values()))
            self._spent += len(data.nodes) + _COST_OF_A_CALL
            self._lengths.append(_size(best.choices)[1])
            if self._spent > driver.shrink_budget or self._has_stalled(len(best.nodes)):
                self.exit_with(engine.ExitReason.max_shrinks)

    def _has_stalled(self, choices: int) -> bool:
        """Whether the last tries have shortened nothing. More would only move one number of
        several to the edge of the mistake, where it is harder to see."""
        assert driver
        if driver.shrink_from is None or choices <= 2 or len(self._lengths) <= _PATIENCE:
            return False
        return self._lengths[-1] >= self._lengths[-1 - _PATIENCE]


class _PlainPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value).__module__.startswith(("hypothesis", "grader.wire")):
            raise NotReplayable
        return NotImplemented


def _pickled(inputs: dict[str, Any]) -> bytes:
    try:
        _PlainPickler(buffer := io.BytesIO()).dump(inputs)
    except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
        raise NotReplayable from None
    return buffer.getvalue()


def _size(inputs: object) -> tuple[int, int]:
    """How much a pupil would have to read: the number of items, then of characters."""
    try:
        text = repr(inputs)
    except ValueError:  # An integer with too many digits.
        return sys.maxsize, 0
    return text.count(","), len(text)
