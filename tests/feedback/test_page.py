"""The pupil's page: its excerpts, its differences, the teacher's last word, and its layouts."""

import re
import shutil
from dataclasses import replace

import pytest
from reports.samples import FINDING, deliver, graded, text

from grader.records import Finding, Note, QuestionResult, Source, Status, Trace, TraceRow
from grader.reports.difference import difference
from grader.reports.listing import excerpt

HOSTILE = '"><img src=x>'


def shown(code, lines, marks={}, parts=()):  # noqa: B006
    question = QuestionResult("f", Status.FAILED, 0, 1, Finding(text(""), parts=parts), lines)
    return re.findall(r"<li[^>]*>([^<]*)", excerpt(Source("copy.py", (code,)), question, marks))


def test_an_excerpt_has_the_pupils_helper_and_no_docstring(judge):
    code = 'def aide(n):\n    return n\ndef autre():\n    pass\ndef pairs(t):\n    """Énoncé.\n\n    >>> 1\n    """\n    return aide(t)'
    question = judge.grade("pairs", code).questions[0]
    expected = ["def aide(n):", "    return n", "def pairs(t):", "    return aide(t)"]
    assert shown(code, question.lines, parts=question.finding.parts) == expected


def test_a_long_excerpt_is_cut_around_its_mark_and_says_so():
    code = "\n".join(f"x = {n}" for n in range(1, 201))
    lines = shown(code, (1, 200), {100: "Here."})
    assert (lines[0], lines[-1], len(lines)) == ("⋯", "⋯", 42)
    assert "x = 100" in lines
    assert shown(code, (1, 200))[::40] == ["x = 1", "⋯"]


def test_rows_that_differ_by_their_quotes_have_only_those_marked():
    got, expected = (repr([{"a": kind(n), "b": "x"} for n in range(90)]) for kind in (str, int))
    pieces = difference(got, expected)
    assert "".join(piece for piece, _ in pieces) == got
    assert {piece for piece, differs in pieces if differs} == {"'"}


def page_of(result, folder, overrides=""):
    deliver([result], "--out", folder)
    if overrides:
        (folder / "overrides.csv").write_text(f"student,question,points\n{overrides}\n", "utf-8")
        deliver([result], "--out", folder)
    return folder / "feedback" / "Sample.html"


def test_the_page_agrees_with_the_teacher(tmp_path):
    plain = page_of(graded("Sample", 2), tmp_path / "a").read_text("utf-8")
    raised = page_of(graded("Sample", 2), tmp_path / "b", "Sample,evens,10").read_text("utf-8")
    lowered = page_of(graded("Sample"), tmp_path / "c", "Sample,evens,0").read_text("utf-8")
    assert ['class="overruled"' in page for page in (plain, raised)] == [False, True]
    assert 'class="fault"' not in raised.partition('<details class="listing">')[2]
    assert lowered.count(">passed<") == 1


def test_the_page_in_a_browser(tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not on PATH")
    trace = Trace(HOSTILE, (HOSTILE,) * 8, (TraceRow("turn", 1, 6, (HOSTILE * 6,) * 8),))
    finding = replace(FINDING, trace=trace, marks=(Note(text(HOSTILE), 6),), steps=(HOSTILE * 200,))
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 375, "height": 700}, color_scheme="dark")
        page.goto(page_of(graded("Sample", 2, finding), tmp_path).as_uri())
        assert not page.is_visible(".trace table")
        page.click(".trace summary")
        page.click(".steps summary")
        assert (page.inner_text(".trace td.new"), page.locator("img").count()) == (HOSTILE * 6, 0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        paper = "getComputedStyle(document.body).color"
        assert page.evaluate(paper) == "rgb(228, 232, 240)"
        page.emulate_media(media="print")
        assert page.evaluate(paper) == "rgb(28, 36, 51)"
