"""A verification, as lines for the terminal."""

import difflib
import textwrap
from collections.abc import Iterator

from grader.authoring.verify.verification import Fate, Survivor, Verification
from grader.course import Exercise
from grader.course.cells import place_in
from grader.messages import say
from grader.records import Finding


def report(name: str, result: Verification, lang: str) -> str:
    verdict = "trusted" if result.is_trusted else "not_trusted"
    body = "\n".join(_body(result, lang))
    lines = dict.fromkeys(s.difference.line for s in result.survivors if s.difference)
    offer = ["", say(lang, "authoring.offer", name=name), *lines] if lines else []  # Unindented.
    title = say(lang, f"authoring.{verdict}", name=name)
    return "\n".join([title, textwrap.indent(body, "  "), *offer, ""])


def _body(result: Verification, lang: str) -> Iterator[str]:
    for problem in result.problems:
        yield f"- {problem.render(lang)}"
    if result.exercise is None:
        return
    if not result.problems:
        yield say(lang, "authoring.sound", mistakes=len(result.exercise.mistakes))
    caught = result.mutants - len(result.survivors)
    yield say(lang, "authoring.mutants", caught=caught, total=result.mutants)
    for fate in reversed(Fate):  # What needs the teacher comes last, where the eye rests.
        survivors = [survivor for survivor in result.survivors if survivor.fate is fate]
        if survivors:
            yield "\n" + say(lang, f"authoring.{fate}", count=len(survivors))
        for survivor in survivors:
            lines = _survivor(survivor, result.exercise, lang)
            yield textwrap.indent("\n".join(lines), "  ")


def _survivor(survivor: Survivor, exercise: Exercise, lang: str) -> Iterator[str]:
    before, after = exercise.source.split("\n"), survivor.source.split("\n")
    edits = difflib.SequenceMatcher(None, before, after).get_opcodes()
    for change, start, end, first, last in edits:
        if change != "equal":
            path = exercise.solution_path
            file, line = place_in(path, start + 1, shown_as=path.name)
            yield say(lang, "authoring.place", name=survivor.question, file=file, line=line)
            yield from (f"  - {line.strip()}" for line in before[start:end])
            yield from (f"  + {line.strip()}" for line in after[first:last])
    evidence = [*_evidence(survivor.finding, lang)] if survivor.finding else []
    if one := survivor.difference:
        got = one.got or say(lang, "authoring.never_ends")
        evidence = [("input", one.call), ("reference_gives", one.expected), ("mutant_gives", got)]
    for key, text in evidence:
        if text:
            yield "  " + say(lang, f"authoring.{key}", text=text.replace("\n", "\n      "))


def _evidence(finding: Finding, lang: str) -> Iterator[tuple[str, str]]:
    def outcome(value: str, arguments: dict[str, str]) -> str:
        changed = (say(lang, "authoring.leaves", name=n, value=v) for n, v in arguments.items())
        return ", ".join([value, *changed])

    changes = finding.changes
    yield "steps", "; ".join(finding.steps)
    yield "input", finding.call
    yield "reference_gives", outcome(finding.expected, {c.name: c.expected for c in changes})
    got = finding.got or finding.headline.render(lang)
    yield "mutant_gives", outcome(got, {change.name: change.after for change in changes})
