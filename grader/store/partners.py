"""A change to a shared copy reaches all its authors, unless they have a row of their own."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.gradebook.book import Gradebook
from grader.gradebook.entry import Entry
from grader.gradebook.marks import Decision, Marked, MarkedCopy, Override
from grader.store.override_row import OverrideRow


@dataclass(frozen=True)
class Said:
    """An override, and the row that it comes from."""

    row: OverrideRow
    override: Override
    # It goes on meaning what it meant when the teacher saw it applied.
    is_of_first_release: bool = False
    is_inherited: bool = False


Sayings = dict[Marked, dict[str, Said]]  # By question, or WHOLE.


def share(book: Gradebook, sayings: Sayings) -> None:
    for team in _teams(book):
        own = [(member, *item) for member in team for item in sayings.get(member, {}).items()]
        for author, name, said in own:
            if said.override.points is Decision.ABSENT or said.is_of_first_release:
                continue
            is_a_total = not name and said.override.points is not None
            for partner in team:
                # A total doesn't answer a doubt that only the partner is under.
                if partner is not author and not (
                    is_a_total and _doubts(partner) - _doubts(author)
                ):
                    theirs = sayings.setdefault(partner, {})
                    theirs[name] = _merged(theirs.get(name), replace(said, is_inherited=True))


def _teams(book: Gradebook) -> list[list[Marked]]:
    teams: dict[object, list[Marked]] = defaultdict(list)
    for layer in (layer for entry in book.entries for layer in entry.layers):
        work = tuple((copy.result.submission.origin, copy.source) for copy in _copies(layer))
        if any(origin for origin, _ in work):
            teams[layer.place, work].append(layer)
    return [team for team in teams.values() if len(team) > 1]


def _merged(present: Said | None, inherited: Said) -> Said:
    if present is None:
        return inherited
    numbers, offered = _numbers(present.override), _numbers(inherited.override)
    if numbers and offered and numbers != offered and present.is_inherited:
        raise inherited.row.clash("partners", present.row)
    if numbers:
        return present
    chosen = inherited if offered else present
    comment = present.override.comment or inherited.override.comment
    return replace(chosen, override=replace(chosen.override, comment=comment))


def _numbers(override: Override) -> tuple[object, ...]:
    numbers = override.points, override.adjustment
    return () if numbers == (None, None) else numbers


def _copies(marked: Marked) -> Sequence[MarkedCopy]:
    if isinstance(marked, Entry):
        return marked.copies
    assert isinstance(marked, MarkedCopy)
    return [marked]


def _doubts(marked: Marked) -> set[str]:
    return {reason.key for copy in _copies(marked) for reason in copy.result.review}
