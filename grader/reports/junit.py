"""JUnit XML: a suite for each copy, a test for each question."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.gradebook.book import Gradebook
from grader.gradebook.entry import Entry
from grader.gradebook.marks import MarkedCopy
from grader.records import CopyStatus, Status
from grader.reports.harmless import one_line, plain
from grader.reports.wording import Words

_PROBLEMS = {CopyStatus.GRADED: "", CopyStatus.REVIEW: "error", CopyStatus.MISSING: "skipped"}


def junit_xml(book: Gradebook, words: Words) -> bytes:
    root = Element("testsuites", name="grader")
    for entry in book.handed_in:
        root.extend(_copy(entry, copy, words) for copy in entry.copies)
        if entry.is_composite:
            suite = _suite(entry, words.title(entry))
            _total(suite, entry.status, words.outcome(entry), words.entry_text(entry), words)
            root.append(suite)
    for element in (*root, root):
        _count(element)
    # ASCII, the rest as character references, suits any stream.
    return b'<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root)


def _copy(entry: Entry, copy: MarkedCopy, words: Words) -> Element:
    suite = _suite(entry, words.copy_title(entry, copy))
    outcome, said = words.outcome(entry, copy), words.copy_text(entry, copy)
    _total(suite, entry.status_of(copy), outcome, said, words)
    for question in copy.result.questions if copy.score is not None else ():
        problem = "error" if question.status in (Status.ERROR, Status.TIMEOUT) else "failure"
        points = words.question_points(copy, question)
        _case(
            suite,
            f"{words.question_name(question)} ({points})",
            "" if copy.succeeded(question) else "skipped" if question.is_bonus else problem,
            words.headline(question),
            words.question_text(copy, question),
        )
    return suite


def _suite(entry: Entry, title: str) -> Element:
    return Element("testsuite", name=plain(one_line(f"{entry.student} - {title}")))


def _total(suite: Element, status: CopyStatus, outcome: str, said: list[str], words: Words) -> None:
    name = words.labelled(words("total"), outcome)
    _case(suite, name, _PROBLEMS[status], outcome, "\n".join(said))


def _case(suite: Element, name: str, problem: str, headline: str, text: str) -> None:
    label = suite.attrib["name"]
    # GitLab drops repeated names and ignores properties, so the name says it all.
    test = SubElement(suite, "testcase", classname=label, name=f"{label} - {name}")
    if problem:
        SubElement(test, problem, message=one_line(headline)).text = plain(text)
    elif text:
        SubElement(test, "system-out").text = plain(text)


def _count(parent: Element) -> None:
    tags = Counter(element.tag for element in parent.iter())
    names = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    parent.attrib.update({name: str(tags[tag]) for name, tag in names.items()})
