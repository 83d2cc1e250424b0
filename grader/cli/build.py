"""`grader build`."""

import argparse

from grader.cli.common import (
    add_course_option,
    add_exercise_names,
    exercise_names,
    own_course,
    show,
    show_written,
)
from grader.messages import Message


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    add_exercise_names(parser, lang)
    add_course_option(parser, lang)


def run(args: argparse.Namespace) -> int:
    from grader.handout.generate import pupil_files, write_generated

    course = own_course(args)
    files = pupil_files(course.exercises(*exercise_names(args)))
    result = write_generated(course.root / "exercises", files)
    show_written(result.written, result.edited, args.lang)
    if not result.written and not result.edited:
        show(Message("cli.up_to_date"), args.lang)
    return 0
