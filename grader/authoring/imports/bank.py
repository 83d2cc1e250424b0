"""Finds the exercises of a folder, and the files that go with each."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.text import words

_CORRECTED = {*"correction corrige corrigee corr corrected solution solutions prof".split()}
_STATEMENT = {*"enonce sujet statement consigne consignes instructions".split()}
_STARTER = {*"starter stub squelette eleve eleves trous depart".split()}
_TESTS = {"test", "tests"}
_PARTS = _CORRECTED | _STATEMENT | _STARTER | _TESTS
_NOT_A_TITLE = {"exo", "scripts", "docs", "source", "index"}
_NOT_A_SOURCE = ("conftest.py", "__init__.py", "setup.py")


@dataclass(frozen=True)
class BankItem:
    name: str
    path: Path
    statement: Path | None
    starter: Path | None
    tests: Path | None


def entries(bank: Path, prefix: str, course: Path) -> list[BankItem]:
    """Files go together if their names differ only by a word such as `corrige` or `enonce`."""
    groups: dict[tuple[Path, tuple[str, ...]], list[Path]] = {}
    ours = [course / "solutions", course / "exercises"]
    for path in sorted(bank.rglob("*")):
        parts = path.relative_to(bank).parts
        is_hidden = any(part.startswith((".", "__")) or part == "site-packages" for part in parts)
        is_ours = any(map(path.resolve().is_relative_to, ours))
        is_a_source = path.suffix.lower() in (".py", ".ipynb", ".md") and path.is_file()
        if is_a_source and not (is_hidden or is_ours or path.name in _NOT_A_SOURCE):
            title = tuple(word for word in words(path.stem) if word not in _PARTS)
            groups.setdefault((path.parent, title), []).append(path)
    corrections = {key: [*_corrections(paths)] for key, paths in groups.items()}
    crowd = Counter(folder for (folder, _), found in corrections.items() if found)
    found, taken = [], Counter[str]()
    for (folder, title), paths in groups.items():
        # The only exercise of a folder also has the files whose names say only what they are.
        others = groups.get((folder, ()), []) if title and crowd[folder] == 1 else []
        is_taken = not title and crowd[folder] == 1
        lone = [] if is_taken else [p for p in paths if _may_be_a_source(p)][:1]
        for path in corrections[folder, title] or lone:
            where = [word for part in folder.relative_to(bank).parts for word in words(part)]
            name = "_".join([prefix, *(w for w in (*where, *title) if w not in _NOT_A_TITLE)])
            name = re.sub(r"[^\w-]", "", name, flags=re.ASCII)
            taken[name] += 1
            name += f"_{taken[name]}" * (taken[name] > 1)
            found.append(_entry(name, path, [p for p in (*paths, *others) if p != path]))
    return found


def _is(path: Path, kind: set[str]) -> bool:
    return not kind.isdisjoint(words(path.stem))


def _corrections(paths: list[Path]) -> Iterator[Path]:
    named = [path for path in paths if _is(path, _CORRECTED) and not _is(path, _TESTS)]
    plain = [path for path in paths if not _is(path, _PARTS) and _may_be_a_source(path)]
    code = [path for path in named if path.suffix.lower() != ".md"]
    return iter(code or named or plain)


def _may_be_a_source(path: Path) -> bool:
    return path.suffix.lower() != ".md" and not _is(path, _TESTS) and not _is_a_module(path)


def _is_a_module(path: Path) -> bool:
    """Another exercise imports it."""
    imported = re.compile(rf"\b(import|from) +{re.escape(path.stem)}\b".encode())
    others = (p for p in path.parent.iterdir() if p.suffix in (".py", ".ipynb") and p != path)
    return any(not _is(p, _TESTS) and imported.search(p.read_bytes()) for p in others)


def _entry(name: str, path: Path, others: list[Path]) -> BankItem:
    others = [other for other in others if not _is(other, _CORRECTED)]
    scripts = [other for other in others if other.suffix.lower() == ".py"]
    tests = next((other for other in scripts if _is(other, _TESTS)), None)
    if path.suffix.lower() == ".ipynb":
        return BankItem(name, path, None, None, tests)
    statement = next((other for other in others if other.suffix.lower() == ".md"), None)
    starter = next((other for other in scripts if not _is(other, _TESTS)), None)
    return BankItem(name, path, statement, starter, tests)
