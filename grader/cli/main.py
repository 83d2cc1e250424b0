"""Parses the command line, runs a command, and turns errors into messages and exit codes."""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from grader.cli.common import tell
from grader.messages import (
    LANGUAGES,
    Message,
    catalogue,
    explain,
    say,
    system_language,
)
from grader.processes import GC_THRESHOLD

# Each is a module of this package, with `add_options(parser, lang)` and `run(args)`.
COMMANDS = (
    "open",
    "check",
    "report",
    "list",
    "new",
    "verify",
    "build",
    "init",
    "handout",
    "site",
    "gradescope",
)


def main(argv: Sequence[str] | None = None) -> NoReturn:
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # Python would otherwise look at every object as it ends.
    argv = sys.argv[1:] if argv is None else argv
    chosen = _chosen_language(argv)
    lang = chosen or system_language()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as for Ctrl-C.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    args = _parser(lang, argv).parse_args(argv, argparse.Namespace(lang=lang, chosen_lang=chosen))
    try:
        sys.exit(args.run(args))
    except KeyboardInterrupt:
        tell(Message("cli.interrupted"), lang)
        sys.exit(130)
    except BrokenPipeError:  # As under `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(2)
    except Exception as error:
        tell(explain(error), lang)
        sys.exit(2)


def _chosen_language(argv: Sequence[str]) -> str | None:
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--lang", nargs="?")
    lang: str = early.parse_known_args(argv)[0].lang
    return lang if lang in LANGUAGES else None


class _CommandParser(argparse.ArgumentParser):
    """Options may stand anywhere among a command's other words."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        plain = argparse.ArgumentParser(self.prog, parents=[self], add_help=False)
        found, left = super().parse_known_args(args, namespace)
        # Not at once: in Python 3.11, this reading takes the `-x.py` of `-- -x.py` for an option.
        return plain.parse_known_intermixed_args(args, namespace) if left else (found, left)


def _parser(lang: str, argv: Sequence[str]) -> argparse.ArgumentParser:
    argparse._ = lambda text: catalogue(lang, "argparse").get(text, text)  # type: ignore[attr-defined]
    common = _CommandParser(add_help=False)
    common.add_argument("--lang", choices=LANGUAGES, default=lang, help=say(lang, "cli.lang"))
    parser = argparse.ArgumentParser(
        "grader", description=say(lang, "cli.about"), parents=[common], allow_abbrev=False
    )
    commands = parser.add_subparsers(
        required=True,
        title=say(lang, "cli.commands"),
        metavar="COMMAND",
        parser_class=_CommandParser,
    )
    for name in COMMANDS:
        about = say(lang, f"cli.{name}")
        command = commands.add_parser(
            name, help=about, description=about, parents=[common], allow_abbrev=False
        )
        if name in argv:
            module = import_module(f"grader.cli.{name}")
            module.add_options(command, lang)
            command.set_defaults(run=module.run)
    return parser
