"""Copies that came later, and the teacher's word on whose a copy is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.intake.copies import Copy
from grader.messages import GraderError, Message
from grader.records import Ignored
from grader.text import sorted_words


def amend(
    copies: Sequence[Copy],
    late: Sequence[tuple[Copy, str]],
    owners: Mapping[str, str],
    ignored: list[Ignored],
) -> tuple[list[Copy], dict[Copy, str]]:
    """The copies that count, and the pupil of each one that the teacher has placed."""
    kept: list[Copy] = []
    chosen: dict[Copy, str] = {}
    arrivals = [*((copy, None) for copy in copies), *late]
    for copy, given in arrivals:
        pupil = next((owners[s.origin] for s in copy.submissions if s.origin in owners), None)
        if pupil == "":
            ignored.append(Ignored(copy.origin, Message("roster.set_aside")))
            continue
        pupil = pupil or given
        earlier = None
        if pupil:
            earlier = next((c for c in kept if pupil in (chosen.get(c), *_names(c))), None)
            copy = copy.renamed(earlier.name if earlier else pupil)
        elif given is not None:
            earlier = _same_author(kept, copy)
        if earlier:
            pupil = pupil or chosen.get(earlier)
            kept[kept.index(earlier)] = copy = superseded(earlier, copy, ignored)
        else:
            kept.append(copy)
        if pupil:
            chosen[copy] = pupil
    return kept, chosen


def superseded(earlier: Copy, later: Copy, ignored: list[Ignored]) -> Copy:
    """The later copy, with the pupil's account and their answers to other exercises."""
    first, answers = earlier.submissions[0], {s.exercise: s for s in later.submissions}
    staying = [s for s in earlier.submissions if s.exercise and s.exercise not in answers]
    ignored += (
        Ignored(s.origin, Message("roster.superseded", file=later.origin))
        for s in earlier.submissions
        if s not in staying and s.origin and s.source != answers.get(s.exercise, first).source
    )
    account = {name: getattr(first, name) for name in ("platform", "platform_id", "moodle_folder")}
    own = [s if s.platform_id else replace(s, **account) for s in later.submissions]
    return replace(later, submissions=own + staying, answered=later.answered | earlier.answered)


def _names(copy: Copy) -> tuple[str, str]:
    """As the reports may show it: namesakes get their id or their place."""
    return copy.name, f"{copy.name} ({copy.submissions[0].platform_id or copy.origin})"


def _same_author(copies: Sequence[Copy], late: Copy) -> Copy | None:
    """A name alone never lets one copy replace another: two pupils may both hand in `tp.py`."""
    name, number = sorted_words(late.name), late.submissions[0].platform_id
    twins = [copy for copy in copies if sorted_words(copy.name) == name]
    for twin in twins:
        if number and twin.submissions[0].platform_id == number:
            return twin
        if [s.source for s in twin.submissions] == [s.source for s in late.submissions]:
            return twin
    if any(not (number and twin.submissions[0].platform_id) for twin in twins):
        raise GraderError(Message("roster.late_twin", name=late.name))
    return None
