"""A statement's text as HTML that runs nothing and loads nothing from elsewhere."""

import base64
import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.course import Exercise
from grader.course.exercise import Prose
from grader.handout.figures import SUFFIXES, attachments_of, figure_path, figures_of
from grader.handout.stub import as_shown
from grader.messages import Message
from grader.reports.writing import digest

# As in Jupyter, formulas are set aside before the Markdown is read, wherever they stand.
_FORMULA = re.compile(
    r"""(?P<fence>```+|~~~+).*?(?P=fence) | (?P<ticks>`+)(?:(?!\n\n).)+?(?P=ticks) | \\\$
    | \]\([^()\s]*\) | (?:href|src)="[^"]*"
    | \$\$(?P<block>(?:(?!\n\n).)+?)\$\$ | \\\\\[(?P<bracketed>.+?)\\\\\]
    | (?P<environment>\\begin\{(?P<name>[A-Za-z*]+)\}.*?\\end\{(?P=name)\})
    | \$(?P<inline>(?:\\.|(?!\n\n)[^\\$`])+)\$ | \\\\\((?P<parenthesised>.+?)\\\\\)""",
    re.DOTALL | re.VERBOSE,
)
_ON_ITS_OWN, _IN_THE_LINE = ("block", "bracketed", "environment"), ("inline", "parenthesised")
_ASIDE = re.compile("\ue000(\\d+)\ue001")
_TAG = r"""<(?:[^<>"]|"[^"]*")*>"""
_NOT_PROSE = re.compile(rf"(<pre\b.*?</pre>|<code\b.*?</code>|{_TAG})", re.DOTALL)
_EMBEDDED = re.compile(r"<(?:iframe|embed|video|audio|source)\b(?=[^<>]*\bsrc\s*=)", re.IGNORECASE)
_END_OF_EMBEDDED = re.compile(r"</(?:iframe|video|audio)>", re.IGNORECASE)
_IMAGE_OR_LINK = re.compile(rf"(?=<(img|a)\b){_TAG}")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_REMOTE = re.compile(r"https?://|//", re.IGNORECASE)
_TAGS = (nh3.ALLOWED_TAGS | {"font", "tfoot"}) - {"area", "map", "nav", "header", "footer"}
_ATTRIBUTES = {
    "*": {"style", "align", "title"},
    "a": {"href"},
    "img": {"src", "alt", "width", "height"},
    "font": {"color"},
    "ol": {"start", "type"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_STYLES = set("color background-color font-style font-weight text-align width".split())
_BOXES = {"alert", "alert-info", "alert-success", "alert-warning", "alert-danger"}  # Jupyter's.


class StatementRenderer:
    """Renders one exercise's texts, and gathers the files that they show."""

    def __init__(self, exercise: Exercise, tell: Callable[[Message], None]) -> None:
        self.files: dict[str, bytes] = {}
        self.has_formulas = False
        self._exercise, self._tell = exercise, tell
        # A host may hide a file, or run it, for its name.
        self.data = {n: self._keep(p.read_bytes(), ".dat") for n, p in exercise.files.items()}
        self._references: dict[str, Any] = {}  # A link may be defined in a later piece.
        for prose in exercise.prose:
            MarkdownIt().parse(as_shown(prose), self._references)

    def of_docstring(self, text: str) -> Markup:
        """Not written for a browser: its `<n>` and `$` are meant as they stand."""
        return Markup(MarkdownIt("js-default").disable("image").render(text))

    def of_prose(self, prose: Prose) -> Markup:
        text, formulas = re.sub("[\ue000\ue001]", "", as_shown(prose)), list[re.Match[str]]()
        if prose.cell.kind == "raw":
            return Markup("<pre>{}</pre>").format(text)

        def set_aside(match: re.Match[str]) -> str:
            if match.lastgroup not in (*_ON_ITS_OWN, *_IN_THE_LINE):
                return match[0]
            formulas.append(match)
            return f"\ue000{len(formulas) - 1}\ue001"

        reader = MarkdownIt("js-default", {"html": True})
        reader.validateLink = lambda url: True  # type: ignore[method-assign]  # `_safe` does.
        safe = _safe(reader.render(_FORMULA.sub(set_aside, text), self._references))
        linked = _IMAGE_OR_LINK.sub(lambda tag: self._relinked(tag, prose), safe)
        return Markup("".join(self._with_formulas(linked, formulas)))

    def _with_formulas(self, page: str, formulas: list[re.Match[str]]) -> Iterator[str]:
        def as_typed(aside: re.Match[str]) -> str:
            return html.escape(formulas[int(aside[1])][0])

        def to_typeset(aside: re.Match[str]) -> str:
            self.has_formulas = True
            formula = formulas[int(aside[1])]
            kind = str(formula.lastgroup)
            tex = html.escape(re.sub(r"\n *>", "\n", formula[kind]))  # Within a quotation.
            return f'<span class="formula{" alone" * (kind in _ON_ITS_OWN)}">{tex}</span>'

        for index, part in enumerate(_NOT_PROSE.split(page)):
            yield _ASIDE.sub(as_typed if index % 2 else to_typeset, part)

    def _relinked(self, tag: re.Match[str], prose: Prose) -> str:
        given = {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(tag[0])}
        if tag[1] == "a":
            return self._link(given.get("href", ""))
        link = given.get("src", "")
        if figure := self._figure(link, prose):
            return tag[0].replace(re.findall(r' src="[^"]*"', tag[0])[0], f' src="{figure}"')
        self._tell(Message("site.figure_left_out", exercise=self._exercise.name, link=link[:200]))
        label = given.get("alt") or link[:200]
        return f"{self._link(link)}{html.escape(label)}</a>"

    def _link(self, link: str) -> str:
        name = unquote(link).removeprefix("./")
        if name in self.data:
            return f'<a href="{self.data[name]}" download="{html.escape(name)}">'
        if _REMOTE.match(link) or link.startswith("mailto:"):
            return f'<a href="{html.escape(link)}" target="_blank" rel="noreferrer">'
        return "<a>"

    def _figure(self, link: str, prose: Prose) -> str | None:
        if link.startswith("data:image/"):
            return html.escape(link)
        link = unquote(link)
        for name, images in attachments_of(prose).items():
            if link == f"attachment:{unquote(name)}":
                return self._attached(*next(iter(images.items())))
        for name, content in figures_of(prose).items():
            if not _REMOTE.match(link) and figure_path(prose, link) == figure_path(prose, name):
                return self._keep(content, PurePosixPath(name).suffix.lower())
        return None

    def _attached(self, kind: str, data: str) -> str | None:
        suffix = "." + kind.removeprefix("image/").removesuffix("+xml")
        if suffix in SUFFIXES:
            with suppress(ValueError):  # Jupyter stores a drawing as it is, or in base 64.
                return self._keep(data.encode() if "<" in data else base64.b64decode(data), suffix)
        return None

    def _keep(self, content: bytes, suffix: str) -> str:
        name = short_digest(content) + suffix
        self.files[name] = content
        return name


def short_digest(content: bytes) -> str:
    return digest(content)[:16]


def _safe(page: str) -> str:
    """A video or a frame is handled as a figure is: it ends up as a link."""
    return nh3.clean(
        _END_OF_EMBEDDED.sub("", _EMBEDDED.sub("<img", page)),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        allowed_classes={"div": _BOXES},
        filter_style_properties=_STYLES,
        url_schemes={"http", "https", "mailto", "attachment", "data"},
    )
