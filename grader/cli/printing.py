"""What `grader check` and `grader report` print, and their exit code."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from grader.cli.outputs import printed_files
from grader.messages import Message
from grader.records import CopyStatus
from grader.reports import folder, screen, terminal
from grader.reports.marks import Gradebook
from grader.reports.wording import Words
from grader.reports.writing import explained
from grader.store.delivery import single_file


def show_marks(args: argparse.Namespace, book: Gradebook) -> None:
    screen.show(terminal.report(book.run, book.copies, Words(book.lang)), _stream(args))


def conclude(args: argparse.Namespace, book: Gradebook, notices: Sequence[Message]) -> int:
    for kind in printed_files(args):
        print(single_file(kind, book).decode("ascii"), end="", flush=True)
    screen.show(_closing(args.out, book, notices), _stream(args))
    if os.environ.get("GITHUB_ACTIONS") == "true" or os.environ.get("GITHUB_STEP_SUMMARY"):
        _tell_github(book, _stream(args))
    if args.fail_under is None:
        return 0
    copies = book.copies
    return int(not copies or any(c.mark is None or c.mark < args.fail_under for c in copies))


def _stream(args: argparse.Namespace) -> TextIO:
    return sys.stderr if printed_files(args) else sys.stdout


def _closing(
    out: Path | None, book: Gradebook, notices: Sequence[Message]
) -> Iterator[screen.Line]:
    messages = [(notice, "yellow") for notice in notices]
    if any(copy.status is CopyStatus.REVIEW for copy in book.copies):
        how = Message("outputs.how_to_confirm_without_out")
        if out:
            how = Message("outputs.how_to_confirm", path=out / folder.OVERRIDES, folder=out)
        messages.append((how, ""))
    if out:
        messages.append((Message("outputs.written", path=out / folder.INDEX), "bold"))
    for message, style in messages:
        yield screen.BLANK
        yield from screen.paragraph(message.render(book.lang), style)


def _tell_github(book: Gradebook, stream: TextIO) -> None:
    from grader.reports import github

    words, is_class = Words(book.lang), book.run.intake.is_class
    for command in github.annotations(book.copies, is_class, words):
        print(screen.encodable(command, stream), file=stream)
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        with explained(Path(name)), open(name, "ab") as file:
            room = github.SUMMARY_BYTES - file.tell()
            file.write(github.summary(book.copies, is_class, words, room))
