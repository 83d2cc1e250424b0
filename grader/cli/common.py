"""Options and printing that several commands share."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from grader.messages import GraderError, Message, say
from grader.reports.harmless import plain

if TYPE_CHECKING:
    from grader.course import Course


def show(message: Message, lang: str, stream: TextIO | None = None) -> None:
    print(plain(message.render(lang)), file=stream, flush=True)


def tell(message: Message, lang: str) -> None:
    show(message, lang, sys.stderr)


def show_written(written: Iterable[Path], kept: Iterable[Path], lang: str) -> None:
    for key, paths in (("cli.written", written), ("cli.kept", kept)):
        for path in paths:
            show(Message(key, path=path), lang)


def add_exercise_names(parser: argparse.ArgumentParser, lang: str) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help=say(lang, "cli.names"))
    parser.add_argument(
        "-e", "--exercise", action="append", default=[], metavar="NAME", help=say(lang, "cli.name")
    )


def exercise_names(args: argparse.Namespace) -> list[str]:
    return [*args.names, *args.exercise]


def own_course(args: argparse.Namespace) -> "Course":
    """For a command that writes into the course, which the one inside the package must not be."""
    from grader.course import find_course

    course = find_course(args.course)
    if args.course is None and not Path.cwd().is_relative_to(course.root):
        raise GraderError(Message("cli.no_course_here"))
    return course


def add_course_option(parser: argparse.ArgumentParser, lang: str) -> None:
    parser.add_argument("--course", type=Path, metavar="DIR", help=say(lang, "cli.course"))


def add_judge_options(parser: argparse.ArgumentParser, lang: str) -> None:
    parser.add_argument("--jobs", type=count, metavar="N", help=say(lang, "cli.jobs"))
    parser.add_argument(
        "--sandbox",
        choices=("auto", "native", "wasm", "none"),
        default="auto",
        help=say(lang, "cli.sandbox"),
    )


def add_folder_and_forges(parser: argparse.ArgumentParser, lang: str, command: str) -> None:
    about = say(lang, f"starter.help_{command}_folder")
    parser.add_argument("folder", type=Path, metavar="DIR", help=about)
    for forge in ("GitHub", "GitLab"):
        parser.add_argument(
            f"--{forge.lower()}",
            dest="forges",
            action="append_const",
            const=forge.lower(),
            default=[],
            help=say(lang, f"starter.help_{command}_forge", forge=forge),
        )


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
