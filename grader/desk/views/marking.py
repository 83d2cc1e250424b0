"""Marking one question across the class, a group of equal answers at a time."""

from collections.abc import Sequence

from flask import Blueprint, Response, abort, redirect, url_for
from werkzeug.wrappers import Response as Redirection

from grader.desk.groups import AnswerGroup, Pile, PupilAnswer, comments_in_use, comments_on, piles
from grader.desk.shelf import Folder, key_of
from grader.desk.views.finding import desk, folder_of, marks_of
from grader.desk.views.forms import check_seen, field, go, number, save
from grader.desk.views.showing import page
from grader.messages import GraderError, Message
from grader.records import Source, Status
from grader.reports.wording import Words
from grader.store import edits
from grader.store.edits import Comment
from grader.store.history import Step
from grader.store.snapshot import Snapshot

routes = Blueprint("marking", __name__, url_prefix="/a/<key>/mark")
_LISTED = 12  # Groups in the margin, so that a page is as light for any class.


@routes.get("/")
def questions(key: str) -> Response:
    folder, now = marks_of(key)
    return page("questions.html", folder=folder, now=now, piles=now.derived(piles).values())


@routes.get("/<pile>/")
def begin(key: str, pile: str) -> Redirection:
    found = _pile(marks_of(key)[1], pile)
    first = found.next_left() or next(iter(found.groups), None)
    if first is None:
        return redirect(url_for(".questions", key=key))
    return redirect(url_for(".group", key=key, pile=pile, answer=first.key))


@routes.get("/<pile>/<answer>")
def group(key: str, pile: str, answer: str) -> Response:
    return _show(key, pile, answer, is_alone=False)


@routes.get("/<pile>/<answer>/alone")
def alone(key: str, pile: str, answer: str) -> Response:
    return _show(key, pile, answer, is_alone=True)


@routes.post("/<pile>/<answer>")
def mark(key: str, pile: str, answer: str) -> Response:
    folder, action, is_alone = folder_of(key), field("action"), bool(field("alone"))

    def make(now: Snapshot) -> Step:
        found = _pile(now, pile)
        chosen = _group(found, answer, is_alone)[1]
        check_seen(chosen.seen)
        if action in ("next", "points", "reset"):
            return _points(now, chosen, action)
        return _comments(now, found, chosen, _bank(folder, now, found), action)

    response = save(folder, make)
    found = _pile(after := marks_of(key)[1], pile)
    if action in ("reword", "delete"):
        bank = _bank(folder, after, found)
        old = _chosen(bank)
        if action == "reword" and (new := _typed()) != old:
            bank[:] = dict.fromkeys(new if comment == old else comment for comment in bank)
        elif action == "delete":
            bank.remove(old)
    if action not in ("next", "points") or is_alone or answer not in found.places:
        return response
    if following := found.next_left(found.places[answer][0]):
        return go(url_for(".group", key=key, pile=pile, answer=following.key), "saved")
    return go(url_for(".questions", key=key), "question_done")


def _show(key: str, pile: str, answer: str, *, is_alone: bool) -> Response:
    folder, now = marks_of(key)
    found = _pile(now, pile)
    index, chosen = _group(found, answer, is_alone)
    first, start = chosen.answers[0], max(0, min(index - 3, len(found.groups) - _LISTED))
    rows = now.rows_about(first.copy, first.question.name)
    source, override = first.copy.source, first.copy.override(first.question.name)
    pins = [
        [*_place(source, row.line_number), row.text]
        for row in rows
        if source and row.line_number and not override.outdated
    ]
    return page(
        "mark.html",
        folder=folder,
        now=now,
        piles=now.derived(piles).values(),
        pile=found,
        index=index,
        group=chosen,
        is_alone=is_alone,
        listed=[*enumerate(found.groups[start : start + _LISTED], start)],
        bank={key_of(comment): comment for comment in _bank(folder, now, found)},
        uses=now.derived(comments_in_use, found),
        here_uses=chosen.comments(now),
        own_text=next((row.text for row in rows if not row.line), ""),
        pins=pins,
    )


def _pile(now: Snapshot, key: str) -> Pile:
    return now.derived(piles).get(key) or abort(404)


