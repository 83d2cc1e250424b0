"""`grader new`."""

import argparse
from functools import partial
from pathlib import Path

from grader import api
from grader.cli.common import (
    add_course_option,
    add_judge_options,
    own_course,
    show,
    show_written,
    tell,
)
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
    for option in ("statement", "starter"):
        help_text = say(lang, f"imports.option_{option}")
        parser.add_argument(f"--{option}", type=Path, metavar="FILE", help=help_text)
    add_course_option(parser, lang)
    add_judge_options(parser, lang)


def run(args: argparse.Namespace) -> int:
    if args.file and args.file.is_dir():
        return _import_bank(args)
    _create(args)
    next_steps = "authoring.next_steps" if args.file else "authoring.first_steps"
    show(Message(next_steps, name=args.name), args.lang)
    return 0


def _create(args: argparse.Namespace) -> list[Message]:
    made = api.create(
        args.name,
        args.file,
        tests=args.tests,
        statement=args.statement,
        starter=args.starter,
        questions=args.questions.replace(",", " ").split(),
        course=own_course(args).root,
        lang=args.lang,
        jobs=args.jobs,
        sandbox=args.sandbox,
        tell=partial(tell, lang=args.lang),
    )
    show_written(made.written, made.kept, args.lang)
    for notice in made.notices:
        show(notice, args.lang)
    return made.notices


def _import_bank(args: argparse.Namespace) -> int:
    """One exercise that cannot come in does not hold the others back."""
    from grader.authoring.folder import refuse_bad_name
    from grader.authoring.imports.bank import entries
    from grader.authoring.new import needs_the_teacher

    for option in filter(vars(args).get, ("tests", "questions", "statement", "starter")):
        raise GraderError(Message("imports.not_for_a_folder", option=f"--{option}"))
    refuse_bad_name(args.name)
    if not (found := entries(args.file, args.name, own_course(args).root)):
        raise GraderError(Message("imports.empty_bank", path=args.file))
    came_in, to_read, refused, lang = [], list[Message](), [], args.lang
    for entry in found:
        path = entry.path.relative_to(args.file)
        show(Message("imports.importing", path=path, name=entry.name), lang)
        try:
            notices = _create(argparse.Namespace(**vars(args) | vars(entry) | {"file": entry.path}))
        except GraderError as error:
            if error.message.key == "judge.no_sandbox":
                raise
            refused.append(Message("imports.item", path=path, problem=error.message))
        else:
            came_in.append(entry.name)
            for notice in filter(needs_the_teacher, notices):
                to_read.append(Message("imports.item", path=entry.name, problem=notice))
    names = ", ".join(came_in) or "-"
    show(Message("imports.came_in", count=len(came_in), total=len(found), names=names), lang)
    for title, items in {"imports.to_read": to_read, "imports.refused": refused}.items():
        for message in (Message(title, count=len(items)), *items) if items else ():
            show(message, lang)
    show(Message("imports.bank_next"), lang)
    return 1 if refused else 0
