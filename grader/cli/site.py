"""`grader site`."""

import argparse
from functools import partial
from pathlib import Path

from grader import api
from grader.cli.common import add_course_option, show, tell
from grader.messages import Message, say


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help=say(lang, "site.help_folder"))
    # With none, our own error lists the exercises.
    parser.add_argument("names", nargs="*", metavar="NAME", help=say(lang, "site.help_names"))
    add_course_option(parser, lang)


def run(args: argparse.Namespace) -> int:
    names = list(dict.fromkeys(args.names))
    notify = partial(tell, lang=args.lang)
    api.site(args.folder, *names, course=args.course, lang=args.chosen_lang, tell=notify)
    show(Message("site.written", path=args.folder), args.lang)
    show(Message("site.checks_are_public", names=", ".join(names)), args.lang)
    return 0
