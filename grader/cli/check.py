"""`grader check`."""

import argparse
import contextlib
import sys
from collections.abc import Callable, Iterator

from grader.cli import inputs, outputs
from grader.cli.common import add_course_option, add_judge_options, tell
from grader.messages import say


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    inputs.add_options(parser, lang)
    add_course_option(parser, lang)
    outputs.add_options(parser, lang)
    add_judge_options(parser, lang)
    parser.epilog = say(lang, "cli.exit_codes")


def run(args: argparse.Namespace) -> int:
    from grader.judge.pool import Pool

    with Pool(args.jobs) as pool:
        from grader.cli import delivery
        from grader.course import find_course
        from grader.grading import Grading, distinct, result_of
        from grader.records import Run

        course = find_course(args.course)
        intake = inputs.collect(args, course)
        delivery.prepare(args, intake)
        submissions = intake.submissions
        exercises = {s.exercise: course.exercise(s.exercise) for s in submissions if s.exercise}
        if not exercises:
            results, sandbox = [result_of(s, None, None, "") for s in submissions], ""
        else:
            copies = len(distinct(submissions))
            with _progress(say(args.lang, "cli.grading"), copies) as advance:
                grading = Grading(
                    pool,
                    list(exercises.values()),
                    copies=copies,
                    sandbox=args.sandbox,
                    tell=lambda message: tell(message, args.lang),
                )
                results, sandbox = grading.grade(submissions, advance), grading.sandbox
    return delivery.deliver(args, Run(intake, tuple(results), sandbox))


@contextlib.contextmanager
def _progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(title, total=total)
        yield lambda: progress.advance(task)
