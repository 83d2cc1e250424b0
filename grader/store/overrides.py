"""Applies the teacher's own marks and comments. What can't be applied stops the run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.gradebook.book import Gradebook, Layout
from grader.gradebook.entry import Entry, joint_version
from grader.gradebook.marks import WHOLE, Decision, Marked, MarkedCopy, Override
from grader.gradebook.scale import hundredths
from grader.messages import Message
from grader.records import CopyStatus, Intake
from grader.store import addressing, comments
from grader.store.folder import State
from grader.store.override_row import Amount, OverrideRow, read_amount, reads_as_a_mark
from grader.store.overrides_csv import offered_exercises
from grader.store.partners import Said, Sayings, share
from grader.text import fold

Placed = dict[tuple[str, str, str], list[OverrideRow]]  # By pupil, place and question.
_LARGEST_BONUS = 3


def exercises_to_settle(
    rows: Sequence[OverrideRow], intake: Intake, known: Sequence[str]
) -> dict[tuple[int, str], str]:
    """By a copy's attempt and origin, the exercise that the teacher says it answers."""
    pupils, spelt = addressing.Pupils(intake.submissions), {fold(name): name for name in known}
    settled: dict[tuple[int, str], str] = {}
    for row in (row for row in rows if row.grade_as):
        if fold(row.grade_as) not in spelt:
            raise row.error("grade_as_unknown", text=row.grade_as, known=", ".join(known))
        names, exercise = pupils.of(row), spelt[fold(row.grade_as)]
        copy = addressing.file_meant(row, [s for s in intake.submissions if s.student in names])
        if settled.setdefault((copy.attempt, copy.origin), exercise) != exercise:
            raise row.error("grade_as_twice")
    return settled


def apply(
    rows: Sequence[OverrideRow],
    layout: Layout,
    old: State,
    new: State,
    placed: Placed | None = None,
) -> Gradebook:
    """The gradebook with the rows applied. What they were written for goes in `new`."""
    book = layout.gradebook()
    keys = {row.key for row in rows if row.says_something}
    new.first_release_rows = [key for key in old.first_release_rows if key in keys]
    if book.columns[1:] and _has_unplaced_marks(rows, book, old):
        layout = replace(layout, with_unknown=True)
        book = layout.gradebook()
    for student, entries in book.rows.items():
        new.versions[student] = {c.place: c.version for entry in entries for c in entry.copies}
        if disputed := [answer for entry in entries for answer in _disputed(entry.copies)]:
            new.disputed[student] = disputed
    new.exercises = dict(old.exercises)
    for student in book.rows:
        own = (copy.exercise for _, copy in book.copies_of(student) if copy.is_recognised)
        earlier = old.exercises.get(student, old.versions.get(student, ()))
        new.exercises[student] = sorted({*earlier, *own, *offered_exercises(book, student)})

    sayings = _RowReader(book, old, new, {} if placed is None else placed).read(rows)
    if not sayings:
        return book
    share(book, sayings)
    for entry in book.entries:
        _refuse_what_has_no_effect(entry, sayings)
    overrides = {
        (marked.student, marked.place): {name: said.override for name, said in by_name.items()}
        for marked, by_name in sayings.items()
    }
    return replace(layout, overrides=overrides).gradebook()


def likely_bonuses(book: Gradebook, placed: Placed, old: State) -> Iterator[Message]:
    """A spreadsheet saves `+1` as `1`, which sets the points. The desk's rows have a version."""
    for layer in (layer for entry in book.entries for layer in entry.layers if layer.overrides):
        questions = layer.result.questions if isinstance(layer, MarkedCopy) else ()
        automatic = {WHOLE: layer.earned or 0} | {q.name: q.score for q in questions}
        full = {q.name for q in questions if q.score == q.max_score}  # Nothing could be added.
        for name in (name for name in layer.overrides if name not in full):
            for row in placed.get((layer.student, layer.place, name), ()):
                value = None if row.version or row.key in old.overrides else row.value
                points = value.points if isinstance(value, Amount) and not value.out_of else 0
                if 0 < points <= _LARGEST_BONUS and points < automatic[name]:
                    yield row.error("likely_bonus", text=row.points, name=row.student).message


def _disputed(copies: Sequence[MarkedCopy]) -> Iterator[str]:
    return (c.answer_id(q) for c in copies for q in c.result.questions if q.differences)


