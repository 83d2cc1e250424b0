"""Gives each copy to its pupils in the class list, only where that is certain."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

from grader.intake.amendments import superseded
from grader.intake.copies import Copy
from grader.intake.deadline import Deadline
from grader.intake.lateness import extensions
from grader.intake.names import NameIndex
from grader.intake.roster import Pupil, Roster
from grader.intake.versions import as_given, version_named
from grader.messages import GraderError, Message
from grader.records import Assignment, Ignored, Submission
from grader.text import squash

_LARGEST_TEAM = 6
_MOST_SUSPECTS = 6  # Named in a message.


def assign(
    copies: list[Copy],
    ignored: list[Ignored],
    roster: Roster,
    fetched: dict[Pupil, Copy],
    exercises: list[str],
    *,
    chosen: Mapping[Copy, str],
    is_second_chance: bool = False,
) -> list[Copy]:
    """A copy for each pupil in the list's order, then the copies that found no pupil."""
    index = NameIndex(roster.pupils, exercises, knows_copies=not is_second_chance)
    owned = {pupil: [fetched[pupil]] if pupil in fetched else [] for pupil in roster.pupils}
    suspects: dict[Copy, list[Pupil]] = {}
    by_name = {name: pupil for pupil, name in _distinct_names(roster).items()}
    told = {copy: by_name[chosen[copy]] for copy in copies if chosen.get(copy) in by_name}
    for copy in (copy for copy in copies if copy not in told):
        certain, suspects[copy] = index.owners(copy.submissions[0])
        for pupil in certain:
            owned[pupil].append(copy)
    merged = set(told)
    for copy, pupil in told.items():  # The teacher's choice counts over the pupil's other copies.
        merged.update(owned[pupil])
        for earlier in owned[pupil]:
            copy = superseded(earlier, copy, ignored)
        owned[pupil] = [copy]
    doubted = {pupil for pupils in suspects.values() for pupil in pupils}
    for pupil, theirs in owned.items():
        if _overlap(theirs):
            for copy in theirs:
                suspects[copy] = [*suspects[copy], pupil]
            owned[pupil] = []
            doubted.add(pupil)
    placed = merged.union(*owned.values())
    handed_in = {pupil: list(theirs) for pupil, theirs in owned.items()}
    partners: dict[Pupil, list[Pupil]] = {}
    for team in _teams(roster, index):
        doubted.update(_share(team, owned))
        for pupil in team:
            partners.setdefault(pupil, []).extend(other for other in team if other != pupil)

    names = _distinct_names(roster)
    holders = Counter(copy for theirs in owned.values() for copy in theirs)
    # A photo is no pupil by itself, but one named after a pupil means that they handed in.
    unread = {p: i.origin for i in ignored for p in index.named(PurePath(i.origin).stem)[0]}
    result = []
    for pupil, theirs in owned.items():
        submissions = [
            _as_partner(submission, pupil, index) if holders[copy] > 1 else submission
            for copy in theirs
            for submission in copy.submissions
        ]
        declared = tuple(dict.fromkeys(names[other] for other in partners.get(pupil, ())))
        submissions = [replace(submission, partners=declared) for submission in submissions]
        answered = {name for copy in theirs for name in copy.answered}
        mine = Copy(submissions or [Submission("", None)], answered=answered).renamed(names[pupil])
        if not theirs and pupil in unread:
            mine = mine.flagged(Message("roster.unread_file", file=unread[pupil]))
        if is_second_chance and theirs != handed_in[pupil]:
            mine = mine.flagged(Message("roster.partners_second_chance"))
        if pupil in doubted:
            mine = mine.flagged(Message("roster.may_have_a_copy"))
        result.append(mine)
    for copy in copies:
        if copy not in placed:
            possible = ", ".join(names[pupil] for pupil in suspects[copy][:_MOST_SUSPECTS])
            key = "roster.uncertain" if possible else "roster.stranger"
            result.append(copy.flagged(Message(key, names=possible)))
    return result


