"""A teacher's own course, and the workflows of its repository."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from grader.course import Course, shipped_root
from grader.handout.generate import MANIFEST, manifest, pupil_files
from grader.messages import say
from grader.starter.files import files_in, rendered
from grader.starter.launcher import launcher
from grader.starter.package import own_wheel, requirements

_WORKFLOWS = {
    "github": {
        ".github/workflows/verify.yml": "github-verify.yml",
        ".github/workflows/grade.yml": "github-grade.yml",
        ".github/workflows/site.yml": "github-site.yml",
    },
    "gitlab": {".gitlab-ci.yml": "gitlab.yml"},
}


@dataclass
class Started:
    is_new: bool
    written: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # They were there, and are not what we'd write.


def start_course(folder: Path, forges: Collection[str], lang: str) -> Started:
    """A course that exists gets no exercise: its teacher may have removed ours on purpose."""
    result = Started(is_new=not any(folder.glob("solutions/*/solution.*")))
    course = Course(shipped_root() if result.is_new else folder)
    launcher_name, script = launcher(lang)
    files = {".gitignore": rendered("teacher/gitignore"), launcher_name: script}
    if forges:
        files |= _repository_files(course, forges, lang)
        # The workflows install whichever wheel is there, so there must be only one.
        if present := sorted(folder.glob(".grader/*.whl")):
            result.kept += present
        else:
            name, wheel = own_wheel()
            files[f".grader/{name}"] = wheel
    if result.is_new:
        files |= _course_files(course)
    _write_absent(folder, files, result)
    if folder / launcher_name in result.written:
        with suppress(OSError):  # A USB key has no such permission.
            (folder / launcher_name).chmod(0o755)
    return result


def _course_files(shipped: Course) -> dict[str, bytes]:
    stubs = pupil_files(shipped.exercises())
    stubs[MANIFEST] = manifest(stubs, {})
    files = {f"exercises/{name}": content for name, content in stubs.items()}
    for name in ("data", "examples/class", "solutions"):  # Last, as it makes the folder a course.
        files |= files_in(shipped.root / name, name)
    return files


def _repository_files(course: Course, forges: Collection[str], lang: str) -> dict[str, bytes]:
    def text(key: str) -> str:
        return say(lang, f"starter.{key}")

    render = partial(rendered, lang=lang, text=text)
    libraries = requirements(course.exercises())
    files = {
        "class.csv": f"{text('class_header')}\n".encode("utf-8-sig"),  # Excel needs the mark.
        "requirements.txt": f"# {text('requirements')}\n{libraries}".encode(),
        ".grader/grade.sh": render("teacher/grade.sh"),
        ".grader/site.sh": render("teacher/site.sh"),
    }
    for forge in forges:
        files |= {path: render(f"teacher/{name}") for path, name in _WORKFLOWS[forge].items()}
    return files


def _write_absent(folder: Path, files: Mapping[str, bytes], result: Started) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
            result.written.append(path)
        except FileExistsError:
            if not path.is_file() or path.read_bytes() != content:
                result.kept.append(path)
