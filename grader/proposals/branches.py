"""Which parts of the reference an input runs. They are numbered in its source, so that every
version of Python gives the same answer."""

import ast
from dataclasses import replace
from typing import Any

from grader.judge.examiner import CHECK_SECONDS, Examiner
from grader.judge.reference import Reference
from grader.proposals.proposal import Proposal
from grader.sandbox.channel import Stopped
from grader.wire.errors import Refusal

# A part that runs before any has run twice is noted once more, negated: the base case of a
# recursion is one thing as the whole call, and another at the end of a longer one.
_NOTEBOOK = """
_grader_parts = {}

def _grader_note(part):
    if part in _grader_parts:
        _grader_parts[0] = True
    elif 0 not in _grader_parts:
        _grader_parts[-part] = True
    _grader_parts[part] = True

def _grader_taken():
    parts = [part for part in _grader_parts if part]
    _grader_parts.clear()
    return parts
"""


class _Numbering(ast.NodeTransformer):
    def __init__(self) -> None:
        self._count = 0

    def _note(self) -> ast.expr:
        self._count += 1
        return ast.parse(f"_grader_note({self._count})", mode="eval").body

    def visit_IfExp(self, node: ast.IfExp) -> ast.IfExp:
        self.generic_visit(node)
        node.body = ast.BoolOp(ast.Or(), [self._note(), node.body])
        node.orelse = ast.BoolOp(ast.Or(), [self._note(), node.orelse])
        return node

    def visit(self, node: ast.AST) -> Any:
        node = super().visit(node)
        is_inner = isinstance(node, ast.stmt) and node.col_offset
        return [ast.Expr(self._note()), node] if is_inner else node


def _numbered(source: str) -> str:
    body = _Numbering().visit(ast.parse(source)).body
    futures = [node for node in body if getattr(node, "module", "") == "__future__"]
    others = [node for node in body if node not in futures]
    return "\n".join([*map(ast.unparse, futures), _NOTEBOOK, *map(ast.unparse, others)])


class Branches:
    def __init__(self, examiner: Examiner, known: list[Proposal]) -> None:
        exercise = replace(examiner.exercise, source=_numbered(examiner.exercise.source))
        self._copy = Reference(examiner.reference.copy.channel.lab, exercise).copy
        self._unread, self._reached = known[::-1], set[object]()

    def close(self) -> None:
        self._copy.close()

    def add(self, proposals: list[Proposal]) -> None:
        self._unread += proposals

    def is_new(self, proposal: Proposal) -> bool:
        """Whether it runs a part, or gets a yes or a no, that none of the known ones does."""
        parts = self._parts(proposal) - self._reached
        while parts and self._unread:
            self._reached |= self._parts(self._unread.pop())
            parts -= self._reached
        return bool(parts)

    def _parts(self, proposal: Proposal) -> set[object]:
        taken, value = self._copy.remote("_grader_taken"), proposal.expected.value
        try:
            self._copy.prepare(CHECK_SECONDS)
            taken()
            proposal.input.put_to(self._copy)
            return {*taken(), *([str(value)] if isinstance(value, bool) else [])}
        except (Stopped, Exception, SystemExit, Refusal):
            return set()
