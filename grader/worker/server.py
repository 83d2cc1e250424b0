"""Answers the judge's requests about one copy."""

import builtins
import os
import shutil
import sys
import time
import warnings
from collections.abc import Callable, Collection
from functools import partial
from json import dumps
from typing import Any, NoReturn

from grader.wire.batch import PREDECODED, unpack
from grader.wire.codec import MAX_FRAME, Nodes
from grader.wire.peer import BATCH, BETWEEN, NOTICE, SOLUTION_MODULE, Peer, Refusal
from grader.worker.chance import Chance
from grader.worker.console import Console
from grader.worker.frames import line_of_error, pupils_line
from grader.worker.loader import RECURSION_LIMIT, Loader, error_text, is_the_engines_fault
from grader.worker.outline import Asked, Outline
from grader.worker.parameters import blame_the_parameters
from grader.worker.rules import BanWatch, may_reach_a_ban
from grader.worker.scratch import Scratch
from grader.worker.signs import pauses_in
from grader.worker.stand_in import stand_in
from grader.worker.surroundings import CHANCE, VARIABLES, Surroundings, worth_sharing
from grader.worker.tracing import count_steps, report_lines

MAX_PAUSE, MAX_SLEEP = 20, 300  # Seconds at once, and per check. Counted, not waited for.
_ABSENT = object()


