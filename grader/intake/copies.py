"""One copy's answer to each exercise: which file it is, and whether a person must look."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from grader.course.slots import labelled_answers
from grader.intake.contents import CodeFile, Contents, OverLimit, read_contents
from grader.intake.filenames import sounds_like_teachers
from grader.intake.own_files import own_files
from grader.intake.recognise import Recognised, Recogniser
from grader.intake.skim import essence
from grader.intake.tree import Node
from grader.messages import Message
from grader.records import Ignored, Submission

_MOST_LISTED = 10  # Of a copy's files, in what the teacher has to read.


@dataclass(eq=False)
class Copy:
    """What one pupil or pair handed in: at least one submission, and one for each exercise."""

    submissions: list[Submission]
    origin: str = ""
    ignored: list[Ignored] = field(default_factory=list)
    answered: set[str] = field(default_factory=set)  # Exercises with more than the handout.
    imports: set[str] = field(default_factory=set)
    accounted: set[str] = field(default_factory=set)  # Origins graded, flagged or ignored.
    is_stray: bool = False  # It holds code, but none that fits an exercise.

    @property
    def name(self) -> str:
        return self.submissions[0].student

    def renamed(self, name: str) -> "Copy":
        return replace(self, submissions=[replace(s, student=name) for s in self.submissions])

    def flagged(self, *reasons: Message) -> "Copy":
        flagged = [replace(s, review=(*s.review, *reasons)) for s in self.submissions]
        return replace(self, submissions=flagged)

    def noted(self, note: Message) -> "Copy":
        noted = [replace(s, notes=(*s.notes, note)) for s in self.submissions]
        return replace(self, submissions=noted)


def read_copy(
    blank: Submission, nodes: Sequence[Node], recogniser: Recogniser, *, bare: bool = False
) -> Copy:
    """`blank` says whose copy it is; each answer is `blank` filled in."""
    try:
        return _choose_answers(blank, read_contents(nodes, recogniser, bare=bare), recogniser)
    except OverLimit as error:
        return Copy([blank], blank.origin).flagged(error.message)


def _choose_answers(blank: Submission, contents: Contents, recogniser: Recogniser) -> Copy:
    contents.scripts = [_as_settled(script, blank, recogniser) for script in contents.scripts]
    copy, scripts = Copy([], blank.origin), contents.scripts
    modules = {script: own_modules(script, scripts + contents.supplied) for script in scripts}
    used: set[CodeFile] = set()
    for exercise, candidates in _candidates(scripts, recogniser).items():
        ranked = _ranked(exercise, candidates, modules, recogniser)
        script, done = ranked[0]
        files: dict[str, bytes] = {}
        left_out: list[Message] = []
        # At the top of a class, only a platform can tell a pupil's files from their neighbours'.
        if script.folders or blank.platform_id:
            files, left_out = own_files(
                exercise, script, modules[script].values(), contents, recogniser
            )
        review = (
            *blank.review,
            *_rivals(ranked, recogniser.written(exercise)),
            *_in_prose(exercise, candidates, done, recogniser),
            *_wrong_exercise(exercise, script, recogniser),
            *left_out,
        )
        helpers = {
            name: module.source.text
            for name, module in modules[script].items()
            if not recogniser.supplies(exercise, f"{name}.py", module.source.text)
        }
        has_written = any(map(recogniser.written, (exercise, *recogniser.twins.get(exercise, ()))))
        source = script.source if has_written else replace(script.source, prose=())
        answer = replace(blank, exercise=exercise, source=source, origin=script.origin)
        answer = _with_rivals(answer, exercise, script, done, recogniser)
        copy.submissions.append(replace(answer, helpers=helpers, files=files, review=review))
        if done:
            copy.answered.add(exercise)
        copy.imports |= script.code.imports
        used.update(candidates, modules[script].values())

    copy.submissions = copy.submissions or [blank]
    has_code = any(script.code.has_code for script in scripts)
    copy.is_stray = has_code and not any(script.recognised.possible for script in scripts)
    copy.accounted = {s.origin for s in scripts if s in used or s.code.has_code}
    copy.accounted |= {node.origin for node, _ in contents.damaged + contents.unusable}
    lacking = recogniser.lacking(copy.answered)
    is_whole = bool(copy.answered) and not lacking
    doubts, copy.ignored = _leftovers(contents, used, recogniser, answered=is_whole)
    doubts += _written_elsewhere(copy, contents, recogniser)
    doubts += _hidden_programs(lacking, used, recogniser)
    return copy.flagged(*doubts[:_MOST_LISTED])


def _as_settled(script: CodeFile, blank: Submission, recogniser: Recogniser) -> CodeFile:
    """The teacher's word is about the file that was graded, or the copy in which none was."""
    found = script.recognised.exercises
    name = recogniser.settled.get(script.origin)
    is_graded = any(e in recogniser.wanted or not recogniser.wanted for e in found)
    if name is None and not is_graded and script.code.has_code:
        name = recogniser.settled.get(blank.origin)
    if name is None:
        return script
    # A file that answers several exercises goes on answering the others.
    kept = [e for e in found if found[1:] and e not in (name, *recogniser.twins[name])]
    tied = script.recognised.tied if kept else ()
    return replace(script, recognised=Recognised((name, *kept), tied, settled=name))


