"""The Python code that a site loads, as bytecode: compiling it would triple the time to start."""

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import distribution, version
from pathlib import Path

from grader.processes import PACKAGE
from grader.reports.writing import digest
from grader.site import vendor

NUMPY = "2.6.0"
Files = Mapping[str, bytes]
# They hold no compiled part that is needed, so the very ones that grade are copied.
_PURE = (
    "pytest pluggy iniconfig packaging pygments jinja2 markupsafe platformdirs charset-normalizer"
).split()
_LEXERS = ("__init__", "_mapping", "diff", "python")  # pytest imports these, out of hundreds.
_OURS = (
    "*.py",
    *(f"{package}/**/*.py" for package in ("course", "judge", "messages", "site/runtime")),
    *(
        f"{p}/*.py"
        for p in "feedback gradebook proposals reports sandbox source wire worker".split()
    ),
    "site/__init__.py",
    "messages/*/*.toml",
    "reports/templates/parts.html",
)


def archives(with_numpy: bool) -> dict[str, Path]:
    recipes: dict[str, tuple[object, Callable[[], Files]]] = {
        "stdlib": ((), _stdlib),
        "packages": ([version(name) for name in (*_PURE, "hypothesis")], _packages),
        "grader": (digest(repr(ours := _ours()).encode()), lambda: ours),
    }
    if with_numpy:
        recipes["numpy"] = NUMPY, _numpy
    return {f"{name}.zip": _compiled(name, *recipe) for name, recipe in recipes.items()}


def _stdlib() -> Files:
    with zipfile.ZipFile(vendor.pyodide_folder() / vendor.STDLIB) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _ours() -> Files:
    paths = sorted(path for pattern in _OURS for path in PACKAGE.glob(pattern))
    return {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}


def _packages() -> Files:
    wheels = _in(vendor.wheels([f"hypothesis=={version('hypothesis')}"]))
    files = {name: data for name, data in wheels if "/hypofuzz/" not in name}
    for path in (path for name in _PURE for path in distribution(name).files or ()):
        is_spare = path.parts[:2] == ("pygments", "lexers") and path.stem not in _LEXERS
        is_licence = path.parts[0].endswith(".dist-info") and "LICEN" in path.name.upper()
        if is_licence or (path.suffix == ".py" and not is_spare and ".." not in path.parts):
            files[path.as_posix()] = path.read_binary()
    return files


def _numpy() -> Files:
    spare = ("/tests/", "/f2py/", "/distutils/", "/include/", "/_examples/", "_tests.cpython")
    return {
        name: data
        for name, data in _in(vendor.wheels([f"numpy=={NUMPY}"]))
        if not any(part in name for part in spare) and not name.endswith((".pyi", ".a", ".pxd"))
    }


def _in(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Less what pip notes of this machine."""
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name not in ("RECORD", "INSTALLER", "REQUESTED"):
            yield path.relative_to(folder).as_posix(), path.read_bytes()


def zipped(files: Files) -> bytes:
    """Without dates, so that the same files give the same bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)
    return buffer.getvalue()


def _compiled(name: str, recipe: object, files: Callable[[], Files]) -> Path:
    def compile_into(work: Path, out: Path) -> None:
        (work / "source.zip").write_bytes(zipped(files()))
        vendor.run_script("compile.js", work, {"name": name})
        (work / "compiled.zip").rename(out / "archive.zip")

    code = [path.read_bytes() for path in (Path(__file__), Path(__file__).with_name("compile.js"))]
    return vendor.cached(name, (vendor.PYODIDE, recipe, code), compile_into) / "archive.zip"
