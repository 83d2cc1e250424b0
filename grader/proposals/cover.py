"""Chooses the few inputs to put to the teacher. No mark and no status depends on the choice."""

import ast
import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from grader.records import Difference, Result


def fewest(copies: Iterable[Sequence[Difference]]) -> list[str]:
    """Pasted lines such that each copy fails one: those that most fail, then the shortest."""
    left = [{one.line: one for one in own} for own in copies if own]
    every, chosen = [*left], list[str]()
    while left:
        counts: dict[str, int] = {}
        sizes: dict[str, int] = {}
        for own in left:
            for line, one in own.items():
                counts[line], sizes[line] = counts.get(line, 0) + 1, len(one.call)
        chosen.append(min(counts, key=lambda line: (-counts[line], sizes[line], line)))
        left = [own for own in left if chosen[-1] not in own]
    for line in chosen[::-1]:  # Later ones may have made it needless.
        if all(own.keys() & {*chosen} - {line} for own in every):
            chosen.remove(line)
    return chosen


def _worth_asking(copies: Sequence[Sequence[Difference]]) -> set[str]:
    """A harmless difference must not hide another: each method has its own questions."""
    by_method: dict[str, dict[int, list[Difference]]] = {}
    for index, own in enumerate(copies):
        for one in own:
            by_method.setdefault(_last_called(one.call), {}).setdefault(index, []).append(one)
    return {line for own in by_method.values() for line in _demos_first([*own.values()])}


def _demos_first(copies: Sequence[Sequence[Difference]]) -> list[str]:
    """A demo's input is sure to be allowed, and another answer to it is often right too.

    So a copy that differs more widely than the mildest with that answer gets a second question.
    """
    on_demos = fewest([one for one in own if one.is_a_demo] for own in copies)
    rest = [own for own in copies if not any(one.is_a_demo for one in own)]
    for line in on_demos:
        alike = [own for own in copies if any(one.line == line for one in own)]
        mildest = {one.line for one in min(alike, key=len)}
        rest += [[one for one in own if one.line not in mildest] for own in alike]
    return on_demos + fewest(rest)


@lru_cache(4096)
def _last_called(call: str) -> str:
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        match ast.parse(call).body:
            case [*_, ast.Expr(ast.Call(callee) | callee)]:
                return str(getattr(callee, "attr", None) or getattr(callee, "id", ""))
    return ""


def narrowed(results: Sequence[Result]) -> list[Result]:
    """Each disputed answer keeps its differences on the chosen inputs only."""
    groups: dict[tuple[str | None, str], list[Sequence[Difference]]] = {}
    for result in results:
        for question in result.questions:
            key = result.submission.exercise, question.name
            groups.setdefault(key, []).append(question.differences)
    chosen = {key: _worth_asking(group) for key, group in groups.items()}

    def narrow(result: Result) -> Result:
        questions = []
        for question in result.questions:
            lines = chosen[result.submission.exercise, question.name]
            kept = tuple(one for one in question.differences if one.line in lines)
            questions.append(replace(question, differences=kept) if kept else question)
        return replace(result, questions=tuple(questions))

    return [*map(narrow, results)] if any(chosen.values()) else [*results]
