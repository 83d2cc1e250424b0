"""The desk and the class page in Chromium."""

import io
from dataclasses import replace
from queue import SimpleQueue

import pytest
from desk.teacher import alike, hand_in, marks
from reports.samples import CODE, FINDING, graded, text, to_review
from support import write_files

from grader.records import Finding, Source

expect = pytest.importorskip("playwright.sync_api").expect
HOSTILE = '</script><img src=x onerror="window.hit=1">\'{{7*7}}'
CLASS = [alike("Ana", "a"), alike("Ben", "a"), alike("Cyd", "b", 4), alike("Dan", "c")]


def follow(page, *labels):
    for label in labels:
        with page.expect_navigation():
            page.get_by_role("link", name=label).first.click()
        page.wait_for_selector("html[data-ready]")


@pytest.fixture
def marking(course, serve, page):
    def begin(results=CLASS, lang="en"):
        folder = hand_in(course, results)
        page.goto(serve(lang).entrance)
        follow(page, "tp", "question", "evens")
        return folder

    return begin


def test_the_launch_arrives_through_a_private_file(course, serve, page, monkeypatch):
    opened, server = SimpleQueue(), serve()
    monkeypatch.setattr("webbrowser.open", opened.put)
    server.open_browser()
    address = opened.get(timeout=60)
    assert address.startswith("file:") and "key" not in address
    page.goto(address)
    expect(page.locator("h1")).to_have_text("Assignments")
    assert "key" not in page.url
    page.get_by_role("button", name="Français").click()
    expect(page.locator("h1")).to_have_text("Devoirs")


def test_a_folder_and_a_dropped_list_are_graded(course, serve, page, tmp_path):
    copies = {
        "un_exemple/tp.py": "def double(x): return 2 * x",
        "deux_essai/tp.py": "def double(x): return 1",
    }
    page.goto(serve().entrance)
    page.set_input_files("[webkitdirectory]", write_files(tmp_path / "rendus", copies))
    dropped = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'liste.csv')); return d }",
        "Nom;Prénom\nEXEMPLE;Un\nESSAI;Deux\nMODÈLE;Trois\n",
    )
    page.dispatch_event("[data-name=roster]", "drop", {"dataTransfer": dropped})
    expect(page.locator(".drop output")).to_have_text(["2 files", "liste.csv"])
    page.fill("[name=title]", "tp")
    page.get_by_role("button", name="Grade", exact=True).click()
    expect(page.locator("tbody th")).to_have_text(["EXEMPLE Un", "ESSAI Deux", "MODÈLE Trois"])
    assert list(marks(course / "results/tp").values()) == [20, 0, None]
    page.locator("tbody td button").nth(1).click()
    expect(page.locator("main h1")).to_have_text("ESSAI Deux")


def test_a_question_is_marked_from_the_keyboard_without_waiting(marking, page):
    folder = marking()
    for key in ("ArrowDown", "ArrowDown", "c"):
        page.keyboard.press(key)
    page.keyboard.type("Why pop?")
    page.keyboard.press("Tab")
    page.keyboard.type("-2\n")
    expect(page.locator("#code li:has(.pinned)")).to_have_text("items.pop()Why pop?")
    expect(page.locator("#points")).to_have_text("8/10")
    # No key waits for the save before it: next, the same comment, next, then typed points.
    page.keyboard.type("\n1\np6,5\n")
    expect(page.locator(".item .pill")).to_have_text(["1 to read", "All read"])
    assert marks(folder) == {"Ana": 18, "Ben": 18, "Cyd": 12, "Dan": 16.5}
    follow(page, "evens")
    page.keyboard.press("Control+z")
    expect(page.locator("#left")).to_have_text("1 of 3 left to read")
    assert marks(folder)["Dan"] == 20


def test_a_refusal_is_shown_and_keeps_what_was_typed(marking, page):
    folder = marking()
    (folder / ".~lock.overrides.csv#").touch()
    page.keyboard.type("cToo long.\n")
    expect(page.locator("#toast.failed")).to_contain_text("Nothing was saved")
    expect(page.get_by_placeholder("New comment")).to_have_value("Too long.")
    (folder / ".~lock.overrides.csv#").unlink()
    page.keyboard.press("Enter")
    expect(page.locator("[aria-pressed=true]")).to_contain_text("Too long.")
    page.context.set_offline(True)
    page.keyboard.press("0")
    expect(page.locator("#toast.failed")).to_contain_text("does not answer")


def test_a_line_of_a_notebook_is_found_again(marking, page):
    source = Source(
        "lists.ipynb", (CODE.split("\n\n\n")[0] + "\n\n", CODE.split("\n\n\n")[1]), (2, 5)
    )
    folder = marking([alike("Ana", "a", source=source), alike("Ben", "b")])
    page.locator("#code li", has_text="items.pop()").click()
    page.keyboard.type("cHere.\n")
    expect(page.locator("#code li:has(.pinned)")).to_have_text("items.pop()Here.")
    assert (folder / "overrides.csv").read_text("utf-8").rstrip().endswith(",6")


