import shutil

import pytest
from desk.conftest import browser as browser
from site_support import LESSON, Host
from support import DOUBLE, ROOT, grader, write_course, write_files

from grader.site.folder import replacing


@pytest.fixture(scope="session")
def practice_course(tmp_path_factory):
    root = write_course(tmp_path_factory.mktemp("cours d'été"), double=DOUBLE, héron=LESSON)
    shutil.copytree(ROOT / "solutions/moyenne", root / "solutions/moyenne")
    return root


@pytest.fixture(scope="session")
def one_build(practice_course, tmp_path_factory):
    """The folder, which no test changes, and what the command said. It replaces an older site."""
    folder = tmp_path_factory.mktemp("site")
    with replacing(folder, print) as out:
        write_files(out, {"exercises/retiré/index.html": b"old", "engine/exercise-9.zip": b"old"})
    options = ("--course", practice_course, "--lang", "en")
    done = grader("site", ".", *options, "double", "héron", "moyenne", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder, done.stdout + done.stderr


@pytest.fixture(scope="session")
def practice_site(one_build):
    return one_build[0]


@pytest.fixture
def host(practice_site):
    with Host({"nsi 1re": practice_site}) as found:
        yield found


@pytest.fixture
def device(browser, host):
    """Opens a pupil's browser. A script's error or a request to another host fails the test."""
    contexts, problems = [], []
    pytest.importorskip("playwright.sync_api").expect.set_options(timeout=60_000)

    def start(**options):
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(60_000)
        ours = (host.origin, "blob:", "file:")
        context.on("weberror", lambda event: problems.append(event.error))
        context.on("console", lambda m: "Content Security" in m.text and problems.append(m.text))
        context.on("request", lambda sent: sent.url.startswith(ours) or problems.append(sent.url))
        return context

    yield start
    for context in contexts:
        context.close()
    assert not problems
