"""GitHub Actions: the job's summary, and annotations."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from grader.records import CopyStatus, QuestionResult
from grader.reports.harmless import one_line, plain
from grader.reports.marks import Copy, Sheet, sheets
from grader.reports.wording import Words

SUMMARY_BYTES = 1_000_000  # GitHub drops a step's summary that is over 1 MiB.
MAX_ANNOTATIONS = 10


def summary(copies: Sequence[Copy], is_class: bool, words: Words, room: int) -> bytes:
    """Markdown that fits in `room` bytes."""
    ending = f"\n{words('summary_cut')}\n".encode()
    data = bytearray()
    for line in _summary_lines(copies, is_class, words):
        encoded = f"{line}\n".encode()
        if len(data) + len(encoded) + len(ending) > room:
            return bytes(data + ending)
        data += encoded
    return bytes(data)


def _summary_lines(copies: Sequence[Copy], is_class: bool, words: Words) -> Iterator[str]:
    alerts = [words.labelled(c.student, alert) for c in copies for alert in words.alerts(c)]
    if alerts:
        yield from ["", f"## {words('to_review')}", ""]
        yield from (f"- {_literal(alert)}" for alert in alerts)
    for sheet in sheets(copies):
        yield from _table(sheet, words)
        if not is_class:
            yield from _findings(sheet, words)


def _table(sheet: Sheet, words: Words) -> Iterator[str]:
    yield from ["", f"## {_literal(words.title(sheet))}", "", words.statistics(sheet), ""]
    names = [_literal(question.name) for question in sheet.questions]
    yield _table_row([words("student"), words("mark"), *names])
    yield _table_row(["---", *["--:"] * (len(names) + 1)])
    for copy in sheet.copies:
        mark = words.outcome(copy) if copy.mark is None else words.fraction(copy.mark, copy.out_of)
        star = "\\*" if copy.adjusted else ""
        points = [words.fraction(copy.points(q), q.max_score) for q in copy.result.questions]
        yield _table_row([_literal(copy.student), mark + star, *points])
    if sheet.adjusted:
        yield from ["", _literal(words("star"))]


def _findings(sheet: Sheet, words: Words) -> Iterator[str]:
    for copy in sheet.copies:
        for question in copy.result.questions:
            if text := words.question_text(copy, question):
                yield from ["", f"### {_literal(question.name)}", ""]
                yield from (f"    {line}" for line in plain(text).split("\n"))


def _table_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$@:!]|^[-+]", r"\\\g<0>", one_line(text))


def annotations(copies: Sequence[Copy], is_class: bool, words: Words) -> list[str]:
    """A warning for each copy to review and, for a single copy, an error for each failure."""
    return list(islice(_annotations(copies, is_class, words), MAX_ANNOTATIONS))


def _annotations(copies: Sequence[Copy], is_class: bool, words: Words) -> Iterator[str]:
    for copy in copies:
        if alerts := words.alerts(copy):
            title = words.labelled(words("to_review"), copy.student)
            yield _command("warning", "\n".join(alerts), title=title)
    for copy in copies:
        if is_class or copy.status is CopyStatus.MISSING:
            continue
        for question in copy.result.questions:
            if question.finding and not copy.succeeded(question):
                text = words.finding_text(question, copy.source)
                yield _command("error", text, **_place(copy, question), title=question.name)


def _place(copy: Copy, question: QuestionResult) -> dict[str, object]:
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
