"""The teacher's choices that turn results into reports. They are saved with the run."""

from dataclasses import dataclass, field
from pathlib import Path

from grader.gradebook.book import Layout
from grader.gradebook.scale import KEEP, ROUNDINGS, Scale, is_hundredths
from grader.messages import LANGUAGES, GraderError, Message, system_language
from grader.records import Run
from grader.store.request import Request


@dataclass(frozen=True)
class Settings:
    """Each field is named after its option."""

    lang: str = field(default_factory=system_language)
    scale: float | None = None
    round: float = Scale.step
    rounding: str = Scale.rounding
    keep: str = "best"
    moodle_worksheet: Path | None = None
    request: Request | None = None  # None if the copies came from URLs, which may hold a token.

    def __post_init__(self) -> None:
        valid = {
            "lang": self.lang in LANGUAGES,
            "scale": self.scale is None or (self.scale > 0 and is_hundredths(self.scale)),
            "round": self.round > 0 and is_hundredths(self.round),
            "keep": self.keep in KEEP,
            "rounding": self.rounding in ROUNDINGS,
        }
        for name, is_valid in valid.items():
            if not is_valid:
                value = getattr(self, name)
                raise GraderError(Message("outputs.bad_setting", name=name, value=value))
        if self.moodle_worksheet:  # The run may be opened again from another folder.
            object.__setattr__(self, "moodle_worksheet", Path(self.moodle_worksheet).absolute())

    def layout(self, run: Run) -> Layout:
        return Layout(run, self.lang, Scale(self.scale, self.round, self.rounding), self.keep)