def with_versions(copies: list[Copy], roster: Roster, assignment: Assignment) -> list[Copy]:
    """Applies the list's column of versions to what `assign` returned."""
    copies = list(copies)
    for index, pupil in enumerate(roster.pupils):
        if pupil.version:
            if (version := version_named(pupil.version, assignment)) is None:
                where = {"path": roster.path, "row": pupil.row, "text": pupil.version}
                raise GraderError(Message("roster.unknown_version", **where, known=assignment.name))
            copy, parts = copies[index], set(assignment.exercises)
            given = [as_given(s, version, copy.answered & parts) for s in copy.submissions]
            copies[index] = replace(copy, submissions=given)
    return copies


class Extensions:
    """Partners hand in together, so they have the longest of their extensions."""

    def __init__(self, roster: Roster, deadline: Deadline, exercises: list[str]) -> None:
        self._index = NameIndex(roster.pupils, exercises)
        self._own = extensions(roster, deadline)
        self._partners = {pupil: team for team in _teams(roster, self._index) for pupil in team}

    def of(self, pupils: list[Pupil]) -> Deadline | None:
        team = (partner for pupil in pupils for partner in self._partners.get(pupil, [pupil]))
        return max(filter(None, map(self._own.get, team)), key=lambda d: d.moment, default=None)

    def of_copy(self, blank: Submission) -> Deadline | None:
        return self.of(self._index.owners(blank)[0]) if self._own else None


def _distinct_names(roster: Roster) -> dict[Pupil, str]:
    """Namesakes are told apart by their id if the list has one, else by their order."""
    counts = Counter(pupil.name for pupil in roster.pupils)
    seen: Counter[str] = Counter()
    names = {}
    for pupil in roster.pupils:
        seen[pupil.name] += 1
        mark = pupil.login or seen[pupil.name]
        names[pupil] = pupil.name if counts[pupil.name] == 1 else f"{pupil.name} ({mark})"
    return names


def _overlap(copies: list[Copy]) -> bool:
    """A pupil may hand in each exercise separately, but not the same one twice."""
    exercises = [submission.exercise for copy in copies for submission in copy.submissions]
    return len(copies) > 1 and (None in exercises or len(set(exercises)) < len(exercises))


def _teams(roster: Roster, index: NameIndex) -> list[list[Pupil]]:
    """The pair column holds a label that partners share, or the partner's name."""
    by_label: dict[str, list[Pupil]] = {}
    for pupil in roster.pupils:
        if pupil.pair:
            by_label.setdefault(squash(pupil.pair), []).append(pupil)
    teams = []
    for members in by_label.values():
        partners, possible = index.named(members[0].pair)
        is_yes = squash(members[0].pair) in ("oui", "yes", "x")
        if is_yes or len(members) > _LARGEST_TEAM or (possible and len(members) == 1):
            first = members[0]
            raise GraderError(
                Message("roster.unclear_pair", path=roster.path, row=first.row, text=first.pair)
            )
        teams.append(list(dict.fromkeys(members + partners)))
    return teams


def _share(team: list[Pupil], owned: dict[Pupil, list[Copy]]) -> list[Pupil]:
    """Gives the team's work to those with no answer. Returns them if it has rival answers."""
    handed_in = list(dict.fromkeys(copy for pupil in team for copy in owned[pupil]))
    answers = [copy for copy in handed_in if copy.answered]
    without_answer = [pupil for pupil in team if not any(copy.answered for copy in owned[pupil])]
    if _overlap(answers or handed_in):
        return without_answer if answers else []
    owned.update(dict.fromkeys(without_answer, answers or handed_in))
    return []


def _as_partner(submission: Submission, pupil: Pupil, index: NameIndex) -> Submission:
    """A partner gets the work, but not the platform account that it came from."""
    submission = replace(submission, notes=(*submission.notes, Message("roster.shared")))
    account = replace(submission, origin="")
    if (submission.platform_id or submission.moodle_folder) and index.owners(account)[0] != [pupil]:
        return replace(submission, platform_id="", moodle_folder="")
    return submission
