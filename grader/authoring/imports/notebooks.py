"""Reads a corrected notebook, and the solution and test marks of nbgrader's and Otter's."""

import ast
import contextlib
import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.authoring.imports.assertions import with_asserts
from grader.authoring.imports.markdown import SECRET
from grader.authoring.imports.material import Material, Piece, Role, starter
from grader.course.cells import read_cells, read_text
from grader.course.names import module_name
from grader.course.syntax import has_an_assert, parsed
from grader.messages import Message
from grader.text import parse_number

_REGION = re.compile(r"\b(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME|IGNORE)\b( NO PROMPT)?")
_SOLUTION_LINE = re.compile(
    r"(\s*)([\w.]+(?:\[[^=]*\])*(?:, *[\w.]+)* *=(?!=))?.*# ?SOLUTION\b(.*)"
)
_DROPPED_LINE = re.compile(r"# (BEGIN PROMPT|END PROMPT|SEED)\s*$")
_IGNORED_LINE = re.compile(r"# IGNORE\s*$")
_FOR_THE_TEACHER = re.compile(r"solution|answer|corr|r[ée]ponse|secret|hid|remove|teacher|prof")
_BOUNDARY = re.compile(
    r"\s*(?:```otter\s+)?#\s+(?:(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)|ASSIGNMENT\s+CONFIG)",
    re.IGNORECASE,
)
_OLD_OTTER = re.compile(r"```\s*BEGIN QUESTION|(?<=\S).*\n```otter", re.DOTALL)
_TEST_CONFIG = re.compile(r"\A.*# *BEGIN TEST CONFIG\n([\s\S]*?)\n.*# *END TEST CONFIG.*", re.I)
_OUR_MARKER = re.compile(r"^\s*#\s*grader\s*:\s*(starter|ignore)\b", re.I | re.M)
_SPACED_MARK = re.compile(r"(BEGIN|END)[ \t\xa0]+(SOLUTION|HIDDEN\sTESTS|MARK\sSCHEME)")
_KINDS = {"code": Role.OWN, "markdown": Role.TEXT}


def read(path: Path) -> Material:
    cells = read_cells(path)
    stored = json.loads(read_text(path))["cells"]
    pieces = [
        Piece(_KINDS.get(cell.kind, Role.RAW), cell.text, path, number, 1, cell.attachments)
        for number, cell in enumerate(cells, 1)
    ]
    for piece, cell in zip(pieces, stored, strict=True):
        piece.text = _SPACED_MARK.sub(lambda mark: " ".join(mark[0].split()), piece.text)
        if _is_tagged(cell) and piece.role is not Role.OWN:
            piece.text = f"{SECRET}\n{piece.text}"
        elif _is_tagged(cell):
            piece.role = (
                Role.OWN if re.search(r"(?m)^(def|class) (?!test)", piece.text) else Role.SECRET
            )
        if piece.role is Role.TEXT and _OLD_OTTER.search(piece.text):
            raise piece.error(0, Message("imports.old_otter"))
        if piece.role is not Role.TEXT and (marker := _OUR_MARKER.search(piece.text)):
            piece.role, piece.is_starter = Role.ASIDE, marker[1].lower() == "starter"
    code = "\n".join(piece.text for piece in pieces if piece.is_code)
    reader = _MarksReader(Material(path, [], is_notebook=True), code)
    if any(_boundary(piece) for piece in pieces):
        reader.otter(pieces, stored)
    else:
        reader.nbgrader(pieces, [_nbgrader(cell) for cell in stored])
    return reader.material


def _nbgrader(cell: dict[str, Any]) -> dict[str, Any]:
    found = isinstance(cell.get("metadata"), dict) and cell["metadata"].get("nbgrader")
    return found if isinstance(found, dict) else {}


def _is_tagged(cell: dict[str, Any]) -> bool:
    """As not for pupils, by a tag or by Jupyter's extension for exercises."""
    metadata = found if isinstance(found := cell.get("metadata"), dict) else {}
    is_folded = any(
        k in metadata and not metadata.get(f"{k}_first") for k in ("solution", "solution2")
    )
    tags = re.sub(r"(hide|remove)[-_](output|stderr)", "", str(metadata.get("tags", "")).lower())
    return not _nbgrader(cell) and (is_folded or bool(_FOR_THE_TEACHER.search(tags)))


def _boundary(piece: Piece) -> re.Match[str] | None:
    is_fenced = piece.role is Role.TEXT and piece.text.lstrip().startswith("```otter")
    return _BOUNDARY.match(piece.text) if piece.role is Role.RAW or is_fenced else None


