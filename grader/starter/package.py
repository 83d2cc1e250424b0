"""This very grader as a wheel, since no package index has it, and what exercises need beside it."""

import stat
import tempfile
from collections.abc import Iterable
from importlib.metadata import distribution, packages_distributions
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipInfo

from wheel.wheelfile import WheelFile  # type: ignore[import-untyped]

from grader.course import Exercise, shipped_root
from grader.processes import PACKAGE
from grader.starter.files import files_in

_NAME = "classroom_grader_kit"
_SHIPPED = ("solutions", "data", "examples")
_METADATA = ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE")
_UNIX = 3


def own_wheel() -> tuple[str, bytes]:
    """Its file name and content. A checkout and an installed wheel are packed alike."""
    installed = distribution(_NAME)
    stem = f"{_NAME}-{installed.version}"
    files = files_in(PACKAGE, "grader")
    for folder in _SHIPPED:
        files |= files_in(shipped_root() / folder, f"grader/shipped/{folder}")
    for name in _METADATA:
        if text := installed.read_text(name):
            files[f"{stem}.dist-info/{name}"] = text.encode()
    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary, f"{stem}-py3-none-any.whl")
        with WheelFile(path, "w") as wheel:
            for name, content in files.items():
                wheel.writestr(unix_entry(name, 0o644), content)
        return path.name, path.read_bytes()


def unix_entry(name: str, mode: int) -> ZipInfo:
    """A zip entry whose mode counts even when the zip is made on Windows."""
    entry = ZipInfo(name)
    entry.create_system, entry.compress_type = _UNIX, ZIP_DEFLATED
    entry.external_attr = (stat.S_IFREG | mode) << 16
    return entry


def requirements(exercises: Iterable[Exercise]) -> str:
    """One line for each library, under its name for pip: `sklearn` is `scikit-learn`."""
    modules = {name.partition(".")[0] for exercise in exercises for name in exercise.libraries}
    known = packages_distributions() if modules else {}
    return "".join(f"{known.get(module, [module])[0]}\n" for module in sorted(modules))
