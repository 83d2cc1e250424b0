"""What one judge does for the main process: prove a sandbox, record checks, grade copies."""

import gc
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grader.course import Exercise
from grader.course.markers import at
from grader.judge.checks import EXAMPLES
from grader.judge.examiner import Examiner
from grader.judge.known_mistakes import KnownMistakes
from grader.judge.link import Lab, Lost, Stopped, despite_kills
from grader.judge.loading import Copy
from grader.judge.marking import mark
from grader.judge.pytest_run import Suite
from grader.judge.recording import Recording, record
from grader.judge.self_test import prove_confinement
from grader.judge.stage import Stage
from grader.records import Verdict, Work
from grader.sandbox.base import Sandbox, UnavailableError
from grader.sandbox.watchdog import Watchdog


class Judge:
    """Its public methods are what the main process may call."""

    def __init__(self, folder: Path, exercises: list[Exercise]) -> None:
        self._exercises, self._root = exercises, folder / "scratch"
        self._root.mkdir()
        self._watchdog = Watchdog()
        self._lab: Lab | None = None
        self._stages: dict[str, Stage] = {}
        self._graders: dict[str, tuple[Examiner, KnownMistakes]] = {}
        self._current = ""
        self.suites: dict[str, Suite] = {}

    def start_sandbox(self, name: str, component: Path | None) -> str:
        """Gives "" if the back end has proved itself, else why it cannot be used."""
        self.close()
        try:
            lab = self._lab = Lab(self._sandbox(name, component), self._watchdog, self._root)
            if name != "none":
                despite_kills(lambda: prove_confinement(lab, self._exercises[0].solution_path))
        except (UnavailableError, Lost) as error:
            return str(error)
        for exercise in self._exercises:
            self._stages.setdefault(exercise.name, Stage(lab, exercise)).move_to(lab)
        return ""

    def _sandbox(self, name: str, component: Path | None) -> Sandbox:
        libraries = sorted({library for e in self._exercises for library in e.libraries})
        if name == "native":
            from grader.sandbox.native import Native

            return Native(self._root, self._exercises[0].folder.parents[1], libraries)
        if component:
            from grader.sandbox.wasm.backend import Wasm

            return Wasm(self._root, component)
        from grader.sandbox.unconfined import Unconfined

        return Unconfined(libraries)

    def list_checks(self) -> list[tuple[str, int]]:
        """Properties first, since drawing them takes longest."""
        found = [(s, n, c) for s in self.suites.values() for n, c in enumerate(s.checks)]
        found.sort(key=lambda entry: not entry[2].is_property)
        return [(suite.exercise.name, number) for suite, number, _ in found]

    def record(self, exercise: str, number: int) -> bytes:
        """Pickled here, so that the main process need not import what it is made of."""
        suite = self._enter(exercise)
        check, stage = suite.checks[number], self._stages[exercise]

        def attempt() -> Recording | None:
            _load_reference(stage)
            return record(suite, stage, check)

        return pickle.dumps((exercise, check.name, despite_kills(attempt)))

    def learn(self, recorded: list[bytes]) -> None:
        recordings: dict[str, dict[str, Recording]] = {name: {} for name in self.suites}
        for exercise, check, recording in map(pickle.loads, recorded):
            if recording is not None:
                recordings[exercise][check] = recording
        for name, suite in self.suites.items():
            examiner = Examiner(suite, self._stages[name], recordings[name])
            for question in suite.exercise.questions:
                if all(check.test == EXAMPLES for check in examiner.checks[question.name]):
                    path = suite.exercise.solution_path
                    raise at(path, question.line, "course.untested_question", name=question.name)
            self._graders[name] = examiner, KnownMistakes(examiner)
        gc.freeze()

    def grade(self, work: Work) -> Verdict:
        self._enter(work.exercise)
        return mark(*self._graders[work.exercise], Copy(work.cells, dict(work.helpers)))

    def apply(self, exercise: str, probe: Callable[..., Any], *args: Any) -> Any:
        """Lets `grader.authoring` run an experiment of its own with the exercise's examiner."""
        self._enter(exercise)
        return despite_kills(lambda: probe(self._graders[exercise][0], *args))

    def _enter(self, exercise: str) -> Suite:
        if exercise != self._current:
            if self._current:
                self._stages[self._current].reference.close()
            self._current = exercise
            self.suites[exercise].enter()
        return self.suites[exercise]

    def close(self) -> None:
        for stage in self._stages.values():
            stage.reference.close()
        if self._lab:
            self._lab.sandbox.close()


def _load_reference(stage: Stage) -> None:
    reference, exercise = stage.reference, stage.exercise
    if reference.worker:
        return
    path, key = exercise.solution_path, "course.reference_does_not_load"
    try:
        reference.start()
    except Stopped as stop:
        raise at(path, stop.line or 1, key, error=stop.cause) from None
    for question in exercise.questions:
        facts = reference.outline["questions"][question.name]
        if facts["state"] == "stub":  # No copy of it could earn a point.
            raise at(path, question.line, "course.empty_question", name=question.name)
        if word := facts.get("unmet") or (facts.get("banned") or [""])[0]:
            raise at(
                path, question.line, "course.reference_breaks_rule", name=question.name, word=word
            )
    for kind, line, text in reference.notes:
        if kind == "library" and reference.doubts:
            raise at(path, line, key, error=f"import {text}")
