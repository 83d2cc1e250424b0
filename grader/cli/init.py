"""`grader init`."""

import argparse
from pathlib import Path

from grader.cli.common import show
from grader.messages import Message, say


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    add_folder_and_forges(parser, lang, "init")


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


def run(args: argparse.Namespace) -> int:
    from grader.starter.launcher import launcher
    from grader.starter.new_course import start_course

    result = start_course(args.folder, args.forges, args.lang)
    messages = [Message("starter.kept", path=path) for path in result.kept]
    if result.is_new:
        messages.append(Message("starter.started", path=args.folder))
        messages.append(Message("desk.or_launch", name=launcher(args.lang)[0]))
    else:
        messages += [Message("cli.written", path=path) for path in result.written]
        messages.append(Message("starter.already_a_course", path=args.folder))
    if args.forges:
        messages.append(Message("starter.next_for_ci"))
    for message in messages:
        show(message, args.lang)
    return 0
