"""The data that a pupil handed in with an answer, which their code may open."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from grader.intake import filenames, limits
from grader.intake.contents import CodeFile, Contents
from grader.intake.recognise import Recogniser
from grader.intake.skim import short_strings
from grader.intake.tree import Node
from grader.messages import GraderError, Message

# What Windows would take for another place, a device or an error.
_UNPORTABLE = re.compile(
    r'[\\:*?"<>|\0-\x1f]|[ .](?:/|$)|(?:^|/)(?:con|prn|aux|nul|(?:com|lpt)\d) *(?:[./]|$)',
    re.IGNORECASE,
)


def own_files(
    exercise: str,
    script: CodeFile,
    modules: Iterable[CodeFile],
    contents: Contents,
    recogniser: Recogniser,
) -> tuple[dict[str, bytes], list[Message]]:
    """The files by their path from the script's folder, and why any that it needs is left out."""
    nodes = _beside_or_below(script, contents)
    if not nodes:
        return {}, []
    profile = recogniser.profiles.get(exercise)
    declared = profile.data if profile else {}
    mentions = {
        part
        for module in (script, *modules)
        for text in short_strings(module.source.cells)
        for part in re.split(r"[/\\]", text.casefold())
    }
    files: dict[str, bytes] = {}
    doubts = []
    # Each kind has its own room, so that clutter never crowds out what the code asks for.
    room = {True: limits.NAMED_DATA_BYTES, False: limits.OTHER_DATA_BYTES}
    named = {path for path in nodes if path in declared or _is_named(path, nodes[path], mentions)}
    for path, node in sorted(nodes.items(), key=lambda item: (item[0] not in named, item[1].size)):
        is_named = path in named
        if not is_named and not filenames.may_be_data(node):
            continue
        original = declared.get(path)
        try:
            if (
                original is not None
                and node.size == len(original)
                and node.read(node.size) == original
            ):
                continue
            if node.size > room[is_named] or len(files) >= limits.DATA_FILES:
                size, count = limits.NAMED_DATA_BYTES // limits.MB, limits.DATA_FILES
                raise GraderError(Message("intake.too_much_data", size=size, files=count))
            if _UNPORTABLE.search(path):
                raise GraderError(Message("intake.unportable_name"))
            files[path] = recogniser.shared(node.read(node.size))
            room[is_named] -= node.size
        except GraderError as error:
            if is_named:
                doubts.append(Message("intake.about", file=path, cause=error.message))
    return dict(sorted(files.items())), doubts[:1]


def _beside_or_below(script: CodeFile, contents: Contents) -> dict[str, Node]:
    depth = len(script.folders)
    home = script.origin.rpartition("/")[0] + "/"
    found: dict[str, Node] = {}
    for folders, node in contents.data:
        path = "/".join((*folders[depth:], node.name))
        # `tp/` and `tp.zip` have the same name here: the script's own is the one that counts.
        if folders[:depth] == script.folders and (
            path not in found or node.origin.startswith(home)
        ):
            found[path] = node
    parents = {str(parent) for path in found for parent in PurePosixPath(path).parents}
    return {path: node for path, node in found.items() if path not in parents}


def _is_named(path: str, node: Node, mentions: set[str]) -> bool:
    """The code may build a data file's path from its folder or its stem."""
    place = PurePosixPath(path.casefold())
    names = {place.stem, *place.parts} if filenames.may_be_data(node) else {place.name}
    return not names.isdisjoint(mentions)
