"""Gradescope's results.json for one pupil."""

import json
from collections.abc import Sequence

from grader.records import CopyStatus
from grader.reports.harmless import visible
from grader.reports.marks import Copy
from grader.reports.scale import hundredths
from grader.reports.wording import Words


def gradescope_json(copies: Sequence[Copy], words: Words) -> bytes:
    marks = [copy.mark for copy in copies if copy.mark is not None]
    # Gradescope adds up whatever scores it finds, so a copy without a mark gets none at all.
    scored = bool(marks) and all(copy.status is not CopyStatus.REVIEW for copy in copies)
    output = [] if scored else [words("no_mark_yet")]
    tests = []
    for copy in copies:
        output += [words.labelled(words.title(copy), words.outcome(copy)), *words.copy_text(copy)]
        prefix = f"{copy.exercise} - " if len(copies) > 1 else ""
        for question in copy.result.questions:
            test: dict[str, object] = {
                "name": prefix + question.name,
                "status": "passed" if copy.succeeded(question) else "failed",
                "output": visible(words.question_text(copy, question)),
                "output_format": "text",
            }
            if scored:
                test["score"] = hundredths(copy.points(question))
                test["max_score"] = hundredths(question.max_score)
            tests.append(test)
    results = {
        "output_format": "text",
        "output": visible("\n".join(output)),
        **({"score": hundredths(sum(marks))} if scored else {}),
        "tests": tests,
    }
    return json.dumps(results, indent=1).encode()
