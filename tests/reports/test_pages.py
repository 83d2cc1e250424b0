import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reports.samples import CODE, FINDING, deliver, graded, missing, text, to_review

from grader.records import Finding, Note, Source
from grader.reports.difference import difference

HOSTILE = '</script><img src=x onerror="window.hit=1"><!-- \x1b \udc80'
OTHER = replace(FINDING, hints=(text("Another slip."),))
CLASS = [
    graded("Zoé", 8, OTHER, "other"),
    graded("Ben", 2),
    graded("Ana"),
    graded("Max", 0),
    to_review("Cyd", "The same file as Ben."),
    missing("Eda"),
]


def marked(ours, theirs):
    return "".join(f"<{part}>" if differs else part for part, differs in difference(ours, theirs))


@pytest.mark.parametrize(
    ("ours", "theirs", "shown"),
    [
        ("[1, 25, 3]", "[1, 26, 3]", "[1, <25>, 3]"),
        ("[1, 2]", "(1, 2)", "<[>1, 2<]>"),
        ("[('a', 1), ('b', 1)]", "[('b', 1), ('a', 1)]", "[('<a>', 1), ('<b>', 1)]"),
        ("'5'", "5", "<'>5<'>"),
        ("[1, 1]", "[1, 1, 1]", "[1, 1]"),
        ("0, " * 900 + "1.5]", "0, " * 900 + "1.25]", "0, " * 900 + "<1.5>]"),
    ],
    ids=range(6),
)
def test_difference(ours, theirs, shown):
    assert marked(ours, theirs) == shown


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("a1., \n"), st.text("a1., \n"))
def test_difference_loses_nothing_and_is_always_marked(ours, theirs):
    assert "".join(part for part, _ in difference(ours, theirs)) == ours
    assert ("<" in marked(ours, theirs) + marked(theirs, ours)) == (ours != theirs)


def test_a_pupil_reads_nothing_of_others_or_of_the_teachers(tmp_path):
    result = to_review("Cyd", "The same file as Ben.", origin="secret/folder")
    questions = tuple(replace(q, to_read="Reminder.") for q in result.questions)
    deliver([graded("Ben"), replace(result, questions=questions)], "--out", tmp_path)
    page = (tmp_path / "feedback" / "Cyd.html").read_text("utf-8")
    index = (tmp_path / "index.html").read_text("utf-8")
    for private in ("Ben", "secret/folder", "Reminder."):
        assert private in index
        assert private not in page
    assert "15/20 (provisional)" in page


def test_a_huge_copy_makes_a_small_page(tmp_path):
    code = CODE + "\nimage = '" + "A" * 2_000_000 + "'" + "\nx = 1" * 50_000
    deliver([graded("Ana", 2, code=code)], "--out", tmp_path)
    assert (tmp_path / "feedback" / "Ana.html").stat().st_size < 100_000


@pytest.fixture(scope="module")
def tab():
    """One for all the tests, since opening a tab takes longer than most of them."""
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page, problems = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: sent.is_navigation_request() or problems.append(sent))
        yield page, problems


@pytest.fixture
def visit(tab, tmp_path):
    page, problems = tab
    problems.clear()
    page.set_viewport_size({"width": 1024, "height": 700})

    def run(results=CLASS, name="index.html"):
        deliver(results, "--out", tmp_path)
        page.goto((tmp_path / name).as_uri())
        return page

    yield run
    page.evaluate("sessionStorage.clear()")  # It remembers that names are hidden.
    assert not problems


def names(page):
    """Those that the grid shows. Playwright's own `:visible` is slow on a large class."""
    shown = "cells => cells.filter(cell => cell.checkVisibility()).map(cell => cell.innerText)"
    return page.eval_on_selector_all("tbody th", shown)


def test_grid_sorts_and_filters(visit):
    page = visit()
    listed = names(page)
    for expected in (["Max", "Ben", "Zoé", "Ana"], ["Ana", "Zoé", "Ben", "Max"]):
        page.click("thead th:nth-child(2) button")
        assert [name for name in names(page) if name in expected] == expected
    page.click("thead th:nth-child(2) button")
    assert names(page) == listed
    page.select_option("select", label="Lost points on evens")
    assert names(page) == ["Zoé", "Ben", "Max", "Cyd"]
    page.fill("input[type=search]", "ZOE")
    assert names(page) == ["Zoé"]


def test_a_cell_opens_by_keyboard(visit):
    page = visit()
    page.focus("tbody .name")
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("dialog h1") == "Ben"
    assert page.locator("dialog .question h3:visible").all_inner_texts() == ["evens"]
    assert page.inner_text("dialog .fault:visible").strip() == "items.pop()"
    assert page.locator("dialog mark").all_inner_texts()[:2] == ["3", "4"]
    page.keyboard.press("Escape")
    assert page.locator(":focus").inner_text() == "2"


def test_mistakes_are_grouped_and_projected_without_names(visit):
    page = visit()
    assert page.locator(".mistake .count").all_inner_texts() == ["3 pupils", "1 pupil"]
    page.click(".mistake summary")
    assert page.locator(".members .name:visible").all_inner_texts() == ["Ben", "Max", "Cyd"]
    page.check("#hide-names")
    page.click(".project")
    assert "evens([2, 3, 4])" in page.inner_text("dialog")
    page.keyboard.press("Escape")
    page.click("tbody .name")
    assert not [r for r in CLASS if r.submission.student in page.inner_text("body")]


def test_a_large_class_shows_its_first_rows_and_finds_the_others(visit):
    page = visit([graded(f"copy{number}") for number in range(310)])
    assert len(names(page)) == 300
    page.fill("input[type=search]", "copy309")
    assert names(page) == ["copy309"]
    page.fill("input[type=search]", "")
    page.click(".all-rows")
    assert len(names(page)) == 310


def test_hostile_text_stays_text_and_fits_a_phone(visit, tmp_path):
    said = text(HOSTILE)
    finding = Finding(
        said, (HOSTILE,), HOSTILE, HOSTILE, "x" * 500, (), HOSTILE, HOSTILE, 1, (said,)
    )
    result = to_review(HOSTILE, HOSTILE, finding=finding, code=HOSTILE, origin=HOSTILE)
    page = visit([replace(result, notes=(Note(said),))])
    page.set_viewport_size({"width": 360, "height": 700})
    page.click("tbody .name")
    assert page.inner_text("dialog h1").startswith("</script><img")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.click("dialog a")
    assert page.inner_text(".got").startswith("</script><img")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_notebook_is_numbered_by_cell(visit):
    source = Source("lists.ipynb", tuple(CODE.split("\n\n\n")), (2, 5))
    result = graded("Ana", 2, replace(FINDING, line=4), source=source)
    page = visit([result], "feedback/Ana.html")
    cell = page.locator(".listing ol[data-cell='5']")
    assert cell.locator("li:nth-child(2).fault").text_content().strip() == "items.pop()"
