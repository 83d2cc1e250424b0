"""Everything we say, as data that is put into French or English at the last moment.

The key `area.name` is the entry `name` of `<lang>/<area>.toml`.
"""

import locale
import os
import sys
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LANGUAGES = ("fr", "en")


@dataclass(frozen=True, init=False)
class Message:
    """A catalogue key and its parameters, which may be messages themselves."""

    key: str
    params: tuple[tuple[str, object], ...]

    def __init__(self, key: str, /, **params: object) -> None:
        object.__setattr__(self, "key", key)
        object.__setattr__(self, "params", tuple(params.items()))

    def render(self, lang: str) -> str:
        area, name = self.key.split(".", 1)
        return self.fill(catalogue(lang, area)[name], lang)

    def fill(self, wording: str, lang: str) -> str:
        params = {k: v.render(lang) if isinstance(v, Message) else v for k, v in self.params}
        return wording.format(**params)


class GraderError(Exception):
    """Wrong usage or a broken exercise: the command stops with exit code 2."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return self.message.render("en")


def explain(error: BaseException) -> Message:
    """What to tell the teacher of any error. One that we did not foresee is our fault."""
    if isinstance(error, GraderError):
        return error.message
    if isinstance(error, OSError):
        return Message("cli.system_error", error=str(error))
    import traceback

    return Message("judge.our_fault", trace="".join(traceback.format_exception(error)))


def say(lang: str, key: str, /, **params: object) -> str:
    return Message(key, **params).render(lang)


@cache
def catalogue(lang: str, area: str) -> dict[str, str]:
    return tomllib.loads((Path(__file__).parent / lang / f"{area}.toml").read_text("utf-8"))


def system_language() -> str:
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows sets none of these, and names its locale "French_France".
    fallback = locale.getlocale()[0] if sys.platform == "win32" else None
    name = next(filter(None, names), fallback) or "en"
    return "fr" if name.lower().startswith("fr") else "en"
