"""The options that choose the reports."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grader.gradebook.scale import KEEP, ROUNDINGS, is_hundredths
from grader.messages import GraderError, Message, say
from grader.text import parse_number

_SETTINGS = ("scale", "round", "rounding", "keep", "moodle_worksheet")
_FILES = ("json", "junit", "gradescope")


def add_options(parser: argparse.ArgumentParser, lang: str, *, with_out: bool) -> None:
    def number(minimum: float) -> Callable[[str], float]:
        def parse(text: str) -> float:
            value = parse_number(text)
            if value is None or value < minimum or not is_hundredths(value):
                raise argparse.ArgumentTypeError(say(lang, "outputs.not_a_number", text=text))
            return value

        return parse

    group = parser.add_argument_group(say(lang, "outputs.help_title"))
    added = [
        *([group.add_argument("--out", type=Path, metavar="DIR")] if with_out else []),
        group.add_argument("--scale", type=number(0.01), metavar="N"),
        group.add_argument("--round", type=number(0.01), metavar="STEP"),
        group.add_argument("--rounding", choices=list(ROUNDINGS)),
        group.add_argument("--keep", choices=KEEP),
        group.add_argument("--moodle-worksheet", type=Path, metavar="FILE"),
        *(group.add_argument(f"--{kind}", metavar="FILE") for kind in _FILES),
        group.add_argument("--fail-under", type=number(0), metavar="MARK"),
    ]
    for option in added:
        option.help = say(lang, f"outputs.help_{option.dest}")


def options(args: argparse.Namespace) -> dict[str, Any]:
    """As keywords for the API."""
    printed = printed_files(args)
    if len(printed) > 1:
        raise GraderError(Message("outputs.same_file", path="-"))
    return {name: getattr(args, name) or None for name in _SETTINGS + _FILES if name not in printed}


def printed_files(args: argparse.Namespace) -> list[str]:
    return [kind for kind in _FILES if getattr(args, kind) == "-"]
