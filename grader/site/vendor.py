"""Other people's code that a site needs, fetched by name into the cache, and run under Deno."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock

from grader.cache import cache_folder, make_folder
from grader.messages import GraderError, Message
from grader.reports.writing import digest

PYODIDE, PYTHON, PLATFORM = "314.0.8", "3.14", "pyemscripten_2026_0_wasm32"
KATEX = "0.19.9"
# With what they depend on, so that every teacher gets the editor that was tested.
_EDITOR = {
    "@codemirror/autocomplete": "6.20.4",
    "@codemirror/commands": "6.11.2",
    "@codemirror/lang-python": "6.2.1",
    "@codemirror/language": "6.13.2",
    "@codemirror/state": "6.7.6",
    "@codemirror/streamparser": "6.0.0",
    "@codemirror/view": "6.45.0",
    "@lezer/common": "1.5.7",
    "@lezer/highlight": "1.2.5",
    "@lezer/lr": "1.4.15",
    "@lezer/python": "1.1.22",
    "@marijn/find-cluster-break": "1.0.4",
    "crelt": "1.0.7",
    "style-mod": "4.1.5",
    "w3c-keyname": "2.2.8",
}
STDLIB = "python_stdlib.zip"
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", STDLIB)
_LAST_LINES = 6


def require_extra() -> None:
    if not all(map(find_spec, ("deno", "nh3", "pip"))):
        python = subprocess.list2cmdline([sys.executable])
        raise GraderError(Message("site.no_extra", python=python))


def deno() -> Path:
    require_extra()
    from deno import find_deno_bin

    return Path(find_deno_bin())


def pyodide_folder() -> Path:
    """The files that Pyodide needs to start."""

    def fetch(work: Path, out: Path) -> None:
        package = _install(work, {"pyodide": PYODIDE}) / "pyodide"
        for name in _PYODIDE_FILES:
            shutil.copyfile(package / name, out / name)

    return cached("pyodide", (PYODIDE, _PYODIDE_FILES), fetch)


def editor_folder() -> Path:
    """CodeMirror as one module, `codemirror.js`, and its `LICENSE.txt`."""
    entry = Path(__file__).with_name("codemirror.js").read_text("utf-8")

    def fetch(work: Path, out: Path) -> None:
        modules = _install(work, _EDITOR)
        (work / "entry.js").write_text(entry, "utf-8")
        target = str(out / "codemirror.js")
        _run_deno(work, "bundle", "--platform=browser", "--minify", "-o", target, "entry.js")
        licences = (
            f"{name} {version}\n\n{(modules / name / 'LICENSE').read_text('utf-8')}"
            for name, version in _EDITOR.items()
        )
        (out / "LICENSE.txt").write_text("\n\n".join(licences), "utf-8")

    return cached("codemirror", (_EDITOR, entry), fetch)


def katex_folder() -> Path:
    """What typesets formulas, with its fonts in the one format that every browser reads."""

    def fetch(work: Path, out: Path) -> None:
        package = _install(work, {"katex": KATEX}) / "katex"
        shutil.copyfile(package / "LICENSE", out / "LICENSE.txt")
        for name in ("katex.min.js", "katex.min.css"):
            shutil.copyfile(package / "dist" / name, out / name)
        older = shutil.ignore_patterns("*.ttf", "*.woff")
        shutil.copytree(package / "dist" / "fonts", out / "fonts", ignore=older)

    return cached("katex", KATEX, fetch)


def wheels(requirements: Sequence[str]) -> Path:
    """These packages and those that they need, unpacked for Pyodide."""

    def fetch(work: Path, out: Path) -> None:
        require_extra()
        command = [sys.executable, "-P", "-m", "pip", "install", "--target", str(out)]
        command += ["--platform", PLATFORM, "--python-version", PYTHON, "--only-binary", ":all:"]
        command += ["--no-user", "--no-compile", "--no-input", "--no-warn-conflicts", "--quiet"]
        command += ["--disable-pip-version-check", "--retries", "2", "--", *requirements]
        settings = {"PIP_REQUIRE_VIRTUALENV": "0", "PYTHONUTF8": "1"}
        _fetch(", ".join(requirements), command, work, settings)
        for scripts in ("bin", "Scripts"):  # They name this machine's Python.
            shutil.rmtree(out / scripts, ignore_errors=True)

    return cached("wheels", (PLATFORM, sorted(requirements)), fetch)


def cached(name: str, recipe: object, fetch: Callable[[Path, Path], None]) -> Path:
    """A lock keeps two runs from both fetching, and only a whole folder gets the final name."""
    folder = cache_folder().resolve() / "site" / f"{name}-{digest(repr(recipe).encode())[:12]}"
    if folder.is_dir():
        return folder
    make_folder(folder.parent)
    work = folder.with_suffix(".part")
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            shutil.rmtree(work, ignore_errors=True)  # Left by a run that was killed.
            (work / "out").mkdir(parents=True)
            try:
                fetch(work, work / "out")
                (work / "out").rename(folder)
            finally:
                shutil.rmtree(work, ignore_errors=True)
    return folder


def run_script(
    script: str, folder: Path, request: dict[str, Any], seconds: float | None = None
) -> Any:
    """One of ours. It may read, and write in `folder`, but has no network. Gives what it prints."""
    command = [str(deno()), "run", "--no-config", "--no-lock", "--no-remote", "--no-prompt"]
    command += ["--quiet", "--allow-read", "--allow-write=.", str(Path(__file__).with_name(script))]
    given = json.dumps({"pyodide": pyodide_folder().as_uri() + "/", **request})
    done = _run(command, folder, _deno_settings(folder / ".deno"), given, seconds)
    if done.returncode:
        raise GraderError(Message("practice.not_compiled", said=done.stderr[-2000:]))
    return json.loads(done.stdout.rstrip().rpartition("\n")[2] or "null")


def _install(work: Path, packages: dict[str, str]) -> Path:
    """The hoisted layout has plain folders, where the default needs links."""
    (work / "package.json").write_text(json.dumps({"dependencies": packages}), "utf-8")
    (work / "deno.json").write_text("{}", "utf-8")  # Or one in a folder above would count.
    _run_deno(work, "install", "--node-modules-dir=manual", "--node-modules-linker=hoisted")
    return work / "node_modules"


def _run_deno(work: Path, verb: str, *args: str) -> None:
    command = [str(deno()), verb, "--no-lock", "--quiet", *args]
    _fetch(work.name.rpartition("-")[0], command, work, _deno_settings(work / "deno"))


def _deno_settings(home: Path) -> dict[str, str]:
    return {
        "DENO_DIR": str(home),
        "DENO_NO_UPDATE_CHECK": "1",
        # A school's proxy has a certificate that only the system knows.
        "DENO_TLS_CA_STORE": os.environ.get("DENO_TLS_CA_STORE", "system,mozilla"),
        "RUST_BACKTRACE": "0",
        "NO_COLOR": "1",
    }


def _fetch(what: str, command: list[str], work: Path, settings: dict[str, str]) -> None:
    if (done := _run(command, work, settings)).returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-_LAST_LINES:])
        raise GraderError(Message("site.not_fetched", what=what, said=said))


def _run(
    command: list[str],
    folder: Path,
    settings: dict[str, str],
    given: str = "",
    seconds: float | None = None,
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | settings,
        input=given,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=seconds,
    )
