"""`grader report`."""

import argparse
from pathlib import Path

from grader import api
from grader.cli import outputs, printing
from grader.messages import Message, say


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    parser.add_argument("out", type=Path, metavar="DIR", help=say(lang, "outputs.help_folder"))
    outputs.add_options(parser, lang, with_out=False)
    parser.epilog = say(lang, "outputs.help_remembered")


def run(args: argparse.Namespace) -> int:
    notices: list[Message] = []
    book = api.report(args.out, lang=args.chosen_lang, tell=notices.append, **outputs.options(args))
    printing.show_marks(args, book)
    return printing.conclude(args, book, notices)
