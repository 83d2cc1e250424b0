"""Puts a site together."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mode

from grader.course import Course
from grader.handout.language import language_of
from grader.handout.publish import is_the_teachers
from grader.messages import GraderError, Message
from grader.reports.pages import TEMPLATES
from grader.site import vendor
from grader.site.bundle import write_engine
from grader.site.folder import replacing

_HERE = Path(__file__).parent
_FOR_HOSTS = {
    ".nojekyll": b"",  # Or GitHub Pages drops each file whose name begins with an underscore.
    ".gitattributes": b"* -text\n",  # A browser keeps only files that are as we wrote them.
}


def build_site(
    folder: Path,
    course: Course,
    names: Sequence[str],
    lang: str | None,
    tell: Callable[[Message], None],
) -> None:
    if not names:
        raise GraderError(Message("site.no_names", path=folder, known=", ".join(course.names)))
    exercises = course.exercises(*dict.fromkeys(names))
    if is_the_teachers(folder, course):
        raise GraderError(Message("site.teachers_folder", path=folder))
    vendor.require_extra()
    from grader.site.pages import page_of, write_pages  # They need the extra.

    lang = lang or mode(map(language_of, exercises))
    pages = [page_of(exercise, tell) for exercise in exercises]
    with replacing(folder, tell) as out:
        tell(Message("site.building"))
        compiled = shutil.ignore_patterns(vendor.STDLIB)  # The engine has it as bytecode.
        shutil.copytree(vendor.pyodide_folder(), out / "pyodide", ignore=compiled)
        shutil.copytree(vendor.editor_folder(), out / "codemirror")
        if any(page.statement.has_formulas for page in pages):
            shutil.copytree(vendor.katex_folder(), out / "katex")
        write_engine(exercises, out, lang)
        (out / "static").mkdir()
        for path in (*(_HERE / "static").glob("[!.]*.*"), TEMPLATES / "page.css"):
            shutil.copyfile(path, out / "static" / path.name)  # Ours may be read-only.
        write_pages(pages, out, lang)
        for name, content in _FOR_HOSTS.items():
            (out / name).write_bytes(content)
