"""The same stub as a notebook, which needs none of our code."""

import re
from collections.abc import Iterator

from grader.course import Exercise, Kind, Question
from grader.course.exercise import Prose
from grader.handout.figures import attachments_of
from grader.handout.pieces import pieces
from grader.handout.self_check import checked_questions, fixed_text, in_the_notebook, notebook_call
from grader.handout.stub import as_shown, as_typed, statement

_FORMAT_MINOR = 4  # The last without cell ids, which platforms on format 4.2 don't expect.
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_EXAMPLE = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)


def notebook(exercise: Exercise) -> str:
    import nbformat  # Slow to import, and grading needs only the cells.

    document = nbformat.from_dict(  # type: ignore[no-untyped-call]
        {
            "nbformat": 4,
            "nbformat_minor": _FORMAT_MINOR,
            "metadata": {"kernelspec": _KERNEL},
            "cells": list(notebook_cells(exercise)),
        }
    )
    return str(nbformat.writes(document)) + "\n"  # type: ignore[no-untyped-call]


def notebook_cells(exercise: Exercise) -> Iterator[dict[str, object]]:
    if not exercise.prose:
        yield _markdown(docstring_as_markdown(exercise))
    calls = {name: notebook_call(exercise, name) for name in checked_questions(exercise)}
    checked, number = [name for name in calls if calls[name]], 0
    words = fixed_text(exercise)
    for index, piece in enumerate(pieces(exercise)):
        if checked[1:] and index == bool(exercise.prose):  # After the opening text.
            yield _markdown(words["how_to"])
            yield _code(in_the_notebook(exercise))
        if not isinstance(piece, list):
            yield _text(piece)
            continue
        first = piece[0]
        if first.written:
            label = words["answer"].format(name=first.written)
            yield from [_markdown(first.code)] if first.code else ()
            yield _markdown(f"**{label}**\n\n*{words['write_here']}*")
            continue
        if first.question and not exercise.prose:
            number += 1
            title = words["question"].format(number=number, name=first.question)
            summary = summary_of(exercise.question(first.question), words)
            yield _markdown(f"## {title}\n\n{summary}".strip())
        elif not (exercise.prose or first.is_test):
            title = words["demo" if first.is_demo else "given"]
            yield _markdown(f"## {title}\n\n{words['run_cell']}")
        yield _code(as_typed("\n\n\n".join(part.code for part in piece)))
        for name in (part.question for part in piece if part.question in checked):
            call = calls[name]
            yield _code(call if checked[1:] else f"{in_the_notebook(exercise)}\n\n\n{call}")


def docstring_as_markdown(exercise: Exercise) -> str:
    return "# " + _EXAMPLE.sub(r"```\n\g<0>\n```", statement(exercise))


def _text(prose: Prose) -> dict[str, object]:
    cell = {**_markdown(as_shown(prose)), "cell_type": prose.cell.kind}
    attachments = attachments_of(prose)
    return {**cell, "attachments": attachments} if attachments else cell


def summary_of(question: Question, words: dict[str, str]) -> str:
    if question.kind is Kind.PROGRAM:
        return words["run_program"]
    return question.docstrings[0].partition("\n\n")[0]


def _markdown(text: str) -> dict[str, object]:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def _code(text: str) -> dict[str, object]:
    return {
        "cell_type": "code",
        "metadata": {},
        "source": text,
        "outputs": [],
        "execution_count": None,
    }
