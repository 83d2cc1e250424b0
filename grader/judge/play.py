"""Runs one check once against one session, and keeps what went wrong."""

import math
import traceback
import unittest
from collections.abc import Sequence
from dataclasses import dataclass
from time import process_time
from types import ModuleType
from typing import Any

import pytest
from hypothesis.errors import InvalidArgument, UnsatisfiedAssumption

from grader.judge import hypothesis_bridge
from grader.judge.checks import Check
from grader.judge.hypothesis_bridge import Body, Driver
from grader.judge.link import Interruption, Stopped
from grader.judge.pytest_run import Suite, blame
from grader.judge.session import Exchange, Session
from grader.records import Status
from grader.wire.peer import Refusal, RemoteError
from grader.worker.chance import seed_everything

SKIPS = (pytest.skip.Exception, unittest.SkipTest)
_OWN_SECONDS = 30.0
_VERDICTS = (Exception, Refusal, pytest.fail.Exception, pytest.skip.Exception)
# A check may trip over a pupil's value in many ways, but no value explains these.
_TEACHERS_FAULTS = (NameError, ImportError, InvalidArgument, pytest.FixtureLookupError)
_REFUSALS = {"banned": Status.FORBIDDEN, "absent": Status.ERROR}


@dataclass(frozen=True)
class Failure:
    check: Check
    position: int  # Which input of a property; -1 outside any.
    error: BaseException
    log: tuple[Exchange, ...]
    exported: tuple[Any, ...]  # The check's own objects that the log refers to.

    @property
    def status(self) -> Status:
        match self.error:
            case Stopped(cause="timeout" | "blocked" | "sleep"):
                return Status.TIMEOUT
            case Stopped() | RemoteError():
                return Status.ERROR
            case Refusal(reason=reason):
                return _REFUSALS.get(reason, Status.FAILED)
        return Status.FAILED


class _Enough(Interruption):
    """A test has failed, and nothing more is wanted of it for now, least of all shrinking."""


class _Faulty(Interruption):
    """Carries a `GraderError` out through pytest and Hypothesis."""


class Play:
    def __init__(
        self,
        suite: Suite,
        check: Check,
        session: Session,
        ends: Sequence[int] = (),
        *,
        gives_up: bool = False,
        shrinking_to: Status | None = None,
    ) -> None:
        self._suite, self._check, self._session = suite, check, session
        self.ends = list(ends)  # Where each input's exchanges end in the log.
        self.failures: list[Failure] = []
        self.accepted = 0
        self._gives_up = gives_up  # At the first failure, rather than trying every input.
        self._position = -1
        self._start = 0
        self._shrinking_to = shrinking_to

    def run(self, **mode: Any) -> list[Failure]:
        """`mode` holds the options of a `Driver`. Raises `Diverged` and `Lost`."""
        try:
            self._run(mode)
        except _Faulty as fault:
            raise fault.args[0] from None
        for failure in self.failures:  # Some are remembered, which their frames must not be.
            failure.error.__context__ = None
            traceback.clear_frames(failure.error.__traceback__)
        return self.failures

    def _run(self, mode: dict[str, Any]) -> None:
        session, watchdog = self._session, self._session.lab.watchdog
        self._driver = hypothesis_bridge.driver = Driver(self._check.name, self._each_input, **mode)
        seed_everything()
        try:
            if self._driver.draw_into is None:
                watchdog.own_deadline = process_time() + _OWN_SECONDS * self._driver.more_inputs
            session.forget_remotes(0)
            session.command("begin", self._check.question, False)
            self._check.run(session)
            if self._position >= 0 and not self.accepted and not self.failures:
                raise AssertionError  # `assume` has turned down every answer.
        except _Enough:
            pass
        except Stopped as stop:
            self._fail(stop)
        except _VERDICTS as error:
            if not self.failures:
                self._position, self._start = -1, 0
                self._fail(error)
        finally:
            watchdog.own_deadline = math.inf
            self._suite.scratch.restore()
            self._suite.data.restore()

    def _each_input(self, body: Body) -> None:
        session = self._session
        self._position += 1
        self._start, handles = len(session.log), session.remote_count
        try:
            body()
            self.accepted += 1
        except UnsatisfiedAssumption:
            raise
        except _VERDICTS as error:
            if self._driver.draw_into is not None:
                raise
            self._fail(error)
            if self._shrinking_to is not None:
                if self.failures[-1].status is self._shrinking_to:
                    raise
                self.failures.pop()
            elif self._driver.replay is None or self._gives_up:
                raise _Enough from None
        finally:
            self._end_input(handles)

    def _end_input(self, handles: int) -> None:
        session = self._session
        if session.touched_files:
            self._suite.scratch.restore_touched()
        session.reset(handles)
        if session.fetched is None:
            self.ends.append(len(session.log))
        elif self._position < len(self.ends):
            session.position = self.ends[self._position]

    def _fail(self, error: BaseException) -> None:
        is_typo = isinstance(error, AttributeError) and isinstance(error.obj, ModuleType)
        if (is_typo or isinstance(error, _TEACHERS_FAULTS)) and not isinstance(error, RemoteError):
            path, check = self._suite.exercise.checks_path, self._check
            raise _Faulty(blame(path, error, "course.check_is_faulty", check.line, name=check.name))
        session = self._session
        log, exported = tuple(session.log[self._start :]), tuple(session.exported)
        self.failures.append(Failure(self._check, self._position, error, log, exported))
