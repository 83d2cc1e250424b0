"""Installing must never need a compiler, which schools' computers don't have."""

import subprocess
import sys

import pytest
from support import ROOT

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
SYSTEMS = (
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("system", SYSTEMS)
def test_every_dependency_has_a_wheel(system, python):
    command = [sys.executable, "-m", "uv", "pip", "compile", ROOT / "pyproject.toml"]
    command += ["--only-binary", ":all:", "--python-platform", system, "--python-version", python]
    done = subprocess.run([*command, "--python", sys.executable], capture_output=True, text=True)
    if "Failed to fetch" in done.stderr:
        pytest.skip("The package index is out of reach")
    assert done.returncode == 0, done.stderr
    assert "wasmtime==" in done.stdout