def _group(pile: Pile, answer: str, is_alone: bool) -> tuple[int, AnswerGroup]:
    index, own = pile.places.get(answer) or abort(404)
    if not is_alone:
        return index, pile.groups[index]
    origin = own.copy.result.submission.origin
    partners = [
        other
        for other in pile.groups[index].answers
        if other is not own and other.copy.result.submission.origin == origin != ""
        if other.copy.source == own.copy.source
    ]
    return index, AnswerGroup([own, *partners])


def _points(now: Snapshot, group: AnswerGroup, action: str) -> Step:
    question, targets = group.answers[0].question, group.targets()
    if action == "reset":
        rows = (row for t in targets for row in now.rows_about(t.marked, t.question))
        return Step(removed=tuple(rows))
    if action == "points" and field("points"):
        cell = edits.points_cell(field("points"), question.max_score, Words(now.book.lang))
        return edits.set_points(now, targets, cell)
    if group.awaits_points:
        raise GraderError(Message("desk.needs_points"))
    return edits.mark_as_read(now, targets)


def _comments(
    now: Snapshot, pile: Pile, group: AnswerGroup, bank: Sequence[Comment], action: str
) -> Step:
    comment = _typed() if action == "write" else _chosen(bank)
    users = [answer for answer in pile.answers if comment in comments_on(now, answer)]
    if action in ("remove", "delete"):
        answers = group.answers if action == "remove" else users
        step = edits.remove_comment(now, [answer.target for answer in answers], comment)
        return edits.joined(step, _unmark(now, [a for a in answers if a in users], comment))
    if action == "reword":
        if (new := _typed()) != comment and now.derived(comments_in_use, pile).get(new):
            raise GraderError(Message("desk.comment_exists"))
        step = edits.reword_comment(now, [answer.target for answer in users], comment, new)
        return edits.joined(_start(now, users, new), step)
    step = edits.add_comment(now, group.targets(_line(group.answers[0].copy.source)), comment)
    return edits.joined(_start(now, group.answers, comment), step)


def _base(answer: PupilAnswer, comment: Comment) -> float:
    """With no automatic points, a penalty comes off the maximum and a reward starts from 0."""
    return answer.question.max_score if comment.points < 0 else 0.0


def _start(now: Snapshot, answers: Sequence[PupilAnswer], comment: Comment) -> Step:
    fresh = [answer for answer in answers if answer.awaits_points and comment.points]
    if not fresh:
        return Step()
    points = Words(now.book.lang).number(_base(fresh[0], comment))
    return edits.set_points(now, [answer.target for answer in fresh], points)


def _unmark(now: Snapshot, answers: Sequence[PupilAnswer], comment: Comment) -> Step:
    """An answer that owed its points to this comment alone is to be marked again."""
    bare = [
        answer.target
        for answer in answers
        if answer.question.status is Status.TO_MARK
        if answer.copy.override(answer.question.name).points == _base(answer, comment)
        if {other for other in comments_on(now, answer) if other.points} == {comment}
    ]
    return edits.clear_points(now, bare)


def _bank(folder: Folder, now: Snapshot, pile: Pile) -> list[Comment]:
    bank = desk().banks.setdefault((folder.path, pile.key), [])
    bank += [comment for comment in now.derived(comments_in_use, pile) if comment not in bank]
    return bank


def _chosen(bank: Sequence[Comment]) -> Comment:
    for comment in bank:
        if key_of(comment) == field("comment"):
            return comment
    raise GraderError(Message("desk.changed_meanwhile"))


def _typed() -> Comment:
    if not (text := " ".join(field("text").split())):
        raise GraderError(Message("desk.needs_text"))
    return Comment(text, number("change") or 0.0)


def _starts(source: Source) -> dict[str, int]:
    """By a cell's number, as the listing has it: how many lines come before."""
    starts, line = {"": 0}, 0
    for cell_number, cell in zip(source.cell_numbers, source.cells, strict=False):
        starts[str(cell_number)], line = line, line + cell.count("\n") + 1
    return starts


def _line(source: Source | None) -> int | None:
    if not (source and field("line").isdecimal()):
        return None
    line = _starts(source).get(field("cell"), 0) + int(field("line"))
    return line if 1 <= line <= source.text.count("\n") + 1 else None


def _place(source: Source, line: int) -> tuple[str, int]:
    cell, start = [item for item in _starts(source).items() if item[1] < line][-1]
    return cell, line - start
