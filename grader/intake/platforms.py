"""The class downloads of Moodle, Canvas and Capytale: whose files are which."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from grader import moodle_names
from grader.intake import filenames, limits
from grader.intake.tree import Node
from grader.messages import GraderError, Message
from grader.records import Ignored, Submission
from grader.text import decode

# Whose copy it is, as a submission with no answer yet, and its files.
Group = tuple[Submission, list[Node]]

_CANVAS = re.compile(
    r"(?:(?P<name>[^_A-Z]+)_)?(?P<late>LATE_)?(?P<id>(?(name)[1-9]\d*|anon_[A-Za-z0-9]+))_"
    r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|text\.html|link\.html)"
)
_CAPYTALE = re.compile(r"\s*(?P<rank>\d{1,6}/\d{1,6})\s(?P<rest>.*)")


@dataclass
class Download:
    platform: str  # Or "class", for a plain folder of copies.
    copies: list[Group] = field(default_factory=list)
    others: list[Node] = field(default_factory=list)  # Added by hand: read as in any folder.
    ignored: list[Ignored] = field(default_factory=list)


class _Line(NamedTuple):
    """One pupil in Capytale's rapport.txt."""

    rank: str
    name: str
    failed: bool
    surname_first: bool


def recognise_download(children: list[Node]) -> Download | None:
    return _moodle(children) or _capytale(children) or _canvas(children)


def _moodle(children: list[Node]) -> Download | None:
    download = Download("moodle")
    pupils: dict[str, Group] = {}
    for node in children:
        if not (match := moodle_names.FOLDER.fullmatch(node.name)):
            download.others.append(node)
            continue
        name, number = match["name"], match["id"] or ""
        blank = Submission(
            f"{name} {number}" if name == moodle_names.ANONYMOUS else name,
            None,
            origin=node.origin,
            platform="moodle",
            platform_id=number,
            moodle_folder="_".join(filter(None, (name, number, "assignsubmission_file")))
            + match["end"],
            review=() if number else (Message("moodle.default_group"),),
        )
        nodes = pupils.setdefault(number or name, (blank, []))[1]
        nodes.append(replace(node, name=match["file"] or node.name))
    download.copies = list(pupils.values())
    return download if pupils else None


def _canvas(children: list[Node]) -> Download | None:
    matches = [(node, _CANVAS.fullmatch(node.name)) for node in children]
    files = [(node, match) for node, match in matches if match]
    others = [node for node, match in matches if not match]
    # `tp_2027_1_a.py` has the same shape, but only real ids are distinct and stay with one name.
    attachments = [match["attachment"] for _, match in files if match["attachment"]]
    owners = {(match["name"], match["id"]) for _, match in files}
    if (
        len(files) <= sum(filenames.is_code(node) or node.is_folder for node in others)
        or len(set(attachments)) < len(attachments)
        or len({number for _, number in owners}) < len(owners)
        or all(len(attachment) < 3 for attachment in attachments)
    ):
        return None
    pupils: dict[str, Group] = {}
    for node, match in files:
        blank = Submission(
            match["name"] or match["id"],
            None,
            origin=node.origin,
            platform="canvas",
            platform_id=match["id"],
            notes=(Message("intake.canvas_late"),) if match["late"] else (),
        )
        nodes = pupils.setdefault(match["id"], (blank, []))[1]
        nodes.append(replace(node, name=match["file"] or node.name))
    return Download("canvas", list(pupils.values()), others)


