"""What the desk has added to a folder's copies, which grading into it again must not drop."""

import json
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from grader.messages import Message
from grader.store import RUN
from grader.store.request import COPIES, Request


def with_additions(request: Request, out: Path, tell: Callable[[Message], None]) -> Request:
    """Late copies and choices of pupil; second chances and a class list that were dropped."""
    last = _last_request(out)

    def was_dropped(path: str) -> bool:
        return Path(path).is_relative_to(out.resolve() / COPIES)

    given = {*map(os.path.realpath, request.second_chance)}
    second = [path for path in last.second_chance if was_dropped(path) and path not in given]
    lists = [last.roster] if last.roster and was_dropped(last.roster) and not request.roster else []
    files = [*(path for path, _ in last.late), *second, *lists]
    if not (names := [*(Path(path).name for path in files), *last.owners]):
        return request
    tell(Message("outputs.additions_kept", names=", ".join(names)))
    return replace(
        request,
        roster=next(iter(lists), request.roster),
        second_chance=(*request.second_chance, *second),
        late=last.late,
        owners=last.owners,
    )


def _last_request(out: Path) -> Request:
    """From the saved run's first line alone, since no judge has started yet."""
    try:
        with (out / RUN).open("rb") as file:
            stored = json.loads(file.readline() + b"]}")["settings"]["request"]
        return Request(**stored).read_from(out)
    except (OSError, ValueError, KeyError, TypeError):
        return Request()
