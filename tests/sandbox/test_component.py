"""The wasm cache. The real build is slow, so these put another in its place."""

import platform
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import write_files

from grader.sandbox.base import UnavailableError
from grader.sandbox.wasm import component


def quietly():
    return component.ensure_component(lambda: None)


def test_two_runs_at_once_build_once(tmp_path, monkeypatch):
    builds = []
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path))
    monkeypatch.setattr(
        component, "_build", lambda path: (builds.append(path), time.sleep(0.1), path.touch())
    )
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(lambda _: quietly(), range(2))) == builds * 2


def test_an_interrupted_build_leaves_nothing_to_be_trusted(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path))
    (tmp_path / "building-earlier").mkdir()
    dies = ["-c", "open('worker.cwasm', 'w').write('half'); raise SystemExit(1)"]
    command = component.python_command("unused")[:1] + dies
    monkeypatch.setattr(component, "python_command", lambda *_: command)
    with pytest.raises(UnavailableError):
        quietly()
    assert {path.name for path in tmp_path.iterdir()} <= {"build.lock"}


def test_a_damaged_component_is_built_again(start_judge, double_course, tmp_path, monkeypatch):
    whole = quietly()
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path))
    (tmp_path / whole.name).write_bytes(b"cut off")
    monkeypatch.setattr(component, "_build", lambda path: shutil.copy(whole, path))
    assert (
        start_judge(double_course, (), "wasm").grade("double", "double = lambda x: 2 * x").score
        == 20
    )


def test_the_source_and_the_name_follow_what_the_guest_imports(tmp_path, monkeypatch):
    files = {
        "worker/server.py": "from grader.source.names import x\ndef f():\n    from grader import (\n a, b)",
        "source/deep/names.py": "import grader.compare\n",
        **dict.fromkeys(("a.py", "b.py", "compare.py", "judge/pool.py", "shipped/solution.py"), ""),
    }
    monkeypatch.setattr(component, "PACKAGE", write_files(tmp_path, files))
    taken = {name.removeprefix("grader/") for name in component._guest_sources()}
    assert files.keys() - taken == {"judge/pool.py", "shipped/solution.py"}
    before = component._fingerprint()
    (tmp_path / "judge" / "pool.py").write_text("changed")
    assert component._fingerprint() == before
    (tmp_path / "compare.py").write_text("changed")
    assert component._fingerprint() != before


def test_the_name_does_not_change_with_the_network(monkeypatch):
    monkeypatch.setattr(component, "PORTABLE_TARGET", None)
    before = component._fingerprint()
    monkeypatch.setattr(platform, "node", lambda: "elsewhere")
    assert component._fingerprint() == before


def test_the_build_sees_no_installed_package(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path))
    code = """import os, pathlib
seen = pathlib.Path(os.environ["VIRTUAL_ENV"]).glob("lib/site-packages/*")
open("worker.cwasm", "w").write(str([*seen, os.path.exists("grader/__init__.py")]))"""
    monkeypatch.setattr(component, "python_command", lambda *_: [sys.executable, "-c", code])
    assert quietly().read_text() == "[True]"


@pytest.mark.skipif(platform.machine() not in ("AMD64", "x86_64"), reason="Needs the x64 library")
def test_an_x64_python_on_an_arm_processor_finds_its_library():
    code = """import platform, sysconfig
platform.machine, sysconfig.get_platform = lambda: "ARM64", lambda: "win-amd64"
from grader.sandbox.wasm import host
host.engine()
print(platform.machine())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "ARM64\n"
