"""`grader check`."""

import argparse
import sys
from collections.abc import Iterable

from grader import api
from grader.cli import inputs, outputs
from grader.cli.common import add_course_option, add_judge_options, tell
from grader.messages import Message, say


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    inputs.add_options(parser, lang)
    add_course_option(parser, lang)
    outputs.add_options(parser, lang, with_out=True)
    add_judge_options(parser, lang)
    parser.epilog = say(lang, "cli.exit_codes")


def run(args: argparse.Namespace) -> int:
    notices: list[Message] = []
    job: api.Job | None = None

    def hear(message: Message) -> None:
        if job and job.gradebook:  # About the reports: it is read best below the marks.
            notices.append(message)
        else:
            tell(message, args.lang)

    options = {name: getattr(args, name) for name in ("course", "jobs", "sandbox", "lang", "out")}
    options |= inputs.options(args) | outputs.options(args)
    with (job := api.grade(*args.paths, tell=hear, **options)):
        from grader.cli import printing

        try:
            for _ in _with_progress(job, say(args.lang, "cli.grading")):
                pass
        finally:  # Files first: a closed pipe (`| head`) must not cost the reports.
            if job.gradebook:
                printing.show_marks(args, job.gradebook)
        return printing.conclude(args, job.finish(), notices)


def _with_progress(job: api.Job, title: str) -> Iterable[object]:
    if len(job) < 2 or not sys.stderr.isatty():
        yield from job
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        yield from progress.track(job)
