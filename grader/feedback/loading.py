"""Says what reading and loading a copy have shown, before any check has run."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from grader.course import Question
from grader.feedback import hints
from grader.feedback.calls import shorten
from grader.messages import Message
from grader.records import Finding, Note, Status
from grader.source.outline import ABSENT, STUB, Answer, Outline

NOTES = ("syntax", "input", "exit", "library", "failed", "inert", "sleep", "helper")


def notes_on(
    seen: Iterable[tuple[str, int, str]], outline: Outline, lines: Sequence[str], told: set[int]
) -> tuple[Note, ...]:
    """Each of `seen` is a key, a line and a text. The lines `told` have a finding already."""
    notes = []
    for key, line, text in sorted(set(seen), key=lambda note: (note[1], note)):
        if key in ("note_syntax", "note_failed") and line in told:
            continue
        text = hints.in_pupils_terms(text.rstrip(": "))
        advice = hints.for_exception(text) if key == "note_failed" else ()
        if key == "note_syntax":
            advice = hints.for_syntax(text, _line(lines, line))
        if text.startswith("AssertionError"):  # A trial of the pupil's, which needs no advice.
            advice = ()
        message = Message(f"finding.{key}", text=shorten(text, 300))
        notes.append(Note(message, line if 1 <= line <= len(lines) else None, advice))
    answers = outline.answers
    if all(answer.state in (ABSENT, STUB) for answer in answers.values()):  # No question is shown.
        alike = ((name, a.lookalike) for name, a in answers.items() if not a.near_miss)
        notes += [Note(_lookalike(name, own[0]), own[1]) for name, own in alike if own]
    return tuple(notes)


def finding_without_running(
    question: Question, answer: Answer, is_defined: bool, lines: Sequence[str]
) -> tuple[Status, Finding] | None:
    name = question.name
    is_absent = answer.state == ABSENT and not is_defined
    match answer:
        case Answer(syntax=(text, line)):
            return Status.ERROR, unreadable(answer, text, line, lines)
        case Answer(unreadable=(text, line)) if answer.state == STUB:
            return Status.ERROR, unreadable(answer, text, line, lines)
        case Answer(near_miss=(own, line)) if answer.state == STUB or is_absent:
            key = "finding.other_case" if own.lower() == name.lower() else "finding.misspelt"
            finding = Finding(Message(key, own=own, name=name))
            return Status.FAILED, marked(finding, "slip", line, lines)
        case Answer(banned=(word, line)):
            finding = Finding(Message("finding.banned", word=hints.named(word)))
            return Status.FORBIDDEN, marked(finding, "banned", line, lines)
    if answer.unmet:
        return Status.FORBIDDEN, unmet(answer.unmet)
    if answer.state == STUB or is_absent:
        key = "finding.absent" if is_absent else "finding.untouched"
        advice = (_lookalike(name, answer.lookalike[0]),) if answer.lookalike else ()
        return Status.MISSING, Finding(Message(key, name=name), hints=advice)
    return None


def unreadable(answer: Answer, text: str, line: int | None, lines: Sequence[str]) -> Finding:
    headline = Message("finding.syntax", error=shorten(hints.in_pupils_terms(text), 300))
    advice = hints.for_syntax(text, _line(lines, line))
    return marked(Finding(headline, hints=advice, parts=(*answer.parts,)), "syntax", line, lines)


def never_defined(
    answer: Answer, accidents: Iterable[tuple[str, int, str]], lines: Sequence[str]
) -> Finding | None:
    """The error that kept one of an answer's own statements from running."""
    for key, line, text in accidents:
        if key == "note_failed" and any(first <= line <= last for first, last in answer.parts):
            text = shorten(hints.in_pupils_terms(text.rstrip(": ")), 500)
            finding = Finding(Message("finding.raised", error=text), parts=(*answer.parts,))
            return marked(replace(finding, hints=hints.for_exception(text)), "failed", line, lines)
    return None


def unmet(construct: str) -> Finding:
    return Finding(Message("finding.required", word=hints.named(construct)))


def in_doubt(finding: Finding, headline: Message) -> Finding:
    """No advice is given on what may be no mistake. An error stays, as its line is marked."""
    error = (finding.headline,) * (finding.headline.key == "finding.raised")
    return replace(finding, headline=headline, hints=(), remarks=(*error, *finding.remarks))


def marked(
    finding: Finding, meaning: str, line: int | None, lines: Sequence[str], **words: str
) -> Finding:
    """A line is never marked without saying why. A worker may claim any line."""
    if not line or not 1 <= line <= len(lines):
        return finding
    mark = Note(Message(f"finding.mark_{meaning}", **words), line)
    return replace(finding, line=line, marks=(mark,))


def _lookalike(name: str, own: str) -> Message:
    return Message("hint.lookalike", own=shorten(own, 200), name=name)


def _line(lines: Sequence[str], number: int | None) -> str:
    return "".join(lines[(number or 1) - 1 : number])
