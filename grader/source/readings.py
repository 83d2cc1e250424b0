"""The ways in which a copy can be run, so that an answer is marked as its author saw it work.

A file is first run whole. A question that fails there is run again under each reading of its own:
alone, or as the file stood before a later statement changed what it uses.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import dropwhile, product
from typing import NamedTuple

from grader.source.names import BUILTINS, roots
from grader.source.script import Asked, Script, does_nothing
from grader.source.signs import has_bare_input, pauses_in
from grader.source.statements import Statement

# What the keyboard may do for a run that asks for more than a check has typed.
ENDS, SKIPS_PAUSES, DROPS_LAST_LINE = "ends", "skips pauses", "drops last line"
_MOST_PLACES = 4
_KEYBOARD = {"input", "sys.stdin", "stdin", "fileinput", "getpass"}


class Reading(NamedTuple):
    """Statements are given by their index."""

    imported: Sequence[int] | None = None  # None for the whole file.
    needs: Sequence[int] = ()  # Those that the answer is made of.
    program: Sequence[int] | None = None  # What a program runs; None for the whole file.
    keyboard: Sequence[str] = ()
    leaves_out: int = 0  # The line of a statement that would have changed the answer.
    is_rival: bool = False  # It takes other code for the answer, so a person must decide.


def whole(script: Script, with_main_block: bool = False) -> list[Statement]:
    """As an import runs it. What only the main block defines, and an answer needs, comes too."""
    order = [s for s in script.statements if s not in script.superseded]
    if with_main_block or not any(s.is_guarded for s in order):
        return order
    outside = {name for s in order if not s.is_guarded for name in s.names}
    wanted = [(name, len(order)) for name in script.question_named]
    needed = script.needs(order, wanted, lambda s, _: not s.is_guarded)
    return [s for s in order if not s.is_guarded or (s in needed and not outside >= {*s.names})]


def readings(script: Script, question: Asked, also: Collection[str] = ()) -> list[Reading]:
    """The likeliest first. `also` are the other names that the question's checks use."""
    reader = _Reader(script, question, {question.name, *also})
    found = list(reader.of_a_program() if question.kind == "program" else reader.of_a_definition())
    reach = script.reach(script.statements[i] for r in found for i in r.program or r.needs)
    if any(s.uses.all & _KEYBOARD for s in reach):
        nodes = [statement.node for statement in reach if statement.node]
        pauses = [(), (SKIPS_PAUSES,)][: 1 + bool(pauses_in(script.statements))]
        prompts = [(), (DROPS_LAST_LINE,)][: 1 + has_bare_input(nodes)]
        found = [
            r._replace(keyboard=(ENDS, *pause, *prompt), is_rival=r.is_rival or bool(prompt))
            for prompt, pause, r in product(prompts, pauses, found)
        ]
    distinct: dict[object, Reading] = {}
    for reading in sorted(found, key=lambda reading: reading.is_rival):
        distinct.setdefault((reading.imported, reading.program, reading.keyboard), reading)
    return list(distinct.values())


