"""What was graded, kept with the run so that it can be graded again with one more copy."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

COPIES = "copies"  # In a results folder: what was dropped at the desk.


@dataclass(frozen=True)
class Request:
    """The keywords of `grade` that choose the input."""

    paths: tuple[str, ...] = ()
    exercise: str | None = None
    reading: str | None = None
    roster: str | None = None
    before: str | None = None
    late_penalty: str | None = None
    second_chance: tuple[str, ...] = ()
    late: tuple[tuple[str, str], ...] = ()  # A path, and its pupil or "" to go by its name.
    owners: Mapping[str, str] = field(default_factory=dict)  # By origin; "" sets a copy aside.

    def saved_in(self, folder: Path) -> "Request":
        """A course moves, or goes on a USB key: its paths are kept from the results folder."""

        def relative(path: str) -> str:
            try:
                return Path(os.path.relpath(os.path.abspath(path), folder.resolve())).as_posix()
            except ValueError:  # Another drive.
                return os.path.abspath(path)

        return self._with_paths(relative)

    def read_from(self, folder: Path) -> "Request":
        return self._with_paths(lambda path: os.path.normpath(folder.resolve() / path))

    def _with_paths(self, change: Callable[[str], str]) -> "Request":
        return replace(
            self,
            paths=tuple(map(change, self.paths)),
            roster=self.roster and change(self.roster),
            second_chance=tuple(map(change, self.second_chance)),
            late=tuple((change(path), pupil) for path, pupil in self.late),
        )
