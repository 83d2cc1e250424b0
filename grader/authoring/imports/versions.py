"""The same material, in which another version of a definition is the corrected one."""

from dataclasses import replace

from grader.authoring.imports.material import Material
from grader.authoring.imports.material_draft import MaterialDraft
from grader.authoring.imports.starters import is_unfinished, statements_of
from grader.messages import Message


def with_the_starters(draft: MaterialDraft, name: str) -> Material:
    for start in draft.material.starters:
        for s in (s for s in statements_of(start) if name in s.names):
            theirs = start.text.split("\n")[s.first - 1 : s.last]
    return _replaced(draft, name, theirs)


def with_an_earlier_one(draft: MaterialDraft) -> Material | None:
    """If a name's last definition cannot be tested, an earlier one may."""
    file = draft.file
    for name in draft.left_out.keys() & file.definitions.keys():
        last = file.definitions[name]
        others = (n for n in file.statements if getattr(n, "name", "") == name)
        if any(n is not last and not is_unfinished(file.statements[n]) for n in others):
            s = file.statements[last]
            notice = Message("imports.other_version", name=name, place=draft.code.place(s.first))
            draft.material.notices.append(notice)
            return _replaced(draft, name, [f"## {x}" for x in file.lines[s.first - 1 : s.last]])
    return None


def _replaced(draft: MaterialDraft, name: str, new_lines: list[str]) -> Material:
    old = draft.file.statements[draft.file.definitions[name]]
    piece, index = draft.code.find(old.first)
    lines = piece.text.split("\n")
    lines[index : index + old.last - old.first + 1] = new_lines
    new = replace(piece, text="\n".join(lines))
    return replace(draft.material, pieces=[new if p is piece else p for p in draft.material.pieces])
