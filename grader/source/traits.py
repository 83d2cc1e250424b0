"""What a copy may have in common with another, as numbers. Taken before any of it has run."""

import ast
import keyword
import re
import struct
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from grader.source.names import IMPORTS
from grader.source.script import Script
from grader.source.shapes import Shapes, digest
from grader.source.statements import Statement

# A trait is a digest, whose last three bits say what it is a digest of.
SHAPE, WHOLE, LINE, NAME, COMMENT, SPARE, MISTAKE = range(7)
KIND = 7
MOST_TRAITS = 1500  # For each question.
_MOST_LINES, _MOST_CHARACTERS, _LONGEST_LINE = 1500, 200_000, 200
_RECORD = struct.Struct("<II")  # A trait, and a line that has it.
MOST_BYTES = MOST_TRAITS * _RECORD.size
_PROSE = re.compile(
    r'''#.*|"""[^"]*(?:"(?!"")[^"]*)*(?:""")?|'{3}[^']*(?:'(?!'')[^']*)*(?:'{3})?'''
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"""
)
_VARIABLE = re.compile(rf"(?<![.\w])(?!(?:{'|'.join(keyword.kwlist)})\b)[^\W\d]\w*\b(?!\()")
_WORD = re.compile(r"\w+")

Found = Iterable[tuple[int, str, int]]  # A kind, a text and a line.


def trait(kind: int, text: str) -> int:
    return digest(text) & 0x3FFFFFF8 | kind


def unpacked(packed: bytes) -> Iterator[tuple[int, int]]:
    return _RECORD.iter_unpack(packed)


def is_packed(value: object) -> bool:
    return type(value) is bytes and len(value) <= MOST_BYTES and not len(value) % _RECORD.size


def traits_of(script: Script) -> list[bytes]:
    """Those of each question, then those of the rest: comments, trials and dead code."""
    text = unicodedata.normalize("NFC", "\n".join(script.cells)[:_MOST_CHARACTERS])
    lines, aside = _without_prose(text)
    public = {*script.given, *script.question_named}
    own = [
        s
        for s in script.statements
        if s.last <= len(lines)
        and s.last - s.first < _MOST_LINES
        and not isinstance(s.node, IMPORTS)
        and not (s.names and set(s.names) <= set(script.given))
    ]
    helpers = {name for statement in own for name in statement.names} - public
    answers = _answers(script, own)
    packed = []
    for statements in answers:
        shapes = Shapes(public, helpers)
        shapes.read([statement.node for statement in statements if statement.node])
        packed.append(_pack(_of_answer(shapes, statements, lines)))
        aside += [(SPARE, *dead) for dead in shapes.dead]
    used = {statement for statements in answers for statement in statements}
    shapes = Shapes(public, helpers)
    shapes.read([s.node for s in own if s.node and s not in used])
    aside += [(SPARE, *spare) for spare in shapes.live + shapes.dead]
    return [*packed, _pack(aside)]


def _answers(script: Script, own: list[Statement]) -> list[list[Statement]]:
    """Each with its helpers. A program is whatever answers no other question."""
    found, allowed = {}, set(own)
    for question in script.asked:
        start = script.definitions(question)[0 if question.kind == "variable" else -1 :]
        reach = script.reach(start, script.question_named.keys() - {*question.names})
        drafts = set(script.definitions(question)) - set(start)
        found[question.name] = allowed.intersection(reach) - drafts
    rest = allowed.difference(*found.values())
    return [
        sorted(found[q.name] | rest if q.kind == "program" else found[q.name], key=_first)
        for q in script.asked
    ]


def _first(statement: Statement) -> int:
    return statement.first


def _without_prose(text: str) -> tuple[list[str], list[tuple[int, str, int]]]:
    """The lines of code, and the traits of the comments and docstrings."""
    found: list[tuple[int, str, int]] = []
    line, position = 1, 0

    def taken(match: re.Match[str]) -> str:
        nonlocal line, position
        prose = match[0]
        if not prose.startswith(("#", '"""', "'''")):
            return prose
        line, position = line + text.count("\n", position, match.start()), match.start()
        if prose[0] == "#":  # Two words at a time, so that a retouched comment is still found.
            words = _WORD.findall(prose[:_LONGEST_LINE].lower())
            found.extend(
                (COMMENT, f"{one} {two}", line) for one, two in pairwise(["", *words, ""]) if words
            )
        elif len(words := prose.strip("\"'").split()) > 3:
            found.append((COMMENT, " ".join(words), line))
        return "\n" * prose.count("\n")

    return _PROSE.sub(taken, text).split("\n"), found


def _of_answer(shapes: Shapes, statements: list[Statement], lines: list[str]) -> Found:
    if shapes.live:
        yield from ((WHOLE, str(shapes.whole), statement.first) for statement in statements)
    yield from ((SHAPE, text, line) for text, line in shapes.live)
    yield from ((NAME, name, line) for name, line in shapes.names.items())
    for statement in statements:
        previous = ""
        for number in range(
            statement.first + isinstance(statement.node, ast.FunctionDef), statement.last + 1
        ):
            if written := lines[number - 1].strip()[:_LONGEST_LINE]:
                bare = _VARIABLE.sub("_", written).replace(" ", "")
                yield LINE, written, number
                # Code that Python cannot read has no other shape than its lines.
                yield LINE if statement.node else SHAPE, f"{previous}\n{bare}", number
                previous = bare


def _pack(found: Found) -> bytes:
    records = dict.fromkeys((trait(kind, text), line) for kind, text, line in found)
    return b"".join([_RECORD.pack(*record) for record in records][:MOST_TRAITS])
