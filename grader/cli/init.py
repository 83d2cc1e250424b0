"""`grader init`."""

import argparse

from grader.cli.common import add_folder_and_forges, show
from grader.messages import Message


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    add_folder_and_forges(parser, lang, "init")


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
