"""`grader new`."""

import argparse
from functools import partial
from pathlib import Path

from grader.cli.build import report
from grader.cli.common import add_course_option, add_judge_options, own_course, show, tell
from grader.messages import GraderError, Message, say


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    parser.add_argument("name", metavar="NAME", help=say(lang, "authoring.new_name"))
    parser.add_argument(
        "--from", dest="file", type=Path, metavar="FILE", help=say(lang, "authoring.new_from")
    )
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--tests", type=Path, metavar="FILE", help=say(lang, "authoring.new_tests"))
    choice.add_argument(
        "--questions", metavar="NAMES", default="", help=say(lang, "authoring.new_questions")
    )
    add_course_option(parser, lang)
    add_judge_options(parser, lang)


def run(args: argparse.Namespace) -> int:
    from grader.authoring.folder import free_folder, write_exercise
    from grader.handout.generate import pupil_files, write_generated

    course, lang = own_course(args), args.lang
    folder = free_folder(course, args.name)
    files, notices = _draft(args)
    write_exercise(folder, files)
    for name in files:
        show(Message("cli.written", path=folder / name), lang)
    if (built := course.root / "exercises").is_dir():
        report(write_generated(built, pupil_files(course.exercises(args.name))), lang)
    next_steps = "authoring.next_steps" if args.file else "authoring.first_steps"
    for notice in (*notices, Message(next_steps, name=args.name)):
        show(notice, lang)
    return 0


def _draft(args: argparse.Namespace) -> tuple[dict[str, bytes], list[Message]]:
    from grader.authoring.drafting import Drafter
    from grader.authoring.folder import template
    from grader.authoring.their_tests import draft_from_tests

    if not args.file:
        if args.tests or args.questions:
            option = "--tests" if args.tests else "--questions"
            raise GraderError(Message("authoring.needs_from", option=option))
        return template(args.lang), []
    options = {"jobs": args.jobs, "sandbox": args.sandbox, "tell": partial(tell, lang=args.lang)}
    if args.tests:
        return draft_from_tests(args.name, args.file, args.tests, **options)
    drafter = Drafter(args.name, args.file, args.lang, **options)
    return drafter.draft(args.questions.replace(",", " ").split())
