"""The options that say which copies to grade."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from grader.messages import GraderError, Message, say
from grader.reports.scale import parse_number

if TYPE_CHECKING:
    from grader.course import Course
    from grader.records import Intake


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    def text(option: str) -> str:
        return say(lang, f"intake.help_{option}")

    parser.add_argument("paths", nargs="*", metavar="PATH", help=text("paths"))
    parser.add_argument("-e", "--exercise", metavar="NAME", help=text("exercise"))
    parser.add_argument("--as", dest="reading", choices=("copy", "class"), help=text("as"))
    parser.add_argument("--roster", type=Path, metavar="FILE", help=text("roster"))
    parser.add_argument("--before", metavar="DATE", help=text("before"))
    parser.add_argument("--late-penalty", metavar="POINTS", help=text("late_penalty"))


def collect(args: argparse.Namespace, course: "Course") -> "Intake":
    from grader.intake import Deadline, gather, parse_moment

    deadline = None
    if args.before is not None:
        deadline = Deadline(parse_moment(args.before), _penalty(args.late_penalty))
    elif args.late_penalty is not None:
        raise GraderError(Message("git.penalty_needs_deadline"))
    return gather(
        args.paths,
        course,
        exercise=args.exercise,
        reading=args.reading,
        roster=args.roster,
        deadline=deadline,
    )


def _penalty(text: str | None) -> float | None:
    if text is None:
        return None
    points = parse_number(text)
    if points is None or points < 0:
        raise GraderError(Message("git.bad_penalty", text=text))
    return points
