"""What takes the place of a failed question in a copy: a call back to the reference."""

import marshal
from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2b
from json import dumps, loads
from typing import Any

from grader.worker.parameters import accepts
from grader.worker.withheld import touch

PLAIN = (int, float, bool, str)
_MAX_REMEMBERED, _MAX_KEY = 50_000, 1000


def key_of(args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
    """A digest, since the judge passes on what other copies have asked. "" if there is none."""
    try:
        frozen = marshal.dumps((*args, dict(kwargs)), 2)  # This version ignores identity.
    except ValueError:
        return ""
    return blake2b(frozen, digest_size=12).hexdigest() if len(frozen) < _MAX_KEY else ""


def known_answer(key: str, value: object) -> str:
    """Written once, since it is sent to many copies."""
    return f'"{key}":{dumps(value)}'


def stand_in(remote: Callable[..., Any], is_pure: bool, known: str, own: Callable[[], Any]) -> Any:
    """`known` joins some known answers. `own` gives the pupil's version, if the copy has one."""
    remembered = loads(f"{{{known}}}")

    def call(*args: Any, **kwargs: Any) -> Any:
        # A sort may ask for the same distance thousands of times, and a call-back is slow.
        if (key := key_of(args, kwargs) if is_pure else "") in remembered:
            return remembered[key]
        try:
            value = remote(*args, **kwargs)
        except TypeError as error:
            if type(error).__name__ == "ParametersError" and accepts(own(), args, kwargs):
                touch("stand_in")  # The pupil's version takes these arguments.
            raise
        has_room = len(remembered) < _MAX_REMEMBERED
        if key and type(value) in PLAIN and has_room and key == key_of(args, kwargs):
            remembered[key] = value
        return value

    vars(call)["is_pure"] = is_pure
    return call
