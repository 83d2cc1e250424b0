"""In a real browser, the samples get what `grader check` gives them, but for what docs/site-checks.md names."""

import re

import pytest
from answers import RIGHT, copy_of
from engine_course import RIGHT as VARIED
from engine_course import SLIPS, slipped
from engine_support import Reopening
from engine_support import engine_site as engine_site
from engine_support import tab as tab
from feedback.wrong_copies import SAMPLES as WRONG
from kinds.test_shipped import CHANGE
from kinds.test_shipped import SAMPLES as SHORT
from support import ROOT

from grader.course import Course
from grader.gradebook.marks import MarkedCopy
from grader.grading import Grading
from grader.judge.pool import Pool
from grader.records import Source, Status, Submission
from grader.reports.pages import environment
from grader.reports.wording import Words

ANOTHER_DIVISOR = VARIED.replace("== 0][-1]", "== 0][0]")
STATES = {Status.PASSED: "passed", Status.MISSING: "missing"}


def samples(course):
    found = [(name, label, code) for label, code in WRONG.items() for name in [label.split("/")[0]]]
    found += [(name, f"{name}/{n}", code) for n, (name, code, _) in enumerate(SHORT)]
    found += [(name, f"{name}/style {n}", copy_of(name, n)) for name in RIGHT for n in range(3)]
    for name in Course(ROOT).names:
        found += [(name, f"{name}/stub", (ROOT / f"exercises/{name}/{name}.py").read_text("utf-8"))]
    found += [("rendu_monnaie", "change", CHANGE), ("varied", "wrong", slipped(*SLIPS))]
    found += [("varied", "right", VARIED), ("varied", "another divisor", ANOTHER_DIVISOR)]
    return [
        Submission(label, name, Source("copy.py", (code,)))
        for name, label, code in sorted(found)
        if name in course.names
    ]


@pytest.fixture(scope="module")
def pairs(tab, engine_site):
    """For each question of each sample: the result, and both sides' state, points and feedback."""
    course, browser, found = Course(engine_site), Reopening(tab.page, tab.address), []
    with Pool(None) as pool:
        results = Grading(pool, course.exercises(), copies=2).grade(samples(course))
    macros = environment(Words("en")).get_template("parts.html").module
    for result in results:
        name, label = result.submission.exercise, result.submission.student
        there = browser.open(name).check(result.submission.source.text)
        if not result.questions:
            assert {question["state"] for question in there["questions"]} == {"missing"}, label
            continue
        pages = (sections(macros.questions(MarkedCopy(result, "", name))), sections(there["html"]))
        ours = {question.name: question for question in result.questions}
        for own in there["questions"]:
            found.append((label, ours[own["name"]], own, *(page[own["name"]] for page in pages)))
    return found


def sections(html):
    return dict(re.findall(r'data-question="\w+\.(\w+)">(.*?)</section>', html, re.DOTALL))


def test_the_samples_get_the_verdicts_and_feedback_of_grader_check(pairs):
    """One test, so that one process grades them."""
    undecided, waiting, failed, reworded = set(), 0, 0, []
    for label, result, own, expected, shown in pairs:
        if own["state"] == "waiting":
            lost = (r.name for other, r, *_ in pairs if other == label and r.finding)
            assert any(name in shown.partition("relies on")[2] for name in lost), label
            waiting += 1
        elif own["state"] == "undecided":
            undecided.add((label, result.name))
        else:
            assert own["state"] == STATES.get(result.status, "failed"), (label, result.name)
            assert own["earned"] == pytest.approx(result.score), (label, result.name)
        if own["state"] == "failed":
            failed += 1
            # The call may be another, since the inputs are.
            for part in (
                r'class="headline">(.*)</p>',
                r'<dd class="hint">(.*?)</dd>',
                "<dt>Expected",
            ):
                assert re.findall(part, shown) == re.findall(part, expected), (label, result.name)
            reworded += [label] * (shown != expected)
    tests = {(label, r.name) for label, r, *_ in pairs if label.startswith("jeu_de_tests")}
    assert undecided == {("another divisor", "diviseur"), *tests}
    assert waiting > 20 and failed > 80 and len(reworded) < failed / 4