class _Reader:
    def __init__(self, script: Script, question: Asked, names: set[str]) -> None:
        self.script, self.question, self.names = script, question, names
        self.index = {statement: index for index, statement in enumerate(script.statements)}
        self.page = whole(script, with_main_block=True)
        self.orders = [_by_need(order) for order in (_as_run(script, self.page), self.page)]

    def of_a_definition(self) -> Iterator[Reading]:
        drafts = self.script.definitions(self.question)
        answer = drafts.pop() if drafts else None
        is_variable = self.question.kind == "variable"
        for order in self.orders:
            places = self._places(order, None if is_variable else answer)
            # A variable is what it ends as. A function is first tried as it was when defined.
            for place in places[::-1] if is_variable else places:
                yield self._alone(order, place)
            for place in places:
                seen = self._needs(order, place, alone=False)
                reading = self._reading(order, seen)
                kept = [s for at, s in enumerate(order) if at < place or s in seen]
                if kept != whole(self.script) and any(s.does_work for s in kept):
                    yield reading._replace(imported=self._indices(kept))
        for draft in drafts if answer and not is_variable else ():
            if answer and not self._settles(answer, draft):
                others = {*drafts, answer} - {draft}
                order = [s for s in self.script.statements if s not in others]
                yield self._alone(order, order.index(draft) + 1)._replace(is_rival=True)

    def _settles(self, answer: Statement, draft: Statement) -> bool:
        """Whether the page and the cells' numbers agree that the draft came first."""
        is_above = draft.cell < answer.cell and self.script.counts[answer.cell] is not None
        never_ran = self.script.counts[draft.cell] is None
        return draft.cell == answer.cell or (
            is_above and (never_ran or self.script.ran(draft) < self.script.ran(answer))
        )

    def _places(self, order: list[Statement], answer: Statement | None) -> list[int]:
        """Just before each statement that changes what the answer uses, and the end."""
        reach = self.script.reach(self.script.definitions(self.question))
        used = {name for s in reach for name in roots(s.uses.all)} | self.names | {"*"}
        first = answer or next((s for s in order if self.question.name in s.names), None)
        start = order.index(first) + 1 if first in order else 0
        changing = [at for at, s in enumerate(order) if at >= start and self._touches(s, used)]
        few = changing if len(changing) <= _MOST_PLACES else [*changing[:2], *changing[-2:]]
        return [*few, len(order)]

    def _touches(self, statement: Statement, names: set[str]) -> bool:
        own, possible = self.script.effects(statement)
        return not names.isdisjoint((*statement.names, *own, *possible))

    def _needs(self, order: list[Statement], place: int, alone: bool) -> set[Statement]:
        script = self.script

        def keeps(statement: Statement, name: str) -> bool:
            """Alone, an answer meets no trial, and what is given as the teacher gave it."""
            is_overwritten = name in statement.names and script.overwrites(statement, name)
            is_trial = statement.is_guarded or script.is_trial(statement)
            is_given = name in script.given and name not in script.question_named
            return not (is_overwritten or is_trial or is_given)

        # Another question is its last version, wherever that stands.
        own = self.question.name
        wanted = [(name, place if name == own else len(order)) for name in self.names]
        return script.needs(order, wanted, keeps if alone else lambda *_: True)

    def _alone(self, order: list[Statement], place: int) -> Reading:
        return self._reading(order, self._needs(order, place, alone=True))

    def _reading(self, order: list[Statement], needs: set[Statement]) -> Reading:
        used = {name for s in needs for name in roots(s.uses.all)} | self.names
        start = min((order.index(s) for s in needs), default=0)
        left_out = [
            s
            for at, s in enumerate(order)
            if s not in needs and not s.is_guarded and self._touches(s, used)
            if at > start or not s.is_definition
            if s.is_definition or s.does_work or not set(s.names) <= {*self.script.given}
        ]
        own = {self.question.name} if self.question.kind == "variable" else set()
        begun = dropwhile(lambda s: not (s in needs and own & {*s.names}), order)
        later = (s for s in begun if s not in needs and not s.is_guarded)
        is_rival = any(self._touches(s, own) and not self.script.is_trial(s) for s in later)
        indices = self._indices([s for s in order if s in needs])
        line = left_out[-1].first if left_out else 0
        return Reading(indices, indices, leaves_out=line, is_rival=is_rival)

    def of_a_program(self) -> Iterator[Reading]:
        """Each series of cells that may be the program, with what it needs of the others."""
        script = self.script
        code = [s for s in self.page if not s.is_definition and not does_nothing(s.node)]
        mains = main_cells(script)
        last = max(mains, key=lambda cell: (script.counts[cell] or 0, cell), default=0)
        # A trial of a function owes nothing to the program's own variables.
        variables = {name for s in code for name in s.names}
        trials = {s for s in code if script.is_trial(s) and not s.names} - {
            s for s in code for part in script.runs(s) if part.uses.all & (variables | _KEYBOARD)
        }
        for order in self.orders:
            cells = list(dict.fromkeys(s.cell for s in order if s in code))
            scratch = {c for c in cells if c not in mains and not _borrows(c, code)}
            spans = [cells[i:j] for j in range(len(cells), 0, -1) for i in range(j)]
            spans = [span for span in spans if span[0] in (cells[0], *mains) and mains & {*span}]
            for span, dropped, without in product(spans or [[]], (set(), scratch), (set(), trials)):
                kept = [s for s in order if s.cell in span and s.cell not in dropped]
                kept = [s for s in kept if s not in without]
                wanted = [(name, order.index(s)) for s in kept for name in roots(s.uses.all)]
                needs = {*kept, *script.needs(order, wanted, lambda s, _: s.cell not in mains)}
                indices = self._indices([s for s in order if s in needs])
                left_out = next((s.first for s in code if s not in needs), 0)
                yield Reading((), indices, indices, (), left_out, bool(mains) and last not in span)

    def _indices(self, statements: list[Statement]) -> tuple[int, ...]:
        return tuple(self.index[statement] for statement in statements)


def main_cells(script: Script) -> set[int]:
    """The cells that may hold a program: those that read the keyboard, or else any with code."""
    code = [s for s in script.statements if not s.is_definition and not does_nothing(s.node)]
    reading = {s.cell for s in code for part in script.runs(s) if part.uses.all & _KEYBOARD}
    return reading or {s.cell for s in code}


def _borrows(cell: int, code: list[Statement]) -> bool:
    own = {name for s in code if s.cell == cell for name in s.names}
    others = {name for s in code if s.cell != cell for name in s.names}
    return any(s.uses.all & (others - own) for s in code if s.cell == cell)


def _as_run(script: Script, page: list[Statement]) -> list[Statement]:
    """A cell without a number stays after the one above it."""
    counts = [0]
    for count in script.counts:
        counts.append(count or counts[-1])
    return sorted(page, key=lambda statement: counts[statement.cell + 1])


def _by_need(order: list[Statement]) -> list[Statement]:
    """A cell that needs a later one waits for it, as it must have when its author ran them."""
    cells: dict[int, list[Statement]] = {}
    for statement in order:
        cells.setdefault(statement.cell, []).append(statement)
    binds = {cell: {name for s in cells[cell] for name in s.names} for cell in cells}
    lacking = set().union(*binds.values()) - BUILTINS
    needs = {cell: {n for s in cells[cell] for n in s.uses.now} - binds[cell] for cell in cells}
    result: list[Statement] = []
    while cells:
        ready = next((c for c in cells if lacking.isdisjoint(needs[c])), next(iter(cells)))
        result += cells.pop(ready)
        lacking -= binds[ready]
    return result
