"""results.json, format 1. Later releases may add keys, and never change or drop one."""

import json
from collections.abc import Sequence

from grader.records import CopyStatus, QuestionResult, Run
from grader.reports.marks import WHOLE, Copy, version
from grader.reports.wording import Words


def results_json(run: Run, copies: Sequence[Copy], words: Words) -> bytes:
    """ASCII only, so that any stream or reader takes it. One line a copy."""
    ignored = [{"origin": i.origin, "reason": words.render(i.reason)} for i in run.intake.ignored]
    head = {
        "format": 1,
        "lang": words.lang,
        "reading": words.render(run.intake.reading),
        "sandbox": run.sandbox,
        "tools": run.tools,
        "ignored": ignored,
    }
    lines = ",\n".join(json.dumps(_copy(copy, words)) for copy in copies)
    text = f'{json.dumps(head).removesuffix("}")}, "submissions": [\n{lines}\n]}}\n'
    # The same JSON, in which a CI log finds no `##[command]`.
    return text.replace("##", "#\\u0023").encode()


def _copy(copy: Copy, words: Words) -> dict[str, object]:
    result, submission = copy.result, copy.result.submission
    return {
        "student": copy.student,
        "exercise": submission.exercise,
        "status": copy.status,
        "score": copy.score,
        "max_score": copy.max_score,
        "mark": copy.mark,
        "mark_out_of": copy.out_of,
        "origin": submission.origin,
        "version": version(submission),
        "platform_id": submission.platform_id,
        "commit": submission.commit,
        "late_penalty": submission.late_penalty,
        "sandbox": result.sandbox,
        "review": [words.render(r) for r in result.review if copy.status is not CopyStatus.GRADED],
        "notes": list(words.notes(copy)),
        "override": _override(copy, WHOLE, copy.automatic_score),
        "questions": [_question(copy, question, words) for question in result.questions],
    }


def _question(copy: Copy, question: QuestionResult, words: Words) -> dict[str, object]:
    return {
        "name": question.name,
        "status": question.status,
        "score": copy.points(question),
        "max_score": question.max_score,
        "message": words.finding_text(question, copy.source),
        "line": question.finding.line if question.finding else None,
        "replaced": question.replaced,
        "override": _override(copy, question.name, question.score),
    }


def _override(copy: Copy, name: str, automatic: float | None) -> dict[str, object] | None:
    if (override := copy.overrides.get(name)) is None:
        return None
    return {
        "automatic_score": automatic,
        "comment": override.comment,
        "outdated": override.outdated,
    }
