"""The report in a terminal or a log: a table for a class, the findings for one copy."""

from collections.abc import Iterator, Sequence

from grader.records import Run
from grader.reports.harmless import one_line
from grader.reports.marks import Copy, sheets
from grader.reports.screen import BLANK, SHARE_STYLES, STATUS_STYLES, Line, paragraph
from grader.reports.wording import Words


def report(run: Run, copies: Sequence[Copy], words: Words) -> Iterator[Line]:
    yield from paragraph(words.render(run.intake.reading))
    yield from paragraph(words.sandbox(run.sandbox), "yellow" if run.sandbox == "none" else "dim")
    for sheet in sheets(copies):
        if run.intake.is_class:
            from grader.reports.class_table import class_table  # One copy needs no Rich.

            yield from class_table(sheet, words)
        else:
            for copy in sheet.copies:
                yield from _copy(copy, words)
        reminders = [words.labelled(*reminder) for reminder in sheet.to_read.items()]
        yield from _section(words("to_read"), reminders)

    several = len({copy.exercise for copy in copies} - {""}) > 1

    def about(copy: Copy, text: str) -> str:
        name = f"{copy.student} ({copy.exercise})" if several and copy.exercise else copy.student
        return words.labelled(one_line(name), text)

    if run.intake.is_class:
        remarks = [
            about(copy, " ".join(said)) for copy in copies if (said := words.handing_in(copy))
        ]
        yield from _section(words("handing_in"), remarks)
        changes = [about(copy, text) for copy in copies for text in words.teacher_summary(copy)]
        yield from _section(words("your_changes"), changes)
    ignored = [words.labelled(i.origin, words.render(i.reason)) for i in run.intake.ignored]
    yield from _section(words("ignored"), ignored, "dim")
    alerts = [about(copy, text) for copy in copies for text in words.alerts(copy)]
    yield from _section(words("to_review"), alerts, "yellow")


def _section(title: str, items: Sequence[str], style: str = "") -> Iterator[Line]:
    if items:
        yield BLANK
        yield [(title, f"bold {style}".strip())]
    for item in items:
        yield from paragraph(item, first="- ", indent=2)


def _copy(copy: Copy, words: Words) -> Iterator[Line]:
    title = one_line(f"{copy.student} - {words.title(copy)}")
    yield BLANK
    yield [(title, "bold")]
    name_width = max((len(question.name) for question in copy.result.questions), default=0)
    for question in copy.result.questions:
        points = words.fraction(copy.points(question), question.max_score)
        status = words(f"question_{question.status}")
        yield [
            (f"  {question.name:<{name_width}}  ", "bold"),
            (f"{points:>9}  {status}", SHARE_STYLES[copy.share(question)]),
        ]
        if question.finding:
            yield from paragraph(words.render(question.finding.headline), indent=6)
            yield from _facts(words.finding_lines(question.finding, copy.source), words)
        for remark in words.question_remarks(copy, question):
            yield from paragraph(remark, "dim", indent=6)
        if question.finding:
            yield BLANK
    for note in words.notes(copy):
        yield from paragraph(note, first="- ", indent=2)
    yield [(words.labelled(words("total"), words.outcome(copy)), STATUS_STYLES[copy.status])]
    for remark in words.copy_remarks(copy):
        yield from paragraph(remark)


def _facts(facts: Sequence[tuple[str, str]], words: Words) -> Iterator[Line]:
    labels = [words.labelled(label, "") for label, _ in facts]
    width = max(map(len, labels), default=0)
    prose = words("rule"), words("hint")
    for lead, (label, text) in zip(labels, facts, strict=True):
        if label in prose:
            yield from paragraph(text, first=lead.ljust(width), indent=6)
            continue
        # Values are never wrapped: a space more or less may be the very difference.
        for line in text.split("\n"):
            yield [(" " * 6 + lead.ljust(width), "dim"), (line, "")]
            lead = ""