def test_hidden_names_stay_hidden_on_every_screen(marking, page):
    signed = CODE.replace("items.pop()", "items.pop()  # par DUPONT, max")
    marking(
        [alike("Max Dupont", "a", 2, code=signed), to_review("Zoé", "Same file as Max Dupont.")]
    )
    page.keyboard.press("h")
    expect(page.locator("#hide-names")).to_be_checked()
    page.reload()
    assert "items.pop()" in page.inner_text("main") and ", max" in page.inner_text("main")
    for label in ("", "Class", "Decide", "Copies", "Classes"):
        if label:
            with page.expect_navigation():
                page.locator("header nav a", has_text=label).last.click()
        shown = page.inner_text("body").lower() + page.url + page.title()
        assert "dupont" not in shown and "zoé" not in shown, label


def test_pupils_text_stays_text_on_every_screen(marking, page):
    said = text(HOSTILE)
    finding = Finding(said, (HOSTILE,), HOSTILE, HOSTILE, "x", (), HOSTILE, HOSTILE, 1, (said,))
    marking([to_review(HOSTILE, HOSTILE, finding=finding, code=f"{HOSTILE}\n" * 7, origin=HOSTILE)])
    page.keyboard.press("ArrowDown")
    page.keyboard.type(f"c{HOSTILE}\n")
    expect(page.locator("#code .pinned")).to_have_text(HOSTILE)
    for labels in ([], ["</script>"], ["Decide"], ["Copies"], ["Classes"], ["Assignments", "tp"]):
        follow(page, *labels)
        assert HOSTILE in page.text_content("body")
        assert (page.locator("main img").count(), page.evaluate("window.hit")) == (0, None)


def sheets(page):
    pdf = pytest.importorskip("pypdf").PdfReader(io.BytesIO(page.pdf(format="A4")))
    return [sheet.extract_text() for sheet in pdf.pages]


def test_each_pupil_starts_a_new_sheet(marking, page):
    marking()
    follow(page, "Hand back")
    page.goto(page.get_by_role("link", name="Open to print").evaluate("link => link.href"))
    names = [
        [r.submission.student for r in CLASS if r.submission.student in s] for s in sheets(page)
    ]
    assert names == [["Ana"], ["Ben"], ["Cyd"], ["Dan"]]


@pytest.fixture
def report(course, page):
    def visit(results):
        page.goto((hand_in(course, results) / "index.html").as_uri())
        return page

    return visit


def test_an_opened_copy_prints_whole_and_unfolded(report):
    page = report([graded("Ana", 2, code=CODE + "\nx = 1" * 150 + "\nthe_end = 2"), graded("Ben")])
    page.click("tbody .name")
    page.locator("dialog").evaluate("dialog => dialog.scrollTo(0, 9999)")
    printed = sheets(page)
    assert (
        printed[0].startswith("Ana") and "the_end" in printed[-1] and "Ben" not in "".join(printed)
    )


def test_a_projection_shows_the_faulty_line_and_no_name(report):
    code = "def evens(items):  # D’Arc\n" + "    x = 1\n" * 30 + "    jeanne_liste = 2"
    result = graded("D’ARC Jeanne", 2, replace(FINDING, line=32), code=code)
    page = report(
        [replace(result, questions=(replace(result.questions[1], lines=(1, 32)),)), graded("Ben")]
    )
    page.click(".mistake summary")
    page.click(".project")
    expect(page.locator("dialog .fault")).to_be_in_viewport()
    shown = page.inner_text("dialog").lower()
    assert "_liste = 2" in shown and "jeanne" not in shown and "arc" not in shown
    page.keyboard.press("Escape")
    page.check("#hide-names")
    page.reload()
    assert "jeanne" not in page.inner_text("body").lower()


def test_the_grid_searches_remembers_and_keeps_its_headings(report):
    others = [graded(f"copy{n}", exercise="sets") for n in range(60)]
    page = report([graded("D’ARC Jeanne", 2), *others])
    rows = page.locator("#sheet-1 tbody tr:not([hidden])")
    page.locator("input[type=search]").first.fill("jeanne d'arc")
    expect(rows).to_have_count(1)
    page.locator("input[type=search]").first.fill("")
    page.locator("select").first.select_option(label="Lost points on evens")
    page.goto(page.url.replace("index.html", "feedback/copy1.html"))
    page.go_back()
    expect(rows).to_have_count(1)
    page.get_by_role("link", name="sets").click()
    expect(page.locator("#sheet-2 h2").first).to_be_in_viewport()
    page.locator("#sheet-2 tbody tr").last.scroll_into_view_if_needed()
    expect(page.locator("#sheet-2 thead th").last).to_be_in_viewport()


def test_mistakes_that_break_one_rule_have_their_own_titles(report):
    rule = replace(FINDING, hints=())
    wrong = [(rule, "a"), (replace(rule, got="[]"), "b"), (rule, "c")]
    page = report([graded(f"copy{way}", 2, finding, way) for finding, way in wrong])
    assert len(set(page.locator(".mistake summary > span").all_inner_texts())) == 3
