"""A handle on an object that lives on the other side of the pipe."""

import contextlib
import copy
import operator
from collections.abc import Callable, Collection, Iterator
from types import FrameType, GeneratorType
from typing import Any, Protocol

from grader.wire.errors import Refusal, contents_of, names_of, raised

_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split()
# With these, a pupil's object could make `abs(x - 5) < 0.1` or `5 in x` always true. So a side
# may refuse them: see `Requester.allows`.
_OPERATORS = (*_ARITHMETIC, *"neg pos invert abs lt le gt ge iadd isub imul".split())
_CONVERSIONS = {f.__name__: f for f in (int, float, round)}


def _equal(own: Any, other: Any) -> bool:
    is_equal = bool(own == other)
    with contextlib.suppress(Exception):
        if is_equal and own == object():
            raise Refusal("equals_anything")
    return is_equal


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(operator, f"__{name}__")
        for name in (*_OPERATORS, "contains", "getitem", "setitem", "delitem")
    },
    **{f.__name__: f for f in (iter, next, len, bool, str, repr, hash, reversed, format)},
    **_CONVERSIONS,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "enter": lambda manager: manager.__enter__(),
    "subclasscheck": lambda kind, other: issubclass(other, kind),
    "eq": _equal,
    "instancecheck": lambda kind, value: isinstance(value, kind),
}
# All that a handle can ask.
ON_OBJECTS = ("call", "method", "getattr", "setattr", "exit", *OPERATIONS)


def is_a_probe(name: str) -> bool:
    """Libraries look for these names. A copy's `execute_example` would run in place of a test."""
    hooks = ("execute_example", "setup_example", "teardown_example")
    return name in hooks or name.startswith(("__", "hypothesis_internal"))


class Requester(Protocol):
    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any: ...

    def allows(self, operator: str, with_a_handle: bool) -> bool: ...

    def own_class(self, name: str) -> Any: ...


class Remote:
    """`key` is a number given by the other side, or the name of one of its globals."""

    __slots__ = ("_remote_key", "_remote_kind", "_remote_methods", "_remote_peer")
    _remote_key: int | str
    _remote_kind: str
    _remote_methods: Collection[str]
    _remote_peer: Requester

    def __init__(
        self, peer: Requester, key: int | str, kind: str, methods: Collection[str]
    ) -> None:
        object.__setattr__(self, "_remote_peer", peer)
        object.__setattr__(self, "_remote_key", key)
        object.__setattr__(self, "_remote_kind", kind)
        object.__setattr__(self, "_remote_methods", methods)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """For `isinstance`, where this side has a class of the same name."""
        if self._remote_kind == "generator":
            return GeneratorType
        kind = self._remote_peer.own_class(self._remote_kind)
        return kind if type(kind) is type and not issubclass(kind, BaseException) else Remote

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._remote_peer.request("call", self, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name == "__name__" and isinstance(self._remote_key, str):
            return self._remote_key
        if is_a_probe(name):
            raise AttributeError(name)
        if name in self._remote_methods:
            return RemoteMethod(self, name)
        return self._remote_peer.request("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._remote_peer.request("setattr", self, name, value)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is None:
            self._remote_peer.request("exit", self)
        elif isinstance(error, Exception):  # Anything else is stopping the check.
            # A failed assertion may quote the right answer, and is not the pupil's to swallow.
            is_a_verdict = isinstance(error, AssertionError) and not raised(error)
            args = () if is_a_verdict else contents_of(error)["args"]
            swallows = self._remote_peer.request("exit", self, " ".join(names_of(error)), args)
            return swallows is True and not is_a_verdict
        return False

    def __format__(self, spec: str) -> str:
        return self._remote_peer.request("format", self, spec) if spec else str(self)

    def __deepcopy__(self, memo: object) -> Any:
        return self._remote_peer.request("deepcopy", self)

    def __iter__(self) -> Iterator[Any]:
        iterator: Iterator[Any] = self._remote_peer.request("iter", self)
        return iterator

    def __eq__(self, other: object) -> Any:
        if "__eq__" in self._remote_methods and _allowed(self, "eq", other):
            return self._remote_peer.request("eq", self, other)
        return self is other or NotImplemented

    def __hash__(self) -> int:
        if "__eq__" in self._remote_methods and _allowed(self, "hash"):
            return int(self._remote_peer.request("hash", self))
        return id(self)

    def __contains__(self, item: object) -> Any:
        if _allowed(self, "contains", item):
            return self._remote_peer.request("contains", self, item)
        return item in iter(self)


def _allowed(handle: Remote, operation: str, other: object = None) -> bool:
    return handle._remote_peer.allows(operation, type(other) is Remote)


def _forward(operation: str, is_reflected: bool = False) -> None:
    def method(self: Remote, *others: Any) -> Any:
        if operation in (*_OPERATORS, *_CONVERSIONS) and not _allowed(self, operation, *others):
            return NotImplemented
        operands = (*others, self) if is_reflected else (self, *others)
        return self._remote_peer.request(operation, *operands)

    setattr(Remote, f"__{'r' * is_reflected}{operation}__", method)


for _operation in OPERATIONS.keys() - {"iter", "eq", "hash", "contains", "format", "deepcopy"}:
    _forward(_operation)
for _operation in _ARITHMETIC:
    _forward(_operation, is_reflected=True)
Remote.__doc__ = property(lambda self: self._remote_peer.request("getattr", self, "__doc__"))  # type: ignore[assignment]


class RemoteMethod:
    """Calling it takes one round trip, where a handle on the bound method would take two."""

    def __init__(self, owner: Remote, name: str) -> None:
        self._owner, self._name = owner, name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._owner._remote_peer.request("method", self._owner, self._name, *args, **kwargs)


def handle_of(function: object) -> Remote | None:
    """None for a function of this side."""
    if isinstance(function, RemoteMethod):
        function = function._owner._remote_peer.request("getattr", function._owner, function._name)
    return function if isinstance(function, Remote) else None


def refuse_remote_calls(frame: FrameType) -> None:
    """Counting a wrapper's lines would give every copy the same cost."""
    if frame.f_code.co_filename == __file__:
        raise NameError("steps() needs the pupil's function itself, as in steps(student.f, x)")
