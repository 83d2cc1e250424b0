"""A stub, as parts. It is built up from what is marked, so nothing else can slip into it."""

import ast
import builtins
import contextlib
import copy
import inspect
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from grader.course import Exercise, Kind
from grader.course.examples import examples_of
from grader.course.markers import MarkedSource, at, read_markers
from grader.course.reader import asked_by, docstring_below, is_public
from grader.handout.self_check import self_check
from grader.source.names import DEFINITIONS, IMPORTS, SELF_CHECK, Names, bound_by, is_main_guard

_TO_DO = "# À compléter."
_ANNOTATION_FIELDS = ("annotation", "returns")
_INTERFACE_DECORATORS = ("property", "setter", "staticmethod", "classmethod")


@dataclass(frozen=True)
class Part:
    code: str
    question: str = ""
    is_demo: bool = False
    is_import: bool = False


def statement(exercise: Exercise) -> str:
    return ast.get_docstring(ast.parse(exercise.source)) or exercise.name


def parts(exercise: Exercise) -> list[Part]:
    marked = read_markers(exercise.source, exercise.solution_path)
    found = list(_parts(marked))
    found += [
        Part("# Écris ton programme ici.", question.name)
        for question in exercise.questions
        if question.kind is Kind.PROGRAM
    ]
    tree = ast.parse("\n".join(part.code for part in found))
    _refuse_withheld_names(exercise, marked, tree)
    if any(not hasattr(builtins, name) for name in _names_in_annotations(tree)):
        found.insert(0, Part("from __future__ import annotations", is_import=True))
    return found


def checked_questions(exercise: Exercise) -> list[str]:
    """A program cannot check itself from within, so its pupils compare by eye."""
    return [
        q.name
        for q in exercise.questions
        if q.kind is not Kind.PROGRAM and examples_of(exercise, q)
    ]


def script(exercise: Exercise) -> str:
    found = parts(exercise)
    text = _docstring(statement(exercise), "")
    previous = Part("", is_import=True)
    for part in (part for part in found if not part.is_demo):
        text += "\n\n" if part.is_import and previous.is_import else "\n\n\n"
        text, previous = text + part.code, part
    ending = [part.code for part in found if part.is_demo]
    if questions := checked_questions(exercise):
        rule = "# " + " Ton travail s'arrête ici ".center(76, "-")
        # In exactly this form, the grading knows the call for ours and leaves it out.
        start = f'if __name__ == "__main__":\n    {SELF_CHECK}()'
        ending = [rule, self_check(exercise, questions), start, *ending]
    return "\n\n\n".join([text, *ending]) + "\n"


def _parts(marked: MarkedSource) -> Iterator[Part]:
    for node in marked.tree.body:
        if "given" in marked.of(node):
            is_import = isinstance(node, IMPORTS)
            yield Part(marked.given_text(node), is_demo=is_main_guard(node), is_import=is_import)
            continue
        for name in asked_by(node, marked):
            if isinstance(node, DEFINITIONS):
                yield Part(_definition(node, marked, ""), name)
            else:
                below = docstring_below(node, marked.tree)
                text = f"\n{_docstring(inspect.cleandoc(str(below.value)), '')}" if below else ""
                yield Part(f"{name} = ...  {_TO_DO}{text}", name)


def _definition(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, marked: MarkedSource, indent: str
) -> str:
    """The header is written anew from the tree, so no comment and no body comes with it."""
    bare = copy.copy(node)
    bare.body = [ast.Pass()]
    bare.decorator_list = [
        d for d in node.decorator_list if ast.unparse(d).split(".")[-1] in _INTERFACE_DECORATORS
    ]
    inner = indent + "    "
    lines = [textwrap.indent(ast.unparse(bare).strip().removesuffix("pass").rstrip(), indent)]
    if docstring := ast.get_docstring(node):
        lines.append(_docstring(docstring, inner))
    members = []
    for member in node.body if isinstance(node, ast.ClassDef) else ():
        if "given" in marked.of(member):
            members.append("\n" + marked.given_text(member))
        elif isinstance(member, ast.FunctionDef) and is_public(member):
            members.append("\n" + _definition(member, marked, inner))
    return "\n".join([*lines, *(members or [f"{inner}pass  {_TO_DO}"])])


def _docstring(text: str, indent: str) -> str:
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    closing = '\n"""' if "\n" in text or text.endswith('"') else '"""'
    return textwrap.indent(f'"""{text}{closing}', indent)


def _names_in_annotations(tree: ast.AST) -> set[str]:
    annotations = (getattr(n, field, None) for n in ast.walk(tree) for field in _ANNOTATION_FIELDS)
    return {n.id for a in annotations if a for n in ast.walk(a) if isinstance(n, ast.Name)}


def _refuse_withheld_names(exercise: Exercise, marked: MarkedSource, stub: ast.Module) -> None:
    """Given code or an example that needs unmarked code would not run for the pupils."""
    bare = copy.deepcopy(stub)
    for question in exercise.questions:
        for example in examples_of(exercise, question):
            with contextlib.suppress(SyntaxError):  # Grading reports that, on the reference.
                bare.body += ast.parse(example.source).body
    for node in ast.walk(bare):
        for field in _ANNOTATION_FIELDS:
            if getattr(node, field, None) is not None:
                setattr(node, field, None)
    defined = {name for node in bare.body for name in bound_by(node)}
    used = Names(bare.body).reach_from(bare.body, set(), ()).names
    for name, nodes in Names(marked.tree.body).bindings.items():
        if name in used - defined:
            raise at(exercise.solution_path, nodes[0].lineno, "course.withheld_name", name=name)