def _with_rivals(
    answer: Submission, exercise: str, script: CodeFile, done: set[str], recogniser: Recogniser
) -> Submission:
    if script.recognised.settled == exercise:
        return replace(answer, is_settled=True)
    rivals = recogniser.rivals(exercise, script.code, script.handout_lines) if done else ()
    undecided = tuple(name for name in rivals if name in script.recognised.tied)
    if undecided and not recogniser.forced:
        return replace(answer, rivals=undecided, is_guess=True)
    return replace(answer, rivals=rivals)


def _leftovers(
    contents: Contents, used: set[CodeFile], recogniser: Recogniser, *, answered: bool
) -> tuple[list[Message], list[Ignored]]:
    """The files that were not graded: those that may hide an answer, and those to pass over."""
    doubts = [_about(node.name, cause) for node, cause in contents.damaged]
    ignored = []
    left = [script for script in contents.scripts if script not in used]
    for script in left:
        tied = script.recognised.tied
        if script.recognised.exercises or not (script.code.has_code or tied):
            continue
        # A file that fits two exercises may be the answer to either: it is never passed over.
        if not answered or (tied and not recogniser.forced):
            doubts.append(_about(script.source.name, _why_unplaced(script)))
        else:
            ignored.append(Ignored(script.origin, Message("intake.no_answer_inside")))
    for script in left:
        if any(recogniser.answered(name, script.code) for name in script.recognised.exercises):
            if answered or recogniser.forced:
                ignored.append(Ignored(script.origin, Message("intake.other_exercise")))
            else:
                names = ", ".join(script.recognised.exercises)
                doubts.append(_about(script.source.name, Message("intake.not_asked", names=names)))
    for node, cause in contents.unusable:
        if answered:
            ignored.append(Ignored(node.origin, node.problem or Message("intake.not_python")))
        else:
            doubts.append(_about(node.name, cause))
    if contents.others and not contents.scripts and not doubts:
        doubts.append(_about(contents.others[0].name, Message("intake.not_code")))
    return doubts, ignored


def _written_elsewhere(copy: Copy, contents: Contents, recogniser: Recogniser) -> list[Message]:
    """An answer that is not under its label may be in a document that we don't read."""
    blank: set[str] = set()
    for submission in copy.submissions:
        if submission.source and (names := recogniser.written(submission.exercise or "")):
            blank |= {*names} - {name for name, _ in labelled_answers(submission.source, names)}
    texts = (node for node in contents.others if node.name.lower().endswith((".txt", ".md")))
    return [
        _about(node.name, Message("document.may_hold", names=", ".join(sorted(blank))))
        for node in (*texts, *(node for node, _ in contents.unusable))
        if blank and node.name not in recogniser.declared_files
        if not sounds_like_teachers(node.name)
    ]


def _hidden_programs(
    lacking: list[str], used: set[CodeFile], recogniser: Recogniser
) -> list[Message]:
    """A program defines no name, so it may lie unseen in the file of another exercise."""
    return [
        _about(script.source.name, Message("intake.may_hold", exercise=name))
        for name in lacking
        for script in sorted(used, key=lambda script: script.origin)
        if recogniser.profiles[name].program and recogniser.answered(name, script.code)
    ]


