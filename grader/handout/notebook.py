"""The same stub as a notebook, which needs none of our code."""

import re
from collections.abc import Iterator

import nbformat

from grader.course import Exercise, Kind, Question
from grader.course.asserts import SKIP
from grader.course.exercise import Prose
from grader.handout.figures import attachments_of
from grader.handout.pieces import pieces
from grader.handout.self_check import self_check
from grader.handout.stub import as_typed, checked_questions, statement
from grader.source.names import SELF_CHECK

_FORMAT_MINOR = 4  # The last without cell ids, which platforms on format 4.2 don't expect.
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_EXAMPLE = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)
_HOW_TO = (
    "## Avant de commencer\n\nExécute la cellule suivante, sans la modifier : elle te "
    "permettra d'essayer tes réponses sur les exemples de l'énoncé.\n\nEnsuite, pour "
    "chaque question : écris ta réponse, exécute sa cellule, puis celle qui la suit."
)


def notebook(exercise: Exercise) -> str:
    document = nbformat.from_dict(  # type: ignore[no-untyped-call]
        {
            "nbformat": 4,
            "nbformat_minor": _FORMAT_MINOR,
            "metadata": {"kernelspec": _KERNEL},
            "cells": list(_cells(exercise)),
        }
    )
    return str(nbformat.writes(document)) + "\n"  # type: ignore[no-untyped-call]


def _cells(exercise: Exercise) -> Iterator[dict[str, object]]:
    if not exercise.prose:
        yield _markdown("# " + _EXAMPLE.sub(r"```\n\g<0>\n```", statement(exercise)))
    checked, number, has_begun = checked_questions(exercise), 0, False
    for piece in pieces(exercise):
        if not isinstance(piece, list):
            yield _text(piece)
            continue
        if checked and not has_begun:
            yield _markdown(_HOW_TO)
            yield _code(self_check(exercise, checked), collapsed=True)
        first, has_begun = piece[0], True
        if first.written:
            yield from [_markdown(first.code)] if first.code else ()
            yield _markdown(f"**Réponse ({first.written}) :**\n\n")
            continue
        if first.question and not exercise.prose:
            number += 1
            summary = _summary(exercise.question(first.question))
            yield _markdown(f"## Question {number} : `{first.question}`\n\n{summary}".strip())
        elif not (exercise.prose or first.is_test):
            title = "Pour finir" if first.is_demo else "Code fourni"
            yield _markdown(f"## {title}\n\nExécute cette cellule.")
        yield _code(as_typed("\n\n\n".join(part.code for part in piece)))
        for name in (part.question for part in piece if part.question in checked):
            yield _code(f'{SELF_CHECK}("{name}");')


def _text(prose: Prose) -> dict[str, object]:
    cell = {**_markdown(SKIP.sub("", prose.cell.text).strip("\n")), "cell_type": prose.cell.kind}
    attachments = attachments_of(prose)
    return {**cell, "attachments": attachments} if attachments else cell


def _summary(question: Question) -> str:
    if question.kind is Kind.PROGRAM:
        return "Écris ton programme, exécute-le, puis compare avec l'énoncé."
    return question.docstrings[0].partition("\n\n")[0]


def _markdown(text: str) -> dict[str, object]:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def _code(text: str, collapsed: bool = False) -> dict[str, object]:
    metadata = {"jupyter": {"source_hidden": True}} if collapsed else {}
    return {
        "cell_type": "code",
        "metadata": metadata,
        "source": text,
        "outputs": [],
        "execution_count": None,
    }
