"""Seeded classes of independent answers, with disguised copies planted in them.

A set is a file of alike_sets/. Under each `== task`, `-- 8` starts an answer of that frequency.
The first is the reference. `«a¦b»` is a choice, `⏎` a new line, `⇤` one level less, and `$r` a
name drawn from `== names`. An answer with `@` is written twice, for days and for months.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from alike_disguises import DISGUISES, disguised

_TESTS = "? == [];? == ();not ?;? == None;? == 0;? == '';type(?) == dict;len(str(?)) < 1".split(";")
_RESULTS = "0;[];None;False;?;-1;'error';()".split(";")
_STEPS = "? or ?;type(?)(?);[?][0];? * 1;? if ? else ?".split(";")


@dataclass
class Set:
    names: dict[str, list[str]]
    comments: list[str]
    checks: str
    tasks: list[list[list[tuple[int, str]]]]  # A task's functions, each with its answers.

    @property
    def reference(self) -> str:
        first = Random()
        first.choices = lambda items, weights: items  # Always the commonest way.
        functions = (answers[0][1] for task in self.tasks for answers in task)
        return "\n\n".join(_filled(text, self.names, first) for text in functions)


@dataclass
class Class:
    copies: dict[str, str]
    planted: dict[frozenset[str], str]  # Each pair's disguise.


def read_set(name: str) -> Set:
    found = Set({}, [], "", [])
    text = (Path(__file__).parent / "alike_sets" / f"{name}.txt").read_text("utf-8")
    for section in text.split("\n== ")[1:]:
        title, _, body = section.partition("\n")
        if title == "names":
            found.names = {line[0]: line[3:].split() for line in body.splitlines()}
        elif title == "comments":
            found.comments = body.splitlines()
        elif title == "checks":
            found.checks = body
        else:
            answers = (answer.partition("\n") for answer in f"\n{body}".split("\n-- ")[1:])
            if title == "task":
                found.tasks.append([])
            found.tasks[-1].append([(int(weight), code) for weight, _, code in answers])
    return found


def make_class(
    source: Set, seed: object, size: int, disguises: Sequence[str] = (), quirks: float = 0
) -> Class:
    """`size` honest pupils, and one more for each disguise. `quirks`: the share of odd answers."""
    random = Random(f"class {seed}")
    work = [_honest(source, quirks, random) for _ in range(size)]
    pairs = []
    for original, name in zip(random.sample(range(size), len(disguises)), disguises, strict=True):
        steps, count = DISGUISES[name]
        copy = _honest(source, quirks, random)
        for task in random.sample(range(len(copy)), min(count, len(copy))):
            copy[task] = disguised(work[original][task], steps, random)
        pairs.append((original, len(work), name))
        work.append(random.sample(copy, len(copy)) if steps else copy)
    names = [f"sample_{number:05}" for number in random.sample(range(len(work)), len(work))]
    copies = {name: "\n\n".join(tasks) for name, tasks in zip(names, work, strict=True)}
    planted = {frozenset((names[a], names[b])): disguise for a, b, disguise in pairs}
    return Class(dict(sorted(copies.items())), planted)


def _honest(source: Set, quirks: float, random: Random) -> list[str]:
    """A pupil keeps their habits from one task to the next."""
    is_tight, is_spelt_out, comments = (random.random() < share for share in (0.25, 0.3, 0.3))
    tasks = []
    for task in source.tasks:
        texts = (random.choices([t for _, t in ways], [w for w, _ in ways])[0] for ways in task)
        text = "\n".join(_filled(text, source.names, random) for text in texts)
        if random.random() < quirks:
            text = _with_a_quirk(text, random)
        if is_spelt_out:
            text = re.sub(r"(\S+) ([+-])= ", r"\1 = \1 \2 ", text)
        if is_tight:
            text = re.sub(r" ([-+<>=!]?=|[-+<>]) ", r"\1", text).replace(", ", ",")
        if comments and random.random() < 0.5:
            text = text.replace(":\n", f":\n    {random.choice(source.comments)}\n", 1)
        tasks.append(text)
    return tasks


def _with_a_quirk(text: str, random: Random) -> str:
    """A needless special case, or a needless step, in the last function."""
    header = list(re.finditer(r"def \w+\((.*)\):\n", text))[-1]
    name = random.choice(header[1].split(", "))
    if random.random() < 0.3:
        quirk = f"{name} = {random.choice(_STEPS)}"
    else:
        quirk = f"if {random.choice(_TESTS)}:\n        return {random.choice(_RESULTS)}"
    return f"{text[: header.end()]}    {quirk.replace('?', name)}\n{text[header.end() :]}"


def _filled(template: str, names: dict[str, list[str]], random: Random) -> str:
    def pick(options: Sequence[str]) -> str:
        return random.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]

    lines = []
    for line in template.strip().split("\n"):
        indent = len(line) - len(line.lstrip())
        for part in re.sub("«(.*?)»", lambda m: pick(m[1].split("¦")), line.strip()).split("⏎"):
            if part:
                lines.append(" " * (indent - 4 * part.count("⇤")) + part.lstrip("⇤"))
    text = "\n".join(lines) + "\n"
    taken = set(re.findall(r"(?<!\$)\b\w+", text))
    for role in dict.fromkeys(re.findall(r"\$(\w)", text)):
        taken.add(name := pick([name for name in names[role] if name not in taken]))
        text = text.replace(f"${role}", name)
    if "@" not in text:
        return text
    twins = (("day", "1"), ("month", "0"))
    return "\n".join(text.replace("@", word).replace("%", index) for word, index in twins)
