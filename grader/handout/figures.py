"""The images and titles that a statement shows. No other file or attachment goes with it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from grader.course.exercise import Prose
from grader.course.markers import at

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".bmp")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_IMAGE = re.compile(
    r"""!\[[^\]]*\]\(\s*(?:<([^>]+)>|((?:[^()"'\n]|\([^()]*\)|(?<! )')+))"""
    r"""|<img\b[^>]*?\bsrc\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s>]+))"""
    rf"""|^ *\[[^\]]+\]: *(\S+(?:{"|".join(map(re.escape, SUFFIXES))}))""",
    re.IGNORECASE | re.MULTILINE,
)
_ATTACHED = "attachment:"


def links_in(text: str) -> Iterator[str]:
    for match in _IMAGE.finditer(_CODE.sub("", text)):
        yield unquote(next(filter(None, match.groups())).strip())


def titles_in(text: str) -> list[str]:
    code = [range(*match.span()) for match in _CODE.finditer(text)]
    titles = re.finditer(r"^#{1,6} +(.*)", text, re.MULTILINE)
    return [title[1] for title in titles if not any(title.start() in span for span in code)]


def attachments_of(prose: Prose) -> dict[str, Mapping[str, str]]:
    shown = set(links_in(prose.cell.text))
    return {
        name: images
        for name, bundle in prose.cell.attachments.items()
        if _ATTACHED + unquote(name) in shown
        if (images := {kind: data for kind, data in bundle.items() if kind.startswith("image/")})
    }


def figure_path(prose: Prose, link: str) -> Path:
    return (prose.path.parent / re.split("[#?]", link)[0]).resolve()


def figures_of(prose: Prose) -> dict[str, bytes]:
    """By their path from the exercise's folder."""
    folder, found = prose.path.parent.resolve(), {}
    for link in links_in(prose.cell.text):
        if re.match(r"\w\w+:|//", link):
            continue
        path = figure_path(prose, link)
        if not (path.is_relative_to(folder) and path.suffix.lower() in SUFFIXES and path.is_file()):
            line = prose.cell.line + prose.cell.text.partition(link)[0].count("\n")
            raise at(prose.path, line, "document.figure_missing", name=link, folder=folder)
        found[path.relative_to(folder).as_posix()] = path.read_bytes()
    return found
