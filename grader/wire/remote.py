"""A handle on an object that lives on the other side of the pipe."""

import operator
from collections.abc import Callable, Collection, Iterator
from types import FrameType
from typing import Any, Protocol

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
# A pupil's object could make `abs(x - 5) < 0.1` or `5 in x` always true, so only the classes
# that an exercise asks for get these.
_OPERATORS = (*_ARITHMETIC, "neg", "abs", "lt", "le", "gt", "ge", "contains")

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in (*_OPERATORS, "getitem", "setitem", "delitem")},
    **{f.__name__: f for f in (iter, next, len, bool, str, repr)},
    "instancecheck": lambda kind, value: isinstance(value, kind),
}
ON_OBJECTS = ("call", "method", "getattr", "setattr", *OPERATIONS)  # All that a handle can ask.


def is_a_probe(name: str) -> bool:
    """Libraries look for these names. A copy's `execute_example` would run in place of a test."""
    hooks = ("execute_example", "setup_example", "teardown_example")
    return name in hooks or name.startswith(("__", "hypothesis_internal"))


class Requester(Protocol):
    def request(self, operation: str, /, *args: Any, **kwargs: Any) -> Any: ...


class Remote:
    """`==` and `hash` are those of identity: they never reach the other side.

    `key` is a number given by the other side, or the name of one of its globals.
    """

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

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._remote_peer.request("call", self, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if is_a_probe(name):
            raise AttributeError(name)
        if name in self._remote_methods:
            return RemoteMethod(self, name)
        return self._remote_peer.request("getattr", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._remote_peer.request("setattr", self, name, value)

    def __iter__(self) -> Iterator[Any]:
        iterator: Iterator[Any] = self._remote_peer.request("iter", self)
        return iterator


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


class RemoteWithOperators(Remote):
    __slots__ = ()


def _forward(kind: type, operation: str) -> None:
    def method(self: Remote, *args: Any) -> Any:
        return self._remote_peer.request(operation, self, *args)

    setattr(kind, f"__{operation}__", method)


for _operation in OPERATIONS.keys() - {"iter"}:
    _forward(RemoteWithOperators if _operation in _OPERATORS else Remote, _operation)


def _reflect(operation: str) -> None:
    def method(self: Remote, left: Any) -> Any:
        return self._remote_peer.request(operation, left, self)

    setattr(RemoteWithOperators, f"__r{operation}__", method)


for _operation in _ARITHMETIC:
    _reflect(_operation)
