"""Measuring and removing a scratch folder, whatever a copy has left in it."""

import contextlib
import os
import shutil
import stat
from itertools import count
from pathlib import Path

DISK_LIMIT = 64 * 1024 * 1024  # What one worker may add to its folder.
_LEAST_SIZE = 16 * 1024  # Even an empty file takes room, and time to count.


def disk_is_full(folder: Path) -> bool:
    """Whether a worker could run out of room there without passing its own limit."""
    return shutil.disk_usage(folder).free < DISK_LIMIT


def room_taken(top: Path, most: float) -> int:
    """In bytes. It stops counting past `most`, and what is being removed may be missed."""
    total, pending = 0, [str(top)]
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    info = os.lstat(entry)  # On Windows, a listing has an open file's old size.
                    total += max(info.st_size, _LEAST_SIZE)
                    if stat.S_ISDIR(info.st_mode):
                        pending.append(entry.path)
                if total > most:
                    return total
    return total


def room_held_open(pid: int) -> int:
    """The bytes of a process's files that have no name, such as temporary ones. Linux only."""
    sizes = {}
    with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
        for descriptor in descriptors:
            with contextlib.suppress(OSError):
                if (info := descriptor.stat()).st_nlink == 0:
                    sizes[info.st_ino] = info.st_size
    return sum(sizes.values())


def remove_folder(top: Path) -> None:
    """`shutil.rmtree` recurses and stops at a locked folder, so subfolders are moved up instead."""
    pending = [top]
    names = (top / f"{os.urandom(4).hex()}{number}" for number in count())
    emptied = []
    with contextlib.suppress(OSError):
        while pending:
            emptied.append(folder := pending.pop())
            with os.scandir(folder) as entries:
                children = [(e.path, e.is_dir(follow_symlinks=False)) for e in entries]
            for path, is_folder in children:
                if is_folder:
                    os.chmod(path, 0o700)
                    pending.append(Path(path).rename(next(names)))
                else:
                    os.unlink(path)
        for folder in reversed(emptied):
            folder.rmdir()
