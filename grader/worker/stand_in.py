"""What takes the place of a failed question in a copy: a call back to the reference."""

import marshal
from collections.abc import Callable
from typing import Any

from grader.worker.parameters import accepts
from grader.worker.withheld import touch

_MAX_REMEMBERED, _MAX_KEY = 50_000, 1000


def stand_in(remote: Callable[..., Any], is_pure: bool, own: Callable[[], Any]) -> Any:
    """`own` gives the pupil's version, if the copy has one."""
    remembered: dict[bytes, Any] = {}

    def key_of(arguments: Any) -> bytes:
        try:
            key = marshal.dumps(arguments, 2) if is_pure else b""  # This version ignores identity.
        except ValueError:
            return b""
        return key if len(key) < _MAX_KEY else b""

    def call(*args: Any, **kwargs: Any) -> Any:
        # A sort may ask for the same distance thousands of times, and a call-back is slow.
        if (key := key_of((args, kwargs))) in remembered:
            return remembered[key]
        try:
            value = remote(*args, **kwargs)
        except TypeError as error:
            if type(error).__name__ == "ParametersError" and accepts(own(), args, kwargs):
                touch("stand_in")  # The pupil's version takes these arguments.
            raise
        is_plain = type(value) in (int, float, bool, str)
        if key and is_plain and len(remembered) < _MAX_REMEMBERED and key == key_of((args, kwargs)):
            remembered[key] = value
        return value

    vars(call)["is_pure"] = is_pure
    return call
