"""A site's engine without its pages, driven in a browser. The benchmark uses it too."""

import contextlib
import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from engine_course import VARIED
from filelock import FileLock
from support import DOUBLE, ROOT, write_course

from grader.course import Course
from grader.processes import PACKAGE
from grader.site import vendor
from grader.site.bundle import write_engine

_OPEN = """async (name) => {
    const { Engine } = await import("./static/engine.js");
    window.engine = new Engine("./", name);
    await engine.ready;
}"""
_ONE_WORKER = """() => {
    const worker = new Worker("static/engine-worker.js", { type: "module" });
    window.ask = (...request) => new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => data.error ? reject(data.error) : "result" in data && resolve(data.result);
        worker.postMessage(request);
    });
    window.engine = { check: (...args) => ask("check", ...args) };
}"""
_RUN = """async ([code, typed]) => {
    const seen = [];
    const onInput = async (prompt) => (seen.push([prompt, "prompt"]), typed.shift());
    await engine.run(code, { language: "en", onOutput: (...output) => seen.push(output), onInput });
    return seen;
}"""


def build(exercises, folder):
    write_engine(exercises, folder, "en")
    shutil.copytree(vendor.pyodide_folder(), folder / "pyodide")
    shutil.copytree(PACKAGE / "site" / "static", folder / "static")
    (folder / "index.html").write_text("<!doctype html><html lang=en><title>engine</title>")
    return folder


class _Files(SimpleHTTPRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError):  # A page may be closed while it loads.
            super().handle()

    def log_message(self, *args):
        pass


@contextlib.contextmanager
def served(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class Tab:
    def __init__(self, page, address):
        self.page, self.address, self._name = page, address, None

    def open(self, name):
        if name != self._name:
            self.page.goto(self.address)
            self.page.evaluate(_OPEN, name)
            self._name = name
        return self

    def check(self, code, language="en"):
        return self.page.evaluate("([code, lang]) => engine.check(code, lang)", [code, language])

    def states(self, code):
        return [question["state"] for question in self.check(code)["questions"]]

    def run(self, code, *typed):
        """What each stream was given, and the prompts."""
        seen = self.page.evaluate(_RUN, [code, typed])
        streams = ("stdout", "stderr", "prompt")
        return tuple("".join(text for text, own in seen if own == stream) for stream in streams)


class Reopening(Tab):
    """Keeps one worker for all the exercises, where a pupil's page starts one for each."""

    def open(self, name):
        if self._name is None:
            self.page.goto(self.address)
            self.page.evaluate(_ONE_WORKER)
        if name != self._name:
            self.page.evaluate("(name) => ask('open', location.href, name, 'en')", name)
            self._name = name
        return self


@pytest.fixture(scope="session")
def engine_site(tmp_path_factory):
    """A course, and its site. They are made once, whichever of pytest's processes comes first."""
    folder = tmp_path_factory.getbasetemp()
    folder = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "engine"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "site" / "index.html").exists():
            write_course(folder, varied=VARIED, double=DOUBLE)
            for name in ("solutions", "data"):
                shutil.copytree(ROOT / name, folder / name, dirs_exist_ok=True)
            build(Course(folder).exercises(), folder / "site")
    return folder


@pytest.fixture(scope="module")
def tab(browser, engine_site):
    with served(engine_site / "site") as address, browser.new_context() as context:
        yield Tab(context.new_page(), address)
