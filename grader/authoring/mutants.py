"""Copies of the reference with one small change each. They are written here, never run.

mutmut's operators are not part of its public interface, so `pyproject.toml` bounds its version.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import libcst as cst
import libcst.matchers as m
from mutmut.mutation.mutators import mutation_operators

from grader.course import Exercise, Kind
from grader.course.markers import read_markers
from grader.worker.names import IMPORTS, Names, bound_by

_REDUNDANT = ("string.lower", "string.upper")  # One changed string says as much as three.
_FEW_TURNS = 4
_TRAP = "__import__('os')._exit(1)"
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_FORGETTABLE = ("abs", "sorted", "reversed", "round", "int", "float")
_TECHNICAL = m.Arg(keyword=m.Name("encoding") | m.Name("newline") | m.Name("strict"))
# Nothing in these is graded, nor is the wording of an error.
_LEFT_ALONE = m.OneOf(
    m.Annotation(),
    m.Decorator(),
    m.Expr(m.SimpleString()),
    m.Assert(),
    m.Call(m.Name("input")),
    _TECHNICAL,
)
_AMONG_LETTERS = m.ComparisonTarget(m.In() | m.NotIn(), m.SimpleString())


@dataclass(frozen=True)
class Mutant:
    source: str
    questions: tuple[str, ...]  # Those whose checks should notice.


def mutants_of(exercise: Exercise) -> list[Mutant]:
    marked = read_markers(exercise.source, exercise.solution_path)
    names = Names(marked.tree.body)
    found: dict[str, Mutant] = {}
    for node in marked.tree.body:
        questions = _served_by(node, exercise, names)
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
    module = cst.parse_module(statement)
    for node in _walk(module, given_methods):
        changed = [*_pupils_slips(node)]
        for kind, name, operator in mutation_operators:
            if isinstance(node, kind) and name not in _REDUNDANT:
                changed += operator(node)
        for replacement in changed:
            if isinstance(replacement, cst.Call) and (
                _technical_arguments(replacement) != _technical_arguments(node)
            ):
                continue
            text = cst.ensure_type(module.deep_replace(node, replacement), cst.Module).code
            if _is_python(text):
                yield text


def _walk(node: cst.CSTNode, given_methods: set[str]) -> Iterator[cst.CSTNode]:
    is_given = isinstance(node, cst.FunctionDef) and node.name.value in given_methods
    if not is_given and not m.matches(node, _LEFT_ALONE):
        yield node
        for child in _parts_to_change(node):
            yield from _walk(child, given_methods)


def _parts_to_change(node: cst.CSTNode) -> Sequence[cst.CSTNode]:
    if isinstance(node, cst.ComparisonTarget) and m.matches(node, _AMONG_LETTERS):
        return [node.operator]  # mutmut would add an "X", which only an input with an "X" shows.
    return () if isinstance(node, cst.Raise) else node.children


def _pupils_slips(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Beginners' mistakes for which mutmut has no operator.

    A loop that gives up after a few turns stands for any answer that only suits small inputs.
    """
    match node:
        case cst.Integer() if node.evaluated_value > 0:
            yield node.with_changes(value=str(node.evaluated_value - 1))
        case cst.Call(func=cst.Name(value=name)) if name in _OPPOSITES:
            yield node.with_changes(func=cst.Name(_OPPOSITES[name]))
        case cst.Call(func=cst.Name(value=name), args=[first, *_]) if name in _FORGETTABLE:
            yield first.value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
        case cst.Expr(value=cst.Call() | cst.Yield()) | cst.Raise():
            yield cst.Pass()
        case cst.Return(value=cst.BaseExpression()):
            yield node.with_changes(value=cst.Name("None"))
        case cst.ComparisonTarget(comparator=cst.SimpleString() as letters):
            if m.matches(node, _AMONG_LETTERS):
                all_but_one = cst.SimpleString(repr(letters.evaluated_value[:-1]))
                yield node.with_changes(comparator=all_but_one)
        case cst.For() | cst.CompFor() if m.matches(node.iter, m.Call(m.Name("range"))):
            yield node.with_changes(iter=cst.parse_expression(f"{_code(node.iter)}[:{_FEW_TURNS}]"))
        case cst.While(body=cst.IndentedBlock() as block):
            stop = cst.parse_statement(f"if not ({_code(node.test)}): break")
            turns = cst.parse_expression(f"range({_FEW_TURNS})")
            yield cst.For(cst.Name("_"), turns, block.with_changes(body=[stop, *block.body]))


def _code(node: cst.CSTNode) -> str:
    return cst.Module([]).code_for_node(node)


def _technical_arguments(node: cst.CSTNode) -> list[cst.BaseExpression]:
    return [arg.value for arg in getattr(node, "args", ()) if m.matches(arg, _TECHNICAL)]


def _is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True
