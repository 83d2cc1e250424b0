"""`grader verify`."""

import argparse
from functools import partial

from grader import api
from grader.cli.common import (
    add_course_option,
    add_exercise_names,
    add_judge_options,
    exercise_names,
    show,
    tell,
)
from grader.messages import GraderError, Message, say


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    add_exercise_names(parser, lang)
    add_course_option(parser, lang)
    add_judge_options(parser, lang)
    parser.epilog = say(lang, "authoring.exit_codes")


def run(args: argparse.Namespace) -> int:
    from grader.authoring.verify.report import report
    from grader.course import find_course

    course = find_course(args.course)
    names = list(dict.fromkeys(exercise_names(args))) or course.names
    if not names:
        raise GraderError(Message("authoring.empty_course", path=course.root))
    failed, hear = [], partial(tell, lang=args.lang)
    for name in names:
        result = api.verify(
            name, course=course.root, jobs=args.jobs, sandbox=args.sandbox, tell=hear
        )
        show(Message("common.verbatim", text=report(name, result, args.lang)), args.lang)
        if not result.is_trusted:
            failed.append(name)
    if len(failed) < len(names):
        show(Message("authoring.what_ok_means"), args.lang)
    key = "authoring.some_failed" if failed else "authoring.all_trusted"
    show(Message(key, names=", ".join(failed or names)), args.lang)
    return 1 if failed else 0
