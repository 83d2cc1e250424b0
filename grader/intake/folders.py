"""Reads a folder or a zip as one copy or as a class."""

from collections.abc import Callable
from dataclasses import dataclass, field

from grader.intake import filenames
from grader.intake.contents import Contents, OverLimit, Walk, read_contents
from grader.intake.copies import Copy, own_modules, read_copy
from grader.intake.platforms import Download, Group, recognise_download
from grader.intake.recognise import Recogniser
from grader.intake.tree import Node
from grader.messages import GraderError, Message
from grader.records import Ignored, Submission

# Reads each group of files as a copy. Those that are git clones get more than `read_copy`.
CopyReader = Callable[[list[Group]], list[Copy]]


@dataclass
class Found:
    """What one PATH held."""

    reading: Message
    copies: list[Copy]
    ignored: list[Ignored] = field(default_factory=list)
    is_class: bool = False


def read_folder(
    folder: Node,
    recogniser: Recogniser,
    forced_reading: str | None,
    read_copies: CopyReader,
    *,
    alone: bool,
) -> Found:
    """`alone` says that this is the command's only PATH, so nothing else can be graded."""
    try:
        children, clutter = _visible(folder)
    except GraderError as error:
        if alone and forced_reading != "copy":
            cause = Message("intake.about", file=folder.origin, cause=error.message)
            raise GraderError(cause) from None
        return one_copy(_named(folder), read_copy(blank_for(folder), [folder], recogniser))

    download = None
    if forced_reading != "copy":
        children, clutter, download = _unwrapped(folder, children, clutter, recogniser)
    guessing = forced_reading is None and download is None
    if forced_reading == "copy" or (guessing and _is_one_copy(children, recogniser)):
        [copy] = read_copies([(blank_for(folder), [folder])])
        unused = _unused(children, copy, recogniser)
        found = one_copy(_named(folder), copy)
        found.ignored = clutter + unused
        left_out = (item.origin for item in unused + copy.ignored)
        if guessing and not all(map(filenames.sounds_like_teachers, left_out)):
            found.reading = Message("intake.or_as_class", reading=found.reading)
        return found

    download = download or Download("class", others=children)
    copies, ignored = _read_class(download, recogniser, read_copies)
    reading = Message(f"intake.read_as_{download.platform}", what=_named(folder), count=len(copies))
    if guessing:
        reading = Message("intake.or_as_copy", reading=reading)
    return Found(reading, copies, clutter + ignored, is_class=True)


def one_copy(what: Message, copy: Copy) -> Found:
    return Found(Message("intake.read_as_copy", what=what), [copy])


def blank_for(node: Node) -> Submission:
    """A submission with no answer yet, from the pupil after whom the file or folder is named."""
    return Submission(filenames.stem(node), None, origin=node.origin)


def _named(folder: Node) -> Message:
    return Message("intake.the_file" if folder.is_zip else "intake.the_folder", path=folder.origin)


def _read_class(
    download: Download, recogniser: Recogniser, read_copies: CopyReader
) -> tuple[list[Copy], list[Ignored]]:
    ignored = []
    by_stem: dict[str, list[Node]] = {}  # `a.py`, `a.ipynb` and `a/` come from the same pupil.
    for node in download.others:
        if node.name in recogniser.declared_files:
            ignored.append(Ignored(node.origin, Message("intake.attachment")))
        else:
            by_stem.setdefault(filenames.stem(node), []).append(node)
    groups = [(blank_for(nodes[0]), nodes) for nodes in by_stem.values()]
    copies = read_copies(download.copies + groups)
    imported = {module for copy in copies for module in copy.imports}
    # The platform vouches for its own copies. Any other may be the teacher's file.
    pupils, doubtful = copies[: len(download.copies)], copies[len(download.copies) :]
    for nodes, copy in zip(by_stem.values(), doubtful, strict=True):
        if reason := _not_a_pupil(copy, nodes, imported, recogniser):
            ignored += [Ignored(node.origin, reason) for node in nodes]
        else:
            pupils.append(copy)
    return pupils, ignored + download.ignored


