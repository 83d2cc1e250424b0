"""Gradescope's results.json for one pupil."""

import json

from grader.gradebook.book import Gradebook
from grader.gradebook.marks import MarkedCopy
from grader.gradebook.scale import hundredths
from grader.records import QuestionResult
from grader.reports.harmless import visible
from grader.reports.wording import Words


def gradescope_json(book: Gradebook, words: Words) -> bytes:
    """The format has no way to withhold a score, so one that isn't final says so first."""
    entries = book.handed_in
    is_final = any(entry.mark is not None for entry in entries) and not book.to_review
    output = [] if is_final else [words("no_mark_yet")]
    for entry in entries:
        for copy in entry.copies:
            title = words.labelled(words.copy_title(entry, copy), words.outcome(entry, copy))
            output += [title, *words.copy_text(entry, copy)]
        if entry.is_composite:
            title = words.labelled(words.title(entry), words.outcome(entry))
            output += [title, *words.entry_text(entry)]
    answers = [answer for entry in entries for answer in entry.answers.values()]
    several = len({copy.exercise for copy, _ in answers}) > 1
    results = {
        "output_format": "text",
        "output": visible("\n".join(output)),
        "score": hundredths(sum(entry.provisional or 0 for entry in entries)),
        "extra_data": {"provisional": not is_final},
        "tests": [_test(copy, question, several, words) for copy, question in answers],
    }
    return json.dumps(results, indent=1).encode()


def _test(
    copy: MarkedCopy, question: QuestionResult, with_exercise: bool, words: Words
) -> dict[str, object]:
    return {
        "name": f"{copy.exercise} - " * with_exercise + words.question_name(question),
        "status": "passed" if copy.succeeded(question) else "failed",
        "output": visible(words.question_text(copy, question)),
        "output_format": "text",
        "score": hundredths(copy.points(question)),
        "max_score": 0 if question.is_bonus else hundredths(question.max_score),
    }
