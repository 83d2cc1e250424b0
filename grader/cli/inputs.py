"""The options that say which copies to grade."""

import argparse
from pathlib import Path
from typing import Any

from grader.messages import say


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    def text(option: str) -> str:
        return say(lang, f"intake.help_{option}")

    parser.add_argument("paths", nargs="*", metavar="PATH", help=text("paths"))
    parser.add_argument("-e", "--exercise", metavar="NAME", help=text("exercise"))
    parser.add_argument("--as", dest="reading", choices=("copy", "class"), help=text("as"))
    parser.add_argument("--roster", type=Path, metavar="FILE", help=text("roster"))
    parser.add_argument("--before", metavar="DATE", help=text("before"))
    parser.add_argument("--late-penalty", metavar="POINTS", help=text("late_penalty"))
    parser.add_argument(
        "--second-chance", action="append", default=[], metavar="PATH", help=text("second_chance")
    )


def options(args: argparse.Namespace) -> dict[str, Any]:
    """As keywords for the API."""
    names = ("exercise", "reading", "roster", "before", "late_penalty", "second_chance")
    return {name: getattr(args, name) for name in names}