def _visible(folder: Node) -> tuple[list[Node], list[Ignored]]:
    children, ignored = [], []
    for child in folder.children():
        if filenames.is_clutter(child):
            ignored.append(Ignored(child.origin, Message("intake.clutter")))
        else:
            children.append(child)
    return children, ignored


def _unwrapped(
    folder: Node, children: list[Node], ignored: list[Ignored], recogniser: Recogniser
) -> tuple[list[Node], list[Ignored], Download | None]:
    """Zipping or extracting a class often puts it inside one more folder."""
    download = recognise_download(children)
    if download is None and len(children) == 1 and children[0].is_folder:
        try:
            inner, clutter = _visible(children[0])
        except GraderError:
            return children, ignored, None
        download = recognise_download(inner)
        several = len({filenames.stem(n) for n in inner if n.is_folder or filenames.is_code(n)}) > 1
        same_name = filenames.stem(children[0]) == filenames.stem(folder)
        if (
            download
            or same_name
            or (folder.is_zip and several and not _is_one_copy(inner, recogniser))
        ):
            return inner, ignored + clutter, download
    return children, ignored, download


def _is_one_copy(children: list[Node], recogniser: Recogniser) -> bool:
    """Is each exercise in it answered once, under the exercise's own name?"""
    try:
        # Names alone tell most classes apart, before any file is read.
        places: dict[str, set[str]] = {}
        for folders, node in Walk().files(children):
            if filenames.is_code(node) and (name := recogniser.own_name(filenames.stem(node))):
                place = folders[0] if folders else name
                places.setdefault(name, set()).add(recogniser.own_name(place) or place)
                if len(places[name] - {name}) > 1:
                    return False
        return bool(places) and _only_own_names(read_contents(children, recogniser), recogniser)
    except OverLimit:
        return False


def _only_own_names(contents: Contents, recogniser: Recogniser) -> bool:
    scripts = contents.scripts
    named = [script for script in scripts if recogniser.own_name(script.stem)]
    helpers = {module for script in named for module in own_modules(script, scripts).values()}
    mains = [script for script in scripts if script not in helpers]
    forced = [recogniser.forced] if recogniser.forced else []
    places: dict[str, set[tuple[str, ...]]] = {}
    for script in mains:
        for name in script.recognised.possible or forced:
            if recogniser.answered(name, script.code):
                if script not in named:
                    return False
                places.setdefault(name, set()).add(script.folders[:1])
    if any(not recogniser.own_name(filenames.stem(node)) for node, _ in contents.damaged):
        return False
    if not places:  # Other scripts beside the handout are then pupils who haven't started.
        return all(script in named for script in mains)
    return all(len(found) == 1 for found in places.values())


def _unused(children: list[Node], copy: Copy, recogniser: Recogniser) -> list[Ignored]:
    """The children of a single copy that gave nothing, apart from its handouts and their data."""
    if copy.submissions[0].platform == "git" or not copy.accounted:
        return []
    return [
        Ignored(child.origin, Message("intake.no_answer_inside"))
        for child in children
        if not any(f"{origin}/".startswith(f"{child.origin}/") for origin in copy.accounted)
        and not recogniser.own_name(filenames.stem(child))
        and child.name not in recogniser.declared_files
    ]


def _not_a_pupil(
    copy: Copy, nodes: list[Node], imported: set[str], recogniser: Recogniser
) -> Message | None:
    name = copy.name
    is_bare = not any(node.is_folder for node in nodes)
    if copy.is_stray and is_bare and (name in imported or name.startswith("_")):
        return Message("intake.neighbour_module")
    if copy.answered:
        return None
    has_code = copy.is_stray or any(map(filenames.is_code, nodes))
    if recogniser.own_name(name) and not (has_code and copy.submissions[0].review):
        return Message("intake.handout")
    # `sujet_2.py` is the teacher's, but `sujet_dupont.py` may be a pupil's.
    if filenames.sounds_like_teachers(name, wholly=has_code):
        return Message("intake.attachment")
    if any(node.path and (node.path / "results.json").is_file() for node in nodes):
        return Message("intake.earlier_results")
    if is_bare and not has_code and not any(filenames.is_document(n) or n.problem for n in nodes):
        return Message("intake.not_python")
    return None