def _lines(piece: Piece) -> Iterator[tuple[str, str, bool]]:
    """Each line, the region that it is in, and whether it is one of the region's two marks."""
    region, start = "", 0
    for index, line in enumerate(piece.text.split("\n")):
        if mark := _REGION.search(line):
            if region != ("" if mark[1] == "BEGIN" else mark[2]):
                raise piece.error(index, Message("imports.unpaired", mark=mark[0]))
            region, start = mark[2] * (mark[1] == "BEGIN"), index
        own = "IGNORE" if _IGNORED_LINE.search(line) else region
        yield line, mark[2] if mark else own, bool(mark)
    if region:
        raise piece.error(start, Message("imports.unpaired", mark=f"BEGIN {region}"))


def has_marks(text: str) -> bool:
    return bool(_REGION.search(text) or _SOLUTION_LINE.search(text))


def _with_holes(piece: Piece) -> str:
    kept = []
    for line, region, is_a_mark in _lines(piece):
        if is_a_mark and "BEGIN SOLUTION" in line and "NO PROMPT" not in line:
            kept.append(line[: len(line) - len(line.lstrip())] + "...")
        elif not region and (solution := _SOLUTION_LINE.match(line)):
            hole = f"{solution[1]}{solution[2] + ' ' if solution[2] else ''}..."
            kept += [hole] * ("NO PROMPT" not in solution[3])
        elif not region and not _DROPPED_LINE.search(line):
            kept.append(line)
    return "\n".join(kept).strip("\n")


def _only(piece: Piece, role: Role, *regions: str) -> Piece:
    """Its lines keep their numbers."""
    lines = (
        re.sub(r" *# ?(SOLUTION( NO PROMPT)?|SEED)\s*$", "", line)
        if region in regions and not is_a_mark
        else ""
        for line, region, is_a_mark in _lines(piece)
    )
    return replace(piece, role=role, text="\n".join(lines).rstrip())


def split_code(piece: Piece, is_an_answer: bool, otherwise: Role) -> list[Piece]:
    """An answer with no mark inside is an answer from end to end."""
    has_holes = "BEGIN SOLUTION" in piece.text or bool(_SOLUTION_LINE.search(piece.text))
    role = Role.ANSWER if is_an_answer or has_holes else otherwise
    found = [
        _only(piece, role, "", "SOLUTION"),
        _only(piece, Role.SECRET, "HIDDEN TESTS", "IGNORE"),
    ]
    found += [starter(_with_holes(piece), piece.path, piece.cell)] * has_holes
    return [part for part in found if part.text.strip()]


