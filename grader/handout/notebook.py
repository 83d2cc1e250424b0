"""The same stub as a notebook, which needs none of our code."""

import re
from collections.abc import Iterator
from itertools import groupby

import nbformat

from grader.course import Exercise, Kind, Question
from grader.handout.self_check import self_check
from grader.handout.stub import checked_questions, parts, statement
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
    yield _markdown("# " + _EXAMPLE.sub(r"```\n\g<0>\n```", statement(exercise)))
    if checked := checked_questions(exercise):
        yield _markdown(_HOW_TO)
        yield _code(self_check(exercise, checked), collapsed=True)
    number = 0
    for (name, is_demo), group in groupby(parts(exercise), lambda p: (p.question, p.is_demo)):
        if name:
            number += 1
            summary = _summary(exercise.question(name))
            yield _markdown(f"## Question {number} : `{name}`\n\n{summary}".strip())
        else:
            title = "Pour finir" if is_demo else "Code fourni"
            yield _markdown(f"## {title}\n\nExécute cette cellule.")
        yield _code("\n\n\n".join(part.code for part in group))
        if name in checked:
            yield _code(f'{SELF_CHECK}("{name}");')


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
