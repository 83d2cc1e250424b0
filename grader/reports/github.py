"""GitHub Actions: the job's summary, and annotations."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from grader.gradebook.book import Column, Gradebook
from grader.gradebook.marks import MarkedCopy
from grader.records import CopyStatus, QuestionResult
from grader.reports.harmless import one_line, plain
from grader.reports.wording import Words

SUMMARY_BYTES = 1_000_000  # GitHub drops a step's summary that is over 1 MiB.
MAX_ANNOTATIONS = 10


def summary(book: Gradebook, words: Words, room: int) -> bytes:
    """Markdown that fits in `room` bytes."""
    ending = f"\n{words('summary_cut')}\n".encode()
    data = bytearray()
    for line in _summary_lines(book, words):
        encoded = f"{line}\n".encode()
        if len(data) + len(encoded) + len(ending) > room:
            return bytes(data + ending)
        data += encoded
    return bytes(data)


def _summary_lines(book: Gradebook, words: Words) -> Iterator[str]:
    for title, entries in (("to_review", book.to_review), ("changed", book.changed)):
        if entries:
            yield from ["", f"## {words(title)}", ""]
        for entry in entries:
            alerts = (words.labelled(words.pupil(book, entry), a) for a in words.alerts(entry))
            yield from (f"- {_literal(alert)}" for alert in alerts)
    for column in book.columns:
        yield from _table(column, words)
        if not book.run.intake.is_class:
            yield from _findings(column, words)


def _table(column: Column, words: Words) -> Iterator[str]:
    yield from ["", f"## {_literal(words.title(column))}", "", words.statistics(column), ""]
    names = [_literal(column.label(*key)) for key in column.questions]
    yield _table_row([words("student"), words("mark"), *names])
    yield _table_row(["---", *["--:"] * (len(names) + 1)])
    for entry in column.entries:
        mark = (
            words.outcome(entry) if entry.mark is None else words.fraction(entry.mark, entry.out_of)
        )
        star = "\\*" if entry.adjusted else ""
        points = {key: words.question_points(*answer) for key, answer in entry.answers.items()}
        cells = [points.get(key, "") for key in column.questions]
        yield _table_row([_literal(entry.student), mark + star, *cells])
    if column.adjusted:
        yield from ["", _literal(words("star"))]


def _findings(column: Column, words: Words) -> Iterator[str]:
    for entry in column.entries:
        for key, (copy, question) in entry.answers.items():
            if text := words.question_text(copy, question):
                yield from ["", f"### {_literal(column.label(*key))}", ""]
                yield from (f"    {line}" for line in plain(text).split("\n"))


def _table_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$@:!]|^[-+]", r"\\\g<0>", one_line(text))


def annotations(book: Gradebook, words: Words) -> list[str]:
    """A warning for each copy to review and, for a single copy, an error for each failure."""
    return list(islice(_annotations(book, words), MAX_ANNOTATIONS))


def _annotations(book: Gradebook, words: Words) -> Iterator[str]:
    for heading, entries in (("to_review", book.to_review), ("changed", book.changed)):
        for entry in entries:
            title = words.labelled(words(heading), words.pupil(book, entry))
            yield _command("warning", "\n".join(words.alerts(entry)), title=title)
    for entry in () if book.run.intake.is_class else book.entries:
        for copy, question in entry.answers.values():
            is_owed = copy.status is not CopyStatus.MISSING and not question.is_bonus
            if is_owed and question.finding and not copy.succeeded(question):
                text = words.finding_text(question, copy.source)
                yield _command("error", text, **_place(copy, question), title=question.name)


def _place(copy: MarkedCopy, question: QuestionResult) -> dict[str, object]:
    if copy.source is None or copy.source.cell_numbers:  # A notebook's lines are not its file's.
        return {}
    definition = question.lines[0] if question.lines else 1
    at_fault = question.finding and question.finding.line
    file = copy.result.submission.origin or copy.source.name
    return {"file": file, "line": at_fault or definition}


def _command(name: str, message: str, **properties: object) -> str:
    def escaped(text: str, special: str) -> str:
        return re.sub(f"[{special}]", lambda match: f"%{ord(match[0]):02X}", plain(text))

    pairs = [key + "=" + escaped(str(value), "%\n:,") for key, value in properties.items()]
    return f"::{name} {','.join(pairs)}::" + escaped(message, "%\n")
