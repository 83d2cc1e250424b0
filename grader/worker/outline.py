"""What can be said of a copy without running it. The judge can trust it for that reason."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from grader.worker.frames import COPY
from grader.worker.names import (
    DEFINITIONS,
    IMPORTS,
    SELF_CHECK,
    Names,
    Reach,
    bound_by,
    does_work,
    is_main_guard,
)
from grader.worker.rules import line_of_recursion, line_of_use
from grader.worker.signs import signs_in
from grader.worker.statements import Statement, compiled, split

# A third of a stub, and never run here, so it is blanked out rather than parsed.
_SELF_CHECK_CODE = re.compile(
    rf"^def {SELF_CHECK}\(.*\n(?:    .*\n|\n)*    return \w+$", re.MULTILINE
)


class Asked(NamedTuple):
    """What a worker is told of a question."""

    name: str
    kind: str
    aliases: tuple[str, ...]
    relies_on: tuple[str, ...]
    bans: tuple[str, ...]
    requires: tuple[str, ...]
    given_methods: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)


class Outline:
    def __init__(self, cells: Sequence[str], asked: Sequence[Asked], given: Sequence[str]) -> None:
        self.asked, self.given = asked, given
        self.question_named = {name: question for question in asked for name in question.names}
        self._has_program = any(question.kind == "program" for question in asked)
        cells = [_SELF_CHECK_CODE.sub(lambda m: "\n" * m[0].count("\n"), cell) for cell in cells]
        found = split(cells, COPY, self.question_named, self._never_runs)
        self.whole = [statement for statement in found if not _is_self_check(statement.node)]
        self._analyse(self.whole)
        if needed := self._needed_main_blocks():
            self._analyse(
                [part for s in self.whole for part in (_opened(s) if s in needed else [s])]
            )

    def _analyse(self, statements: list[Statement]) -> None:
        self.statements = self._without_stale_stubs(statements)
        self.names = Names(s.node for s in self.statements if s.node)
        # What each question uses, short of the other questions.
        self.own_reach = {
            q.name: self._reach(q, self.names, self._other_names(q)) for q in self.asked
        }

    def summary(self) -> dict[str, Any]:
        return {
            "questions": {question.name: self._describe(question) for question in self.asked},
            "has_own_definitions": bool(self._unexpected_definitions()),
            "only_defines": not any(does_work(statement.node) for statement in self.statements),
            "has_own_code": any(self._own_code()),
        }

    def is_a_demo(self, node: ast.stmt) -> bool:
        """Whether a top-level statement tries out an answer."""
        if not does_work(node) or self.question_named.keys() & set(bound_by(node)):
            return False
        return bool(self.question_named.keys() & self.names.reach_from([node], set(), ()).names)

    def _never_runs(self, node: ast.stmt) -> bool:
        return _is_self_check(node) or (is_main_guard(node) and not self._has_program)

    def _needed_main_blocks(self) -> list[Statement]:
        """An `if __name__ == "__main__":` block is a demo, unless an answer needs its names."""
        used = {name for reach in self.own_reach.values() for name in reach.names}
        defined = {name for s in self.statements if not self._is_stub(s) for name in s.names}
        lacking = {"*", *used, *self.question_named} - defined - {*self.given}
        blocks = (s for s in self.whole if s.node and is_main_guard(s.node) and not s.code)
        return [s for s in blocks if s.node and not lacking.isdisjoint(bound_by(s.node))]

    def _without_stale_stubs(self, statements: list[Statement]) -> list[Statement]:
        stubs = {s: self.question_named[s.names[0]] for s in statements if self._is_stub(s)}
        real = {name for s in statements if s not in stubs for name in s.names}
        return [s for s in statements if s not in stubs or not real & set(stubs[s].names)]

    def _is_stub(self, statement: Statement) -> bool:
        if len(statement.names) != 1 or statement.names[0] not in self.question_named:
            return False
        return _does_nothing(statement.node, self.question_named[statement.names[0]].given_methods)

    def _own_code(self) -> Iterator[Statement]:
        for statement in self.statements:
            node, names = statement.node, set(statement.names)
            if node and is_main_guard(node):
                if self._has_program:
                    yield statement
            elif names:
                is_given = names <= set(self.given) or isinstance(node, IMPORTS)
                if not is_given and not self._is_stub(statement):
                    yield statement
            elif not _does_nothing(node, ()):
                yield statement

    def _unexpected_definitions(self) -> dict[str, Statement]:
        expected = {*self.given, *self.question_named}
        variables = any(question.kind == "variable" for question in self.asked)
        return {
            statement.names[0]: statement
            for statement in self._own_code()
            if statement.names and statement.names[0] not in expected
            if variables or statement.error or isinstance(statement.node, DEFINITIONS)
        }

    def _reach(self, question: Asked, names: Names, stop_at: Collection[str]) -> Reach:
        if question.kind == "program":
            return names.reach_from([s.node for s in self.whole if s.node], set(), stop_at)
        name = next((n for n in question.names if n in names.bindings), question.name)
        return names.reach(name, stop_at)

    def _describe(self, question: Asked) -> dict[str, Any]:
        if question.kind == "program":
            # A question that cannot be read has its own error, and a stand-in here.
            own = [
                s
                for s in self._own_code()
                if not (s.error and self.question_named.keys() & {*s.names})
            ]
            answer = next((s for s in own if s.error), own[0] if own else None)
        else:
            own = [s for s in self.statements if set(s.names) & set(question.names)]
            definitions = [s for s in own if isinstance(s.node, DEFINITIONS)]
            answer = next(reversed(definitions or [s for s in own if s.node] or own), None)
        facts: dict[str, Any] = {"state": "absent"}
        if answer is not None:
            state = "broken" if answer.error else "stub" if self._is_stub(answer) else "written"
            whole_program = question.kind == "program"
            lines = (own[0].first, own[-1].last) if whole_program else (answer.first, answer.last)
            facts = {"state": state, "lines": lines}
            if answer.error:
                facts["syntax"] = (answer.error.msg, answer.error.lineno)
        if facts["state"] in ("absent", "stub") and (near := self._near_miss(question)):
            facts["near_miss"] = (near.names[0], near.first)
        if facts["state"] == "written":
            facts |= self._read_answer(question)
        return facts

    def _read_answer(self, question: Asked) -> dict[str, Any]:
        reach = self.own_reach[question.name]
        calls = {self.question_named[n].name for n in reach.names if n in self.question_named}
        facts: dict[str, Any] = {
            "calls": sorted(calls - {question.name}),
            **signs_in(reach),
        }
        if question.bans or question.requires:
            # Other top-level code has finished by the time that the question is called.
            code = Names(s.node for s in self.statements if s.node and _defines_code(s.node))
            own = self._reach(question, code, question.relies_on)
            uses = ((word, line_of_use(word, own)) for word in question.bans)
            facts["banned"] = next((use for use in uses if use[1]), None)
            unmet = (word for word in question.requires if not self._meets(question, word, code))
            facts["unmet"] = next(unmet, None)
        return facts

    def _meets(self, question: Asked, word: str, code: Names) -> bool:
        """Calling another question does not count, unless that one calls back in turn."""
        if line_of_use(word, self._reach(question, code, self._other_names(question))):
            return True
        return word == "recursion" and bool(
            line_of_recursion(self._reach(question, code, ()), among=question.names)
        )

    def _other_names(self, question: Asked) -> set[str]:
        return self.question_named.keys() - {*question.names}

    def _near_miss(self, question: Asked) -> Statement | None:
        if not (candidates := self._unexpected_definitions()):
            return None
        from difflib import get_close_matches

        expected = {name.lower(): other for name, other in self.question_named.items()}
        for name, statement in candidates.items():
            closest = get_close_matches(name.lower(), expected, 1, 0.75)
            if closest and expected[closest[0]] is question:
                return statement
        return None


def _opened(block: Statement) -> list[Statement]:
    assert isinstance(block.node, ast.If)
    return [compiled(node, COPY) for node in block.node.body if not _is_self_check(node)]


def _defines_code(node: ast.stmt) -> bool:
    is_alias = isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call)
    return is_alias or isinstance(node, DEFINITIONS + IMPORTS)


def _is_self_check(node: ast.stmt | None) -> bool:
    match node:
        case ast.FunctionDef(name) | ast.Expr(ast.Call(ast.Name(name))):
            return name == SELF_CHECK
        case ast.If(_, [ast.Expr(ast.Call(ast.Name(name)))]):
            return name == SELF_CHECK
    return False


def _does_nothing(node: ast.AST | None, given_methods: Sequence[str]) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Return(ast.Constant(value)) | ast.Assign(_, ast.Constant(value)):
            return value is ...
        case ast.AnnAssign(_, _, ast.Constant(value)):
            return value is ...
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
        case ast.FunctionDef(body=body):
            return all(_does_nothing(part, ()) for part in body)
        case ast.ClassDef(body=body):
            own = (part for part in body if getattr(part, "name", "") not in given_methods)
            return all(_does_nothing(part, ()) for part in own)
    return False
