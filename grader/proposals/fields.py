"""Takes any value apart in one way, be it a tuple, a dict or the call that makes an object."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from grader.proposals.terms import Made

CONTAINERS = (list, tuple, set, frozenset, dict)


def kind_of(value: Any) -> object:
    if isinstance(value, Made):
        return value.step.form
    return float if type(value) is int else type(value)


def fields_of(value: Any) -> list[Any]:
    if isinstance(value, Made):
        return [*value.step.args, *value.links.values()]
    return list(value.values() if isinstance(value, dict) else value)


def with_fields(value: Any, fields: Iterable[Any]) -> Any:
    if isinstance(value, Made):
        fields, count = list(fields), len(value.step.args)
        links = dict(zip(value.links, fields[count:], strict=True))
        return replace(value, step=replace(value.step, args=fields[:count]), links=links)
    return dict(zip(value, fields, strict=True)) if isinstance(value, dict) else type(value)(fields)


def layout_of(value: Any) -> object:
    """Equal for two records of one kind."""
    if isinstance(value, dict):
        return tuple(value)
    if isinstance(value, Made):
        return None if value.history else value.step.form
    return (type(value), len(value)) if isinstance(value, list | tuple) else None


def is_numbered(value: Any) -> bool:
    """A dict that stands for a list."""
    return isinstance(value, dict) and [*value] == [*range(len(value))]


def tried(test: Callable[[], bool]) -> bool | None:
    try:
        return test()
    except TypeError:
        return None
