"""Sets the stub's parts among the teacher's text, in the document's order."""

from collections.abc import Iterator
from itertools import groupby

from grader.course import Exercise
from grader.course.exercise import Prose
from grader.course.markers import at
from grader.handout.stub import Part, parts

Piece = Prose | list[Part]  # A cell.


def pieces(exercise: Exercise) -> list[Piece]:
    found = _as_in_the_notebook if exercise.is_notebook else _where_the_statement_says
    return [
        piece
        for piece in found(exercise, parts(exercise))
        if isinstance(piece, list) or piece.cell.text.strip()
    ]


def _as_in_the_notebook(exercise: Exercise, found: list[Part]) -> Iterator[Piece]:
    def cell_of(part: Part) -> int:
        cells = (cell.start for cell in exercise.code_cells if part.line in cell)
        return next(cells, part.line)

    placed: list[tuple[int, Piece]] = [(prose.cell.line, prose) for prose in exercise.prose]
    for (line, _), group in groupby(found, lambda part: (cell_of(part), part.written)):
        placed.append((line, list(group)))
    return (piece for _, piece in sorted(placed, key=lambda pair: pair[0]))


def _where_the_statement_says(exercise: Exercise, left: list[Part]) -> Iterator[Piece]:
    for prose in exercise.prose:
        yield prose
        end = 0
        for name in prose.then:
            places = [place for place, part in enumerate(left, 1) if name in part.names]
            if not places:
                raise at(prose.path, prose.cell.end, "document.unknown_place", name=name)
            end = max(end, places[0])
        while end and end < len(left) and left[end].is_test:
            end += 1
        yield from cells_of(left[:end])
        left = left[end:]
    yield from cells_of(left)


def cells_of(found: list[Part]) -> Iterator[list[Part]]:
    groups = groupby(found, lambda part: (part.question, part.written, part.is_demo, part.is_test))
    return (list(group) for _, group in groups)
