"""Chooses the few inputs to put to the teacher. No mark and no status depends on the choice."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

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


def narrowed(results: Sequence[Result]) -> list[Result]:
    """Each disputed answer keeps its differences on the chosen inputs only."""
    groups: dict[tuple[str | None, str], list[Sequence[Difference]]] = {}
    for result in results:
        for question in result.questions:
            key = result.submission.exercise, question.name
            groups.setdefault(key, []).append(question.differences)
    chosen = {key: fewest(group) for key, group in groups.items()}

    def narrow(result: Result) -> Result:
        questions = []
        for question in result.questions:
            lines = chosen[result.submission.exercise, question.name]
            kept = tuple(one for one in question.differences if one.line in lines)
            questions.append(replace(question, differences=kept) if kept else question)
        return replace(result, questions=tuple(questions))

    return [*map(narrow, results)] if any(chosen.values()) else [*results]
