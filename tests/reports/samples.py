"""Records built in place, and a way to deliver them as `grader check` does."""

import argparse
import json
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

from grader.cli import check
from grader.messages import Message
from grader.records import (
    Assignment,
    Change,
    CopyStatus,
    Finding,
    Intake,
    QuestionResult,
    Result,
    Run,
    Source,
    Status,
    Submission,
)

CODE = "def double(x):\n    return x + x\n\n\ndef evens(items):\n    items.pop()\n    return items"


def text(words):
    return Message("common.verbatim", text=words)


FINDING = Finding(
    text("The result is wrong."),
    call="evens([2, 3, 4])",
    got="[2, 3]",
    expected="[2, 4]",
    changes=(Change("items", "[2, 3, 4]", "[2, 3]", "[2, 3, 4]"),),
    rule="Only even numbers are kept.",
    line=6,
    hints=(text("pop changes the list."),),
)


def graded(student, evens=10.0, finding=FINDING, behaviour="pop", code=CODE, **submission):
    """A copy out of 20: `double` is right, and `evens` earns the given points."""
    second = QuestionResult("evens", Status.PASSED, 10.0, 10.0, lines=(5, 7))
    if evens < 10:
        second = replace(
            second, status=Status.FAILED, score=float(evens), finding=finding, behaviour=behaviour
        )
    first = QuestionResult("double", Status.PASSED, 10.0, 10.0, lines=(1, 2))
    submission = {"exercise": "lists", "source": Source("lists.py", (code,)), **submission}
    return Result(Submission(student, **submission), CopyStatus.GRADED, 20.0, (first, second))


def to_review(student, reason="Two files compete.", **options):
    return replace(graded(student, 5, **options), status=CopyStatus.REVIEW, review=(text(reason),))


def unreadable(student, **submission):
    submission = Submission(student, None, **submission)
    return Result(submission, CopyStatus.REVIEW, 0.0, review=(text("This is a PDF."),))


def missing(student, **submission):
    return Result(
        Submission(student, **{"exercise": "lists", **submission}), CopyStatus.MISSING, 20.0
    )


def run_of(results, is_class=True, ignored=(), versions=None):
    """`versions` is an assignment, as `-e` spells it."""
    assignment = versions and Assignment(tuple(tuple(v.split("+")) for v in versions.split("/")))
    submissions = tuple(result.submission for result in results)
    intake = Intake(text("Read as a sample."), is_class, submissions, ignored, assignment)
    return Run(intake, tuple(results), "native")


def deliver(results, *options, lang="en", paths=(), **intake):
    """Runs `grader check`, with these results in place of reading and grading copies."""
    parser = argparse.ArgumentParser()
    check.add_options(parser, lang)
    args = parser.parse_args([*map(str, paths), *map(str, options)])
    args.lang = lang
    run = run_of(results, **intake)

    def grade_intake(*_):
        yield from results
        return run

    with (
        patch("grader.judge.pool.Pool", nullcontext),
        patch("grader.intake.gather", return_value=run.intake),
        patch("grader.grading.grade_intake", grade_intake),
    ):
        return check.run(args)


def saved(folder):
    """The copies of results.json, by pupil."""
    submissions = json.loads((folder / "results.json").read_bytes())["submissions"]
    return {copy["student"]: copy for copy in submissions}
