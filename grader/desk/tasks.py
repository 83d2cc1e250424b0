"""Work that takes a while, done one at a time beside the pages."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from grader.messages import GraderError, Message, explain


@dataclass
class Task:
    title: Message
    then: str  # The page to show when it has succeeded.
    back: str
    done: int = 0
    total: int = 0
    notices: list[Message] = field(default_factory=list)
    error: Message | None = None
    is_cancelled: bool = False
    finished: threading.Event = field(default_factory=threading.Event)

    def start(self, work: Callable[["Task"], None], undo: Callable[[], object]) -> None:
        """`undo` takes back what was prepared for the work, if it fails."""

        def run() -> None:
            try:
                work(self)
            except Exception as error:
                self.error = explain(error)
                undo()
            finally:
                self.finished.set()

        threading.Thread(target=run, daemon=True).start()

    def advance(self) -> None:
        if self.is_cancelled:
            raise GraderError(Message("desk.cancelled"))
        self.done += 1
