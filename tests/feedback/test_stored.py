"""The whole feedback of each wrong sample. GRADER_REWRITE_FEEDBACK=1 stores it anew."""

import os
import re
from pathlib import Path
from textwrap import indent

import pytest
from feedback.wrong_copies import SAMPLES

from grader.compare import without_noise
from grader.messages import LANGUAGES
from grader.reports.facts import trace_rows
from grader.reports.wording import Words

STORED = Path(__file__).parent / "stored"
_PYTHONS_WORDS = re.compile(r"(?<=Error): .*|(?<=syntaxe) \(.*\)|(?<=syntax error) \(.*\)")


def steady(text):
    """Python's own words vary with its version, as do the last digits of a sum. Ours must not."""
    return without_noise(_PYTHONS_WORDS.sub("", text))


def prose(result, lang):
    words, source = Words(lang), result.submission.source
    lines = [words.render(reason) for reason in result.review]
    for question in result.questions:
        if (finding := question.finding) and (question.status != "missing" or finding.hints):
            lines += [f"[{question.name}]", words.finding_text(question, source)]
            if finding.trace:
                lines.append(" | ".join([f"({finding.trace.function})", *finding.trace.names]))
                for title, values in trace_rows(words, finding.trace, source):
                    lines.append(" | ".join([title, *(value.text for value in values)]))
    lines += [words.note(note, source) for note in result.notes]
    return "".join(f"{line[:900].rstrip()}\n" for line in "\n".join(lines).split("\n"))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("exercise", sorted({name.partition("/")[0] for name in SAMPLES}))
def test_feedback_reads_as_stored(sample, exercise, lang):
    names = [name for name in SAMPLES if name.startswith(f"{exercise}/")]
    text = "\n".join(f"# Sample {n}\n{indent(prose(sample(n), lang), '    ')}" for n in names)
    path = STORED / f"{exercise}.{lang}.txt"
    if os.environ.get("GRADER_REWRITE_FEEDBACK"):
        path.write_bytes(text.encode())
    assert steady(text) == steady(path.read_text("utf-8"))
