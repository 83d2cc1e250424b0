"""JUnit XML: a suite for each copy, a test for each question."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.records import CopyStatus, Status
from grader.reports.harmless import one_line, plain
from grader.reports.marks import Copy
from grader.reports.wording import Words


def junit_xml(copies: Sequence[Copy], words: Words) -> bytes:
    root = Element("testsuites", name="grader")
    root.extend(_suite(copy, words) for copy in copies)
    _count(root)
    # ASCII, the rest as character references, suits any stream.
    return b'<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root)


def _suite(copy: Copy, words: Words) -> Element:
    label = plain(one_line(f"{copy.student} - {words.title(copy)}"))
    suite = Element("testsuite", name=label)

    def case(name: str, problem: str, headline: str, text: str) -> None:
        # GitLab drops repeated names and ignores properties, so the name says it all.
        test = SubElement(suite, "testcase", classname=label, name=f"{label} - {name}")
        if problem:
            SubElement(test, problem, message=one_line(headline)).text = plain(text)
        elif text:
            SubElement(test, "system-out").text = plain(text)

    outcome = words.outcome(copy)
    text = "\n".join(words.copy_text(copy))
    problem = {CopyStatus.REVIEW: "error", CopyStatus.MISSING: "skipped"}.get(copy.status, "")
    case(words.labelled(words("total"), outcome), problem, outcome, text)
    questions = copy.result.questions if copy.score is not None else ()
    for question in questions:
        problem = "error" if question.status in (Status.ERROR, Status.TIMEOUT) else "failure"
        case(
            f"{question.name} ({words.fraction(copy.points(question), question.max_score)})",
            "" if copy.succeeded(question) else problem,
            words.headline(question),
            words.question_text(copy, question),
        )
    _count(suite)
    return suite


def _count(parent: Element) -> None:
    tags = Counter(element.tag for element in parent.iter())
    names = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    parent.attrib.update({name: str(tags[tag]) for name, tag in names.items()})
