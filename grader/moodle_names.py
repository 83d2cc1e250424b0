"""How Moodle names a download's folders, and how those names compare with its worksheet's."""

import re

from grader.text import squash, words

# The number is a participant's, or the group's for a team. The default group has none.
FOLDER = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?P<end>_?)(?P<file>.*)"
)
ANONYMOUS = "Participant"
# What Moodle drops from a file's name, and what then remains of an escaped ampersand.
_DROPPED = re.compile(r"""amp;|[&<>"`|':\\/]""")


def name_in(folder: str) -> str:
    match = FOLDER.fullmatch(folder)
    return match["name"] if match else ""


def group_key(name: str) -> str:
    return squash(_DROPPED.sub("", name))


def may_be_same_person(one: str, other: str) -> bool:
    """Sites differ in the order of names, and in which of them they show."""
    if ANONYMOUS in (one, other):
        return True
    first, second = (set(words(_DROPPED.sub("", name))) for name in (one, other))
    return bool(first and second) and (first <= second or second <= first)