def _has_unplaced_marks(rows: Sequence[OverrideRow], book: Gradebook, old: State) -> bool:
    """0.1 took a mark for an unread copy without asking which exercise it was for."""
    keys = {key for key in old.first_release_rows if not old.overrides[key][0]}
    unplaced = [row for row in rows if keys and row.key in keys]
    pupils = addressing.Pupils(book.run.intake.submissions)
    return any(_is_unread(book.rows[name]) for row in unplaced for name in pupils.of(row))


def _is_unread(entries: Sequence[Entry]) -> bool:
    return not any(copy.is_recognised for entry in entries for copy in entry.copies)


class _RowReader:
    def __init__(self, book: Gradebook, old: State, new: State, placed: Placed) -> None:
        self._book, self._old, self._new, self._placed = book, old, new, placed
        self._comments: list[tuple[Marked, str, Said]] = []
        self._pupils = addressing.Pupils(book.run.intake.submissions)
        self._first_release = set(new.first_release_rows)
        self._sayings: Sayings = defaultdict(dict)

    def read(self, rows: Sequence[OverrideRow]) -> Sayings:
        for row in rows:
            entries = [entry for name in self._pupils.of(row) for entry in self._book.rows[name]]
            if row.says_something:
                self._add(row, entries)
            elif row.exercise:
                self._check_bare(row, entries)
        comments.add_up(self._comments, self._sayings, self._book.lang)
        return self._sayings

    def _check_bare(self, row: OverrideRow, entries: Sequence[Entry]) -> None:
        """A name and an exercise are what we wrote, unless the teacher meant something by them."""
        ours = (name for entry in entries for name in self._new.exercises[entry.student])
        is_absent = all(entry.status is CopyStatus.MISSING for entry in entries)
        is_a_column = any(any(addressing.called(row.exercise, entry)) for entry in entries)
        is_harmless = not entries or (is_absent and is_a_column)
        if fold(row.exercise) not in map(fold, ours) and (
            reads_as_a_mark(row.exercise) or not is_harmless
        ):
            raise row.error("exercise_alone", text=row.exercise)

    def _add(self, row: OverrideRow, entries: Sequence[Entry]) -> None:
        key = row.key
        is_old, remembered = key in self._first_release, self._old.overrides.get(key, [""])[0]
        if is_old and not remembered and _is_unread(entries):
            entries = [entry for entry in entries if not entry.assignment.name] or entries
        entry, marked = addressing.target(row, entries, remembered)
        name, maximum, automatic = WHOLE, marked.max_score, marked.earned
        if row.question and isinstance(marked, MarkedCopy):
            question = addressing.question(row, marked)
            name, maximum, automatic = question.name, question.max_score, question.score
            # On a question, `ok` settles its disputes, and the row stays once they are gone.
            was_disputed = marked.answer_id(question) in self._old.disputed.get(marked.student, ())
            is_known = row.version or key in self._old.overrides or was_disputed
            if row.value is Decision.CONFIRMED and not (question.differences or is_known):
                raise row.error("number", text=row.points)
        if key not in self._old.overrides:
            self._refuse_slips(row)
            if not name and (marked is entry or len(entry.kept.parts) == 1):
                _refuse_unclear_scale(row, hundredths(maximum), entry.out_of)
        points, adjustment = _points(row, maximum, automatic)

        seen = self._version_seen(row, marked)
        self._new.overrides[key] = [marked.place, seen]
        if row.exercise not in (named := self._new.exercises[marked.student]):
            named.append(row.exercise)  # Emptying the row's points will leave it there.
        is_outdated, sets_exercise = seen != marked.version, bool(row.grade_as)
        override = Override(points, adjustment, row.text, is_outdated, sets_exercise)
        if points is Decision.CONFIRMED:
            copies = [marked] if isinstance(marked, MarkedCopy) else entry.copies
            override = replace(override, allows=self._allowed_by(key, copies, name))
        self._placed.setdefault((marked.student, marked.place, name), []).append(row)
        if row.line:
            self._comments.append((marked, name, Said(row, override)))
            return
        if first := self._sayings[marked].get(name):
            may_add_up = adjustment and first.row.path == row.path
            if may_add_up or replace(first.override, outdated=is_outdated) != override:
                raise row.clash("twice", first.row)
        self._sayings[marked][name] = Said(row, override, is_old)

    def _allowed_by(self, key: str, copies: Sequence[MarkedCopy], name: str) -> frozenset[str]:
        """A new row was written while reading the previous reports."""
        shown = self._old.disputed.get(copies[0].student, [])
        seen = {*self._old.allowed.get(key, []), *_disputed(copies)}
        seen.update(shown if key not in self._old.overrides else ())
        about = (
            copy.answer_id(question)
            for copy in copies
            for question in copy.result.questions
            if name in (WHOLE, question.name)
        )
        if allowed := sorted(seen.intersection(about)):
            self._new.allowed[key] = allowed
        return frozenset(allowed)

    def _refuse_slips(self, row: OverrideRow) -> None:
        if read_amount(row.comment) or (not row.points and reads_as_a_mark(row.comment)):
            raise row.error("mark_in_comment", text=row.comment)
        # Saving the file in a spreadsheet turns `+1` into `1`.
        was_signed = isinstance(row.value, Amount) and not (row.adjustment or row.value.out_of)
        if was_signed and replace(row, points=f"+{row.points}").key in self._old.overrides:
            raise row.error("lost_sign", text=row.points)

    def _version_seen(self, row: OverrideRow, marked: Marked) -> str:
        """The version of the copy that the teacher had in mind."""
        if fold(row.version) == marked.version:
            return marked.version
        if row.key in self._old.overrides:
            return self._old.overrides[row.key][1]
        # A new row was written while reading the previous reports.
        shown = self._old.versions.get(marked.student)
        if not shown or row.grade_as:
            return marked.version
        if isinstance(marked, Entry):
            return joint_version(filter(None, (shown.get(c.place) for c in marked.copies)))
        return shown.get(marked.place) or shown.get("", marked.version)


