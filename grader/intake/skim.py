"""What a pupil's code defines and imports, found in linear time and without parsing it.

Python's parser can be crashed or stalled by its input, so it only ever runs in the worker.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from grader.source.names import SELF_CHECK

_STRING = "|".join(
    rf"{q * 3}(?:[^{q}\\]++|\\.?|{q}(?!{q * 2}))*+(?:{q * 3})?|{q}(?:[^{q}\\\n]++|\\.?)*+{q}?"
    for q in "\"'"
)
_COMMENT_OR_STRING = re.compile(rf"#[^\n]*+|({_STRING})", re.DOTALL)
_DEFINES = r"(?:async )?(?:def|class)[^\S\n]++(?P<name>\w{1,80}+)"
_DEFINITION = re.compile(rf"^[^\S\n]*+{_DEFINES}(?!\( ?self\b)", re.MULTILINE)
_LINE = re.compile(
    r"^(?P<indent>[^\S\n]*+)(?=.)"
    rf"(?:{_DEFINES} *+(?P<brackets>\((?:[^()]++|\([^()]*+\))*+\))?[^:\n]*+:?)?"
    r"(?P<rest>.*+)",
    re.MULTILINE,
)
_NO_WORK = re.compile(
    r'|pass|\.\.\.|r?""|@.*|return(?: None| \.\.\.)?|raise NotImplementedError.*', re.IGNORECASE
)
_ASSIGNMENT = re.compile(r"(\w{1,80}+) *+(?::[^=]*+)?=(?!=) *+(.*+)")
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from[ \t.]++(\w++)[\w.]*+ ++import\b|import ++([\w., ]++))", re.MULTILINE
)
_PROMPT = re.compile(r"^( *+)(?:>>>|\.\.\.)(?: |$)", re.MULTILINE)
# A notebook saved as a script spells its magics as calls.
_LITERAL = r"""u?(?:'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")"""
_CELL_MAGIC = re.compile(
    rf"^get_ipython\(\)\.run_cell_magic\((?:{_LITERAL}, *+){{2}}({_LITERAL})\)", re.MULTILINE
)
_RUN = re.compile(
    r"""^[ \t]*+(?:%run +|get_ipython\(\)\.run_line_magic\(.run., *+["'])"""
    r"""(?:-\w++ ++)*+["']?(?:\.[/\\]++)?(\w++)""",
    re.MULTILINE,
)
_PARAMETER = re.compile(r"(?:^\(|,)[\s*]*+(\w++)")
_INNER_BRACKETS = re.compile(r"(?!^)\([^()]*+\)|\[[^\[\]]*+\]")
_LONGEST_PATH = 300
_SELF_CHECK = re.compile(rf"\n(?=def {SELF_CHECK}\()")


@dataclass
class Skim:
    definitions: set[str] = field(default_factory=set)  # Functions and classes, stubs included.
    variables: set[str] = field(default_factory=set)
    parameters: dict[str, tuple[str, ...]] = field(default_factory=dict)  # Of each function.
    # For each name with more than a stub: the methods that hold the work, "" for its own body.
    work: dict[str, set[str]] = field(default_factory=dict)
    statements: set[str] = field(default_factory=set)  # The lines outside any definition.
    imports: set[str] = field(default_factory=set)  # First names only: `a` for `a.b`.
    cells: tuple[str, ...] = ()

    @property
    def has_code(self) -> bool:
        return bool(self.work or self.statements)


def skim(cells: Iterable[str]) -> Skim:
    found = Skim(cells=(cells := tuple(cells)))
    for part in (_cell_skim(piece) for cell in cells for piece in _SELF_CHECK.split(cell, 1)):
        found.definitions |= part.definitions
        found.variables |= part.variables
        found.statements |= part.statements
        found.imports |= part.imports
        found.parameters |= part.parameters
        for name, members in part.work.items():
            found.work.setdefault(name, set()).update(members)
    return found


@lru_cache(maxsize=64)  # The self-check and most of a notebook's cells are in every copy.
def _cell_skim(cell: str) -> Skim:
    text = _unwrapped(cell)
    code = _blanked(text)
    if re.search(r"(?m)^ *+>>> ", code):  # Pasted from a console.
        text = _PROMPT.sub(r"\1", text)
        code = _blanked(text)
    written = set(_DEFINITION.findall(text))
    found = Skim(set(written))
    # A quote left open hides what follows. Take that for work, so that it is never dropped.
    for name in written - _read_lines(code, found):
        found.work.setdefault(name, set()).add("")
    for package, modules in _IMPORT.findall(code) if "import" in code else ():
        found.imports.update(re.findall(r"(?:^|,) *+(\w+)", package or modules))
    found.imports.update(_RUN.findall(text))
    return found


def _unwrapped(cell: str) -> str:
    """The cell with the code that nbconvert put in strings taken out of them."""

    def body(call: re.Match[str]) -> str:
        escapes = {"n": "\n", "t": "\t"}
        literal = call[1].removeprefix("u")[1:-1]
        return re.sub(r"\\(.)", lambda escape: escapes.get(escape[1], escape[1]), literal)

    return _CELL_MAGIC.sub(body, unicodedata.normalize("NFC", cell))


def _blanked(text: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda match: '""' if match[1] else "", text)


def short_strings(cells: Iterable[str]) -> Iterator[str]:
    """The string literals that could be a path, without their quotes."""
    for cell in cells:
        for literal in _COMMENT_OR_STRING.findall(_unwrapped(cell)):
            if 2 < len(literal) < _LONGEST_PATH:
                yield literal.strip("\"'")


def essence(text: str) -> list[str]:
    """The code without comments or blank lines: equal for two saves of the same work."""
    code = _COMMENT_OR_STRING.sub(lambda match: match[1] or "", text)
    return [line.rstrip() for line in code.split("\n") if line.strip()]


def _read_lines(code: str, found: Skim) -> set[str]:
    """Adds each line to `found`, and returns the names that the code defines."""
    names = set()
    inside: list[tuple[int, str]] = []  # The open definitions, with their indentation.
    for indent, name, brackets, rest in _LINE.findall(code):
        depth, rest = len(indent.expandtabs()), rest.strip()
        while inside and inside[-1][0] >= depth:
            inside.pop()
        if name:
            names.add(name)
            if brackets and not inside:
                flat = _INNER_BRACKETS.sub("", _INNER_BRACKETS.sub("", brackets))
                found.parameters[name] = tuple(_PARAMETER.findall(flat))
            inside.append((depth, name))
        if _NO_WORK.fullmatch(rest):
            continue
        if inside:
            member = inside[1][1] if len(inside) > 1 else ""
            found.work.setdefault(inside[0][1], set()).add(member)
            continue
        if assignment := _ASSIGNMENT.match(rest):
            variable, value = assignment.groups()
            found.variables.add(variable)
            if value in ("...", "None"):
                continue
            if value.startswith("lambda"):
                found.definitions.add(variable)
            found.work.setdefault(variable, set()).add("")
        found.statements.add(rest)
    return names
