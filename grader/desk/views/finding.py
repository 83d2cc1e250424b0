"""What a request is about: the desk, an assignment, its marks."""

from contextlib import suppress
from typing import NamedTuple

from flask import abort, current_app

from grader.desk.shelf import Folder, key_of
from grader.desk.state import Desk
from grader.gradebook.entry import Entry
from grader.messages import GraderError, Message, explain
from grader.store.request import Request
from grader.store.snapshot import Snapshot


def desk() -> Desk:
    found: Desk = current_app.config["DESK"]
    return found


def folder_of(key: str) -> Folder:
    return desk().folder(key) or abort(404)


def marks_of(key: str) -> tuple[Folder, Snapshot]:
    folder = folder_of(key)
    if not folder.is_graded:
        raise GraderError(Message("desk.not_graded"))
    return folder, desk().ledger(folder).read()


class Opened(NamedTuple):
    folder: Folder
    now: Snapshot | None
    problem: Message | None = None


def opened(folder: Folder) -> Opened:
    """One folder's fault must not hide the others."""
    if not folder.is_graded:
        return Opened(folder, None, Message("desk.not_graded"))
    try:
        return Opened(folder, desk().ledger(folder).read())
    except (GraderError, OSError) as error:
        return Opened(folder, None, explain(error))


def entry_key(entry: Entry) -> str:
    return key_of(entry.student, entry.assignment.name)


def entry_places(now: Snapshot) -> dict[str, int]:
    return {entry_key(entry): index for index, entry in enumerate(now.book.entries)}


def saved_request(folder: Folder) -> Request | None:
    with suppress(GraderError):
        if folder.is_graded and (found := desk().ledger(folder).saved()[1].request):
            return found.read_from(folder.path)
    return None


def request_of(folder: Folder) -> Request:
    if (found := saved_request(folder)) is None:
        raise GraderError(Message("desk.not_graded"))
    return found
