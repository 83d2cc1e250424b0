"""What the commands, and other programs, call. docs/api.md describes it.

The stages are imported inside the functions, so that the judges start before they load.
"""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from grader.messages import GraderError as GraderError
from grader.messages import Message

if TYPE_CHECKING:
    from grader.authoring.verification import Verification
    from grader.course import Course
    from grader.gradebook.book import Gradebook
    from grader.records import Intake, Result
    from grader.store.delivery import Delivery
    from grader.store.settings import Settings

PathLike = str | os.PathLike[str]
Tell = Callable[[Message], None]


class Job:
    """A grading under way. Iterating gives each result as it comes; `finish` gives the marks."""

    def __init__(self, steps: Generator[Any, None, None]) -> None:
        # One generator holds the judges, so that they stop with it, even if the job is dropped.
        self._steps = steps
        self.intake: Intake
        self._delivery: Delivery
        self.intake, self._delivery = next(steps)  # A mistake in the input is raised at once.

    def __len__(self) -> int:
        return len(self.intake.submissions)

    def __iter__(self) -> Iterator["Result"]:
        return self._steps

    @property
    def gradebook(self) -> "Gradebook | None":
        """None until every copy is graded. It is there even if the reports couldn't be written."""
        return self._delivery.gradebook

    def finish(self) -> "Gradebook":
        """Grades what is left, and writes the reports."""
        for _ in self:
            pass
        if self.gradebook is None:
            raise ValueError("this job was closed, or has failed")
        return self.gradebook

    def close(self) -> None:
        """Stops the judges. An unfinished job writes nothing."""
        self._steps.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def grade(
    *paths: PathLike,
    course: PathLike | None = None,
    exercise: str | None = None,
    reading: str | None = None,
    roster: PathLike | None = None,
    before: str | datetime | None = None,
    late_penalty: str | float | None = None,
    second_chance: PathLike | Sequence[PathLike] = (),
    jobs: int | None = None,
    sandbox: str = "auto",
    out: PathLike | None = None,
    tell: Tell = lambda message: None,
    **reports: Any,
) -> Job:
    """Starts to grade copies. Each keyword is an option of `grader check`."""
    from grader.judge.pool import Pool

    again = [second_chance] if isinstance(second_chance, str | os.PathLike) else second_chance
    inputs, later = [os.fspath(path) for path in paths], [os.fspath(path) for path in again]

    def steps() -> Generator[Any, None, None]:
        with Pool(jobs) as pool:
            from grader.grading import grade_intake
            from grader.intake import gather
            from grader.intake.lateness import parse_deadline
            from grader.store.settings import Settings

            delivery = _delivery(Settings(), out, reports)
            found = _course(course)
            read = partial(
                gather,
                inputs,
                found,
                exercise=exercise,
                reading=reading,
                roster=None if roster is None else Path(roster),
                deadline=parse_deadline(before, late_penalty),
                second_chance=later,
            )
            intake = read()
            # The teacher names a pupil, and only a first reading tells which files are theirs.
            if settled := delivery.exercises_to_settle(intake, found.names):
                intake = read(settled=settled)
            delivery.check(intake, inputs + later)
            yield intake, delivery
            run = yield from grade_intake(pool, found, intake, sandbox, tell)
        delivery.write(run, tell)

    return Job(steps())


def load(folder: PathLike) -> "Gradebook":
    """The run saved in a results folder, with overrides.csv as it is now. No report changes."""
    from grader.store.delivery import open_gradebook, saved_run

    with saved_run(Path(folder)) as (run, settings):
        return open_gradebook(run, settings, Path(folder))


def report(folder: PathLike, *, tell: Tell = lambda message: None, **reports: Any) -> "Gradebook":
    """Writes a saved run's reports again, running no copy. An option left out stays as it was."""
    from grader.store.delivery import saved_run

    with saved_run(Path(folder)) as (run, settings):
        sheet = settings.moodle_worksheet
        if sheet and not sheet.exists() and not reports.get("moodle_worksheet"):
            settings = replace(settings, moodle_worksheet=None)
            tell(Message("outputs.worksheet_gone", path=sheet))
        delivery = _delivery(settings, folder, reports)
        delivery.check(run.intake)
        return delivery.write(run, tell)


def verify(
    exercise: str,
    *,
    course: PathLike | None = None,
    jobs: int | None = None,
    sandbox: str = "auto",
    tell: Tell = lambda message: None,
) -> "Verification":
    """Finds out whether one exercise's checks can be trusted."""
    from grader.authoring import verification

    return verification.verify(_course(course), exercise, jobs=jobs, sandbox=sandbox, tell=tell)


def _delivery(settings: "Settings", out: PathLike | None, options: dict[str, Any]) -> "Delivery":
    from grader.store.delivery import SINGLE_FILES, Delivery

    given = {name: value for name, value in options.items() if value is not None}
    files = {kind: Path(given.pop(kind)) for kind in SINGLE_FILES if kind in given}
    return Delivery(replace(settings, **given), None if out is None else Path(out), files)


def _course(folder: PathLike | None) -> "Course":
    from grader.course import find_course

    return find_course(None if folder is None else Path(folder))
