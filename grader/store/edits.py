"""What the teacher does to some marks, as rows to take out of overrides.csv and rows to put in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.gradebook.entry import Entry
from grader.gradebook.marks import WHOLE, Decision, Marked
from grader.messages import GraderError, Message
from grader.reports.harmless import inert_cell
from grader.reports.wording import Words
from grader.store.addressing import exercise_cell
from grader.store.history import Step
from grader.store.override_row import OverrideRow, read_amount
from grader.store.snapshot import Snapshot


class Target(NamedTuple):
    entry: Entry
    marked: Marked
    question: str = WHOLE
    line: int | None = None  # For a comment.


class Comment(NamedTuple):
    """Equal comments on one question are one comment, wherever they are used."""

    text: str
    points: float = 0.0


def comment_of(row: OverrideRow) -> Comment:
    return Comment(row.text, row.change.points if row.change else 0.0)


def set_points(now: Snapshot, targets: Iterable[Target], points: str) -> Step:
    """`points` is a number, `ok`, `abs`, or nothing to go back to the automatic points."""
    pairs: list[tuple[OverrideRow | None, OverrideRow]] = []
    for target in targets:
        old = _main_row(now, target)
        new = replace(old or _blank(target), points=points, version=target.marked.version)
        # `ok` vouches for the points as they stand. A number replaces them.
        if points == "ok" and old and old.value is None and old.points:
            new = replace(new, adjustment=old.points.lstrip("'+"))
        pairs.append((old, new if points == "ok" else replace(new, adjustment="")))
        comments = (row for row in now.rows_about(target.marked, target.question) if row.line)
        pairs += [(row, replace(row, version=new.version)) for row in comments]
    return _step(pairs)


def set_change(now: Snapshot, target: Target, points: float) -> Step:
    """Points on top of a whole mark, such as a late penalty. They are out of the mark's scale."""
    old, words, out_of = _main_row(now, target), Words(now.book.lang), target.entry.out_of
    if abs(points) > out_of:
        raise GraderError(Message("desk.bad_change", maximum=words.number(out_of)))
    cell = words("points_out_of", points=words.number(points), maximum=words.number(out_of))
    row = _to_edit(old, target)
    kept = row.points if row.value is not None else ""  # Signed points are a change too.
    return _step([(old, replace(row, points=kept, adjustment=inert_cell(cell) if points else ""))])


def clear_points(now: Snapshot, targets: Iterable[Target]) -> Step:
    rows = filter(None, (_main_row(now, target) for target in targets))
    return _step((row, replace(row, points="")) for row in rows)


def mark_as_read(now: Snapshot, targets: Iterable[Target]) -> Step:
    """A row that adds 0 points is the record that an answer was read."""
    pairs: list[tuple[OverrideRow | None, OverrideRow]] = []
    for target in targets:
        rows, version = now.rows_about(target.marked, target.question), target.marked.version
        if target.marked.override(target.question).outdated and rows:
            pairs += [(row, replace(row, version=version)) for row in rows]
        elif not rows:
            pairs.append((None, replace(_blank(target), adjustment="0")))
    return _step(pairs)


def add_comment(now: Snapshot, targets: Iterable[Target], comment: Comment) -> Step:
    words, pairs = Words(now.book.lang), []
    for target in targets:
        line = str(target.line or words("all_lines"))
        rows = _rows_with(now, [target], comment)
        if not any(row.line_number == target.line for row in rows):
            # Pinning a comment moves it: its points count once.
            new = _worded(replace(_blank(target), line=line), comment, words)
            pairs.append((rows[0] if rows else None, new))
    return _step(pairs)


def remove_comment(now: Snapshot, targets: Iterable[Target], comment: Comment) -> Step:
    return Step(removed=tuple(_rows_with(now, targets, comment)))


def reword_comment(now: Snapshot, targets: Iterable[Target], old: Comment, new: Comment) -> Step:
    words = Words(now.book.lang)
    return _step((row, _worded(row, new, words)) for row in _rows_with(now, targets, old))


def set_text(now: Snapshot, targets: Iterable[Target], text: str) -> Step:
    """The comment beside the points, which belongs to that one copy."""
    rows = ((_main_row(now, target), target) for target in targets)
    return _step((old, replace(_to_edit(old, t), comment=inert_cell(text))) for old, t in rows)


def keep(now: Snapshot, entry: Entry) -> Step:
    """What the teacher wrote about an earlier version of a copy holds for this one."""
    return _step(
        (row, replace(row, version=layer.version))
        for layer in entry.layers
        for name, override in layer.overrides.items()
        if override.outdated
        for row in now.rows_about(layer, name)
    )


def grade_as(now: Snapshot, target: Target, exercise: str) -> Step:
    old = _main_row(now, target)
    # The row names the file by what it was first taken for, and has yet to see its new version.
    return _step([(old, replace(old or _blank(target), grade_as=exercise, version=""))])


def points_cell(text: str, maximum: float, words: Words, *, is_total: bool = False) -> str:
    """What the teacher typed, as a cell that neither a spreadsheet nor a scale can misread."""
    amount = read_amount(text)
    if amount is None or amount.is_signed or amount.points > (amount.out_of or round(maximum, 2)):
        raise GraderError(Message("outputs.bad_points", text=text, maximum=words.number(maximum)))
    points = words.number(amount.points)
    if not (is_total or amount.out_of):
        return points
    return words("points_out_of", points=points, maximum=words.number(amount.out_of or maximum))


def _blank(target: Target) -> OverrideRow:
    student, exercise = inert_cell(target.entry.student), exercise_cell(target.entry, target.marked)
    return OverrideRow(Path(), 0, student, exercise, target.question, version=target.marked.version)


def _to_edit(row: OverrideRow | None, target: Target) -> OverrideRow:
    """A row that changes is about the copy as it is now, so a lapsed `ok` must not stay in it."""
    override = target.marked.override(target.question)
    if row and override.outdated and override.points is Decision.CONFIRMED:
        return replace(row, points="")
    return row or _blank(target)


def _main_row(now: Snapshot, target: Target) -> OverrideRow | None:
    return next((r for r in now.rows_about(target.marked, target.question) if not r.line), None)


def _rows_with(now: Snapshot, targets: Iterable[Target], comment: Comment) -> list[OverrideRow]:
    rows = (row for target in targets for row in now.rows_about(target.marked, target.question))
    return [row for row in rows if row.line and comment_of(row) == comment]


def _worded(row: OverrideRow, comment: Comment, words: Words) -> OverrideRow:
    points = words.number(comment.points) if comment.points else ""
    return replace(row, comment=inert_cell(comment.text), points="", adjustment=points)


def _step(pairs: Iterable[tuple[OverrideRow | None, OverrideRow]]) -> Step:
    changed: Sequence[tuple[OverrideRow | None, OverrideRow]] = [
        (old, new) for old, new in pairs if old != new
    ]
    return Step(
        removed=tuple(old for old, _ in changed if old),
        added=tuple(new for _, new in changed if new.says_something),
    )


def joined(first: Step, then: Step) -> Step:
    """As one, to be undone together. A row that both change is as the second has it."""
    twice = {row.key for row in first.removed if row in then.removed}
    removed = dict.fromkeys((*first.removed, *then.removed))
    return Step((*removed,), (*(row for row in first.added if row.key not in twice), *then.added))
