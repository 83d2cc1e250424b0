"""A site's engine without its pages, driven in a browser. The benchmark uses it too."""

import contextlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from grader.processes import PACKAGE
from grader.site import vendor
from grader.site.bundle import write_engine

_OPEN = """async (name) => {
    const { Engine } = await import("./static/engine.js");
    (window.engine = new Engine("./", name));
    await engine.ready;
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
        self.page, self._address, self._name = page, address, None

    def open(self, name):
        if name != self._name:
            self.page.goto(self._address)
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
