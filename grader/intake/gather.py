"""From the PATHs of a command to an `Intake`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from grader.course import Course
from grader.intake.copies import Copy
from grader.intake.deadline import Deadline
from grader.intake.folders import Found
from grader.intake.paths import PathReader, existing, is_table, is_url
from grader.intake.recognise import Recogniser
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
) -> Intake:
    """`reading` is "copy" or "class", to force how folders are read."""
    reader = PathReader(Recogniser(course, exercise), deadline)
    urls = list(dict.fromkeys(filter(is_url, paths)))
    places = existing([path for path in paths if not is_url(path)])
    if roster is None and len(places) == 1 and is_table(places[0]) and not urls:
        roster = places.pop()
    class_list = None
    if roster:
        from grader.intake.roster import read_roster

        class_list = read_roster(roster)
        if not (places or urls or class_list.has_repositories):
            raise GraderError(Message("roster.no_repositories", path=roster))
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

    readings, listed = _readings(found), 0
    if class_list:
        from grader.intake.matching import assign

        copies = assign(copies, ignored, class_list, fetched, course.names)
        ignored += class_list.ignored
        listed = len(class_list.pupils)
        readings.append(Message("roster.read", path=class_list.path.name, count=listed))
    elif len(found) == 1:
        copies.sort(key=lambda copy: _natural(copy.name))
    if deadline:
        readings.append(Message("git.deadline", deadline=deadline.show()))
    only = reader.recogniser.forced or (course.names[0] if len(course.names) == 1 else None)
    return Intake(
        reading=_joined(readings[-_MOST_READINGS:]),
        is_class=len(copies) > 1 or bool(class_list) or any(each.is_class for each in found),
        submissions=_with_class_exercise(_named_apart(copies, listed), only),
        ignored=tuple(ignored),
    )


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


def _with_class_exercise(submissions: list[Submission], only: str | None) -> tuple[Submission, ...]:
    """Files an empty or unreadable copy under the exercise that all the others answer."""
    found = {submission.exercise for submission in submissions} - {None}
    exercise = only or (found.pop() if len(found) == 1 else None)
    rows = Counter(submission.student for submission in submissions)
    return tuple(
        replace(s, exercise=exercise) if s.exercise is None and rows[s.student] == 1 else s
        for s in submissions
    )
