"""Requests that every copy gets, decoded once by the judge rather than by each worker.

They only ever travel from the judge to a worker, so `marshal` never reads a pupil's bytes.
"""

import re
from binascii import unhexlify
from marshal import dumps, loads
from typing import Any

from grader.wire.codec import Decoder, Nodes, snapshot
from grader.wire.peer import BETWEEN

PREDECODED = "+"
_FORMAT = 4  # It keeps sharing, and the wasm back end's other Python reads it too.
_TARGET = re.compile(r'\?\["\w+",0,\{"y":')
# Handles and rare types exist only in the worker, and a set could come out in another order.
_LEFT_TO_THE_WORKER = re.compile(r'\{"[yhoxsf]":')


def predecoded(script: str) -> str:
    return BETWEEN.join(map(_predecoded, script.split(BETWEEN)))


def _predecoded(request: str) -> str:
    target = _TARGET.match(request)
    if not target or _LEFT_TO_THE_WORKER.search(request, target.end()):
        return request
    nodes: Nodes = []
    operation, _, *args = Decoder(lambda tag, key, nodes: key).load(request, nodes, 1)
    parts = operation, args, nodes, snapshot(nodes)
    return PREDECODED + dumps(parts, _FORMAT).hex()  # Quicker to read than base 64.


def unpack(request: str) -> Any:
    """The operation, its arguments (the first as a handle's key), the nodes and their snapshot."""
    return loads(unhexlify(request[1:]))
