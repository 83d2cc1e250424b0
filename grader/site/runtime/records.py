"""All that a site holds of one exercise, besides its files."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from grader.course import Exercise
from grader.feedback.calls import read_calls
from grader.feedback.findings import callee
from grader.judge.recording import Recording
from grader.wire.frames import Exchange, link_in

SEED = "practice "
COURSE, RECORDS = "/course", "records.pickle"


class Form(Enum):
    """How the `solution` module of a site holds one of the real one's names."""

    IMPORT = 1
    ERROR = 2
    CALLABLE = 3
    VALUE = 4
    TEXT = 5  # Such as a query. It is the answer itself, so it stays behind a handle.


class Name(NamedTuple):
    name: str
    form: Form
    origin: tuple[str, ...] = ()  # What is imported, or the classes that an error derives from.


class Turn(NamedTuple):
    """What the solution said next, and the files as it left them if it changed any."""

    frame: str
    files: dict[str, bytes | None] | None = None


@dataclass
class Records:
    exercise: Exercise  # Without its solution, its mistakes and the teacher's notes.
    names: list[Name] = field(default_factory=list)
    turns: dict[bytes, Turn] = field(default_factory=dict)  # Of the `solution` fixture.
    replies: dict[bytes, str] = field(default_factory=dict)  # Of the reference, to a copy's calls.
    recordings: dict[str, Recording] = field(default_factory=dict)
    # By question: the name of each check, and that under which pytest collects it.
    checks: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    behaviours: dict[str, list[bytes]] = field(default_factory=dict)  # Of the known mistakes.
    proposals: dict[str, bytes] = field(default_factory=dict)
    passed_by_starters: set[tuple[str, str]] = field(default_factory=set)  # Question and test.
    # The methods on which no later reply depends, so that feedback can leave their calls out.
    observers: set[str] = field(default_factory=set)
    changing: set[str] = field(default_factory=set)
    restarting: set[str] = field(default_factory=set)
    under_chance: set[str] = field(default_factory=set)
    seeds_random: bool = False


def key_of(*parts: object) -> bytes:
    """A question can be looked up, and not read back."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=10).digest()


def keys_of(
    place: tuple[str, int], log: Sequence[Exchange], observers: Collection[str]
) -> Iterator[tuple[bytes, bytes | None]]:
    """Each request's key after what came before it in that check and input, then its key alone."""
    before, methods = key_of(*place), methods_in(log) if observers else {}
    for position, (request, _) in enumerate(log):
        yield key_of(before, request), None if link_in(request) else key_of(request)
        if methods.get(position) not in observers:
            before = key_of(before, request)


def methods_in(log: Sequence[Exchange]) -> dict[int, str]:
    return {call.position: callee(call) for call in read_calls(log) if call.operation == "method"}
