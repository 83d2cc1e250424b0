"""`grader handout`."""

import argparse

from grader.cli.common import (
    add_course_option,
    add_exercise_names,
    add_folder_and_forges,
    exercise_names,
    show,
    show_written,
    tell,
)
from grader.messages import Message


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    add_folder_and_forges(parser, lang, "handout")
    add_exercise_names(parser, lang)
    add_course_option(parser, lang)


def run(args: argparse.Namespace) -> int:
    from grader.course import find_course
    from grader.handout.generate import pupil_files
    from grader.handout.publish import foreign_files, publish, some_of
    from grader.starter.pupil_repository import repository_files

    course = find_course(args.course)
    exercises = course.exercises(*exercise_names(args))
    files = pupil_files(exercises) | repository_files(args.folder, exercises, args.forges)
    result = publish(args.folder, files, course)
    show_written((), result.edited, args.lang)
    names = ", ".join(exercise.name for exercise in exercises)
    show(Message("starter.handed_out", path=args.folder, names=names), args.lang)
    if foreign := foreign_files(args.folder):
        tell(Message("starter.foreign_files", names=some_of(foreign)), args.lang)
    return 0
