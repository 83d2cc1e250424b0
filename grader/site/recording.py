"""Records what one exercise's reference and mistakes answer, in a process of its own."""

import contextlib
import json
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from grader.course import Exercise
from grader.feedback.findings import Failure
from grader.judge import inputs
from grader.judge.copy import FAR
from grader.judge.examiner import CHECK_SECONDS, Examiner
from grader.judge.explain import Explainer
from grader.judge.inputs import Drawn, NotReplayable
from grader.judge.kinds.starters import starter_of
from grader.judge.recording import Recording
from grader.judge.reference import Reference
from grader.judge.run_check import CheckRun
from grader.judge.suite import Check, Suite
from grader.judge.suite.collection import with_suites
from grader.messages import GraderError, Message, explain
from grader.processes import exit_with, private_pipes
from grader.proposals import comparing
from grader.proposals.settings import settings_of
from grader.sandbox.channel import Lab, Stopped
from grader.sandbox.unconfined import Unconfined
from grader.sandbox.watchdog import Watchdog
from grader.site.public import public_part, text_of_the_checks
from grader.site.recorded_solution import RecordingSuite
from grader.site.runtime.records import Records, keys_of, methods_in
from grader.wire.frames import RETURNED, Exchange
from grader.worker.surroundings import CHANCE

# A site can't shrink a failing input, so it also tries the smallest of a longer draw.
_LONGER, _SMALL_ONES = 3, 40
_TELLING = 12  # Characters. A shorter text, such as "B", is found in any reply.


def main(parent_id: str, folder: str) -> None:
    """Reads a pickled exercise, and writes its pickled records or a `GraderError`."""
    reader, writer = private_pipes()
    sys.dont_write_bytecode = True
    exit_with(int(parent_id))
    inputs.install()
    with open(reader, "rb") as requests, open(writer, "wb") as replies:
        try:
            reply: object = _records_of(pickle.load(requests), Path(folder))
        except BaseException as error:
            reply = GraderError(explain(error))
        pickle.dump(reply, replies)
    os._exit(0)


def _records_of(exercise: Exercise, folder: Path) -> bytes:
    # Only the teacher's own code runs here, as it does in a judge.
    lab = Lab(Unconfined([*exercise.libraries]), Watchdog(), folder)
    found: list[bytes] = []

    def work(suites: list[Suite]) -> None:
        examiner = Examiner(suites[0], Reference(lab, exercise))
        with contextlib.closing(examiner.reference.copy):
            if isinstance(suites[0], RecordingSuite):
                found.append(_Session(examiner, suites[0]).pickled_records())
            else:
                _record_the_checks(examiner)

    try:
        with_suites([exercise], Path(tempfile.mkdtemp(dir=folder)), work, RecordingSuite)
    except GraderError as error:
        if error.message.key.startswith("practice."):
            raise
        # A broken exercise gets its usual error.
        with_suites([exercise], Path(tempfile.mkdtemp(dir=folder)), work)
        key = "practice.needs_the_solution"
        raise GraderError(Message(key, exercise=exercise.name, said=error.message)) from None
    return found[0]


def _record_the_checks(examiner: Examiner) -> None:
    recordings = {c.name: examiner.record(c, 1, _drawn(examiner, c)) for c in examiner.suite.checks}
    examiner.learn({name: recording for name, recording in recordings.items() if recording})


