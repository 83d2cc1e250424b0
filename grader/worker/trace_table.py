"""A pupil's variables turn by turn, as a trace table drawn by hand shows them."""

import ast
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from inspect import CO_GENERATOR, CO_OPTIMIZED
from itertools import islice
from types import FrameType
from typing import Any

from grader.source.names import walk
from grader.source.statements import Statement

MOST_ROWS, MOST_COLUMNS, WIDEST = 12, 8, 90
_MOST_FUNCTIONS = 6
_ATOMS = (type(None), bool, int, float, complex, range)
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    dict: ("{", "}"),
    deque: ("deque([", "])"),
}
_PUPILS_MODULES = ("copie", "__main__")
RESULT = "return"  # The column of what a call gives back. No variable has this name.


def brief(value: Any) -> str:
    """Its text, or part of it. None of the pupil's code runs, since that could change the call."""
    text = _start_of(value, WIDEST)
    if type(value) is not list or not text.endswith("…") or len(value) == 1:
        return text
    items: list[str] = []  # A long list mostly changes at its end.
    for item in reversed(value):
        items.insert(0, _start_of(item, WIDEST - 6))
        if len(", ".join(items)) > WIDEST - 5:
            break
    return f"[…, {', '.join(items[1:] or items)}]"


def _start_of(value: Any, room: int) -> str:
    text = ""
    for piece in _pieces(value, 0):
        if len(text) + len(piece) > room:
            return (text or piece[:room]) + "…"
        text += piece
    return text


def _pieces(value: Any, depth: int) -> Iterator[str]:
    kind = type(value)
    if kind is str:
        yield repr(value[:WIDEST])
    elif kind is int and value.bit_length() > 3 * WIDEST:
        yield "…"
    elif kind in _ATOMS or (kind in _BRACKETS and not value):
        yield repr(value)
    elif kind in _BRACKETS:
        yield _BRACKETS[kind][0]
        for index, item in enumerate(value):
            yield ", " if index else ""
            yield from _pieces(item, depth)
            if kind is dict:
                yield ": "
                yield from _pieces(value[item], depth)
        yield "," * (kind is tuple and len(value) == 1) + _BRACKETS[kind][1]
    else:
        yield f"<{kind.__name__}"
        for name, part in _attributes(value).items() if depth < 2 else ():
            yield f" {name}="
            yield from _pieces(part, depth + 1)
        yield ">"


def _attributes(value: Any) -> Mapping[str, Any]:
    is_pupils = type(value).__module__ in _PUPILS_MODULES and type(value).__dictoffset__
    return object.__getattribute__(value, "__dict__") if is_pupils else {}


def variables(frame: FrameType) -> dict[str, str]:
    """Those that hold data: the frame's own, then the global containers that it uses."""
    found = dict(frame.f_locals)
    if "self" in found:
        found |= {f"self.{k}": v for k, v in _attributes(found.pop("self")).items()}
    for name in frame.f_code.co_names:
        if name not in found and type(frame.f_globals.get(name)) in _BRACKETS:
            found[name] = frame.f_globals[name]
    data = (
        (name, brief(value))
        for name, value in found.items()
        if type(name) is str and not name.startswith(("__", ".")) and name != "_"
        if type(value) in (*_ATOMS, str, *_BRACKETS) or _attributes(value)
    )
    return dict(islice(data, 4 * MOST_COLUMNS))


class _Rows:
    """Those of one call of a function, or of a whole program."""

    def __init__(self, frame: FrameType) -> None:
        self.frame, self.line = frame, 0
        self.name = frame.f_code.co_name if frame.f_code.co_flags & CO_OPTIMIZED else ""
        start, code = variables(frame), frame.f_code
        # What the call or the copy already shows needs no column, unless it changes.
        passed = code.co_varnames[: code.co_argcount]
        self.known = {n: v for n, v in start.items() if n in passed or n.isupper()}
        self.turns: dict[int, int] = {}  # By loop.
        self.rows: list[tuple[str, int, int, dict[str, str]]] = []
        self.calls = [(frame, start)]  # More than one in a recursion.
        self.is_cut = False


