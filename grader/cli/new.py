"""`grader new`."""

import argparse
from functools import partial
from pathlib import Path

from grader import api
from grader.cli.build import report
from grader.cli.common import add_course_option, add_judge_options, own_course, show, tell
from grader.messages import Message, say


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
    from grader.handout.generate import Written

    made = api.create(
        args.name,
        args.file,
        tests=args.tests,
        questions=args.questions.replace(",", " ").split(),
        course=own_course(args).root,
        lang=args.lang,
        jobs=args.jobs,
        sandbox=args.sandbox,
        tell=partial(tell, lang=args.lang),
    )
    report(Written(made.written, made.kept), args.lang)
    next_steps = "authoring.next_steps" if args.file else "authoring.first_steps"
    for notice in (*made.notices, Message(next_steps, name=args.name)):
        show(notice, args.lang)
    return 0