def _drawn(examiner: Examiner, check: Check) -> tuple[Drawn, ...] | None:
    """None leaves the drawing to `record`, which says what is wrong."""
    suite, copy, drawn = examiner.suite, examiner.reference.copy, list[Drawn]()
    with contextlib.suppress(NotReplayable):
        if check.is_property and examiner.reference.at_rest:
            copy.prepare(_LONGER * FAR * FAR * CHECK_SECONDS)
            run = CheckRun(suite, check, copy)
            run.run(more_inputs=_LONGER, draw_into=drawn, runs_body=suite.steers_the_draw)
            if not run.failures:
                random = [one for one in drawn if one.choices is not None]
                later = sorted(random[len(random) // _LONGER + 1 :], key=lambda one: one.size)
                dropped = set(map(id, later[_SMALL_ONES:]))
                kept = (one for one in drawn if id(one) not in dropped)
                return tuple(sorted(kept, key=lambda one: one.size))
    return None


class _Session:
    def __init__(self, examiner: Examiner, suite: RecordingSuite) -> None:
        self._examiner, self._suite, self._reference = examiner, suite, examiner.reference
        self._exercise, self._records = examiner.exercise, suite.records
        self._asked = [q for q in self._exercise.questions if not q.tests_of]
        known = text_of_the_checks(self._exercise) + public_part(self._exercise, set()).source
        self._secrets = {
            json.dumps(text.strip())[1:-1]: name
            for name, text in suite.texts.items()
            if len(text.strip()) >= _TELLING and text.strip() not in known
        }

    def pickled_records(self) -> bytes:
        examiner, suite, records = self._examiner, self._suite, self._records
        names = [question.name for question in self._exercise.questions]
        records.under_chance = {n for n in names if CHANCE in self._reference.surroundings_of(n)}
        # Under chance, a check may count on the seed that the copy has too.
        records.seeds_random = not records.under_chance
        collected = {check.run: check.name for check in suite.checks}
        suite.playback.is_on = False
        _record_the_checks(examiner)
        records.checks = {name: [] for name in names} | {
            q.name: [(check.name, collected[check.run]) for check in examiner.checks[q.name]]
            for q in self._asked
        }
        self._propose()
        suite.playback.is_on = True
        checks = [check for q in self._asked for check in examiner.checks[q.name]]
        series = [(check, one) for check in checks for one in self._series_of(check)]
        suite.playback.is_on = False
        records.observers = self._observers(series)
        for check, one in series:
            self._keep(check, one)
        for check in checks:
            records.recordings[check.name] = self._without_secrets(examiner.recordings[check.name])
        self._play_mistakes_and_starters()
        records.changing = self._reference.changing & self._exercise.public_names
        records.restarting = examiner.restarting
        records.replies = {key: reply for key, reply in records.replies.items() if reply}
        records.exercise = public_part(self._exercise, {name.name for name in records.names})
        return self._told_nothing(records)

    def _propose(self) -> None:
        examiner, settings = self._examiner, settings_of(self._exercise)
        # Drawing them takes the functions' signatures.
        ours, self._suite.solution = self._suite.solution, self._suite.playback.real.module
        self._records.proposals = {
            name: comparing.drawn(examiner, name, settings.calls.get(name, []))
            for name in settings.modes
        }
        self._suite.solution = ours
        self._suite.enter()
        comparing.install(examiner, settings.modes, self._records.proposals)

    def _series_of(self, check: Check) -> Iterator[Failure]:
        """The calls of each input that the site will have, in the form that can be replayed."""
        examiner, reference, copy = self._examiner, self._reference, self._reference.copy
        recording, starts = examiner.recordings[check.name], list[int]()
        if reference.changing:
            self._suite.reload_reference()
        reference.reload()
        examiner.prepare(copy, check, None, FAR * FAR)
        copy.forget(0)
        self._suite.on_input = lambda: starts.append(len(copy.log))
        CheckRun(self._suite, check, copy).run(replay=recording.inputs)
        self._suite.on_input = lambda: None
        log, exported = copy.log, tuple(copy.exported)
        for position, (start, end) in enumerate(pairwise([*starts, len(log)]), -1):
            one = Failure(position, AssertionError(), tuple(log[start:end]), exported)
            # A pupil is shown what these calls give after a fresh load.
            yield replace(one, log=self._again(check, one)) if reference.changing else one

    def _again(self, check: Check, series: Failure) -> tuple[Exchange, ...]:
        self._reference.reload()
        with contextlib.suppress(Stopped):
            return tuple(self._reference.replay(check.question, series, FAR * CHECK_SECONDS))
        return ()

    def _observers(self, series: list[tuple[Check, Failure]]) -> set[str]:
        called, acting = set[str](), set[str]()
        for check, one in series:
            methods = methods_in(one.log) if any(e.has_handles for e in one.log) else {}
            called.update(methods.values())
            for name in sorted({*methods.values()} - acting):
                own = {n for n in methods if methods[n] == name}
                if not self._only_look(check, one, own):
                    acting.add(name)
        return called - acting

    def _only_look(self, check: Check, series: Failure, calls: set[int]) -> bool:
        """Whether every reply stays the same if these calls are left out, or made twice."""
        if any(series.log[n].returned_nothing or series.log[n].has_handles for n in calls):
            return False
        for times in (0, 2):
            log = tuple(
                e for n, e in enumerate(series.log) for _ in range(times if n in calls else 1)
            )
            if self._again(check, replace(series, log=log)) != log:
                return False
        return True

    def _keep(self, check: Check, series: Failure) -> None:
        replies, repeatable = self._records.replies, self._reference.repeatable
        all_keys = keys_of((check.name, series.position), series.log, self._records.observers)
        for exchange, keys in zip(series.log, all_keys, strict=True):
            in_its_place, alone = keys
            is_alone = exchange.target in repeatable and exchange.is_plain and alone
            key, reply = alone if is_alone and alone else in_its_place, exchange.reply
            if self._tells(reply):  # No expected value is shown for a text of the source.
                reply = RETURNED + '[""]' if exchange.operation == "value" else ""
            if replies.setdefault(key, reply) != reply:
                replies[key] = ""  # It has had two answers.

    def _play_mistakes_and_starters(self) -> None:
        examiner, explainer, records = self._examiner, Explainer(self._examiner), self._records
        for number, mistake in enumerate(self._exercise.mistakes):
            if any(mistake.question == question.name for question in self._asked):
                with contextlib.suppress(Stopped):
                    outcomes = explainer.outcomes_of(mistake)
                    records.behaviours[str(number)] = [outcome.behaviour for outcome in outcomes]
        records.passed_by_starters = {
            (question.name, check.test)
            for question in self._asked
            for check in (examiner.checks[question.name] if question.starter else ())
            if starter_of(examiner, question).passes(check.test)
        }

    def _tells(self, text: str) -> bool:
        return any(secret in text for secret in self._secrets)

    def _without_secrets(self, recording: Recording) -> Recording:
        values = sorted(recording.outcome.values)
        hidden = ((str(n) if self._tells(v) else v, call) for n, (v, call) in enumerate(values))
        return replace(
            recording,
            requests=() if any(map(self._tells, recording.requests)) else recording.requests,
            outcome=replace(recording.outcome, values=frozenset(hidden)),
        )

    def _told_nothing(self, records: Records) -> bytes:
        pickled = pickle.dumps(records, 5)
        for secret, name in self._secrets.items():
            if secret.encode() in pickled or self._suite.texts[name].strip().encode() in pickled:
                key = "practice.gives_away"
                raise GraderError(Message(key, exercise=self._exercise.name, name=name))
        return pickled
