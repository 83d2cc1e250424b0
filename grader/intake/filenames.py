"""What a file's name says about it."""

import re

from grader.intake.tree import Node
from grader.text import words

# A browser or Notepad may add a suffix, and Windows hides the one that is already there.
_CODE = re.compile(r"(?:\.(?:pyw?|ipynb))+(?:\.(?:txt|json))?$", re.IGNORECASE)
_ARCHIVE = re.compile(r"\.(?:rar|7z|tar|t?gz|t?bz2|t?xz|zst)$", re.IGNORECASE)
_DOCUMENT = re.compile(
    rf"\.(?:pdf|docx?|odt|rtf|pages|html?|lnk|url)$|{_ARCHIVE.pattern}", re.IGNORECASE
)
_NOT_DATA = re.compile(
    r"\.(?:png|jpe?g|gif|bmp|webp|svg|heic|tiff?|ico|mp[34]|wav|mov|avi|pptx?|odp|md|tex|log|bak"
    r"|exe|dll|so|py[cdo]|whl)$",
    re.IGNORECASE,
)
_CLUTTER = set("__macosx __pycache__ venv site-packages node_modules thumbs.db desktop.ini".split())
_TEACHER_WORDS = set(
    """sujet enonce consigne consignes cours bareme corrige correction lisezmoi donnees ressources
    annexe images data readme instructions handout statement syllabus rubric resources index
    """.split()
)


def is_code(node: Node) -> bool:
    return not node.is_folder and _CODE.search(node.name) is not None


def may_be_code(node: Node) -> bool:
    """Code that lost its suffix. It counts only if it turns out to answer an exercise."""
    return node.load is not None and ("." not in node.name or node.name.lower().endswith(".txt"))


def is_document(node: Node) -> bool:
    """Something that a pupil may hand in by mistake for their code."""
    return not node.is_folder and _DOCUMENT.search(node.name) is not None


def is_other_archive(node: Node) -> bool:
    """Only zips are opened."""
    return not node.is_folder and _ARCHIVE.search(node.name) is not None


def may_be_data(node: Node) -> bool:
    return not is_document(node) and _NOT_DATA.search(node.name) is None


def is_clutter(node: Node) -> bool:
    return node.name.lower() in _CLUTTER or node.name.startswith((".", "~$"))


def visible_children(folder: Node) -> list[Node]:
    return [child for child in folder.children() if not is_clutter(child)]


def sounds_like_teachers(name: str, *, wholly: bool = False) -> bool:
    """Is one of its words a teacher's? With `wholly`, all of them must be."""
    found = {word for word in words(name) if not word.isdigit()} - {"tp", "td"}
    return bool(found & _TEACHER_WORDS) and (found <= _TEACHER_WORDS or not wholly)


def stem(node: Node) -> str:
    if node.is_folder and not node.is_zip:
        return node.name.removesuffix(".git") or node.name
    suffix = _CODE.search(node.name)
    return (node.name[: suffix.start()] if suffix else node.name.rpartition(".")[0]) or node.name
