"""Runs a copy as an import, one top-level statement at a time."""

import ast
import builtins
import contextlib
import re
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from types import ModuleType
from typing import Any

from grader.worker.console import NoInputError
from grader.worker.frames import GIVEN, HELPER
from grader.worker.imports import INERT, INERT_MODULES, Importer
from grader.worker.names import DEFINITIONS, IMPORTS, does_work, is_main_guard, may_last
from grader.worker.outline import Outline
from grader.worker.statements import Statement, compiled, split

# Python's usual 1000 levels, though a memoised call counts twice on 3.11, above our own frames.
RECURSION_LIMIT = 2100
# School-level additions to the standard library since Python 3.11.
_NEWER_NAMES = {"itertools.batched", "math.sumprod", "math.fma", "copy.replace"}
# WebAssembly has 32 bits, no threads, and only part of `os`.
_WASM_LIMITS = re.compile(
    r"OverflowError: .*(C \w+|index-sized|platform)|RuntimeError: can't start new thread"
    r"|OSError: .*(Not supported|not implemented)|ImportError: (?!cannot import name)"
    r"|AttributeError: module '(os|time|signal|socket)' "
    r"|PermissionError: .*'/tmp\w+'"  # On Windows, a temporary file that is removed while open.
)
_Announce = Callable[[int, bool], None]  # A line, and whether its statement assigns.


