"""Applies the teacher's own marks and comments to the copies that they are about."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from grader.records import Result, Submission
from grader.reports.folder import State
from grader.reports.harmless import inert_cell
from grader.reports.marks import WHOLE, Copy, Override, Verdict, version
from grader.reports.overrides_csv import Row
from grader.reports.scale import hundredths
from grader.text import fold, sorted_words, squash


def locate(
    rows: Sequence[Row], submissions: Sequence[Submission], state: State
) -> list[tuple[Row, int]]:
    """Each row with the position of the copy that it is about."""
    by_name: dict[tuple[int, str], list[int]] = defaultdict(list)
    for index, submission in enumerate(submissions):
        for spelling in _spellings(submission.student):
            by_name[spelling].append(index)
    located = []
    for row in rows:
        found = next((by_name[key] for key in _spellings(row.student) if key in by_name), None)
        if not found:
            close = get_close_matches(row.student, [s.student for s in submissions], n=1)
            if close:
                raise row.error("nobody_close", name=row.student, close=close[0])
            raise row.error("nobody", name=row.student)
        # A row that names no exercise stays with the one that it first applied to.
        exercise = row.exercise or state.overrides.get(row.key, [""])[0]
        located.append((row, _which_copy(row, exercise, {i: submissions[i] for i in found})))
    return located


def _which_copy(row: Row, exercise: str, named: dict[int, Submission]) -> int:
    """The position of the one that is meant, among the copies with the row's name."""
    found = list(named)
    unrecognised = [i for i in named if named[i].exercise is None]
    if exercise:
        found = [i for i in named if fold(named[i].exercise or "") == fold(exercise)]
        found = found or unrecognised
        if not found:
            raise row.error("exercise", name=row.student, exercise=exercise)
    elif unrecognised and not row.question and len({s.student for s in named.values()}) == 1:
        found = unrecognised  # Such a copy has no other way of being named.
    if len(found) > 1:
        copies = (f"{named[i].student} / {named[i].exercise or '?'}" for i in found)
        raise row.error("several", name=row.student, copies=", ".join(copies))
    return found[0]


def _spellings(name: str) -> list[tuple[int, str]]:
    """From the strictest reading of a name to the loosest: its words in any order."""
    spellings = [inert_cell(name).strip(), fold(name), sorted_words(name)]
    return [(rank, spelling) for rank, spelling in enumerate(spellings) if spelling]


def resolve(
    rows: Sequence[Row], results: Sequence[Result], old: State, new: State
) -> dict[int, dict[str, Override]]:
    """The overrides of each copy by position. What they were written for goes in `new`."""
    submissions = [result.submission for result in results]
    for submission in submissions:
        versions = new.versions.setdefault(submission.student, {})
        versions[submission.exercise or ""] = version(submission)
    overrides: dict[int, dict[str, Override]] = defaultdict(dict)
    first_rows: dict[tuple[int, str], Row] = {}
    for row, index in locate(rows, submissions, old):
        result = results[index]
        name, maximum = _target(row, result)
        first = first_rows.setdefault((index, name), row)
        if (first.value, first.comment) != (row.value, row.comment):
            raise row.error("twice", other_path=first.path.name, other=first.number)

        seen = _version_seen(row, result.submission, old)
        new.overrides[row.key] = [result.submission.exercise or "", seen]
        points = _points(row, maximum)
        if points is Verdict.CONFIRMED and result.score is None:
            raise row.error("nothing_to_confirm", text=row.points)
        outdated = seen != version(result.submission)
        overrides[index][name] = Override(points, row.comment, outdated)
    return overrides


def _version_seen(row: Row, submission: Submission, old: State) -> str:
    """The version of the copy that the teacher had in mind."""
    current = version(submission)
    if fold(row.version) == current:
        return current
    if row.key in old.overrides:
        return old.overrides[row.key][1]
    # A new row was written while reading the previous reports.
    shown = old.versions.get(submission.student, {})
    return shown.get(submission.exercise or "") or shown.get("", current)


def _target(row: Row, result: Result) -> tuple[str, float]:
    """The name of the question that the row is about, and its points."""
    if not row.question:
        return WHOLE, Copy(result).max_score
    if result.score is None:
        raise row.error("no_questions")
    matches = [q for q in result.questions if q.name == row.question] or [
        question
        for number, question in enumerate(result.questions, 1)
        if squash(row.question) in (squash(question.name), f"q{number}")
    ]
    if len(matches) != 1:
        names = ", ".join(question.name for question in result.questions)
        raise row.error("question", question=row.question, questions=names)
    return matches[0].name, matches[0].max_score


def _points(row: Row, maximum: float) -> float | Verdict | None:
    value = row.value
    if not isinstance(value, tuple):
        return value
    points, out_of = value
    shown = hundredths(maximum)
    if out_of and out_of != shown:
        points = points / out_of * maximum
    if points == shown:  # 6.67 is all of a question worth a third of 20.
        return float(maximum)
    if not 0 <= points <= maximum:
        raise row.error("range", text=row.points, maximum=f"{shown:g}")
    return points