class _MarksReader:
    def __init__(self, material: Material, code: str) -> None:
        self.material = material
        self._taken = {"q", *re.findall(r"\w+", code)}  # A written answer needs a name of its own.
        self._answers: list[Piece] = []  # Those that the next points are for.

    def nbgrader(self, pieces: list[Piece], metadata: list[dict[str, Any]]) -> None:
        """An ordinary notebook is one with no mark."""
        # Without the metadata, an answer with no mark inside looks like any other cell.
        otherwise = Role.SHOWN if any(m.get("solution") for m in metadata) else Role.OWN
        for piece, marks in zip(pieces, metadata, strict=True):
            is_an_answer, is_graded = bool(marks.get("solution")), marks.get("grade")
            points = parse_number(str(marks.get("points"))) or 0.0
            name = str(marks.get("grade_id", ""))
            if marks.get("task") or (is_an_answer and is_graded):
                self._by_hand(piece, name, points, is_an_answer)
            elif piece.is_code:
                self._code(piece, is_an_answer, otherwise)
                self._price(points if is_graded else 0.0)
            else:
                self._by_hand(piece, name, 0.0, is_an_answer)

    def otter(self, pieces: list[Piece], stored: list[dict[str, Any]]) -> None:
        blocks: list[str] = []
        config, start = "", pieces[0]
        for piece, cell in zip(pieces, stored, strict=True):
            if boundary := _boundary(piece):
                word, block = (boundary[1] or "").upper(), (boundary[2] or "").upper()
                if word == "END" and blocks[-1:] != [block]:
                    raise piece.error(0, Message("imports.unpaired", mark=f"END {block}"))
                blocks = [*blocks, block] if word == "BEGIN" else blocks[: -1 if word else None]
                if word == "BEGIN":
                    start = piece
                if block == "QUESTION":
                    by_default = not any(answer.points for answer in self._answers)
                    self._price(_points(config) or float(by_default), is_all=True)
                    config, self._answers = piece.text, []
            elif re.match(r"#+\s*ignore\b", piece.text, re.IGNORECASE):
                continue
            elif "SOLUTION" in blocks and _setting(config, "manual").lower() == "true":
                name = _setting(config, "name")
                self._by_hand(piece, name, _points(config) or 1.0, is_an_answer=True)
                config = "manual: done"
            elif "TESTS" in blocks:
                self._test(piece, cell)
            elif piece.is_code:
                self._code(piece, "SOLUTION" in blocks, Role.SHOWN)
            elif "PROMPT" not in blocks:
                self._by_hand(piece, "", 0.0, "SOLUTION" in blocks)
        if blocks:
            raise start.error(0, Message("imports.unpaired", mark=f"BEGIN {blocks[-1]}"))

    def _code(self, piece: Piece, is_an_answer: bool, otherwise: Role) -> None:
        if generated := re.search(r"^#+ *(HASHED )?AUTOTEST.*", piece.text, re.M):
            self.material.notices.append(Message("imports.autotest", place=piece.place()))
            piece.text = piece.text.replace(generated[0], "")
        parts = split_code(piece, is_an_answer, otherwise if piece.role is Role.OWN else piece.role)
        if answers := [part for part in parts if part.role is Role.ANSWER]:
            self._answers = [*(a for a in self._answers if not a.points), *answers]
        self.material.pieces += parts

    def _price(self, points: float, is_all: bool = False) -> None:
        for answer in self._answers if points else ():
            answer.points = points / len(self._answers) + answer.points * (not is_all)

    def _by_hand(self, piece: Piece, name: str, points: float, is_an_answer: bool) -> None:
        """A text, whose answer and marking scheme go below a marker. Or code to be read."""
        has_regions = bool(_REGION.search(piece.text))
        if piece.role is Role.ASIDE or not (points or is_an_answer or has_regions):
            self.material.pieces.append(piece)
            return
        is_all_hidden = is_an_answer and not has_marks(piece.text)
        shown = "" if is_all_hidden else _only(piece, piece.role, "").text.strip()
        regions = ("SOLUTION", "MARK SCHEME", "HIDDEN TESTS", *[""] * is_all_hidden)
        notes = _only(piece, piece.role, *regions).text.strip()
        if piece.is_code:
            self.material.pieces.append(_only(piece, Role.SECRET, "", "SOLUTION"))
            shown, notes = "" if is_all_hidden else f"```python\n{_with_holes(piece)}\n```", ""
        name = module_name(name) or "q"
        name += f"_{piece.cell}" * (name in self._taken)
        self._taken.add(name)
        marker = f"<!-- grader: written {name} {points:g} -->" if points else SECRET
        text = f"{shown}\n\n{marker}\n{notes}".strip()
        self.material.pieces.append(replace(piece, role=Role.TEXT, text=text))

    def _test(self, piece: Piece, cell: dict[str, Any]) -> None:
        if not piece.is_code:
            return
        config = found[1] if (found := _TEST_CONFIG.match(piece.text)) else ""
        is_hidden = bool(re.match(r"\s*#.*\bhidden\b", piece.text, re.IGNORECASE))
        is_hidden = _setting(config, "hidden").lower() == "true" or is_hidden
        self._price(_points(config))
        code = _as_asserts(with_asserts(_TEST_CONFIG.sub("", piece.text)), cell, piece.cell)
        if code is None:
            self.material.notices.append(Message("imports.unread_test", place=piece.place()))
        else:
            role = Role.SECRET if is_hidden or piece.role is Role.SECRET else Role.SHOWN
            self.material.pieces.append(replace(piece, role=role, text=code))


def _setting(config: str, key: str) -> str:
    found = re.search(rf"^{key}: *(.*?) *(?:#.*)?$", config, re.M)
    return found[1].strip("'\"") if found else ""


def _points(config: str) -> float:
    """A list gives each test's."""
    found = re.search(r"^points:(.*(?:\n *- .*)*)", config, re.M)
    return sum(map(float, re.findall(r"\d*\.?\d+", found[1].partition("#")[0]))) if found else 0.0


def _as_asserts(code: str, cell: dict[str, Any], number: int) -> str | None:
    """Otter's test is a function of the names to check, or else a cell with its saved output."""
    if not (tree := parsed(textwrap.dedent(code))):
        return None
    body = tree.body
    tests = {n.name: n for n in body if isinstance(n, ast.FunctionDef) and "test" in n.name}
    for test in tests.values():
        test.name, test.args.args = f"test_{number}_{test.lineno}", []
    body = [n for n in body if not ast.unparse(n).startswith(tuple(f"{t}(" for t in tests))]
    outputs = [output for output in cell.get("outputs") or () if isinstance(output, dict)]
    shown = "".join(
        text for output in outputs for text in output.get("data", {}).get("text/plain", "")
    )
    if not tests and shown and body and isinstance(last := body[-1], ast.Expr):
        value = ast.unparse(last)
        check = f"repr({value}) == {shown!r}"
        with contextlib.suppress(ValueError, SyntaxError):
            check = f"({value}) == {ast.literal_eval(shown)!r}"
        is_a_claim = shown in ("True", "np.True_") and isinstance(last.value, ast.Compare)
        body[-1:] = ast.parse(f"assert ({value})" if is_a_claim else f"assert {check}").body
    return "\n".join(map(ast.unparse, body)) if any(map(has_an_assert, body)) else None
