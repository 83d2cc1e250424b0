"""Says what reading and loading a copy have shown, before any check has run."""

from collections.abc import Iterable, Sequence

from grader.course import Question
from grader.feedback import hints
from grader.feedback.calls import shorten
from grader.messages import Message
from grader.records import Finding, Note, Status
from grader.source.outline import ABSENT, STUB, Answer, Outline

NOTES = ("syntax", "input", "exit", "library", "failed", "inert", "sleep", "helper")


def notes_on(
    seen: Iterable[tuple[str, int, str]], outline: Outline, line_count: int
) -> tuple[Note, ...]:
    """Each of `seen` is the key of a finding, a line and a text."""
    reported = [answer.syntax for answer in outline.answers.values()]
    return tuple(
        Note(
            Message(f"finding.{key}", text=shorten(text.rstrip(": "), 300)),
            line if 1 <= line <= line_count else None,
        )
        for key, line, text in sorted(set(seen), key=lambda note: (note[1], note))
        if (text, line) not in reported
    )


def finding_without_running(
    question: Question, answer: Answer, is_defined: bool, lines: Sequence[str]
) -> tuple[Status, Finding] | None:
    name = question.name
    is_absent = answer.state == ABSENT and not is_defined
    match answer:
        case Answer(syntax=(text, line)):
            advice = hints.for_syntax(text, "".join(lines[(line or 1) - 1 : line]))
            headline = Message("finding.syntax", error=shorten(text, 300))
            return Status.ERROR, Finding(headline, line=line, hints=advice)
        case Answer(near_miss=(own, line)) if answer.state == STUB or is_absent:
            key = "finding.other_case" if own.lower() == name.lower() else "finding.misspelt"
            return Status.FAILED, Finding(Message(key, own=own, name=name), line=line)
        case Answer(banned=(word, line)):
            headline = Message("finding.banned", word=hints.named(word))
            return Status.FORBIDDEN, Finding(headline, line=line)
    if answer.unmet:
        return Status.FORBIDDEN, unmet(answer.unmet)
    if answer.state == STUB or is_absent:
        key = "finding.absent" if is_absent else "finding.untouched"
        return Status.MISSING, Finding(Message(key, name=name))
    return None


def unmet(construct: str) -> Finding:
    return Finding(Message("finding.required", word=hints.named(construct)))
