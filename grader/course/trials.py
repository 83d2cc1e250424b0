"""Leaves out of the reference what a notebook runs only to be looked at."""

import ast
from collections.abc import Collection, Iterator

from grader.course.markers import MarkedSource, first_line
from grader.course.syntax import is_a_constant, reads
from grader.source.names import DEFINITIONS, IMPORTS, bound_by, changed_by


def unneeded_lines(
    marked: MarkedSource, wanted: Collection[str], functions: Collection[str]
) -> Iterator[range]:
    """Those of each statement that no wanted name needs. `functions` are questions."""
    body, needed, kept = marked.tree.body, {*wanted, "*"} - {""}, set[ast.stmt]()
    uses = {node: reads(node) for node in body}
    given = {name for node in body if "given" in marked.of(node) for name in bound_by(node)}
    code = {n for node in body if isinstance(node, DEFINITIONS + IMPORTS) for n in bound_by(node)}

    def makes(node: ast.stmt) -> set[str]:
        names = set(bound_by(node))
        if isinstance(node, DEFINITIONS + IMPORTS):
            return names
        acted_on, handed_over = changed_by(node)
        is_trial = not uses[node].isdisjoint(functions)
        names |= (acted_on if is_trial else acted_on | handed_over) - code
        return names - code if "given" in marked.of(node) else names - code - given

    made = {node: makes(node) for node in body}
    while more := [node for node in body if node not in kept and made[node] & needed]:
        kept.update(more)
        needed.update(*(uses[node] for node in more))
    in_use = {line for node in kept for line in (node.lineno, node.end_lineno)}
    for node in body:
        if not (node in kept or is_a_constant(node) or in_use & {node.lineno, node.end_lineno}):
            yield range(marked.of(node).line or first_line(node), (node.end_lineno or 0) + 1)
