"""Writes `checks.py`: the teacher's own statements, with the copy in the place of the answers."""

import ast
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from grader.authoring.cases import OURS, Case
from grader.authoring.corrected import Corrected
from grader.course.examples import quoted
from grader.course.names import PLACEHOLDER
from grader.course.syntax import names_in
from grader.messages import say
from grader.proposals.terms import written
from grader.source.names import DEFINITIONS, IMPORTS, bound_by

_FIXTURES = ("student", "solution", "capsys")


class _Renamer(ast.NodeTransformer):
    def __init__(self, homes: Mapping[str, str], test: ast.AST) -> None:
        own = {n.arg for n in ast.walk(test) if isinstance(n, ast.arg)}
        own |= {n.id for n in ast.walk(test) if isinstance(n, ast.Name) and _is_bound(n)}
        self._names = {name: f"{name}_" for name in own & {"student", *OURS.values()}} | OURS
        self._names |= {name: f"{home}.{name}" for name, home in homes.items() if name not in own}

    def visit_Name(self, node: ast.Name) -> ast.Name:
        return ast.Name(self._names.get(node.id, node.id), node.ctx)

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(self._names.get(node.arg, node.arg))


def _is_bound(name: ast.Name) -> bool:
    return not isinstance(name.ctx, ast.Load)


class ChecksWriter:
    def __init__(
        self,
        file: Corrected,
        kept: Collection[ast.stmt],
        public: Collection[str],
        questions: Sequence[str],
        lang: str,
    ) -> None:
        self._file, self._kept, self._questions, self._lang = file, kept, questions, lang
        names = (name for node in kept if not isinstance(node, IMPORTS) for name in bound_by(node))
        self._homes = {name: "student" if name in public else "solution" for name in names}
        self.cases: dict[str, Case] = {}  # By the name of their test.

    def tests(self, cases: Sequence[Case]) -> list[str]:
        tests: dict[str, str] = {}
        for case in cases:
            asked = [name for name in self._questions if name in case.uses]
            words = [*asked[: len(asked) == 1], *["unconfirmed"] * case.is_a_demo]
            title = "_".join(["test", *words, str(len(tests) + 1)])
            title = getattr(case.trial.node, "name", title)
            code = self._code(case, title)
            if (key := f"{code.partition(':')[2]}{case.error}") in tests and case.is_a_demo:
                continue
            skip = f"@pytest.mark.skip(reason={case.error!r})\n" if case.error else ""
            tests[key if key not in tests else title] = f"{self._origin(case)}\n{skip}{code}"
            self.cases[title] = case
        return [*tests.values()]

    def _origin(self, case: Case) -> str:
        place = self._file.source.place(case.trial.line)
        key = "authoring.from_demo" if case.is_a_demo else "authoring.from_test"
        lines = ["# " + say(self._lang, key, place=place)]
        return "\n".join(lines + [quoted(e.source) for e in [case.trial.example] if e])

    def _code(self, case: Case, title: str) -> str:
        setup = [trial for trial in case.setup if trial.node not in self._kept]
        body = Case(case.trial, setup, case.ending).body()
        if isinstance(group := body[-1], ast.ClassDef) and group.name == title:  # Of `unittest`.
            for method in group.body:
                if isinstance(method, ast.FunctionDef):
                    method.body[:0] = body[:-1]
            homes = {name: f"self.{home}" for name, home in self._homes.items()}
            return ast.unparse(_Renamer(homes, group).visit(group))
        if len(body) > 2 and ast.unparse(body[0]) == "__capsys.readouterr()":
            del body[0]  # Nothing has been printed yet.
        test = ast.Module(body, [])
        code = ast.unparse(ast.fix_missing_locations(_Renamer(self._homes, test).visit(test)))
        test = ast.parse(code)
        fixtures = ", ".join(name for name in _FIXTURES if name in names_in(test) | {"student"})
        function = ast.parse(f"def {title}({fixtures}): pass").body[0]
        assert isinstance(function, DEFINITIONS)
        function.body = test.body
        return ast.unparse(function)

    def exists(self, name: str) -> str:
        """All that can be required of an answer to a question that has no example."""
        comment = _comment(say(self._lang, "authoring.no_example", name=name))
        return f"{comment}\ndef test_{name}{PLACEHOLDER}(student):\n    assert student.{name}"

    def source(self, tests: Sequence[str], imports: Sequence[ast.stmt], settings: str) -> str:
        used = names_in(ast.parse("\n".join(tests)))
        lines = [
            ast.unparse(node)
            for node in imports
            if used.union("*").intersection(bound_by(node))
            and "__future__" not in ast.unparse(node)
        ]
        lines += ["import pytest"] * ("pytest" in used)
        lines += ["from grader import nearly"] * ("nearly" in used)
        header = f'"""{say(self._lang, "authoring.checks_header")}"""'
        start = "\n\n".join(filter(None, [header, "\n".join(dict.fromkeys(lines)), settings]))
        return "\n\n\n".join([start, *tests]) + "\n"


def settings(calls: Mapping[str, Sequence[tuple[Any, ...]]], lang: str) -> str:
    def lines() -> Iterator[str]:
        yield _comment(say(lang, "authoring.proposals_setting"))
        yield 'PROPOSALS = "ask"'
        if calls:
            yield _comment(say(lang, "authoring.calls_setting"))
            yield "PROPOSE_FROM = {"
            yield from (f"    {name!r}: {written([*args])}," for name, args in calls.items())
            yield "}"

    return "\n".join(lines())


def _comment(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="# ", subsequent_indent="# ")
