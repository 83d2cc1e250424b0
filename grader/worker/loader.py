"""Runs one reading of a copy, one top-level statement at a time."""

import ast
import builtins
import contextlib
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from itertools import chain, groupby
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from grader.source.loops import EACH, TURNS
from grader.source.names import BUILTINS, roots
from grader.source.readings import ECHOES, Reading, whole
from grader.source.script import Script
from grader.source.signs import shown_by_cells
from grader.source.statements import COPY, GIVEN, HELPER, Statement, split
from grader.wire.errors import text_of
from grader.worker.console import Console, NoInputError
from grader.worker.endless import Loops
from grader.worker.imports import Importer
from grader.worker.stack import pupils_line
from grader.worker.withheld import (
    INERT_MODULES,
    Shell,
    lacking_stars,
    take_touched,
    touch,
    touch_if_ours,
)


class Surround(NamedTuple):
    """What a copy is loaded with."""

    given: Sequence[tuple[Sequence[str], str]]  # The names that each statement binds, and its text.
    modules: Mapping[str, tuple[str, bool]]  # Each one's text, and whether it is the pupil's.
    libraries: Collection[str]
    console: Console
    loops: Loops
    announce: Callable[[int, Statement], None]  # Before a statement that may block.
    around_a_trial: Callable[[], AbstractContextManager[None]] = contextlib.nullcontext
    on_import: Callable[[str], None] = lambda module: None


