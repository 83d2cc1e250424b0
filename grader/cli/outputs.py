"""The options of `grader check` that choose its reports."""

import argparse
from collections.abc import Callable
from pathlib import Path

from grader.messages import say
from grader.reports.scale import ROUNDINGS, Scale, parse_number


def add_options(parser: argparse.ArgumentParser, lang: str) -> None:
    def number(minimum: float) -> Callable[[str], float]:
        def parse(text: str) -> float:
            value = parse_number(text)
            if value is None or value < minimum or value != round(value, 2):
                raise argparse.ArgumentTypeError(say(lang, "outputs.not_a_number", text=text))
            return value

        return parse

    group = parser.add_argument_group(say(lang, "outputs.help_title"))
    options = [
        group.add_argument("--out", type=Path, metavar="DIR"),
        group.add_argument("--scale", type=number(0.01), metavar="N"),
        group.add_argument("--round", type=number(0.01), default=Scale.step, metavar="STEP"),
        group.add_argument("--rounding", choices=list(ROUNDINGS), default=Scale.rounding),
        group.add_argument("--moodle-worksheet", type=Path, metavar="FILE"),
        group.add_argument("--json", metavar="FILE"),
        group.add_argument("--junit", metavar="FILE"),
        group.add_argument("--gradescope", metavar="FILE"),
        group.add_argument("--fail-under", type=number(0), metavar="MARK"),
    ]
    for option in options:
        option.help = say(lang, f"outputs.help_{option.dest}")
