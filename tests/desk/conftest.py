import os
import shutil
from contextlib import ExitStack

import pytest
from desk.teacher import Teacher
from support import DOUBLE, write_course

from grader.desk.server import DeskServer
from grader.desk.state import Desk


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "cours d'été", double=DOUBLE)


@pytest.fixture
def serve(course):
    with ExitStack() as stack:
        yield lambda lang="en": stack.enter_context(DeskServer(Desk(course, lang, jobs=1)))


@pytest.fixture
def teacher(serve):
    return Teacher(serve().entrance)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not on PATH")
    is_root = getattr(os, "geteuid", lambda: 1)() == 0
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=not is_root)


@pytest.fixture
def page(browser):
    """It fails the test on a script's error, a breach of the content policy or a foreign request."""
    context, problems = browser.new_context(viewport={"width": 1366, "height": 768}), []
    context.set_default_timeout(90_000)
    pytest.importorskip("playwright.sync_api").expect.set_options(timeout=90_000)
    tab = context.new_page()
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
    ours = ("http://127.0.0.1:", "file:")
    tab.on("request", lambda sent: sent.url.startswith(ours) or problems.append(sent.url))
    yield tab
    context.close()
    assert not problems
