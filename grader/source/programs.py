"""Which of a copy's statements may be its program, among drafts, scratch cells and trials."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

from grader.source.names import BUILTINS, roots
from grader.source.script import Script, does_nothing
from grader.source.signs import texts_in
from grader.source.statements import Statement

KEYBOARD = {"input", "sys.stdin", "stdin", "fileinput", "getpass"}
Block = tuple[Statement, ...]  # A notebook's cell, or a script's paragraph.


def programs(script: Script, order: list[Statement]) -> Iterator[tuple[list[Statement], int, bool]]:
    """Each one's statements, the first line that it leaves out, and whether it is a rival."""
    own = [s for s in order if s not in script.left_over or s.is_definition]
    if own != order:
        yield from _among(script, own)
    yield from _among(script, order)


def _among(script: Script, order: list[Statement]) -> Iterator[tuple[list[Statement], int, bool]]:
    code = [s for s in order if _is_code(s)]
    blocks = _blocks(script, code)
    variables = KEYBOARD.union(*(s.names for s in code))
    trials = {s for s in code if _is_a_trial(script, s, variables)}

    def keeps(kept: list[Statement], statement: Statement, name: str) -> bool:
        return statement in kept or statement.is_definition

    for chosen, without in product(_series(script, blocks), (set(), trials)):
        cells = {block[0].cell for block in chosen} if len(script.counts) > 1 else set()
        kept = [s for block in chosen for s in block if s not in without]
        kept += [s for s in order if s.is_definition and (s.cell in cells or not cells)]
        wanted = [(name, order.index(s)) for s in kept for name in roots(s.uses.all) - BUILTINS]
        needs = {*kept, *script.needs(order, wanted, partial(keeps, kept))}
        left_out = next((s.first for s in code if s not in needs), 0)
        dropped = (block for block in blocks if block not in chosen)
        is_rival = any(not cells or _outdoes(script, block, chosen, blocks) for block in dropped)
        yield [s for s in order if s in needs], left_out, is_rival


def main_cells(script: Script) -> set[int]:
    """The cells that may hold a program: those that read the keyboard, or else any with code."""
    code = [s for s in script.statements if _is_code(s)]
    return {s.cell for s in code if _reads(script, [s])} or {s.cell for s in code}


def _is_code(statement: Statement) -> bool:
    return not statement.is_definition and not does_nothing(statement.node)


def _reads(script: Script, statements: Iterable[Statement]) -> bool:
    return any(part.uses.all & KEYBOARD for s in statements for part in script.runs(s))


def _is_a_trial(script: Script, statement: Statement, variables: set[str]) -> bool:
    """It calls one of the copy's functions, and owes nothing to the program's variables."""
    called = script.runs(statement)
    tries_one = script.is_trial(statement) or any(not s.uses.imported for s in called[1:])
    return tries_one and not statement.names and not any(s.uses.all & variables for s in called)


def _blocks(script: Script, code: list[Statement]) -> list[Block]:
    blocks: list[Block] = []
    for statement in code:
        last = blocks[-1][-1] if blocks else None
        is_apart = last and len(script.counts) == 1 and statement.first > last.last + 1
        if last and last.cell == statement.cell and not is_apart:
            blocks[-1] += (statement,)
        else:
            blocks.append((statement,))
    return blocks


def _series(script: Script, blocks: list[Block]) -> Iterator[list[Block]]:
    """Blocks in a row, with or without the scratch ones; then all but one."""
    mains = [block for block in blocks if _reads(script, block)] or blocks
    has_run = [b for b in blocks if script.counts[b[0].cell] or not any(script.counts)]
    useful = [b for b in blocks if b in mains or (b in has_run and _borrowed(b, blocks))]
    for span in (blocks[i:j] for j in range(len(blocks), 0, -1) for i in range(j)):
        if span[0] in (blocks[0], *mains) and any(block in mains for block in span):
            yield from (span, [block for block in span if block in useful])
    yield from ([block for block in blocks if block is not other] for other in blocks[1:-1])


def _outdoes(script: Script, dropped: Block, chosen: list[Block], blocks: list[Block]) -> bool:
    """Whether a cell that is left out ran after the chosen ones that do the same job."""
    later = [block for block in chosen if script.ran(block[0]) > script.ran(dropped[0])]
    passed_on = {name for block in later for name in _borrowed(block, blocks)}

    def jobs(*cells: Block) -> set[tuple[str, str]]:
        statements = [statement for cell in cells for statement in cell]
        return {
            *(("sets", name) for s in statements for name in s.names if name in passed_on),
            *(("prints", text) for text in texts_in(statements)),
            *[("reads", "")] * _reads(script, statements),
        }

    return bool(jobs(dropped) & jobs(*chosen) - jobs(*later))


def _borrowed(block: Block, blocks: list[Block]) -> set[str]:
    """The variables that a block takes from the others."""
    others = {name for other in blocks if other is not block for s in other for name in s.names}
    found: set[str] = set()
    for statement in block:
        found |= statement.uses.all & others
        others -= {*statement.names}
    return found
