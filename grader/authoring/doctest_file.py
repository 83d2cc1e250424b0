"""Turns a doctest file into `checks.py`: one test for each example that shows a result."""

import ast
import doctest
import textwrap
from collections.abc import Collection, Iterator, Sequence

from grader.course.examples import answering, callee_of
from grader.course.syntax import names_in
from grader.source.names import DEFINITIONS, IMPORTS, bound_by


def checks_from(text: str, module: str, defined: Collection[str], is_one_story: bool) -> str:
    """Each test replays the examples that it needs, or all the earlier ones if `is_one_story`.

    Raises `ValueError` or `SyntaxError` for an example that cannot be read.
    """
    sessions, head = _sessions(text, defined)
    tests: list[str] = []
    for session in sessions:
        steps: list[doctest.Example] = []
        examples = doctest.DocTestParser().get_examples(session)
        examples = [example for example in examples if not example.options.get(doctest.SKIP)]
        gives = answering((e.source, e.want) for e in examples).intersection(defined)
        for example in examples:
            body = ast.parse(example.source).body
            if not body:
                continue
            if all(isinstance(node, IMPORTS) for node in body) and not example.want:
                head.append(example.source.strip())
                continue
            if (
                example.want
                or isinstance(body[0], ast.Assert)
                or callee_of(example.source) in gives
            ):
                needed = steps if is_one_story else [*_needed_by(example, steps)][::-1]
                tests.append(_test(len(tests) + 1, [*needed, example]))
            steps.append(example)
    imports = ["from grader.doctests import replay", f"from {module} import *", *head]
    return "\n\n\n".join(["\n".join(dict.fromkeys(imports)), 'PROPOSALS = "ask"', *tests]) + "\n"


def _sessions(text: str, defined: Collection[str]) -> tuple[list[str], list[str]]:
    """A Python file has one in each docstring, and they may use its other names."""
    try:
        tree = ast.parse(text)
    except SyntaxError:  # A closing fence of Markdown would read as a result.
        return ["\n".join("" if x.strip() == "```" else x for x in text.split("\n"))], []
    owners = [node for node in ast.walk(tree) if isinstance(node, (ast.Module, *DEFINITIONS))]
    docstrings = [ast.get_docstring(n) or "" for n in owners]
    kept = (n for n in tree.body if (names := {*bound_by(n)}) and names.isdisjoint(defined))
    return docstrings, [ast.unparse(node) for node in kept if not isinstance(node, ast.If)]


def _needed_by(
    last: doctest.Example, steps: Sequence[doctest.Example]
) -> Iterator[doctest.Example]:
    """From the latest: those that touch its variables, or are only there for their effect."""

    def touched(example: doctest.Example) -> set[str]:
        return names_in(tree := ast.parse(example.source)).union(bound_by(tree)) & variables

    variables = {name for step in steps for name in bound_by(ast.parse(step.source))}
    wanted = touched(last)
    for step in reversed(steps):
        own = touched(step)
        if own & wanted or not (own or step.want or step.source.startswith("assert")):
            wanted |= own
            yield step


def _test(number: int, examples: Sequence[doctest.Example]) -> str:
    session = "".join(
        ">>> " + example.source.rstrip("\n").replace("\n", "\n... ") + "\n" + example.want
        for example in examples
    )
    quoted = textwrap.indent(session.replace("\\", "\\\\").replace('"""', '\\"\\"\\"'), " " * 8)
    call = f'replay(\n        globals(),\n        """\n{quoted}        """,\n    )'
    return f"def test_{number}():\n    {call}"
