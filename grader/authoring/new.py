"""Where `grader new --from` starts: it chooses how to draft, by what the teacher has given."""

from collections.abc import Sequence
from pathlib import Path

from grader.authoring.drafter import Drafted, Drafter
from grader.authoring.from_code import draft_from_code
from grader.authoring.from_tests import draft_from_tests
from grader.authoring.imports.importer import draft_from_material
from grader.authoring.imports.reading import read_material
from grader.messages import Message

_ON_ONE_TEST = ("course.at", "course.in")  # The material's own notices say all the rest.
_ROUTINE = """given question_made read_demos no_docstring question starters by_hand asserts
read_the_handout questions_are pupils_get""".split()


def needs_the_teacher(notice: Message) -> bool:
    return notice.key.partition(".")[2] not in _ROUTINE


def draft_exercise(
    drafter: Drafter,
    chosen: Sequence[str] = (),
    *,
    tests: Path | None = None,
    statement: Path | None = None,
    starter: Path | None = None,
) -> Drafted:
    if not (material := read_material(drafter.path, statement, starter)):
        return draft_from_tests(drafter, tests) if tests else draft_from_code(drafter, chosen)
    theirs, on_their_tests = draft_from_tests(drafter, tests) if tests else ({}, [])
    files, notices = draft_from_material(drafter, material, chosen, theirs)
    return files, [*(notice for notice in on_their_tests if notice.key in _ON_ONE_TEST), *notices]