def _capytale(children: list[Node]) -> Download | None:
    lines = _capytale_report(children)
    if not lines:
        return None
    download = Download("capytale")
    files: dict[str, list[Node]] = {}
    # Depending on the kind of activity, a pupil has one file or a folder.
    for node in (n for n in children if filenames.is_code(n) or (n.is_folder and not n.is_zip)):
        files.setdefault(re.sub(r" ?(\(\d+\))$", r"\1", filenames.stem(node)), []).append(node)
    claimed: Counter[str] = Counter()
    lost = False
    # A failed export has no file as a rule, so it must not take a namesake's.
    for rank, name, failed, surname_first in sorted(lines, key=lambda line: line.failed):
        blank = Submission(name, None, origin=f"rapport.txt {rank}", platform="capytale")
        # A `(1)` suffix is the next pupil with that stem.
        stems = _capytale_stems(name, surname_first)
        numbered = {s: f"{s}({claimed[s]})" if claimed[s] else s for s in stems}
        stem = next((stem for stem, file in numbered.items() if file in files), None)
        if stem is None:
            lost |= not failed
            download.copies.append((replace(blank, review=(Message("intake.not_exported"),)), []))
            continue
        nodes = files.pop(numbered[stem])
        name = f"{name} ({claimed[stem]})" if claimed[stem] else name
        claimed[stem] += 1
        review = (Message("intake.export_failed"),) if failed else ()
        blank = replace(blank, student=name, origin=nodes[0].origin, review=review)
        download.copies.append((blank, nodes))
    # If the report names a pupil whose file we missed, any of those left may be theirs.
    download.others = [node for nodes in files.values() for node in nodes] if lost else []
    kept = {node.origin for _, nodes in download.copies for node in nodes}
    kept |= {node.origin for node in download.others}
    reason = Message("intake.not_in_report")
    download.ignored = [
        Ignored(node.origin, Message("intake.report") if node.name == "rapport.txt" else reason)
        for node in children
        if node.origin not in kept
    ]
    _set_attachments_aside(download)
    return download


def _set_attachments_aside(download: Download) -> None:
    """Each pupil's folder has the teacher's attachments, where a correction could earn marks."""
    folders = [nodes for _, nodes in download.copies if nodes and nodes[0].is_folder]
    try:
        listings = [nodes[0].children() for nodes in folders]
        scripts = [{n.name: n for n in listing if filenames.is_code(n)} for listing in listings]
        common = [
            name
            for name in (scripts[0] if scripts else ())
            if all(name in own and own[name].size == scripts[0][name].size for own in scripts)
            and len({hash(own[name].read(limits.NOTEBOOK_BYTES)) for own in scripts}) == 1
        ]
    except GraderError:  # Reading the copy will name the cause.
        return
    if all(len(own) == len(common) for own in scripts):  # Equal copies, or only one.
        return
    for nodes, listing in zip(folders, listings, strict=True):
        nodes[0] = replace(nodes[0], listing=[n for n in listing if n.name not in common].copy)
    reason = Message("intake.attachment")
    download.ignored += [Ignored(scripts[0][name].origin, reason) for name in common]


def _capytale_report(children: list[Node]) -> list[_Line]:
    report = next((node for node in children if node.name == "rapport.txt"), None)
    try:
        text = (decode(report.read(5 * limits.MB)) or "") if report else ""
    except GraderError:
        return []
    if not text.startswith("Archive cr"):
        return []
    matches = map(_CAPYTALE.fullmatch, text.split("\n"))
    return [_line(match["rank"], match["rest"]) for match in matches if match]


def _line(rank: str, rest: str) -> _Line:
    """Any numbered line is a pupil, even without its name, its class or its state."""
    rest, failed = re.subn(r"\([eE]rreur\)$", "", " ".join(rest[:300].split()))
    # Earlier releases wrote `3/28 : SURNAME Firstname`.
    who = rest.removeprefix(":").rsplit(" : ", 1)[0].strip()
    name = re.sub(r" ?\([^()]*(?:\([^()]*\)[^()]*)?\)$", "", who)  # The class.
    return _Line(rank, name if name.strip("…. ") else rank, bool(failed), rest.startswith(":"))


def _capytale_stems(name: str, surname_first: bool) -> list[str]:
    """The file stems that a full name may have, since either part can hold spaces."""
    parts = name.split(" ")
    stems = []
    for cut in range(len(parts) + 1):
        halves = " ".join(parts[:cut]), " ".join(parts[cut:])
        text = unicodedata.normalize("NFKD", "_".join(halves if surname_first else halves[::-1]))
        text = re.sub(r"[^a-z0-9_-]", "", text.lower().replace(" ", "-"))
        stems.append(re.sub("-+", "-", text))
    return stems
