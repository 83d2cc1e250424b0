"""`grader list`."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from grader.cli.common import add_course_option, add_exercise_names, exercise_names, show, tell
from grader.messages import GraderError, Message

if TYPE_CHECKING:
    from grader.course import Exercise


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    add_exercise_names(parser, lang)
    add_course_option(parser, lang)


def run(args: argparse.Namespace) -> int:
    from grader.course import find_course

    course, code = find_course(args.course), 0
    heading = "authoring.course" if course.names else "authoring.empty_course"
    show(Message(heading, path=course.root), args.lang)
    for name in exercise_names(args) or course.names:
        try:
            for line in _lines(course.exercise(name), args.lang):
                show(line, args.lang)
        except GraderError as error:  # One broken exercise does not hide the others.
            tell(error.message, args.lang)
            code = 2
    return code


def _lines(exercise: "Exercise", lang: str) -> Iterator[Message]:
    from grader.handout.stub import statement
    from grader.reports.wording import Words

    words, title = Words(lang), statement(exercise).lstrip("# ").partition("\n")[0]
    points = words.number(exercise.max_score)
    yield Message("authoring.exercise", name=exercise.name, points=points, title=title)
    for question in exercise.questions:
        points = "+" * question.is_bonus + words.number(question.points)
        yield Message("authoring.question", name=words.question_name(question), points=points)
    for marked in exercise.by_hand:
        name = Message("document.by_hand", name=marked.name)
        yield Message("authoring.question", name=name, points=words.number(marked.points))
