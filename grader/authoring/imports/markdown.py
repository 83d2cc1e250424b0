"""What a teacher's text holds besides words: code, figures, and answers."""

import ast
import contextlib
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from grader.authoring.imports.material import Material, Piece, Role
from grader.handout.figures import SUFFIXES, links_in
from grader.messages import Message

SECRET = "<!-- grader: secret -->"
_FENCED = re.compile(r"^[ \t]*(```+|~~~+)[ {.]*(\w*)[^`\n]*\n(.*?)^[ \t]*\1", re.M | re.S)
_EXAMPLE = re.compile(r"^( *)>>>? (.*)", re.M)
_CURLY_RESULT = re.compile(r"^( *)[\u2018\u2019]([^'\n]*)\u2019 *$", re.M)
_AS_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2212\xa0", "''\"\"- ")
_INLINE_CALL = re.compile(r"`(\w+\(([^`\n]+)\))`")
_PYTHON = ("", "python", "py", "python3", "pycon", "linenums")
_WORD = r"(?:r[ée]ponses?|corrections?|corrig[ée]s?|solutions?|answers?)"
_ANSWER = re.compile(
    rf"(?:[\W_]|</?\w[^>]*>)*(?:(?:une|la|ma|the) )?{_WORD}"
    r"(?: (?:attendue|possible|propos[ée]e|(?:(?:[àa]|de) l[a'’] ?)?(?:question|exercice)))?"
    r"[ \d.]*(?:[*_\"\xa0 ]|</\w+>)*(?::|$)"
    rf"|\s*(?:\?\?\?|!!!)\+? .*\b{_WORD}\b"
    rf"|.*<summary>.*\b{_WORD}\b",
    re.IGNORECASE,
)
_MARKER = re.compile(r"(?:#|<!--)\s*grader\s*:\s*(\w+)", re.IGNORECASE)


def blocks_in(text: Piece, role: Role) -> Iterator[Piece]:
    """Its fenced blocks of Python, less those that show a console."""
    shown = shown_part(text)
    for match in _FENCED.finditer(shown):
        if match[2].lower() in _PYTHON and not re.match(r"\s*>>>", match[3]):
            line = text.line + shown.count("\n", 0, match.start(3))
            yield Piece(role, textwrap.dedent(match[3]).rstrip(), text.path, text.cell, line)


def quoted_code(material: Material) -> list[Piece]:
    """The code that its texts show."""
    return [block for text in material.texts for block in blocks_in(text, Role.ASIDE)]


def shown_part(text: Piece) -> str:
    for marker in _MARKER.finditer(text.text):
        if marker[1].lower() in ("secret", "written", "ignore"):
            return text.text[: marker.start() * (marker[1].lower() != "ignore")]
    return text.text


def withhold_answers(material: Material) -> None:
    """A text that announces an answer keeps it for the teacher, down to the cell's end."""
    pieces, follows = material.pieces, False
    for piece in pieces:
        if piece.role not in (Role.TEXT, Role.RAW) or _MARKER.search(piece.text):
            follows = False
            continue
        lines = piece.text.split("\n")
        words = _FENCED.sub(lambda match: "\n" * match[0].count("\n"), piece.text).split("\n")
        found = [n for n, line in enumerate(words) if _ANSWER.match(line)]
        if piece is pieces[0] and piece.text.startswith("# "):  # The title of a corrected file.
            found = [n for n in found if n]
        if follows and not piece.text.lstrip().startswith("#"):
            found = [0]
        # A heading that ends its cell announces the next one.
        last = _ANSWER.match(lines[found[0]]) if found else None
        follows = bool(last and not re.search(r"\w", "".join(lines[found[0] :])[last.end() :]))
        if found and not piece.cell:
            raise piece.error(found[0], Message("imports.answer_in_statement"))
        if found:
            piece.text = "\n".join([*lines[: found[0]], SECRET, *lines[found[0] :]])
            material.notices.append(Message("imports.withheld_text", place=piece.place(found[0])))


def mend_examples(material: Material) -> None:
    """Slips of a text that was copied from a PDF. The correction must still pass the example."""

    def mended(example: re.Match[str]) -> str:
        source = example[2]
        try:
            ast.parse(source)
        except SyntaxError as error:
            if "invalid character" in error.msg or "non-printable" in error.msg:
                source = source.translate(_AS_TYPED)
        return f"{example[1]}>>> {source}"

    def block(match: re.Match[str]) -> str:
        if ">>>" not in match[0]:
            return match[0]
        return _CURLY_RESULT.sub(r"\1'\2'", _EXAMPLE.sub(mended, match[0]))

    for piece in material.texts:
        piece.text = _FENCED.sub(block, piece.text)


def demos_in(text: Piece) -> Iterator[Piece]:
    """The calls that it shows without a result that can be read: in a console, or in a sentence."""
    shown = shown_part(text)
    for match in _FENCED.finditer(shown):
        lines = [line.strip() for line in match[3].split("\n")]
        if any(lines) and all(line.startswith(">>>") for line in lines if line):
            code = "\n".join(line[3:].strip() for line in lines)
            line = text.line + shown.count("\n", 0, match.start(3))
            yield Piece(Role.OWN, code, text.path, text.cell, line)
    for match in _INLINE_CALL.finditer(shown):
        with contextlib.suppress(SyntaxError, ValueError):
            ast.literal_eval(f"[{match[2]}]")
            line = text.line + shown.count("\n", 0, match.start())
            yield Piece(Role.OWN, match[1], text.path, text.cell, line)


def gather_figures(material: Material) -> None:
    """One that lies above the text's folder comes into the exercise's, under a new link."""
    for piece in material.texts:
        for link in dict.fromkeys(links_in(piece.text)):
            if re.match(r"(?!file:)\w\w+:|//", link):
                continue
            name = re.split("[#?]", link)[0].replace("\\", "/")
            path, spelt = piece.path.parent / name, f"{re.escape(link)}|{re.escape(quote(link))}"
            if not (path.suffix.lower() in SUFFIXES and path.is_file()):
                image = rf"!\[[^\]]*\]\(\s*<?(?:{spelt})[^)\n]*\)|<img\b[^>]*(?:{spelt})[^>]*>"
                piece.text = re.sub(image, f"*[{path.name}]*", piece.text)
                material.notices.append(
                    Message("imports.no_figure", place=piece.place(), name=link)
                )
                continue
            if ".." in Path(name).parts or Path(name).is_absolute() or "\\" in link:
                name = f"figures/{len(material.figures) + 1}{path.suffix}"
                piece.text = re.sub(spelt, name, piece.text)
            material.figures[Path(name).as_posix()] = path.read_bytes()
