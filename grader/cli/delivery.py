"""Checks where the reports of `grader check` will go, then prints and writes them.

Each report is imported when it is asked for: some bring Jinja or a spreadsheet library.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

from grader.messages import GraderError, Message
from grader.records import CopyStatus, Intake, Run
from grader.reports import folder, screen, terminal
from grader.reports.marks import Copy
from grader.reports.results_json import results_json
from grader.reports.scale import Scale
from grader.reports.wording import Words
from grader.reports.writing import Batch, check_writable, explained

_ALWAYS_WRITTEN = (folder.RESULTS, folder.MARKS_CSV, folder.MARKS_XLSX, folder.INDEX)
# How each single-file report begins. A slip such as `--json copy.py` must not destroy a file.
_SIGNATURES = {
    "json": rb'\s*\{\s*"format":',
    "junit": rb'[^\n]*\s*<testsuites name="grader"',
    "gradescope": rb'\s*\{\s*"(output_format|output|score)":',
}


def prepare(args: argparse.Namespace, intake: Intake) -> None:
    """Refuse now what would otherwise be refused after the grading. Nothing is written."""
    if args.gradescope and intake.is_class:
        raise GraderError(Message("outputs.gradescope_class"))
    if args.moodle_worksheet and not args.out:
        raise GraderError(Message("outputs.moodle_needs_out"))
    taken = _check_folder(args, intake) if args.out else set()
    for kind, target in _single_files(args).items():
        path = Path(target)
        if os.path.abspath(path) in taken:
            raise GraderError(Message("outputs.same_file", path=path))
        taken.add(os.path.abspath(path))
        if target != "-" and not _is_device(path):
            _check_replaceable(path, _SIGNATURES[kind])


def _check_replaceable(path: Path, signature: bytes) -> None:
    check_writable(path)
    if path.exists():
        with path.open("rb") as file:
            start = file.read(200)
        if start and not re.match(signature, start):
            raise GraderError(Message("outputs.not_ours", path=path))


def _check_folder(args: argparse.Namespace, intake: Intake) -> set[str]:
    """Check `--out` and what the teacher put in it, and return the paths that it will use."""
    from grader.reports import moodle, overrides, overrides_csv

    out = Path(os.path.realpath(args.out))
    for given in args.paths:
        source = Path(os.path.realpath(given))
        # The next run would take the reports for copies.
        if out.is_relative_to(source) and source.is_dir():
            raise GraderError(Message("outputs.inside_input", path=args.out, input=given))
    state = folder.read_state(args.out)
    names = list(_ALWAYS_WRITTEN)
    if args.moodle_worksheet:
        moodle.read_worksheet(args.moodle_worksheet, intake.submissions)
        names.append(moodle.WORKSHEET)
    folder.check_free(args.out, names, state)
    overrides.locate(overrides_csv.read_rows(args.out), intake.submissions, state)
    return {os.path.abspath(args.out / name) for name in [*names, folder.OVERRIDES, folder.STATE]}


def _single_files(args: argparse.Namespace) -> dict[str, str]:
    """The target of each single-file report that was asked for, unless `--out` writes it anyway."""
    targets = {kind: getattr(args, kind) for kind in _SIGNATURES if getattr(args, kind)}
    in_folder = args.out and os.path.abspath(args.out / folder.RESULTS)
    if args.json and os.path.abspath(args.json) == in_folder:
        del targets["json"]
    return targets


def _is_device(path: Path) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def deliver(args: argparse.Namespace, run: Run) -> int:
    """Print and write the reports, and return the exit code."""
    words = Words(args.lang)
    scale = Scale(args.scale, args.round, args.rounding)
    stream = sys.stderr if "-" in _single_files(args).values() else sys.stdout
    old, new = folder.State(), folder.State()
    changes = {}
    if args.out:
        from grader.reports import overrides, overrides_csv

        old = folder.read_state(args.out)
        new.moodle = old.moodle
        changes = overrides.resolve(overrides_csv.read_rows(args.out), run.results, old, new)
    copies = [Copy(result, scale, changes.get(i, {})) for i, result in enumerate(run.results)]

    # Files first: a closed pipe (`| head`) must not cost the reports.
    notices = []
    try:
        with Batch() as batch:
            if args.out:
                notices = _fill_folder(batch, args, run, copies, old, new)
            for kind, target in _single_files(args).items():
                _write(batch, target, _single_file(kind, run, copies, words))
            batch.commit()
    finally:
        screen.show(terminal.report(run, copies, words), stream)
    screen.show(_closing(args, copies, notices), stream)
    if os.environ.get("GITHUB_ACTIONS") == "true" or os.environ.get("GITHUB_STEP_SUMMARY"):
        _tell_github(run, copies, words, stream)

    if args.fail_under is None:
        return 0
    return int(not copies or any(c.mark is None or c.mark < args.fail_under for c in copies))


def _fill_folder(
    batch: Batch,
    args: argparse.Namespace,
    run: Run,
    copies: Sequence[Copy],
    old: folder.State,
    new: folder.State,
) -> list[Message]:
    from grader.reports import bundle, moodle, overrides_csv

    words = Words(args.lang)
    files = bundle.files(run, copies, words)
    notices: list[Message] = []
    if args.moodle_worksheet:
        sheet = moodle.read_worksheet(args.moodle_worksheet, run.intake.submissions)
        data, notices = moodle.fill(sheet, copies, words, new)
        files = chain(files, [(moodle.WORKSHEET, [data])])
    if old.overrides and not new.overrides:  # The file may have been lost, not emptied on purpose.
        notices.append(Message("outputs.overrides_gone", count=len(old.overrides)))
    notices += folder.replace_reports(batch, args.out, files, old, new)
    if not os.path.lexists(path := args.out / folder.OVERRIDES):
        batch.write(path, overrides_csv.template(run.intake.submissions, words))
    return notices


def _single_file(kind: str, run: Run, copies: Sequence[Copy], words: Words) -> bytes:
    if kind == "junit":
        from grader.reports.junit import junit_xml

        return junit_xml(copies, words)
    if kind == "gradescope":
        from grader.reports.gradescope import gradescope_json

        return gradescope_json(copies, words)
    return results_json(run, copies, words)


def _write(batch: Batch, target: str, data: bytes) -> None:
    path = Path(target)
    if target == "-":
        sys.stdout.write(data.decode("ascii"))
        sys.stdout.flush()
    elif _is_device(path):
        with explained(path):
            path.write_bytes(data)
    else:
        batch.write(path.resolve() if path.is_symlink() else path, data)


def _closing(
    args: argparse.Namespace, copies: Sequence[Copy], notices: Sequence[Message]
) -> Iterator[screen.Line]:
    messages = [(notice, "yellow") for notice in notices]
    if any(copy.status is CopyStatus.REVIEW for copy in copies):
        how = Message("outputs.how_to_confirm_without_out")
        if args.out:
            how = Message("outputs.how_to_confirm", path=args.out / folder.OVERRIDES)
        messages.append((how, ""))
    if args.out:
        messages.append((Message("outputs.written", path=args.out / folder.INDEX), "bold"))
    for message, style in messages:
        yield screen.BLANK
        yield from screen.paragraph(message.render(args.lang), style)


def _tell_github(run: Run, copies: Sequence[Copy], words: Words, stream: TextIO) -> None:
    from grader.reports import github

    for command in github.annotations(copies, run.intake.is_class, words):
        print(screen.encodable(command, stream), file=stream)
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        with explained(Path(name)), open(name, "ab") as file:
            room = github.SUMMARY_BYTES - file.tell()
            file.write(github.summary(copies, run.intake.is_class, words, room))