def own_modules(script: CodeFile, scripts: Iterable[CodeFile]) -> dict[str, CodeFile]:
    """The modules of the script's folder that it imports, directly or not, by dotted name."""
    depth = len(script.folders)
    packages: dict[str, dict[str, CodeFile]] = {}
    for other in scripts:
        is_module = other.source.name.lower() == f"{other.stem.lower()}.py"
        if is_module and other is not script and other.folders[:depth] == script.folders:
            parts = (*other.folders[depth:], other.stem)
            if all(part.isidentifier() for part in parts):
                name = ".".join(parts).removesuffix(".__init__")
                packages.setdefault(parts[0], {})[name] = other
    found: dict[str, CodeFile] = {}
    wanted = sorted(script.code.imports)
    while wanted:
        for name, module in packages.pop(wanted.pop(), {}).items():
            found[name] = module
            wanted += sorted(module.code.imports)
    return found


def _candidates(scripts: list[CodeFile], recogniser: Recogniser) -> dict[str, list[CodeFile]]:
    forced = recogniser.forced
    settled = {script.recognised.settled for script in scripts} - {""}
    if forced is None or settled:
        names = {name for script in scripts for name in script.recognised.exercises}
        asked = sorted(names & {*recogniser.wanted, *settled} if recogniser.wanted else names)
        return {name: [s for s in scripts if name in s.recognised.exercises] for name in asked}
    fitting = [s for s in scripts if forced in s.recognised.possible]
    unknown = [script for script in scripts if not script.recognised.possible]
    if recogniser.profiles[forced].program:
        fitting += unknown
    return {forced: fitting or unknown or scripts} if scripts else {}


def _ranked(
    exercise: str,
    candidates: list[CodeFile],
    modules: dict[CodeFile, dict[str, CodeFile]],
    recogniser: Recogniser,
) -> list[tuple[CodeFile, set[str]]]:
    """The candidates with the questions that they answer, the likeliest first."""
    own = {script: recogniser.answered(exercise, script.code) for script in candidates}
    for script in candidates:
        texts = labelled_answers(script.source, recogniser.written(exercise))
        own[script] |= {name for name, _ in texts}
    named = {script for script in candidates if recogniser.own_name(script.stem) == exercise}
    done = dict(own)
    # A module that another candidate imports is part of that answer, not a rival to it.
    helpers: set[CodeFile] = set()
    for script in sorted(candidates, key=lambda script: script not in named):
        if script not in helpers and (own[script] or script in named):
            imported = set(modules[script].values()) - named
            helpers |= imported
            done[script] = own[script].union(*(own.get(module, ()) for module in imported))

    def likelihood(script: CodeFile) -> tuple[int, bool, bool, int]:
        is_script = not script.source.cell_numbers
        return len(done[script]), script in named, is_script, len(script.source.text)

    mains = sorted((s for s in candidates if s not in helpers), key=likelihood, reverse=True)
    return [(script, done[script]) for script in mains]


def _rivals(ranked: list[tuple[CodeFile, set[str]]], written: list[str]) -> Iterator[Message]:
    chosen = ranked[0][0]
    others = [script for script, done in ranked[1:] if done]
    code = essence(chosen.source.text) if others else []
    texts = labelled_answers(chosen.source, written)
    if rivals := [
        script.origin
        for script in others
        if essence(script.source.text) != code or labelled_answers(script.source, written) - texts
    ]:
        listed = ", ".join(rivals[:_MOST_LISTED])
        yield Message("intake.rivals", chosen=chosen.origin, others=listed)


def _in_prose(
    exercise: str, candidates: list[CodeFile], done: set[str], recogniser: Recogniser
) -> Iterator[Message]:
    seen = set(done)
    for script in candidates:
        for cell, code in script.prose.items():
            functions = replace(code, statements=set(), variables=set())
            if names := recogniser.answered(exercise, functions) - seen:
                seen |= names
                cause = Message("intake.in_prose", cell=cell, names=", ".join(sorted(names)))
                yield _about(script.source.name, cause)


def _wrong_exercise(exercise: str, script: CodeFile, recogniser: Recogniser) -> Iterator[Message]:
    doubt = script.recognised.doubt
    if exercise not in script.recognised.exercises:  # It was forced on this file.
        doubt = recogniser.doubt(exercise, script.code, script.handout_lines)
    if doubt:
        yield _about(script.source.name, doubt)


def _why_unplaced(script: CodeFile) -> Message:
    if script.recognised.tied:
        return Message("intake.fits_several", names=", ".join(script.recognised.tied))
    return Message("intake.fits_none")


def _about(file: str, cause: Message) -> Message:
    return Message("intake.about", file=file, cause=cause)
