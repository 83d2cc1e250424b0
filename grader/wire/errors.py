"""An exception crosses the pipe as its class's names, and is raised again as that very class."""

import builtins
import contextlib
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from grader.wire.frames import Detail

SOLUTION_MODULE, CHECKS_MODULE = "solution", "checks"
_ATOMS = (type(None), bool, int, float, str)
_MAX_TEXT, _MAX_PARTS = 500, 20
_MARK = "__raised__"


class Refusal(BaseException):
    """A call that had no outcome of its own. `pytest.raises(Exception)` must not accept it."""

    def __init__(self, reason: str, detail: Detail = Detail()) -> None:  # noqa: B008
        self.reason, self.detail = reason, detail


class Raised(NamedTuple):
    """What the other side said of an exception."""

    names: list[str]  # Its class, then the bases. Those of the standard library have their module.
    detail: Detail

    @property
    def kind(self) -> str:
        return self.names[0].rpartition(".")[2]


def raised(error: BaseException) -> Raised | None:
    """None for an exception of this side."""
    found: Raised | None = vars(error).get(_MARK)
    return found


def names_of(error: BaseException) -> list[str]:
    if relayed := raised(error):
        return relayed.names
    return [
        f"{kind.__module__}.{kind.__name__}" if _is_standard(kind.__module__) else kind.__name__
        for kind in type(error).__mro__
    ]


def text_of(error: BaseException) -> str:
    try:
        return str(error)[:_MAX_TEXT]
    except Exception:
        return ""


def contents_of(error: BaseException) -> dict[str, Any]:
    """Its text, and those of its arguments and attributes that are plain."""

    def is_plain(value: object) -> bool:
        return type(value) in _ATOMS and sys.getsizeof(value) < 4 * _MAX_TEXT

    text, args = text_of(error), error.args[:_MAX_PARTS]
    attributes = {k: v for k, v in [*vars(error).items()][:_MAX_PARTS] if is_plain(v)}
    return {
        "text": text,
        "args": args if all(map(is_plain, args)) else [text],
        "attributes": attributes,
    }


def is_teachers(module: object) -> bool:
    return str(module).partition(".")[0] in (SOLUTION_MODULE, CHECKS_MODULE)


def rebuilt(
    what: Raised, own_class: Callable[[str], Any], sent: BaseException | None = None
) -> BaseException:
    """A class that this side lacks is made up, from the nearest base that it has.

    The exception that this side `sent` comes back as itself.
    """
    told = [*what.names[:1], *what.detail.args]
    if sent is not None and told == [names_of(sent)[0], *contents_of(sent)["args"]]:
        vars(sent)[_MARK] = what
        return sent
    known = [_class_named(name, own_class) for name in what.names]
    kind = next(filter(None, known), Exception)
    if not known[0]:
        kind = type(what.kind if what.kind.isidentifier() else "Exception", (kind,), {})
    error: BaseException = kind.__new__(kind)
    error.args = tuple(what.detail.args)
    if kind.__module__ == "builtins":  # They keep some arguments elsewhere, as `errno` or `value`.
        with contextlib.suppress(TypeError):
            error.__init__(*error.args)  # type: ignore[misc]
    attributes = what.detail.attributes.items()
    vars(error).update({k: v for k, v in attributes if not k.startswith("__")}, **{_MARK: what})
    return error


def _class_named(name: str, own_class: Callable[[str], Any]) -> Any:
    module, _, short = name.rpartition(".")
    if module:
        kind = vars(sys.modules[module]).get(short) if _is_standard(module) else None
    else:
        kind = getattr(builtins, name, None) or own_class(name)
    usable = isinstance(kind, type) and issubclass(kind, (Exception, SystemExit))
    return kind if usable and "Group" not in short else None


def _is_standard(module: str) -> bool:
    """`unittest`'s exceptions would steer the check, rather than fail it."""
    root = str(module).partition(".")[0]
    is_loaded = root in sys.stdlib_module_names and module in sys.modules
    return is_loaded and root not in ("builtins", "unittest", "__main__")
