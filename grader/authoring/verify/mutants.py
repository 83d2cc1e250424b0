"""Copies of the reference with one small change each. They are written here, never run."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from grader.authoring.verify.operators import Operators, is_technical, letters_in
from grader.course import Exercise, Kind
from grader.course.markers import read_markers
from grader.course.syntax import parsed
from grader.source.names import IMPORTS, Names, bound_by

_TRAP = "__import__('os')._exit(1)"
_NOT_GRADED = ("annotation", "returns", "decorator_list", "type_params")  # Fields of a node.


@dataclass(frozen=True)
class Mutant:
    source: str
    questions: tuple[str, ...]  # Those whose checks should notice.


def mutants_of(exercise: Exercise) -> list[Mutant]:
    marked = read_markers(exercise.source, exercise.solution_path)
    names = Names(marked.tree.body)
    found: dict[str, Mutant] = {}
    for node in marked.tree.body:
        # The mistakes, not mutants, say how good a teacher's own tests of a function are.
        questions = _served_by(node, exercise, names)
        questions = tuple(name for name in questions if not exercise.question(name).tests_of)
        if "given" in marked.of(node) or isinstance(node, IMPORTS) or not questions:
            continue
        given = {
            name for q in exercise.questions for name in q.given_methods if q.name in questions
        }
        start, end = node.lineno - 1, node.end_lineno or node.lineno
        for text in _variants("\n".join(marked.lines[start:end]), given):
            source = "\n".join([*marked.lines[:start], text, *marked.lines[end:]])
            found.setdefault(source, Mutant(source, questions))
    return [mutant for mutant in found.values() if mutant.source != exercise.source]


def with_a_trap(reference: str, mutant: str) -> str:
    """The reference, made to fail as soon as it reaches the statement that the mutant changes."""
    pairs = zip_longest(reference.split("\n"), mutant.split("\n"))
    line = next(number for number, (before, after) in enumerate(pairs, 1) if before != after)
    tree = ast.parse(reference)
    blocks = (getattr(node, field, None) for node in ast.walk(tree) for field in ("body", "orelse"))
    around = [
        block
        for block in blocks
        if isinstance(block, list) and any(s.lineno <= line <= s.end_lineno for s in block)
    ]
    if len(around) < 2:  # A statement that fails at top level is only skipped, and it always runs.
        return ""
    innermost = around[-1]
    innermost.insert(sum(s.end_lineno < line for s in innermost), ast.parse(_TRAP).body[0])
    return ast.unparse(tree)


def _served_by(node: ast.stmt, exercise: Exercise, names: Names) -> tuple[str, ...]:
    """The question that a statement is, or else those that it helps."""
    bound, asked = set(bound_by(node)), [question.name for question in exercise.questions]
    return tuple(bound.intersection(asked)) or tuple(
        question.name
        for question in exercise.questions
        if question.kind is Kind.PROGRAM or bound & names.reach(question.name, asked).names
    )


def _variants(statement: str, given_methods: set[str]) -> Iterator[str]:
    operators = Operators(statement)
    for node in _walk(ast.parse(statement), given_methods, operators):
        for edit in operators.edits(node):
            if parsed(text := operators.applied(edit)):
                yield text


def _walk(node: ast.AST, given_methods: set[str], operators: Operators) -> Iterator[ast.AST]:
    match node:
        case ast.Expr(ast.Constant(str())) | ast.Assert() | ast.Call(ast.Name("input")):
            return
        case ast.FunctionDef(name=name) if name in given_methods:
            return
    if not is_technical(node):
        yield node
        for child in _parts_to_change(node, operators):
            yield from _walk(child, given_methods, operators)


def _parts_to_change(node: ast.AST, operators: Operators) -> Iterator[ast.AST]:
    if isinstance(node, ast.JoinedStr):
        # Before Python 3.12, the place given for what an f-string holds may be wrong.
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                found = parsed(f"({operators.text(part.value)})")
                if found and ast.unparse(found) == ast.unparse(part.value):
                    yield part.value
    elif not isinstance(node, ast.Raise):  # The wording of an error is not graded.
        for field, value in ast.iter_fields(node):
            children = value if isinstance(value, list) else [value]
            if field not in _NOT_GRADED:
                # A letter added to "aeiou" would show only on an input that has it.
                yield from (
                    c for c in children if isinstance(c, ast.AST) and c is not letters_in(node)
                )
