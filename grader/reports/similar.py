"""The pairs of copies that are unusually alike, for the teacher's reports alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from grader.records import Likeness, Pair, Run
from grader.reports.harmless import one_line
from grader.reports.wording import Words

_MOST_LINES = 10  # In a terminal.


def groups(run: Run) -> list[list[Pair]]:
    found = defaultdict(list)
    for pair in run.similar:
        found[pair.group].append(pair)
    return list(found.values())


def members(group: Sequence[Pair]) -> str:
    """In the class's order, which says nothing of who wrote first."""
    sides = sorted(side for p in group for side in zip(p.results, p.students, strict=True))
    return ", ".join(dict.fromkeys(" + ".join(names) for _, names in sides))


def summary(pair: Pair, words: Words) -> str:
    if pair.is_identical:
        return words.say("similar.identical")
    names = (likeness.question or words.say("similar.the_rest") for likeness in pair.likenesses)
    return words.say("similar.alike_in", parts=", ".join(names))


def reasons(likeness: Likeness, words: Words) -> str:
    return " ".join(map(words.render, likeness.reasons))


def similar_lines(run: Run, words: Words) -> list[str]:
    found = groups(run)
    lines = []
    for group in found[:_MOST_LINES]:
        what = (
            words.say("similar.ring", count=len(group)) if group[1:] else summary(group[0], words)
        )
        lines.append(words.labelled(one_line(f"{members(group)} ({group[0].exercise})"), what))
    if found[_MOST_LINES:]:
        lines.append(words.say("similar.more_groups", count=len(found) - _MOST_LINES))
    return lines


def similar_json(run: Run, words: Words) -> Iterator[dict[str, object]]:
    for pair in run.similar:
        parts = [
            {
                "question": likeness.question or None,
                "reason": reasons(likeness, words),
                "lines": [passage.shared for passage in likeness.passages],
            }
            for likeness in pair.likenesses
        ]
        for students in product(*pair.students):
            yield {
                "students": students,
                "exercise": pair.exercise,
                "attempts": [run.results[index].submission.attempt for index in pair.results],
                "group": pair.group,
                "evidence": pair.evidence,
                "identical": pair.is_identical,
                "shared": parts,
            }