class Loader:
    def __init__(
        self,
        outline: Outline,
        module_name: str,
        given: Sequence[tuple[Sequence[str], str]],
        helpers: Mapping[str, tuple[str, bool]],
        libraries: Collection[str],
    ) -> None:
        self.outline, self._given, self._helpers = outline, given, helpers
        # The copy has builtins of its own, so patching them can't upset the worker.
        self.builtins = ModuleType("builtins")
        loaders = {name: partial(self._load_helper, *helper) for name, helper in helpers.items()}
        vars(self.builtins).update(
            vars(builtins),
            __import__=Importer(self.builtins, loaders, libraries),
            **dict.fromkeys(("exit", "quit"), sys.exit),
            **dict.fromkeys(("help", "display", "get_ipython", "breakpoint"), INERT),
        )
        module = sys.modules[module_name] = ModuleType(module_name)
        self.namespace = self._prepare(vars(module))
        self.notes: list[tuple[str, int, str]] = []
        self.displaced: dict[str, Any] = {}  # The pupil's versions of what stand-ins answer.
        self._stand_ins: Mapping[str, Any] = {}
        self._answers: dict[str, Any] = {}
        self._unavailable: dict[str, tuple[str, str]] = {}

    def load(
        self,
        skipped: Collection[int],
        cautious: bool,
        stand_ins: Mapping[str, Any],
        announce: _Announce,
        around_a_demo: Callable[[], AbstractContextManager[None]] = contextlib.nullcontext,
    ) -> None:
        """Loads all but the statements on the `skipped` lines; if `cautious`, definitions only."""
        self._stand_ins = stand_ins
        asked, statements = self.outline.asked, self.outline.statements
        self._supply_given({name for s in statements if s.code for name in s.names})
        self._settle(self.namespace)
        if any(question.kind != "program" for question in asked):
            for statement in statements:
                if statement.error:
                    self._note_syntax(statement, statement.error)
                elif statement.first in skipped or (cautious and does_work(statement.node)):
                    self._lacks(statement, "skipped", "")
                elif statement.node and self.outline.is_a_demo(statement.node):
                    with around_a_demo():
                        self._run(statement, statement.node, announce)
                elif statement.node and not is_main_guard(statement.node):
                    self._run(statement, statement.node, announce)
        self._supply_given(self.namespace.keys())
        for question in asked:
            if question.kind == "program":
                self.namespace[question.name] = self._run_program

    def draws(self, apart_from: Collection[str]) -> bool:
        """Whether one of the other answers may use `random`."""
        reaches = self.outline.own_reach
        used = {n for q in reaches if q not in apart_from for n in reaches[q].imported}
        return any(name.partition(".")[0] in ("random", *self._helpers) for name in used) or (
            "*" in self.outline.names.bindings
        )

    def doubts(self) -> dict[str, tuple[str, str]]:
        """For each question that may fail through no fault of the pupil's, the cause."""
        found = {}
        unavailable = self._unavailable
        for question in self.outline.asked:
            # A doubt on another question is that question's: the reference stands in for it.
            reach = self.outline.own_reach[question.name]
            used = reach.names - self.outline.question_named.keys() | {*question.names}
            unknown = {n for n in used if n not in self.namespace and not hasattr(builtins, n)}
            causes = [unavailable[name] for name in sorted(used & unavailable.keys())]
            if unknown - self.outline.question_named.keys() or question.name in unknown:
                causes += [unavailable["*"]] if "*" in unavailable else []
            if sys.version_info < (3, 14):
                newer = _NEWER_NAMES & reach.outside.keys()
                causes += [("newer", str(reach.outside[name])) for name in newer]
            if question.kind == "program":
                whole = self.outline.whole
                causes += [("newer", str(s.first)) for s in whole if s.maybe_newer]
            if causes:
                found[question.name] = min(causes, key=lambda cause: cause[0] != "newer")
        return found

    def _prepare(self, namespace: dict[str, Any]) -> dict[str, Any]:
        namespace.update(__builtins__=vars(self.builtins), __file__="copy.py")
        return namespace

    def _note_syntax(self, statement: Statement, error: SyntaxError) -> None:
        self.notes.append(("syntax", error.lineno or 0, error.msg))
        if statement.maybe_newer:
            self._lacks(statement, "newer", str(error.lineno))

    def _run(self, statement: Statement, node: ast.stmt, announce: _Announce) -> None:
        is_instant = isinstance(node, ast.FunctionDef) and not (
            node.decorator_list or may_last(node.args)
        )
        if not is_instant:  # The judge must know which statement to skip, should this one block.
            assigns = bool(statement.names) and not isinstance(node, DEFINITIONS + IMPORTS)
            announce(statement.first, assigns)
        for part in _one_import_each(statement):
            self._execute(part)
        self._settle(self.namespace, statement)

    def _execute(self, statement: Statement) -> None:
        assert statement.code
        try:
            exec(statement.code, self.namespace)
        except NoInputError:
            self.notes.append(("input", statement.first, ""))
            self._lacks(statement, "skipped", "")
        except SystemExit:
            self.notes.append(("exit", statement.first, ""))
        except ModuleNotFoundError as error:
            self.notes.append(("library", statement.first, str(error.name)))
            self._lacks(statement, "library", str(error.name))
        except BaseException as error:
            text = f"{type(error).__name__}: {error_text(error)}".rstrip(": ")
            self.notes.append(("failed", statement.first, text))
            if is_the_engines_fault(error):
                self._lacks(statement, "engine", "")
            elif isinstance(error, OSError):  # It may well work on the pupil's computer.
                self._lacks(statement, "skipped", "")
        else:
            for name in statement.names:
                if name != "*":
                    self._unavailable.pop(name, None)
            match statement.node:
                case ast.ImportFrom("pylab") | ast.Import([ast.alias("pylab")]):  # Holds NumPy too.
                    self._lacks(statement, "library", "pylab")
                case ast.ImportFrom(str(module), [ast.alias("*")]):
                    if module.partition(".")[0] in INERT_MODULES:
                        self._lacks(statement, "library", module)
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "show" | "mainloop"))):
                    if self.namespace.get(owner) is INERT:
                        self.notes.append(("inert", statement.first, ""))

    def _lacks(self, statement: Statement, cause: str, detail: str) -> None:
        self._unavailable |= dict.fromkeys(statement.names, (cause, detail))

    def _settle(self, namespace: dict[str, Any], statement: Statement | None = None) -> None:
        """After each statement, makes every name of a question mean its answer."""
        for question in self.outline.asked:
            if question.name in self._stand_ins:
                for name in set(question.names) & set(statement.names if statement else ()):
                    self.displaced[question.name] = namespace.get(name)
                namespace.update(dict.fromkeys(question.names, self._stand_ins[question.name]))
            elif statement and question.kind in ("function", "class"):
                for name in set(question.names) & set(statement.names):
                    if callable(namespace.get(name)):
                        self._answers[name] = namespace[name]
                    elif name in self._answers:  # As in `distance = distance(a, b)`.
                        namespace[name] = self._answers[name]
                        self.notes.append(("overwritten", statement.first, name))
                defined = [self._answers[n] for n in question.names if n in self._answers]
                for name in question.names if defined else ():
                    if name not in self._answers:
                        namespace[name] = defined[0]

    def _supply_given(self, present: Collection[str]) -> None:
        for names, text in self._given:
            if not all(name in present for name in names):
                with contextlib.suppress(Exception):  # It may call a question, which may fail.
                    exec(compile(text, GIVEN, "exec"), self.namespace)

    def _load_helper(self, text: str, is_pupils: bool, module: ModuleType) -> None:
        namespace = self._prepare(vars(module))
        for statement in split([text], HELPER if is_pupils else GIVEN):
            if error := statement.error:
                self.notes.append(
                    ("helper", 0, f"{module.__name__}.py:{error.lineno}, {error.msg}")
                )
            for part in _one_import_each(statement):
                if part.code:
                    with contextlib.suppress(BaseException):
                        exec(part.code, namespace)
                    namespace.update({n: v for n, v in self._stand_ins.items() if n in namespace})

    def _run_program(self) -> None:
        """The whole copy as a script: afresh, and with nothing skipped."""
        namespace = self._prepare({"__name__": "__main__"})
        namespace |= {n: self.namespace[n] for n in self.outline.given if n in self.namespace}
        try:
            for statement in self.outline.whole:
                self._settle(namespace)
                if statement.code:
                    exec(statement.code, namespace)
        except SystemExit:
            pass


def error_text(error: BaseException) -> str:
    try:
        return str(error)[:500]
    except Exception:
        return ""


def is_the_engines_fault(error: BaseException) -> bool:
    text = f"{type(error).__name__}: {error_text(error)}"
    too_deep = "Stack overflow" in text and sys.getrecursionlimit() > RECURSION_LIMIT
    return sys.platform == "wasi" and (too_deep or _WASM_LIMITS.match(text) is not None)


def _one_import_each(statement: Statement) -> Iterator[Statement]:
    """In `import numpy, math`, the missing library must not take `math` with it."""
    node = statement.node
    if isinstance(node, ast.Import) and len(node.names) > 1 and statement.code:
        for alias in node.names:
            single = ast.copy_location(ast.Import([alias]), node)
            yield compiled(single, statement.code.co_filename)
    else:
        yield statement
