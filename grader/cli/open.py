"""`grader open`."""

import argparse
from contextlib import suppress
from pathlib import Path

from grader.cli.common import add_judge_options, own_course, show, tell
from grader.messages import Message, say


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    parser.add_argument(
        "course", nargs="?", type=Path, metavar="DIR", help=say(lang, "desk.help_folder")
    )
    parser.add_argument("--no-browser", action="store_true", help=say(lang, "desk.help_no_browser"))
    add_judge_options(parser, lang)


def run(args: argparse.Namespace) -> int:
    from grader.desk.server import DeskServer
    from grader.desk.state import Desk

    desk = Desk(own_course(args).root, args.lang, args.jobs, args.sandbox)
    with DeskServer(desk) as server, suppress(KeyboardInterrupt):
        show(Message("desk.listening", address=server.entrance), args.lang)
        if not args.no_browser:
            server.open_browser()
        server.wait()
    for notice in desk.notices:
        tell(notice, desk.lang)
    return 0
