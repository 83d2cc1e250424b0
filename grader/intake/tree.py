"""Folders and zips as one tree, read on demand. Nothing is extracted and no link is followed."""

import io
import os
import stat
import struct
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from grader.intake import limits
from grader.messages import GraderError, Message
from grader.text import decode

if TYPE_CHECKING:
    import zipfile

LINK = Message("intake.link")
_JUNCTION = 0xA0000003  # Windows' other kind of link, which `S_ISLNK` doesn't see.
_LONGEST_NAME = 255
_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800  # Flags of an entry.
_ZIP_UNICODE_PATH = 0x7075  # An extra field: version, checksum of the plain name, UTF-8 name.
_ZIP_METHODS = (0, 8)  # Stored, deflated: zipfile can't bound what bzip2 or LZMA expand to.


@dataclass(frozen=True, slots=True)
class Node:
    """A file if it can `load`, a folder if it has a `listing`; else `problem` says what it is."""

    name: str
    origin: str
    size: int = 0
    load: Callable[[int], bytes] | None = None  # Takes the most bytes to read.
    listing: Callable[[], list["Node"]] | None = None
    problem: Message | None = None
    path: Path | None = None  # For a folder on the disk.

    @property
    def is_zip(self) -> bool:
        return self.load is not None and self.name.lower().endswith(".zip")

    @property
    def is_folder(self) -> bool:
        return self.listing is not None or self.is_zip

    def read(self, limit: int) -> bytes:
        if self.load is None:
            raise GraderError(self.problem or Message("intake.not_a_file"))
        try:
            if self.size <= limit and len(data := self.load(limit + 1)) <= limit:
                return data
        except OSError as error:
            raise _unreadable(error) from None
        raise GraderError(Message("intake.file_too_big", limit=limit // limits.MB))

    def children(self) -> list["Node"]:
        try:
            nodes = self.listing() if self.listing else self._unzipped()
        except OSError as error:
            raise _unreadable(error) from None
        return sorted(nodes, key=lambda node: node.name)

    def _unzipped(self) -> list["Node"]:
        data = self.read(limits.ZIP_BYTES)
        # Counted first, since opening a zip builds an object for each entry.
        if data.count(b"PK\1\2") > limits.ZIP_ENTRIES:
            raise GraderError(Message("intake.too_many_files", limit=limits.ZIP_ENTRIES))
        return _zip_listing(io.BytesIO(data), self.origin)


def from_path(path: Path) -> Node:
    """What the teacher named. It may be a link, and a zip of any size."""
    name = _clean(Path(os.path.abspath(path)).name)
    if path.is_dir():
        return Node(name, name, listing=partial(_disk_listing, path, ""), path=path)
    origin = _clean(path.as_posix(), longest=None)
    if not path.is_file():
        return Node(name, origin, problem=Message("intake.not_a_file"))
    node = Node(name, origin, path.stat().st_size, partial(_read_file, path))
    return replace(node, listing=partial(_zip_listing, path, "")) if node.is_zip else node


def nest(entries: Iterable[tuple[list[str], Node]], origin: str) -> list[Node]:
    """The top level of a flat list of paths, each with its node. Repeated names are numbered."""
    nodes = []
    seen: Counter[str] = Counter()
    folders: dict[str, list[tuple[list[str], Node]]] = {}
    for parts, node in entries:
        name = _clean(parts[0])
        if len(parts) > 1:
            folders.setdefault(name, []).append((parts[1:], node))
        elif name:
            seen[name] += 1
            shown = f"{name} [{seen[name]}]" if seen[name] > 1 else name
            nodes.append(replace(node, name=name, origin=_join(origin, shown)))
    for name, inside in folders.items():
        place = _join(origin, name)
        nodes.append(Node(name, place, listing=partial(nest, inside, place)))
    return nodes


def _join(origin: str, name: str) -> str:
    return f"{origin}/{name}" if origin else name


def _clean(name: str, longest: int | None = _LONGEST_NAME) -> str:
    if name.isascii():
        return name[:longest]
    # Under a locale that isn't the disk's, Python hands us the name's bytes in disguise.
    raw = name.encode("utf-8", "surrogateescape" if os.name == "posix" else "replace")
    return unicodedata.normalize("NFC", decode(raw) or ascii(name))[:longest]


def _unreadable(error: OSError) -> GraderError:
    return GraderError(Message("intake.unreadable", cause=error.strerror or type(error).__name__))


def _read_file(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        return file.read(min(most, os.fstat(file.fileno()).st_size + 1))


def _disk_listing(folder: Path, origin: str) -> list[Node]:
    with os.scandir(folder) as entries:
        return [_disk_node(folder / entry.name, origin) for entry in entries]


def _disk_node(path: Path, parent: str) -> Node:
    name = _clean(path.name)
    origin = _join(parent, name)
    try:
        info = path.lstat()
    except OSError as error:
        return Node(name, origin, problem=_unreadable(error).message)
    if stat.S_ISLNK(info.st_mode) or getattr(info, "st_reparse_tag", 0) == _JUNCTION:
        return Node(name, origin, problem=LINK)
    if stat.S_ISDIR(info.st_mode):
        return Node(name, origin, listing=partial(_disk_listing, path, origin), path=path)
    if stat.S_ISREG(info.st_mode):
        return Node(name, origin, info.st_size, partial(_read_file, path))
    return Node(name, origin, problem=Message("intake.not_a_file"))


def _zip_listing(file: Path | io.BytesIO, origin: str) -> list[Node]:
    import zipfile

    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError):
        raise GraderError(Message("intake.zip_damaged")) from None
    return nest((_zip_entry(archive, info) for info in archive.infolist()), origin)


def _zip_entry(archive: "zipfile.ZipFile", info: "zipfile.ZipInfo") -> tuple[list[str], Node]:
    *folders, last = _zip_name(info).partition("\0")[0].replace("\\", "/").split("/")
    parts = [part for part in folders if part not in ("", ".", "..")] + [last]
    problem = None
    if ".." in (*folders, last):
        problem = Message("intake.zip_escape")
    elif stat.S_ISLNK(info.external_attr >> 16):
        problem = LINK
    elif info.flag_bits & _ZIP_ENCRYPTED:
        problem = Message("intake.zip_password")
    elif info.compress_type not in _ZIP_METHODS:
        problem = Message("intake.zip_method")
    load = None if problem else partial(_read_member, archive, info)
    return parts, Node("", "", info.file_size, load, problem=problem)


def _zip_name(info: "zipfile.ZipInfo") -> str:
    """Not `info.filename`, which heeds the Unicode path field only from Python 3.12 on."""
    from zlib import crc32

    name, extra = info.orig_filename, info.extra
    if info.flag_bits & _ZIP_UTF8:
        return name
    raw = name.encode("cp437")
    while len(extra) >= 4:
        kind, size = struct.unpack("<HH", extra[:4])
        if (
            kind == _ZIP_UNICODE_PATH
            and size > 5
            and extra[4:9] == struct.pack("<BL", 1, crc32(raw))
        ):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    # Unmarked names are UTF-8 from macOS, and code page 850 from a French Windows.
    return name if name.isascii() else decode(raw, legacy="cp850") or name


def _read_member(archive: "zipfile.ZipFile", info: "zipfile.ZipInfo", most: int) -> bytes:
    try:
        with archive.open(info) as file:
            return file.read(min(most, info.file_size + 1))
    except Exception:  # A damaged entry raises errors of zipfile, zlib, struct or the codecs.
        raise GraderError(Message("intake.zip_damaged")) from None
