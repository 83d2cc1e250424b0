"""Reads each PATH as what it is: a file, a folder, a clone or a URL.

What deals with git is imported on first use, since most classes have no repository.
"""

import glob
import os
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grader.intake import filenames
from grader.intake.copies import Copy, read_copy
from grader.intake.deadline import Deadline
from grader.intake.folders import Found, blank_for, one_copy, read_folder
from grader.intake.platforms import Group
from grader.intake.recognise import Recogniser
from grader.intake.tree import Node, from_path
from grader.messages import GraderError, Message
from grader.records import Ignored, Submission

if TYPE_CHECKING:
    from grader.intake.matching import Extensions
    from grader.intake.repositories import Repositories
    from grader.intake.roster import Pupil, Roster

_URL = re.compile(r"[a-z][a-z+]+://|[\w.-]+@[\w.-]+:", re.IGNORECASE)


def is_url(text: str) -> bool:
    return _URL.match(text) is not None


def is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".ods", ".xls")


def existing(paths: list[str]) -> list[Path]:
    """Each file or folder that the PATHs name, once."""
    found: dict[str, Path] = {}
    for text in paths:
        matches = [text] if os.path.exists(text) else []
        if not matches and "*" in text:  # The shells of Windows leave `*.py` to the program.
            matches = sorted(glob.glob(text))
        if not matches:
            raise GraderError(Message("intake.not_found", path=text))
        for match in matches:
            found.setdefault(os.path.abspath(match), Path(match))
    return list(found.values())


@dataclass
class PathReader:
    recogniser: Recogniser
    deadline: Deadline | None
    extensions: "Extensions | None" = None
    found_repository: bool = False

    @cached_property
    def repositories(self) -> "Repositories":
        from grader.intake.repositories import Repositories

        self.found_repository = True
        return Repositories(self.recogniser, self.deadline, self._extension)

    def _extension(self, blank: Submission) -> Deadline | None:
        return self.extensions.of_copy(blank) if self.extensions else None

    def place(self, path: Path, reading: str | None, *, alone: bool) -> Found:
        node = from_path(path)
        if node.is_folder:
            if not alone:  # Two folders may hold the same names.
                node = _under(node, path.as_posix())
            if self._needs_history(node, reading):
                reading = "copy"
            return read_folder(node, self.recogniser, reading, self._copies, alone=alone)
        what = Message("intake.the_file", path=node.origin)
        if not alone and (node.name in self.recogniser.declared_files or is_table(path)):
            return Found(what, [], [Ignored(node.origin, Message("intake.not_python"))])
        is_archive = filenames.is_other_archive(node)
        if is_archive and alone and reading != "copy":
            cause = Message("intake.extract_first")
            raise GraderError(Message("intake.about", file=node.origin, cause=cause))
        copy = read_copy(blank_for(node), [node], self.recogniser, bare=not is_archive)
        return one_copy(what, self._undated(copy))

    def urls(self, urls: list[str]) -> list[Found]:
        if not urls:
            return []
        from grader.intake.git import without_secrets

        shown = {url: without_secrets(url).rstrip("/").removesuffix(".git") for url in urls}
        names = {
            url: re.split(r"[/:\\]", text.rstrip("/"))[-1] or text for url, text in shown.items()
        }
        longer = {url: self._extension(Submission(name, None)) for url, name in names.items()}
        return [
            one_copy(Message("intake.the_repository", path=shown[url]), copy.renamed(names[url]))
            for url, copy in self.repositories.fetch(longer).items()
        ]

    def listed(self, roster: "Roster") -> dict["Pupil", Copy]:
        """The repositories of a class list. Partners give the same one, which is fetched once."""
        addresses = {
            pupil: text if is_url(text) else str(roster.path.parent.absolute() / text)
            for pupil in roster.pupils
            if (text := pupil.repository)
        }
        authors: dict[str, list[Pupil]] = {}
        for pupil, url in addresses.items():
            authors.setdefault(url, []).append(pupil)
        longer = self.extensions
        copies = self.repositories.fetch(
            {u: longer.of(own) if longer else None for u, own in authors.items()}
        )
        return {pupil: copies[url] for pupil, url in addresses.items()}

    def _needs_history(self, folder: Node, reading: str | None) -> bool:
        """Is it one repository, to be read through git whatever its files are named?"""
        git_folder = _git_folder(folder)
        if git_folder is None:
            return False
        if git_folder == folder.path:  # A bare repository has no files to go by.
            return True
        if self.deadline is None or reading:
            return False
        # The teacher may keep the pupils' clones in a repository of their own.
        return not any(map(_git_folder, filenames.visible_children(folder)))

    def _copies(self, groups: list[Group]) -> list[Copy]:
        clones = {
            index: (blank, nodes[0], folder)
            for index, (blank, nodes) in enumerate(groups)
            if len(nodes) == 1 and (folder := _git_folder(nodes[0]))
        }
        cloned = self.repositories.read_clones(list(clones.values())) if clones else []
        read = dict(zip(clones, cloned, strict=True))
        return [
            read.get(index) or self._undated(read_copy(blank, nodes, self.recogniser))
            for index, (blank, nodes) in enumerate(groups)
        ]

    def _undated(self, copy: Copy) -> Copy:
        return copy.flagged(Message("git.undated")) if self.deadline and copy.answered else copy


def _under(folder: Node, origin: str) -> Node:
    """The same tree, with origins that begin with this one."""

    def listing() -> list[Node]:
        return [_under(child, f"{origin}/{child.name}") for child in folder.children()]

    return replace(folder, origin=origin, listing=listing if folder.is_folder else None)


def _git_folder(node: Node) -> Path | None:
    """A clone's `.git` folder, or a bare repository, unless it leads somewhere else."""
    if node.path is None:
        return None
    for folder in (node.path / ".git", node.path):
        parts = (folder / "HEAD", folder / "objects", folder / "refs")
        if all(map(os.path.exists, parts)):
            pointers = (folder / "commondir", folder / "objects" / "info" / "alternates")
            links = map(os.path.islink, parts if folder == node.path else (folder, *parts))
            return None if any(links) or any(map(os.path.lexists, pointers)) else folder
    return None
