"""results.json, format 1. Later releases may add keys, and never change or drop one."""

import json

from grader.gradebook.book import Gradebook
from grader.gradebook.disputes import Dispute
from grader.gradebook.entry import Entry
from grader.gradebook.marks import WHOLE, Decision, Marked, MarkedCopy
from grader.records import CopyStatus, QuestionResult
from grader.reports.similar import similar_json
from grader.reports.wording import Words


def results_json(book: Gradebook, words: Words) -> bytes:
    """ASCII only, so that any stream or reader takes it. One line a copy, and one a mark."""
    run = book.run
    ignored = [{"origin": i.origin, "reason": words.render(i.reason)} for i in run.intake.ignored]
    head = {
        "format": 1,
        "lang": words.lang,
        "reading": words.render(run.intake.reading),
        "sandbox": run.sandbox,
        "tools": run.tools,
        "ignored": ignored,
        "disputes": [*map(_dispute, book.disputes)],
        "further_disputes": [*map(_dispute, book.further_disputes)],
    }
    copies = ",\n".join(json.dumps(_copy(entry, copy, words)) for entry, copy in book.copies)
    marks = ",\n".join(json.dumps(_entry(entry)) for entry in book.entries)
    lists = f'"submissions": [\n{copies}\n], "gradebook": [\n{marks}\n]'
    similar = ",\n".join(map(json.dumps, similar_json(run, words)))
    lists += f', "similar": [\n{similar}\n]'
    text = f"{json.dumps(head).removesuffix('}')}, {lists}}}\n"
    # The same JSON, in which a CI log finds no `##[command]`.
    return text.replace("##", "#\\u0023").encode()


def _dispute(dispute: Dispute) -> dict[str, object]:
    answers = [
        {"got": answer.got, "gap": answer.gap, "students": [e.student for e in answer.entries]}
        for answer in dispute.answers
    ]
    return {**vars(dispute), "answers": answers}


def _entry(entry: Entry) -> dict[str, object]:
    return {
        "student": entry.student,
        "assignment": entry.assignment.name or None,
        "status": entry.status,
        "mark": entry.mark,
        "mark_out_of": entry.out_of,
        "override": _override(entry.whole, WHOLE, entry.whole.automatic_score),
    }


def _copy(entry: Entry, copy: MarkedCopy, words: Words) -> dict[str, object]:
    result, submission, status = copy.result, copy.result.submission, entry.status_of(copy)
    return {
        "student": copy.student,
        "exercise": submission.exercise or (copy.overrides and copy.exercise) or None,
        "status": status,
        "score": None if status is CopyStatus.MISSING else copy.score,
        "max_score": copy.max_score,
        "mark": entry.mark if status is CopyStatus.GRADED else None,
        "mark_out_of": entry.out_of,
        "attempt": copy.attempt,
        "origin": submission.origin,
        "version": copy.version,
        "platform_id": submission.platform_id,
        "commit": submission.commit,
        "late_penalty": submission.late_penalty,
        "sandbox": result.sandbox,
        "review": _reasons(entry, copy, words),
        "notes": list(words.notes(copy)),
        "override": _override(copy, WHOLE, copy.automatic_score),
        "questions": [_question(copy, question, words) for question in result.questions],
    }


def _reasons(entry: Entry, copy: MarkedCopy, words: Words) -> list[str]:
    if entry.status_of(copy) is CopyStatus.GRADED:
        return []
    own = [words.render(reason) for reason in copy.reasons]
    return own or (words.alerts(entry) if entry.status is CopyStatus.REVIEW else [])


def _question(copy: MarkedCopy, question: QuestionResult, words: Words) -> dict[str, object]:
    return {
        "name": question.name,
        "status": question.status,
        "score": copy.points(question),
        "max_score": question.max_score,
        "bonus": question.is_bonus,
        "message": words.finding_text(question, copy.source),
        "line": question.finding.line if question.finding else None,
        "replaced": question.replaced,
        "by_hand": question.by_hand
        and {**vars(question.by_hand), "to_mark": question in copy.to_mark},
        "override": _override(copy, question.name, question.score),
    }


def _override(marked: Marked, name: str, automatic: float | None) -> dict[str, object] | None:
    if (override := marked.overrides.get(name)) is None:
        return None
    return {
        "automatic_score": automatic,
        "confirmed": override.points is Decision.CONFIRMED,
        "adjustment": override.adjustment,
        "comment": override.comment,
        "outdated": override.outdated,
    }
