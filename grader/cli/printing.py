"""What `grader check` and `grader report` print, and their exit code."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from grader.cli.outputs import printed_files
from grader.gradebook.book import Gradebook
from grader.messages import Message
from grader.reports import screen, terminal
from grader.reports.wording import Words
from grader.reports.writing import explained
from grader.store import folder
from grader.store.delivery import single_file


def show_marks(args: argparse.Namespace, book: Gradebook) -> None:
    screen.show(terminal.report(book, Words(book.lang)), _stream(args))


def conclude(args: argparse.Namespace, book: Gradebook, notices: Sequence[Message]) -> int:
    for kind in printed_files(args):
        print(single_file(kind, book).decode("ascii"), end="", flush=True)
    screen.show(_closing(args.out, book, notices), _stream(args))
    if os.environ.get("GITHUB_ACTIONS") == "true" or os.environ.get("GITHUB_STEP_SUMMARY"):
        _tell_github(book, _stream(args))
    if args.fail_under is None:
        return 0
    marks = [entry.mark for entry in book.handed_in]
    return int(not marks or any(mark is None or mark < args.fail_under for mark in marks))


def _stream(args: argparse.Namespace) -> TextIO:
    return sys.stderr if printed_files(args) else sys.stdout


def _closing(
    out: Path | None, book: Gradebook, notices: Sequence[Message]
) -> Iterator[screen.Line]:
    messages = [(notice, "yellow") for notice in notices]
    if book.run.intake.is_class and book.columns[1:] and not book.run.intake.assignment:
        first, second = (column.assignment.name for column in book.columns[:2])
        messages.append((Message("outputs.several_marks", first=first, second=second), ""))
    if book.to_review:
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

    words = Words(book.lang)
    for command in github.annotations(book, words):
        print(screen.encodable(command, stream), file=stream)
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        with explained(Path(name)), open(name, "ab") as file:
            room = github.SUMMARY_BYTES - file.tell()
            file.write(github.summary(book, words, room))
