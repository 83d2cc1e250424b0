"""Says what reading and loading a copy have shown, before any check has run."""

from grader.course import Kind, Question
from grader.judge import hints
from grader.judge.calls import shorten
from grader.judge.session import Session
from grader.messages import Message
from grader.records import Finding, Note, Status
from grader.worker.rules import CONSTRUCTS


def load_notes(session: Session) -> tuple[Note, ...]:
    notes = [(line, f"note_{key}", shorten(text, 300)) for key, line, text in session.notes]
    notes += [(line, f"skipped_{cause}", "") for line, (cause, _) in session.skipped.items()]
    reported = [facts.get("syntax") for facts in session.outline["questions"].values()]
    return tuple(
        Note(Message(f"finding.{key}", text=text), session.copy.real_line(line))
        for line, key, text in sorted(notes)
        if (text, line) not in reported
    )


def finding_without_running(question: Question, session: Session) -> tuple[Status, Finding] | None:
    name, facts = question.name, session.outline["questions"][question.name]
    match facts:
        case {"state": "broken", "syntax": (text, line)}:
            source = session.copy.lines[line - 1] if session.copy.real_line(line) else ""
            headline = Message("finding.syntax", error=shorten(text, 300))
            return Status.ERROR, Finding(headline, line=line, hints=hints.for_syntax(text, source))
        case {"near_miss": (own, line)} if facts["state"] == "stub" or name not in session.present:
            key = "finding.other_case" if own.lower() == name.lower() else "finding.misspelt"
            return Status.FAILED, Finding(Message(key, own=own, name=name), line=line)
        case {"state": "stub"}:
            return Status.MISSING, Finding(Message("finding.untouched", name=name))
        case {"banned": (word, line)}:
            return Status.FORBIDDEN, Finding(
                Message("finding.banned", word=_named(word)), line=line
            )
        case {"unmet": str(word)}:
            return Status.FORBIDDEN, Finding(Message("finding.required", word=_named(word)))
        case {"state": "absent"} if name not in session.present or question.kind is Kind.PROGRAM:
            return Status.MISSING, Finding(Message("finding.absent", name=name))
    return None


def _named(word: str) -> Message | str:
    return Message(f"finding.construct_{word}") if word in CONSTRUCTS else word
