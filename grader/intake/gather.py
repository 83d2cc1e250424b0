"""From the PATHs of a command to an `Intake`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from grader.course import Course
from grader.intake.amendments import amend
from grader.intake.copies import Copy
from grader.intake.deadline import Deadline
from grader.intake.folders import Found
from grader.intake.paths import PathReader, existing, is_table, is_url
from grader.intake.recognise import Recogniser
from grader.intake.second_chance import with_second_chance
from grader.intake.versions import read_assignment
from grader.messages import GraderError, Message
from grader.records import Intake, Submission
from grader.text import words

_MOST_READINGS = 12  # Sentences about how the input was read.


def gather(
    paths: Sequence[str],
    course: Course,
    *,
    exercise: str | None = None,
    reading: str | None = None,
    roster: Path | None = None,
    deadline: Deadline | None = None,
    second_chance: Sequence[str] = (),
    settled: Mapping[tuple[int, str], str] | None = None,
    late: Sequence[tuple[str, str]] = (),
    owners: Mapping[str, str] | None = None,
) -> Intake:
    """`reading` is "copy" or "class", to force how folders are read.

    `settled` gives the exercise of some copies, by their attempt and origin. `late` has the
    paths that came afterwards, each with its pupil or "". `owners` gives a pupil by origin.
    """
    assignment = read_assignment(exercise, course) if exercise else None

    def reader(attempt: int, deadline: Deadline | None) -> PathReader:
        own = {origin: name for (n, origin), name in (settled or {}).items() if n == attempt}
        return PathReader(Recogniser(course, assignment, own), deadline)

    first, roster = _gather(
        paths, course, reader(1, deadline), reading, roster, late=late, owners=owners
    )
    if not second_chance:
        return first
    second, _ = _gather(second_chance, course, reader(2, None), reading, roster, is_second=True)
    return with_second_chance(first, second, has_roster=roster is not None)


def _gather(
    paths: Sequence[str],
    course: Course,
    reader: PathReader,
    reading: str | None,
    roster: Path | None,
    *,
    is_second: bool = False,
    late: Sequence[tuple[str, str]] = (),
    owners: Mapping[str, str] | None = None,
) -> tuple[Intake, Path | None]:
    """Also returns the class list, which may have been the only PATH."""
    deadline, assignment = reader.deadline, reader.recogniser.assignment
    urls = list(dict.fromkeys(filter(is_url, paths)))
    places = existing([path for path in paths if not is_url(path)])
    if roster is None and len(places) == 1 and is_table(places[0]) and not urls:
        roster = places.pop()
    class_list = None
    if roster:
        from grader.intake.matching import Extensions, assign, with_versions
        from grader.intake.roster import read_roster

        class_list = read_roster(roster)
        if not (places or urls or class_list.has_repositories):
            raise GraderError(Message("roster.no_repositories", path=roster))
        if deadline:
            reader.extensions = Extensions(class_list, deadline, course.names)
        if len(places) == 1:
            reading = reading or "class"
    elif not paths:
        places, reading = [_exercises_folder(course)], reading or "copy"

    found = [reader.place(path, reading, alone=len(places) == 1) for path in places]
    found += reader.urls(urls)
    copies = [copy for each in found for copy in each.copies]
    fetched = reader.listed(class_list) if class_list and not found else {}
    if not copies and not fetched:
        raise GraderError(Message("intake.no_copy", paths=", ".join(map(str, places))))
    if deadline and not reader.found_repository:
        raise GraderError(Message("git.no_repository"))
    # `exercises/` is ours, and a pupil who checks their work needs no list of what else is in it.
    ignored = [item for each in found for item in each.ignored] if paths else []
    ignored += dict.fromkeys(i for copy in (*copies, *fetched.values()) for i in copy.ignored)

    later = []
    for path, pupil in late:
        added = reader.place(existing([path])[0], "copy" if pupil else None, alone=True)
        if not added.copies:
            raise GraderError(Message("intake.no_copy", paths=Path(path).name))
        later += [(copy, pupil) for copy in added.copies]
        ignored += [*added.ignored, *(item for copy in added.copies for item in copy.ignored)]
    copies, chosen = amend(copies, later, owners or {}, ignored)

    readings, listed = _readings(found), 0
    if class_list:
        copies = assign(
            copies,
            ignored,
            class_list,
            fetched,
            course.names,
            chosen=chosen,
            is_second_chance=is_second,
        )
        if assignment and assignment.versions[1:] and not is_second:
            copies = with_versions(copies, class_list, assignment)
        ignored += class_list.ignored
        listed = len(class_list.pupils)
        readings.append(Message("roster.read", path=class_list.path.name, count=listed))
    elif len(found) == 1:
        copies.sort(key=lambda copy: _natural(copy.name))
    if deadline:
        readings.append(Message("git.deadline", deadline=deadline.show()))
    only = reader.recogniser.forced or (course.names[0] if len(course.names) == 1 else None)
    submissions = tuple(_named_apart(copies, listed))
    if not (assignment and assignment.exercises[1:]):
        submissions = _with_class_exercise(submissions, only)
    intake = Intake(
        reading=_joined(readings[-_MOST_READINGS:]),
        is_class=len(copies) > 1 or bool(class_list) or any(each.is_class for each in found),
        submissions=submissions,
        ignored=tuple(ignored),
        assignment=assignment,
    )
    return intake, roster


def _exercises_folder(course: Course) -> Path:
    folder = course.root / "exercises"
    if not folder.is_dir():
        raise GraderError(Message("intake.no_exercises_folder", path=folder))
    return folder


def _readings(found: list[Found]) -> list[Message]:
    if len(found) <= 1:
        return [each.reading for each in found]
    total = Message("intake.read_several", count=sum(len(each.copies) for each in found))
    return [*(each.reading for each in found if each.is_class), total]


def _joined(sentences: list[Message]) -> Message:
    return reduce(lambda first, then: Message("intake.both", first=first, then=then), sentences)


def _natural(name: str) -> list[str]:
    return [word.zfill(12) if word.isdigit() else word for word in words(name)]


def _named_apart(copies: list[Copy], listed: int) -> list[Submission]:
    """Namesakes get their id or their place in the input. The first `listed` keep their names."""
    counts = Counter(copy.name for copy in copies)
    taken: Counter[str] = Counter()
    submissions = []
    for index, copy in enumerate(copies):
        first, name = copy.submissions[0], copy.name
        if counts[name] > 1 and index >= listed:
            name = f"{name} ({first.platform_id or copy.origin})"
        while taken[name]:
            taken[name] += 1
            name = f"{name} ({taken[name]})"
        taken[name] += 1
        submissions += copy.renamed(name).submissions
    return submissions


def _with_class_exercise(
    submissions: Sequence[Submission], only: str | None
) -> tuple[Submission, ...]:
    """Files an empty or unreadable copy under the exercise that all the others answer."""
    found = {s.exercise for s in submissions if not s.is_settled} - {None}
    exercise = only or (found.pop() if len(found) == 1 else None)
    rows = Counter(submission.student for submission in submissions)
    return tuple(
        replace(s, exercise=exercise) if s.exercise is None and rows[s.student] == 1 else s
        for s in submissions
    )