class TraceTable:
    """It is shown the events of the copy's frames, and keeps the function that tells most."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        """Code outside these `statements` is not the answer's own, and gets no table."""
        self._spans = [range(statement.first, statement.last + 1) for statement in statements]
        nodes = [part for s in statements if s.node for part in walk(s.node)]
        named = (n for n in nodes if isinstance(n, (ast.Name, ast.arg)))
        places = sorted(
            (n.lineno, n.col_offset, getattr(n, "id", None) or vars(n)["arg"]) for n in named
        )
        self._order = dict.fromkeys(name for *_, name in places)  # Python's own varies by version.
        self._bodies = {
            node.lineno: range(node.body[0].lineno, (node.body[-1].end_lineno or 0) + 1)
            for node in nodes
            if isinstance(node, (ast.For, ast.While))
        }
        self._functions: dict[object, _Rows] = {}
        self.cuts = 0  # How many of them have run out of room.

    def see(self, frame: FrameType, event: str, value: Any) -> bool:
        """Whether this frame's lines are still of use."""
        code = frame.f_code
        is_program = code.co_name == "<module>"  # Each of its statements has a frame.
        key = "" if is_program else code
        if (own := self._functions.get(key)) is None:
            is_plain = code.co_flags & CO_OPTIMIZED and not code.co_name.startswith("<")
            is_plain = is_plain and any(code.co_firstlineno in span for span in self._spans)
            if not (is_program or is_plain) or len(self._functions) == _MOST_FUNCTIONS:
                return False
            own = self._functions[key] = _Rows(frame)
        if frame is not own.frame and not is_program:
            self._see_another_call(own, frame, event, value)
            return False
        if event == "line":
            self._see_line(own, frame)
        elif event == "return":
            own.rows = [row for row in own.rows if row[0] != "end"]
            own.rows.append(("end", 0, 0, variables(frame)))
            own.calls[0][1][RESULT], own.line = brief(value), own.line * (not is_program)
        elif event == "call":
            own.rows = [row for row in own.rows if row[0] != "end"]
        return not own.is_cut

    def _see_line(self, own: _Rows, frame: FrameType) -> None:
        line, previous, own.line = frame.f_lineno, own.line, frame.f_lineno
        if line not in self._bodies or own.is_cut:
            return
        if previous not in self._bodies[line]:
            if not own.turns:
                own.rows.append(("start", 0, line, variables(frame)))
            own.turns[line] = 0
        elif len(own.rows) > MOST_ROWS:
            self._cut(own)
        else:
            own.turns[line] = own.turns.get(line, 0) + 1
            own.rows.append(("turn", own.turns[line], line, variables(frame)))

    def _see_another_call(self, own: _Rows, frame: FrameType, event: str, value: Any) -> None:
        is_running = not (own.rows and own.rows[-1][0] == "end")
        if event == "call" and is_running and not frame.f_code.co_flags & CO_GENERATOR:
            if len(own.calls) < MOST_ROWS:
                own.calls.append((frame, variables(frame)))
            elif not own.is_cut:
                self._cut(own)
        elif event == "return":
            for values in (values for called, values in own.calls if called is frame):
                values[RESULT] = brief(value)

    def _cut(self, own: _Rows) -> None:
        own.is_cut, self.cuts = True, self.cuts + 1
        own.rows.append(("gap", 0, 0, {}))

    def plain(self, has_returned: bool) -> list[Any]:
        """The function's name, the columns, then each row's kind, number, line and values."""
        functions = list(self._functions.values())
        own = next(
            (f for f in functions if any(f.turns.values()) or f.calls[1:]),
            next(iter(functions), None),
        )
        if own is None:
            return ["", [], []]
        rows, unchanged = own.rows, own.known
        if own.calls[1:]:
            rows = [("call", n, 0, values) for n, (_, values) in enumerate(own.calls, 1)]
            rows += [("gap", 0, 0, {})] * own.is_cut
        elif not any(kind == "turn" for kind, *_ in rows):
            rows = rows[-1:]
        elif has_returned and rows[-1][3] == rows[-2][3]:
            rows = rows[:-1]
        if rows and rows[-1][0] == "end" and not has_returned and own.frame is functions[0].frame:
            rows = [*rows[:-1], ("error", *rows[-1][1:])]
        names = dict.fromkeys(name for *_, values in rows for name in values)
        columns = [
            name
            for name in self._order | names
            if name != RESULT
            if any(name in row[3] and row[3][name] != unchanged.get(name) for row in rows)
        ][:MOST_COLUMNS]
        columns += [RESULT] * (RESULT in names and has_returned)
        cells = [[*head, [values.get(name, "") for name in columns]] for *head, values in rows]
        return [own.name, columns, cells]
