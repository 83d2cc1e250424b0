"""What all the sessions of one exercise share: the briefing, and a worker for the reference."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from grader.course import Exercise
from grader.course.exercise import Mistake
from grader.course.reader import read_text
from grader.judge.link import Lab
from grader.judge.loading import Copy
from grader.judge.session import Session
from grader.worker.outline import Asked


@dataclass
class Stage:
    lab: Lab
    exercise: Exercise
    stand_in_replies: dict[str, str] = field(default_factory=dict)

    def move_to(self, lab: Lab) -> None:
        self.lab = self.reference.lab = lab

    @cached_property
    def reference(self) -> "Reference":
        return Reference(self, Copy((self.exercise.source, self.exercise.mistakes_source)))

    @cached_property
    def briefing(self) -> dict[str, Any]:
        """All that a worker learns of the exercise. None of it is secret."""
        exercise = self.exercise
        return {
            "questions": [
                Asked(
                    q.name,
                    q.kind,
                    q.aliases,
                    (*sorted(q.relies_on),),
                    q.bans,
                    q.requires,
                    q.given_methods,
                )
                for q in exercise.questions
            ],
            "given": [(given.names, given.text) for given in exercise.given],
            "files": list(exercise.files),
            "variables": exercise.variables,
            "modules": {p.stem: read_text(p) for p in exercise.files.values() if p.suffix == ".py"},
            "libraries": exercise.libraries,
            "opaque_classes": [q.name for q in exercise.questions if q.is_plain_class],
        }


class Reference(Session):
    """The solution in a worker of its own, since pupils' code may choose its arguments."""

    is_reference = True
    printed = ""  # By its last call.
    mistake: Mistake | None = None  # From the next `prepare` on, it answers as this one does.
    _swapped: Mistake | None = None

    def prepare(self, cpu_seconds: float) -> None:
        if self.stage.exercise.keeps_state:
            self.close()  # Nothing that it remembers may reach another check, or another copy.
        if self.worker is None:
            self._swapped = None
        super().prepare(cpu_seconds)
        if self.mistake is not self._swapped:
            for mistake in filter(None, (self._swapped, self.mistake)):
                self.command("swap", mistake.question, mistake.name)
            self._swapped, self.log = self.mistake, []

    def trusts_operators(self, kind: str) -> bool:
        return True

    def echo(self, printed: str) -> None:
        self.printed = printed
        super().echo(printed)
