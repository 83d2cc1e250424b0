"""What a function uses besides its arguments, carried to its stand-in and back at each call.

The reference runs in another worker. With these, it reads the lines that the check typed, sees the
copy's files and variables, and draws from its generator.
"""

import random
from array import array
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from grader.worker.console import Console
from grader.worker.scratch import Scratch

KEYBOARD, CHANCE, FILES, VARIABLES = "keyboard", "chance", "files", "variables"


@dataclass
class Surroundings:
    console: Console
    scratch: Scratch
    namespace: dict[str, Any]
    variables: Collection[str]  # Those that cross.

    def capture(self, parts: Iterable[str]) -> dict[str, Any]:
        return {part: self._capture(part) for part in parts}

    def _capture(self, part: str) -> Any:
        if part == KEYBOARD:
            return [*self.console.typed], [*self.console.prompts]
        if part == CHANCE:
            version, words, spare = random.getstate()
            return version, array("I", words).tobytes().hex(), spare
        if part == FILES:
            return self.scratch.differences()
        return {name: self.namespace[name] for name in self.variables if name in self.namespace}

    def adopt(self, state: dict[str, Any]) -> None:
        if KEYBOARD in state:
            self.console.resume(*state[KEYBOARD])
        if CHANCE in state:
            version, words, spare = state[CHANCE]
            random.setstate((version, tuple(array("I", bytes.fromhex(words))), spare))
        if FILES in state:
            self.scratch.match(state[FILES])
        values = state.get(VARIABLES, {})
        self.namespace.update({name: values[name] for name in self.variables if name in values})
