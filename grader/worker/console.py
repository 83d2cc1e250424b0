"""A keyboard and a screen for code that uses `input` and `print`."""

import builtins
import io
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from grader.worker.frames import pupils_line

MAX_OUTPUT = 100_000
_PATIENCE = 50


class NoInputError(EOFError):
    """The code asked for a line that nobody typed."""


class Transcript(NamedTuple):
    value: Any
    output: str  # What was printed, without the prompts.
    prompts: list[str]


class Console(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, give_up: Callable[[], None] = lambda: None) -> None:
        self._give_up = give_up
        self._parts: list[str] = []
        self._size = self._refused = 0
        self.typed: deque[str] = deque()
        self.prompts: list[str] = []
        # The lines whose `input()` only waits for Enter, as at the end of a script on Windows.
        self.pauses: Collection[int] = ()
        self._is_running = False

    def write(self, text: str) -> int:
        if self._size < MAX_OUTPUT:
            self._parts.append(text[:MAX_OUTPUT])
            self._size += len(text)
        return len(text)

    def resume(self, typed: Iterable[str], prompts: Iterable[str]) -> None:
        self.typed, self.prompts = deque(typed), list(prompts)

    def input(self, prompt: object = "") -> str:
        if not self.typed:
            self._refused += 1
            if self._refused > _PATIENCE:  # A loop that catches the error would ask for ever.
                self._give_up()
            if self._is_running and pupils_line(sys._getframe()) in self.pauses:
                return ""
            raise NoInputError
        # What `print(..., end="")` has left on the line is part of the prompt.
        lines, newline, unfinished = self.take().rpartition("\n")
        self.write(lines + newline)
        self.prompts.append(unfinished + str(prompt))
        return self.typed.popleft()

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return self.typed.popleft() + "\n" if self.typed else ""

    def read(self, size: int | None = -1) -> str:
        return "".join(iter(self.readline, ""))

    def take(self) -> str:
        self._refused = 0
        if not self._parts:
            return ""
        text, self._parts, self._size = "".join(self._parts), [], 0
        return text

    def run(self, call: Callable[[], Any], typed: Iterable[str]) -> Transcript:
        self.resume(typed, ())
        self._is_running = True
        try:
            return Transcript(call(), self.take(), self.prompts)
        finally:
            self.typed.clear()
            self._is_running = False


def run_here(call: Callable[[], Any], typed: Iterable[str]) -> Transcript:
    """For the reference, which runs in the checks' own process."""
    console, before = Console(), (sys.stdin, sys.stdout, builtins.input)
    sys.stdin, sys.stdout, builtins.input = console, console, console.input
    try:
        return console.run(call, typed)
    finally:
        sys.stdin, sys.stdout, builtins.input = before