def _refuse_what_has_no_effect(entry: Entry, sayings: Sayings) -> None:
    """Points that a total set by hand, or `abs`, would hide."""
    for copy in (copy for copy in entry.copies if copy in sayings):
        totals = filter(None, (sayings.get(layer, {}).get(WHOLE) for layer in (copy, entry)))
        for total in [total for total in totals if _is_final(total.override)]:
            for name, said in list(sayings[copy].items()):
                if said is total or not said.override.changes_points:
                    continue
                if said.is_inherited and not total.is_inherited:
                    del sayings[copy][name]
                elif not (said.is_of_first_release and total.is_of_first_release):
                    raise said.row.clash("hidden", total.row)


def _is_final(override: Override) -> bool:
    return isinstance(override.points, float) or override.points is Decision.ABSENT


def _refuse_unclear_scale(row: OverrideRow, maximum: float, out_of: float) -> None:
    """The teacher reads marks out of one number, and the copy's points are out of another."""
    for text in (row.points, row.adjustment) if maximum != out_of else ():
        amount = read_amount(text)
        if amount and not amount.out_of and 0 < abs(amount.points) <= out_of:
            raise row.error("scale", text=text, scale=f"{out_of:g}", maximum=f"{maximum:g}")


def _points(
    row: OverrideRow, maximum: float, automatic: float | None
) -> tuple[float | Decision | None, float | None]:
    """What the row sets, and what it adds."""
    value, shown = row.value, hundredths(maximum)

    def converted(amount: Amount) -> float:
        points = amount.points
        if amount.out_of and amount.out_of != shown:
            points = points / amount.out_of * maximum
        if abs(points) > max(shown, maximum):
            raise row.error("range", text=row.points or row.adjustment, maximum=f"{shown:g}")
        # 6.67 is all of a question worth a third of 20.
        return float(maximum) * (points / shown) if abs(points) == shown else points

    points = converted(value) if isinstance(value, Amount) else value
    if points is Decision.CONFIRMED and automatic is None:
        raise row.error("nothing_to_confirm", text=row.points)
    if row.change is None:
        return points, None
    base, adjustment = points if isinstance(points, float) else automatic, converted(row.change)
    if base is None or points is Decision.ABSENT:
        raise row.error("nothing_to_adjust")
    # Comments add up, and their sum stops at 0 or at the maximum.
    if row.question and not row.line and not 0 <= hundredths(base + adjustment) <= shown:
        raise row.error("question_range", points=f"{hundredths(base):g}", maximum=f"{shown:g}")
    return points, adjustment