class Server(Peer):
    catchable = BaseException
    _chance: Chance
    # Once the copy is open, then once it is loaded.
    _scratch: Scratch
    _new_loader: Callable[[], Loader]
    _banned: set[str]
    _variables: dict[str, bool]
    _loader: Loader
    _surroundings: Surroundings

    def __init__(self, send: Callable[[str], None], receive: Callable[[], str]) -> None:
        super().__init__(send, receive)
        self._console = Console(give_up=partial(self._halt, "input"))
        self.take_printed = self._console.take  # type: ignore[method-assign]
        self._bans = BanWatch()
        self._slept = 0.0
        self._loading: int | None = None
        self._traced = False
        self._shared: Collection[str] = ()  # The parts of its surroundings that stand-ins use.
        self._pure: Collection[str] = ()  # The stand-ins that use none.

    def serve_forever(self) -> None:
        self._take_over_the_interpreter()
        while frame := self.receive():
            if frame.startswith(BATCH):
                self.send(self._serve_batch(frame))
            else:
                self.send(self.serve(frame))

    def _serve_batch(self, frame: str) -> str:
        replies, size = [], 0
        for request in frame[1:].split(BETWEEN):
            if request[0] == PREDECODED:
                operation, args, nodes, before = unpack(request)
                args[0] = self.resolve("y", args[0], nodes)
                reply = self.answer(operation, args, {}, nodes, before)
            else:
                reply = self.serve(request)
            replies.append(reply)
            if (size := size + len(reply) + 1) > MAX_FRAME:
                return BATCH
        return BATCH + BETWEEN.join(replies)

    def _take_over_the_interpreter(self) -> None:
        sys.stdin = sys.stdout = self._console
        sys.stderr = Console()
        builtins.input = self._console.input
        time.sleep = self._sleep  # type: ignore[assignment]
        # No sandbox lets a copy change a file's mode, which `shutil.copy` would try.
        shutil.copymode = shutil.copystat = lambda *args, **kwargs: None
        self._chance = Chance()
        sys.argv, sys.path[:0] = ["copy.py"], [os.getcwd()]
        sys.setrecursionlimit(RECURSION_LIMIT)
        warnings.simplefilter("ignore")

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if operation in _COMMANDS:
            return _COMMANDS[operation](self, *args, **kwargs)
        if args[0] is _ABSENT:
            raise Refusal("absent")
        bans = self._bans
        try:
            if self._traced:
                return report_lines(partial(self._run, operation, args, kwargs), self._report_line)
            if not bans.bans:
                return self._run(operation, args, kwargs)
            if bans.needs_profiler:
                sys.setprofile(bans.profile)
            try:
                return self._run(operation, args, kwargs)
            finally:
                if bans.needs_profiler:
                    sys.setprofile(None)
                if bans.violation:
                    raise Refusal("banned", word=bans.violation[0], line=bans.violation[1])
        except MemoryError as error:
            self._halt("memory", line_of_error(error))
        except TypeError as error:
            blame_the_parameters(operation, args, kwargs, error)
            raise

    def _run(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if operation == "call":
            return args[0](*args[1:], **kwargs)
        if operation == "run":
            return self._console.run(partial(args[0], *args[2:], **kwargs), args[1])
        if operation == "steps":
            return count_steps(args[0], args[1:], kwargs)
        return args[0] if operation == "value" else super().perform(operation, args, kwargs)

    def open(self, exercise: dict[str, Any], cells: list[str], helpers: dict[str, str]) -> Any:
        self.guarded = exercise["is_reference"]
        self.opaque_classes = exercise["opaque_classes"]
        self._scratch, self._variables = Scratch(exercise["files"]), exercise["variables"]
        if self.guarded:  # A copy's files may come here, and must never be imported.
            sys.path_importer_cache[os.getcwd()] = None
        asked = [Asked(*question) for question in exercise["questions"]]
        given = exercise["given"]
        outline = Outline(cells, asked, [name for names, _ in given for name in names])
        if any("input" in cell for cell in cells):
            self._console.pauses = pauses_in(s.node for s in outline.whole if s.node)
        modules = {name: (text, False) for name, text in exercise["modules"].items()}
        modules |= {name: (text, True) for name, text in helpers.items()}
        module_name = SOLUTION_MODULE if self.guarded else "copie"
        self._new_loader = partial(
            Loader, outline, module_name, given, modules, exercise["libraries"]
        )
        self._banned = {ban for question in asked for ban in question.bans}
        code = (statement.code for statement in outline.statements if statement.code)
        self._bans.needs_profiler = bool(self._banned) and (
            bool(helpers) or may_reach_a_ban(self._banned, code, "\n".join(cells))
        )
        return outline.summary()

    def load(
        self, skipped: list[int], cautious: bool, replaced: dict[str, bool], shared: list[str]
    ) -> Any:
        """Runs the copy in a new namespace.

        `replaced` says, for each question that the reference answers, whether it is pure.
        """
        self.forget(0)
        self.forget_remotes(0)
        self._scratch.restore()
        self._chance.restart()
        loader = self._loader = self._new_loader()
        self._surroundings = Surroundings(
            self._console, self._scratch, loader.namespace, self._variables
        )
        self._pure = [name for name in replaced if replaced[name]]
        # If only the stand-ins draw, the reference's generator does as well, and costs nothing.
        self._shared = [part for part in shared if part != CHANCE or loader.draws(replaced)]
        for ban in self._banned:
            if type(getattr(builtins, ban, None)) is type(len):
                setattr(loader.builtins, ban, self._bans.disguise(getattr(builtins, ban)))
        stand_ins = {name: self._stand_in(name, is_pure) for name, is_pure in replaced.items()}
        loader.load(skipped, cautious, stand_ins, self._announce, self._scratch.demo)
        self._loading = None
        self._scratch.keep_what_is_there()
        self._scratch.restore()
        if VARIABLES in shared:
            self._surroundings.variables = worth_sharing(self._variables, loader.namespace)
        self._console.take()
        sys.stdin = sys.stdout = self._console
        sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
        present = [q.name for q in loader.outline.asked if q.name in loader.namespace]
        return loader.notes[:20], loader.doubts(), present

    def _stand_in(self, name: str, is_pure: bool) -> Any:
        kind, remote = self._loader.outline.question_named[name].kind, self.remote(name)
        if kind == "function":
            return stand_in(remote, is_pure, partial(self._loader.displaced.get, name))
        return super().request("value", remote) if kind == "variable" else remote

    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        if not self._shared or getattr(args[0], "_remote_key", None) in self._pure:
            return super().request(operation, *args, **kwargs)
        state = self._surroundings.capture(self._shared)
        try:
            return super().request("among", state, operation, *args, **kwargs)
        finally:
            self._surroundings.adopt(state)

    def among(self, state: dict[str, Any], operation: str, /, *args: Any, **kwargs: Any) -> Any:
        """The reference's side of such a request. `state` goes back as a changed argument."""
        self._surroundings.variables = self._variables.keys() & state.get(VARIABLES, ())
        self._surroundings.adopt(state)
        try:
            return self.perform(operation, list(args), kwargs)
        finally:
            state.update(self._surroundings.capture(state))

    def begin(self, name: str, traced: bool) -> None:
        """Starts a check of the question `name`."""
        question = self._loader.outline.question_named[name]
        self._bans.arm(() if self.guarded else question.bans, question.relies_on)
        self._slept, self._traced = 0.0, traced
        self._console.resume((), ())
        self._chance.restart()
        self.forget(0)
        self._scratch.restore()

    def swap(self, name: str, other: str) -> None:
        """Puts a known mistake in a question's place, or back."""
        namespace = self._loader.namespace
        namespace[name], namespace[other] = namespace[other], namespace[name]

    def reset(self, handles_kept: int) -> None:
        self.forget(handles_kept)
        self._scratch.restore_touched()

    def resolve(self, tag: str, body: Any, nodes: Nodes) -> Any:
        namespace = self._loader.namespace
        if tag == "y" and type(body) is str:
            return namespace.get(body, _ABSENT)
        if tag == "o":  # An instance of a given class becomes one of the copy's own class.
            instance = object.__new__(namespace[body[0]])
            object.__setattr__(instance, "__dict__", body[1])  # It may be frozen.
            nodes.append(instance)
            return instance
        return super().resolve(tag, body, nodes)

    def describe(self, error: BaseException) -> dict[str, Any]:
        name = getattr(error, "name", None)
        name = name if isinstance(name, str) else ""
        detail = {"text": error_text(error), "line": line_of_error(error), "name": name}
        return detail | {"engine": True} if is_the_engines_fault(error) else detail

    def _notify(self, *values: object) -> None:
        self.send(NOTICE + dumps(values))

    def _announce(self, line: int, assigns: bool) -> None:
        self._loading, self._slept = line, 0.0
        self._notify("statement", line, assigns)

    def _report_line(self, line: int | None, is_final: bool) -> None:
        if is_final:
            self._halt("timeout", line)
        self._notify("line", line)

    def _halt(self, cause: str, line: int | None = None) -> NoReturn:
        """Ends the worker, since an exception could be caught by a bare `except`."""
        self._notify("halt", cause, line or pupils_line(sys._getframe()))
        os._exit(0)

    def _sleep(self, seconds: float) -> None:
        if self._loading and not self._slept:
            self._loader.notes.append(("sleep", self._loading, ""))
        self._slept += seconds
        if seconds > MAX_PAUSE or self._slept > MAX_SLEEP:
            self._halt("sleep")


_COMMANDS: dict[str, Callable[..., Any]] = {
    "open": Server.open,
    "load": Server.load,
    "begin": Server.begin,
    "among": Server.among,
    "reseed": lambda server: server._chance.restart(),
    "swap": Server.swap,
    "reset": Server.reset,
    "write": lambda server, name, content: server._scratch.write(name, content),
    "read": lambda server, name: server._scratch.read(name),
}


def serve_on(read_fd: int, write_fd: int) -> NoReturn:
    """Serves over two pipes, which what the copy prints never shares."""
    reader, writer = open(read_fd, "rb"), open(write_fd, "wb")  # noqa: SIM115

    def send(frame: str) -> None:
        writer.write(frame.encode() + b"\n")
        writer.flush()

    try:
        Server(send, lambda: reader.readline().decode().rstrip("\n")).serve_forever()
    finally:
        os._exit(0)