class Loader:
    def __init__(self, script: Script, module_name: str, surround: Surround) -> None:
        self._script, self._surround = script, surround
        # The copy has builtins of its own, so patching them can't upset the worker.
        self.builtins = ModuleType("builtins")
        self._modules = dict(surround.modules)
        self._loaders = {name: partial(self._load_module, name) for name in self._modules}
        self._importer = Importer(
            self.builtins, self._loaders, surround.libraries, self._is_in_try, surround.on_import
        )
        shell = Shell(self._write_file, self._run_file)
        vars(self.builtins).update(
            {**vars(builtins), TURNS: surround.loops.turns, EACH: surround.loops.each},
            __import__=self._importer,
            get_ipython=lambda: shell,
            display=print,
            **dict.fromkeys(("exit", "quit"), sys.exit),
            **dict.fromkeys(("help", "breakpoint"), lambda *args: None),
        )
        module = sys.modules[module_name] = ModuleType(module_name)
        self.namespace = self._running = self._prepare(vars(module))
        self.notes: list[tuple[str, int, str]] = []
        self.displaced: dict[str, Any] = {}  # The pupil's versions of what stand-ins answer.
        self._stand_ins: Mapping[str, Callable[[], Any]] = {}
        self._echoed: dict[Statement, ast.expr] = {}
        self._unread: dict[str, str] = {}  # Modules that a cell has written, and nothing has run.
        self._troubles: dict[Statement, str] = {}  # What each one touched that we had withheld.

    def load(
        self,
        reading: Reading,
        skipped: Mapping[int, str],
        cautious: bool = False,
        stand_ins: Mapping[str, Callable[[], Any]] = {},
    ) -> str:
        """Gives what the answer needed and did not get, if anything.

        `skipped` holds what stopped some statements earlier. If `cautious`, none that works is run.
        """
        script, self._stand_ins = self._script, stand_ins
        self._echoed = shown_by_cells(script.statements) if ECHOES in reading.keyboard else {}
        statements = self._chosen(reading.imported) or []
        if reading.imported is None and any(q.kind != "program" for q in script.asked):
            statements = whole(script)
        self._supply_given({name for s in statements if s.code for name in s.names})
        self._settle(self.namespace, stand_ins)
        for statement in statements:
            index = script.statements.index(statement)
            if error := statement.error:
                self.notes.append(("syntax", error.lineno or 0, error.msg))
                if "'await'" in error.msg:
                    self._troubles[statement] = "command await"
            elif index in skipped or (cautious and statement.does_work):
                self._troubles[statement] = f"skipped {skipped.get(index, '')}"
            else:
                self._run(index, statement)
        self._supply_given(self.namespace.keys())
        for question in script.asked:
            if question.kind == "program":
                program = self._chosen(reading.program) or whole(script, with_main_block=True)
                self.namespace[question.name] = partial(self._run_program, program)
        return self._trouble(self._chosen(reading.needs) or [])

    def _chosen(self, indices: Sequence[int] | None) -> list[Statement]:
        return [self._script.statements[index] for index in indices or ()]

    def _trouble(self, needs: list[Statement]) -> str:
        """A statement that may bind any name matters only if one is lacking."""
        used = roots(name for statement in needs for name in statement.uses.all)
        is_lacking = (
            not needs
            or used - self.namespace.keys() - self._script.binders.keys() - BUILTINS - {TURNS, EACH}
        )
        stars = [s for s in self._troubles if "*" in s.names] if is_lacking else []
        troubled = (s for s in self._troubles if s in stars or (s in needs and "*" not in s.names))
        unread = self._unread.values() if is_lacking else ()
        return next(chain(map(self._troubles.__getitem__, troubled), unread), "")

    def _prepare(self, namespace: dict[str, Any]) -> dict[str, Any]:
        namespace.update(__builtins__=vars(self.builtins), __file__="copy.py")
        return namespace

    def _run(self, index: int, statement: Statement) -> None:
        assert statement.code
        node, line = statement.node, statement.first
        if not isinstance(node, ast.FunctionDef) or statement.uses.now:
            self._surround.announce(index, statement)
        is_trial = statement.does_work and self._script.is_trial(statement)
        take_touched()
        try:
            with self._surround.around_a_trial() if is_trial else contextlib.nullcontext():
                exec(statement.code, self.namespace)
        except NoInputError:
            self.notes.append(("input", line, ""))
            touch("skipped", "input")
        except SystemExit:
            self.notes.append(("exit", line, ""))
        except BaseException as error:
            self.notes.append(("failed", line, f"{type(error).__name__}: {text_of(error)}"))
            touch_if_ours(error)
            if isinstance(error, (OSError, MemoryError)):  # It may work on the pupil's computer.
                touch("skipped")
        if self._importer.missing:
            self.notes.append(("library", line, self._importer.missing.pop()))
            self._importer.missing.clear()
        own, possible = self._script.effects(statement) if self._stand_ins else ((), ())
        built = self._script.question_named.keys() & {*statement.names, *own}
        if len(built) > 1 and built & self._stand_ins.keys():
            touch("stand_in")  # It builds the failed variable along with another.
        touched = take_touched()
        is_drawing = touched.partition(" ")[2] in INERT_MODULES
        if is_drawing and not any(key == "inert" for key, _, _ in self.notes):
            self.notes.append(("inert", line, ""))
        if "*" in statement.names and not touched:
            touched = lacking_stars()
        if touched and (statement.names or not is_drawing):
            self._troubles[statement] = touched
        self._settle(self.namespace, {*statement.names, *own, *possible})

    def _settle(self, namespace: dict[str, Any], changed: Iterable[str]) -> None:
        """After a statement, makes every name of a question mean its answer or its stand-in."""
        for name in changed:
            question = self._script.question_named.get(name)
            if question and question.name in self._stand_ins:
                self.displaced[question.name] = namespace.get(name)
                namespace.update(dict.fromkeys(question.names, self._stand_ins[question.name]()))
            elif question and name in namespace:
                others = (n for n in question.names if n not in self._script.binders)
                namespace.update(dict.fromkeys(others, namespace[name]))

    def _supply_given(self, present: Collection[str]) -> None:
        for names, text in self._surround.given:
            if not all(name in present for name in names):
                with contextlib.suppress(Exception):  # It may call a question, which may fail.
                    exec(_given_code(text), self.namespace)

    def _is_in_try(self) -> bool:
        line = pupils_line(sys._getframe()) or 0
        around = (s for s in self._script.statements if s.first <= line <= s.last)
        tries = (part for s in around for part in s.nodes if isinstance(part, ast.Try))
        return any(part.lineno <= line <= (part.body[-1].end_lineno or 0) for part in tries)

    def _load_module(self, name: str, module: ModuleType) -> None:
        namespace = self._prepare(vars(module))
        for statement in self._statements_of(name):
            if statement.code and not statement.is_guarded:
                with contextlib.suppress(BaseException):
                    exec(statement.code, namespace)
                self._settle(namespace, self._stand_ins.keys() & statement.names)

    def _statements_of(self, module: str) -> list[Statement]:
        text, is_pupils = self._modules[module]
        self._unread.pop(module, None)
        statements = split([text], HELPER if is_pupils else GIVEN, watch_for=is_pupils)
        for error in filter(None, (statement.error for statement in statements)):
            self.notes.append(("helper", 0, f"{module}.py:{error.lineno}, {error.msg}"))
        return statements

    def _write_file(self, name: str, text: str) -> None:
        if name.endswith(".py"):
            self._modules[module := Path(name).stem] = text, True
            self._loaders[module] = partial(self._load_module, module)
            self._unread[module] = f"command %%writefile {name}"
        else:
            Path(name).write_text(text, "utf-8")

    def _run_file(self, name: str) -> bool:
        """As `%run` does: among the copy's own names."""
        if (module := name.removesuffix(".py").lstrip("./").replace("/", ".")) not in self._modules:
            return False
        if self._running is not self.namespace:
            self._run_all(self._statements_of(module))
        else:
            self._load_module(module, sys.modules[self.namespace["__name__"]])
        return True

    def _run_program(self, statements: list[Statement]) -> None:
        """As a script: afresh, and with nothing skipped."""
        given = {n: self.namespace[n] for n in self._script.given if n in self.namespace}
        self._running = self._prepare({"__name__": "__main__", **given})
        self._surround.console.install()
        self._settle(self._running, self._stand_ins)
        with contextlib.suppress(SystemExit):
            self._run_all(statements)

    def _run_all(self, statements: list[Statement]) -> None:
        """As in a notebook, an error ends only its own cell. The last cell's ends the program."""
        console, errors = self._surround.console, list[Exception]()
        for _, cell in groupby(statements, lambda statement: statement.cell):
            if console.prompts and not console.typed:
                console.may_hang_up = False  # A cell that reads anew is another program.
            try:
                for statement in cell:
                    self._run_in_program(statement)
                has_failed = False
            except NoInputError:
                raise
            except Exception as error:
                errors.append(error)
                has_failed = True
        if errors and has_failed:
            raise errors[0]

    def _run_in_program(self, statement: Statement) -> None:
        if statement in self._echoed:
            code = compile(ast.Expression(self._echoed[statement]), COPY, "eval")
            if (value := eval(code, self._running)) is not None:
                print(value)
        elif statement.code:
            exec(statement.code, self._running)
            self._settle(self._running, statement.names)
        elif statement.error and not self._stand_ins.keys() & statement.names:
            raise statement.error


@cache
def _given_code(text: str) -> CodeType:
    return compile(text, GIVEN, "exec")
