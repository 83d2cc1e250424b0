"""Times a practice site in Chromium, beside a bare Pyodide and beside plain pytest there.

uv run python benchmarks/site.py [--runs 5] [NAME ...]
"""

import argparse
import contextlib
import json
import os
import shutil
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from statistics import median

import psutil
from measure import ROOT
from playwright.sync_api import Browser, sync_playwright

sys.path.insert(0, str(ROOT / "tests"))
from engine_support import served
from feedback.wrong_copies import SAMPLES

from grader import api
from grader.course import Course, Exercise
from grader.site import vendor
from grader.site.archives import zipped

# Each gives milliseconds, from the worker's creation or from the call.
_BARE = """async () => {
    const start = performance.now();
    const code = `import { loadPyodide } from "${location.origin}/bare/pyodide.mjs";
        const python = await loadPyodide({ stdout() {} });
        onmessage = async ({ data }) => postMessage(await python.runPythonAsync(data));
        postMessage(0);`;
    const script = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    window.bare = new Worker(script, { type: "module" });
    await new Promise((resolve) => (bare.onmessage = resolve));
    return performance.now() - start;
}"""
_IN_BARE = """(code) => new Promise((resolve) => {
    bare.onmessage = ({ data }) => resolve(data);
    bare.postMessage(code);
})"""
_PYTEST = """
import os, sys, time
from pyodide.http import pyfetch
for archive in {archives}:
    await (await pyfetch(archive)).unpack_archive(extract_dir="/plain")
os.chdir("/plain/exercise")
sys.path[:0] = "/plain/exercise", "/plain"
import hypothesis, pytest
times = []
for _ in range(3):  # The first also pays for lazy imports, and is not counted.
    start = time.perf_counter()
    code = pytest.main(["-q", "-p", "no:cacheprovider", "-p", "no:faulthandler", "checks.py"])
    times.append(1000 * (time.perf_counter() - start))
-1 if code else min(times[1:])
"""
_CONFTEST = """
import pytest, solution as module
from grader.judge.suite.fixtures import Files
from grader.worker.scratch import Scratch
from hypothesis import HealthCheck, settings
settings.register_profile("busy", deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("busy")
student = pytest.fixture(name="student", scope="session")(lambda: module)

@pytest.fixture
def files():
    yield Files(scratch := Scratch(()))
    scratch.restore_touched()

solution = pytest.fixture(name="solution", scope="session")(lambda: module)
"""
_OPEN = """async (name) => {
    const start = performance.now();
    window.engine = new (await import("./static/engine.js")).Engine("./", name);
    await engine.ready;
    return performance.now() - start;
}"""
_CHECK = """async (code) => {
    const start = performance.now();
    await engine.check(code, "fr");
    return performance.now() - start;
}"""


def _plain(exercise: Exercise, site: Path) -> None:
    files = {name: path.read_bytes() for name, path in exercise.files.items()}
    texts = {"solution.py": exercise.source, "checks.py": exercise.checks_source}
    files |= {name: text.encode() for name, text in (texts | {"conftest.py": _CONFTEST}).items()}
    (site / "bare" / f"{exercise.name}.zip").write_bytes(
        zipped({f"exercise/{name}": data for name, data in files.items()})
    )


def _packages(site: Path) -> None:
    folder = vendor.wheels([f"{name}=={version(name)}" for name in ("hypothesis", "pytest")])
    shutil.make_archive(str(site / "bare" / "packages"), "zip", folder)


def _cpu() -> float:
    """The milliseconds of the browser's pages, which a busy machine does not change."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:2]) * (
                "--type=renderer" in " ".join(process.cmdline())
            )
    return 1000 * total


def _once(browser: Browser, address: str, exercise: Exercise) -> dict[str, float]:
    """Each side has a new browser context, so neither finds anything in a cache."""
    wrong = [code for key, code in SAMPLES.items() if key.startswith(f"{exercise.name}/")]
    wrong = [code for key, code in SAMPLES.items() if code in wrong and "endless" not in key][:7]
    right = [exercise.source + f"\nessai = {number}\n" for number in range(4)]
    with browser.new_context() as context:
        (page := context.new_page()).goto(f"{address}bare/")
        start = _cpu()
        found = {"bare start": page.evaluate(_BARE), "bare start, CPU": _cpu() - start}
        names = (f"bare/{exercise.name}.zip", "bare/packages.zip", "engine/grader.zip")
        archives = json.dumps([address + name for name in names])
        found["plain pytest"] = page.evaluate(_IN_BARE, _PYTEST.format(archives=archives))
        if found["plain pytest"] < 0:
            raise SystemExit(f"The checks of {exercise.name} fail under plain pytest.")
    with browser.new_context() as context:
        (page := context.new_page()).goto(f"{address}blank.html")
        start = _cpu()
        found["ready"], found["ready, CPU"] = page.evaluate(_OPEN, exercise.name), _cpu() - start
        first, *later = (page.evaluate(_CHECK, code) for code in right + wrong)
    found["first check done"] = found["ready"] + first
    found |= {"later check, right": median(later[:3]), "later check, wrong": median(later[3:])}
    with browser.new_context(service_workers="block") as context:
        (page := context.new_page()).route("**/*.wasm", lambda route: route.abort())
        page.goto(f"{address}exercises/{exercise.name}/")
        page.locator(".cm-content").press_sequentially("#")
        found["editor, without Python"] = page.evaluate("performance.now()")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=["knn_pokemon", "knn_iris", "pile", "dichotomie"]
    )
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    against = dict.fromkeys(("ready", "first check done"), "bare start")
    against["ready, CPU"] = "bare start, CPU"
    against |= dict.fromkeys(("later check, right", "later check, wrong"), "plain pytest")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        api.site(site := Path(folder), *options.names, course=ROOT)
        shutil.copytree(vendor.pyodide_folder(), site / "bare")
        (site / "blank.html").write_text("<!doctype html><html lang=fr>")
        _packages(site)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), chromium_sandbox=os.geteuid() != 0
        )
        print(f"Chromium {browser.version}, medians of {options.runs} runs")
        with served(site) as address:
            for exercise in Course(ROOT).exercises(*options.names):
                _plain(exercise, site)
                runs = [_once(browser, address, exercise) for _ in range(options.runs)]
                print(f"\n{exercise.name}")
                for name in runs[0]:
                    line = f"  {name:24} {median(run[name] for run in runs):6.0f} ms"
                    if other := against.get(name):
                        line += f"  {median(r[name] / r[other] for r in runs):.2f} x {other}"
                    print(line)


if __name__ == "__main__":
    main()
