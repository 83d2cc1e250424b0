"""Runs the user's own git on a pupil's repository, within limits.

Nothing is ever checked out, so no hook, filter or submodule runs and no link is made. What git
prints on failure is never kept: it can hold a token.
"""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event

from grader.intake import limits
from grader.intake.tree import LINK, Node, nest
from grader.messages import GraderError, Message
from grader.processes import kill_with_descendants
from grader.text import decode

# Set when we run inside a hook, these would turn git to the teacher's own repository.
_LOCATION = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|.*OBJECT_DIRECTOR.*)")
_LISTING_BYTES = 20 * limits.MB
_LINK_MODE = "120000"
_GIT = "git.exe" if os.name == "nt" else "git"


@dataclass(frozen=True)
class Commit:
    id: str
    timestamp: int


@dataclass(frozen=True)
class Repository:
    folder: Path  # The `.git` folder, or a bare repository.
    stop: Event  # Set when the run is interrupted.

    def fetch(self, url: str, *, may_ask: bool) -> bool:
        """Fills the folder, which is ours and empty. False if the server or git says no."""
        clone = ["clone", "--bare", "--quiet", "--no-local", "--no-tags", "--template="]
        command = [*clone, "--", url, str(self.folder)]
        # Git Credential Manager opens its window whatever GIT_TERMINAL_PROMPT says.
        quiet = {} if may_ask else {"GCM_INTERACTIVE": "never"}
        return self._git(command, _LISTING_BYTES, fetching=True, variables=quiet) is not None

    def history(self) -> list[Commit]:
        """The main line, the latest commit first."""
        walk = ("rev-list", "--first-parent", "--timestamp")
        lines = self._lines(*walk, "HEAD", "--")
        # HEAD may name `master` on a server to which the pupil pushed only `main`.
        if not lines and len(self._lines("rev-parse", "--branches")) == 1:
            lines = self._lines(*walk, "--branches", "--")
        if not lines:
            raise GraderError(Message("git.no_commit"))
        return [Commit(name, int(timestamp)) for timestamp, name in map(str.split, lines)]

    def has_other_work(self, commit: Commit) -> bool:
        """Does a branch hold commits that this one lacks?"""
        return bool(self._lines("rev-list", "-1", "--branches", "--remotes", f"^{commit.id}", "--"))

    def tree(self, commit: Commit, origin: str) -> Node:
        listing = self._read("ls-tree", "-r", "-l", "-z", commit.id, most=_LISTING_BYTES)
        entries = []
        for entry in listing.split(b"\0")[:-1]:
            details, path = entry.split(b"\t", 1)
            mode, kind, blob, size = details.decode("ascii").split()
            if mode == _LINK_MODE or kind != "blob":
                node = Node("", "", problem=LINK)
            elif not size.isdigit():
                node = Node("", "", problem=Message("git.damaged"))
            else:
                node = Node("", "", int(size), partial(self._blob, blob))
            entries.append(((decode(path) or ascii(path)).split("/"), node))
        return Node("", origin, listing=partial(nest, entries, origin))

    def _blob(self, blob: str, most: int) -> bytes:
        return self._read("cat-file", "blob", blob, most=most)

    def _read(self, *command: str, most: int) -> bytes:
        if (output := self._git(list(command), most)) is None:
            raise GraderError(Message("git.damaged"))
        return output

    def _lines(self, *command: str) -> list[str]:
        output = self._git(list(command), _LISTING_BYTES) or b""
        return output.decode("ascii", "replace").splitlines()

    def _git(
        self,
        command: list[str],
        most: int,
        *,
        fetching: bool = False,
        variables: dict[str, str] | None = None,
    ) -> bytes | None:
        """What the command printed, or None if it failed."""
        place = [] if fetching else [f"--git-dir={self.folder}"]
        settings = ["-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}"]
        give_up = time.monotonic() + limits.GIT_SECONDS
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                [find_git(), *settings, *place, *command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                env=_environment(fetching=fetching) | (variables or {}),
                start_new_session=True,  # So that ssh can't stop to ask on the terminal.
            )
            try:
                while True:
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(0.1)
                    too_big = fetching and _size(self.folder) > limits.REPOSITORY_BYTES
                    if too_big or os.fstat(output.fileno()).st_size > most:
                        size = limits.REPOSITORY_BYTES // limits.MB
                        raise GraderError(Message("git.too_big", limit=size))
                    if process.returncode is not None:
                        output.seek(0)
                        return None if process.returncode else output.read()
                    if self.stop.is_set() or time.monotonic() > give_up:
                        raise GraderError(Message("git.too_slow", seconds=limits.GIT_SECONDS))
            finally:
                if process.poll() is None:
                    kill_with_descendants(process.pid)
                    process.wait()


def _environment(*, fetching: bool) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _LOCATION.fullmatch(name)} | {
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_NO_REPLACE_OBJECTS": "1",
        # A clone's own settings could make even a read fetch, through a command of theirs.
        "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file" if fetching else "none",
        "GIT_NO_LAZY_FETCH": "1",
    }


def find_git() -> str:
    # Windows looks in the current folder first, where a pupil's `git.exe` could lie.
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    found = (shutil.which(os.path.join(folder, _GIT)) for folder in folders)
    if (program := next(filter(None, found), None)) is None:
        raise GraderError(Message("git.not_installed"))
    return program


def without_secrets(url: str) -> str:
    """The address without the user, password or query, any of which may be a token."""
    return re.sub(r"://.*@", "://", url, flags=re.DOTALL).split("?")[0] if "://" in url else url


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):  # git renames files as it goes.
                total += os.path.getsize(os.path.join(parent, name))
    return total
