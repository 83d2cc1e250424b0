"""A teacher's material, whatever its format, as pieces of text and of code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from grader.messages import GraderError, Message
from grader.records import Source


class Role(Enum):
    TEXT = auto()
    RAW = auto()
    ASIDE = auto()  # Code that is never run: a starter, or a cell to ignore.
    OWN = auto()  # Corrected code, which does not say what pupils may see of it.
    ANSWER = auto()  # Pupils may see only what a starter repeats.
    SHOWN = auto()
    SUPPORT = auto()  # Pupils get what the exercise needs of it.
    SECRET = auto()


@dataclass(eq=False)
class Piece:
    role: Role
    text: str
    path: Path
    cell: int = 0  # Among all the cells of its notebook.
    line: int = 1
    attachments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    points: float = 0.0  # Shared by the questions that it defines.
    is_starter: bool = False

    @property
    def is_code(self) -> bool:
        return self.role not in (Role.TEXT, Role.RAW, Role.ASIDE)

    def place(self, index: int = 0) -> Message:
        key = "imports.cell" if self.cell else "imports.line"
        return Message(key, file=self.path.name, cell=self.cell, line=self.line + index)

    def error(self, index: int, problem: Message) -> GraderError:
        return GraderError(Message("imports.stop", place=self.place(index), problem=problem))


@dataclass
class Material:
    path: Path
    pieces: list[Piece]
    is_notebook: bool = False
    figures: dict[str, bytes] = field(default_factory=dict)
    notices: list[Message] = field(default_factory=list)
    shown: set[str] = field(default_factory=set)  # The statements taken out of a starter.

    @property
    def texts(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.role is Role.TEXT]

    @property
    def starters(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.is_starter]

    def code(self) -> "Code":
        pieces = tuple(piece for piece in self.pieces if piece.is_code)
        return Code(self.path.name, tuple(p.text for p in pieces), pieces=pieces)


@dataclass(frozen=True)
class Code(Source):
    """Its places are those of the teacher's own files."""

    pieces: tuple[Piece, ...] = ()

    def find(self, line: int) -> tuple[Piece, int]:
        """The piece, and the line's index in it."""
        for piece in self.pieces[:-1]:
            if line <= (length := piece.text.count("\n") + 1):
                return piece, line - 1
            line -= length
        return self.pieces[-1], line - 1

    def place(self, line: int) -> Message:
        piece, index = self.find(line)
        return piece.place(index)


def starter(text: str, path: Path, cell: int = 0, line: int = 1) -> Piece:
    return Piece(Role.ASIDE, text, path, cell, line, is_starter=True)
