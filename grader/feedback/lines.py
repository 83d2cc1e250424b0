"""Writes calls as Python that a pupil can paste beside their own copy, and that harms nothing."""

import keyword
import math
import sys
from collections import Counter, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any

from grader.feedback.calls import FUNCTIONS, Call, Instance, Label, show
from grader.wire.errors import SOLUTION_MODULE

_LONG_ARGUMENT, _LONG_COMMENT, _LONG_RANGE = 400, 60, 20
_OPERATORS = dict(
    zip(
        "eq lt le gt ge add sub mul truediv floordiv mod pow matmul and or xor".split(),
        "== < <= > >= + - * / // % ** @ & | ^".split(),
        strict=True,
    )
)
_FORMS = {
    "getattr": "{0}.{name}",
    "setattr": "{0}.{name} = {2}",
    "value": "{0}",
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
    "contains": "{1} in {0}",
    "instancecheck": "isinstance({1}, {0})",
    "neg": "-{0}",
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _OPERATORS.items()},
}
_CODE = ("type", *FUNCTIONS)
# What the text of a less common value needs, by its class's module.
_IMPORTS = {
    "collections": "from collections import deque",
    "datetime": "import datetime",
    "decimal": "from decimal import Decimal",
    "fractions": "from fractions import Fraction",
    "numpy": "import numpy",
    "pandas": "import pandas",
}


class Lines:
    """`add` each earlier call, then ask for the `last` one."""

    def __init__(
        self, taken: Collection[str], programs: Collection[str], linked: Collection[str] = ()
    ) -> None:
        """`taken` are the copy's global names, which no variable of ours may hide.

        `linked` are the keys of the containers that a later call meets again.
        """
        self._linked, self._containers = linked, dict[str, str]()
        self.lent: list[str] = []  # What only the check has, so that the lines cannot run.
        self.typed: list[str] = []
        self.named: dict[int, str] = {}  # The variables that hold the last call's arguments.
        self._taken, self._programs = {*taken}, programs
        self._imports: dict[str, None] = {}
        self._steps: list[str] = []
        self._objects: dict[int, str] = {}  # How to reach each one, by its label's identity.
        self._shared: dict[int, str] = {}
        self._folder = ""

    @property
    def steps(self) -> tuple[str, ...]:
        return (*self._imports, *self._steps)

    def seed(self) -> None:
        self._imports["import random"] = None
        self._steps.append("random.seed(0)")

    def move_to_a_new_folder(self, files: Collection[str]) -> None:
        """No line names a file of the pupil's for writing, even if it is pasted alone."""
        self._imports[f"import os, pathlib, {'shutil, ' * bool(files)}tempfile"] = None
        self._folder = self._variable("tmp")
        self._steps.append(f"{self._folder} = pathlib.Path(tempfile.mkdtemp())")
        self._steps += [f"shutil.copyfile({name!r}, {self._path(name)})" for name in files]
        self._steps.append(f"os.chdir({self._folder})")

    def add(self, call: Call) -> None:
        text = self._text(call, {})
        new = {id(label): (label, path) for label, path in _labels(call.value)}
        new = {key: found for key, found in new.items() if key not in self._objects}
        kept = {
            key: path
            for part, path in _within(call.value)
            if (key := call.keys.get(id(part))) in self._linked and key not in self._containers
        }
        if isinstance(call.value, Label) and call.operation != "call" and call.value.kind in _CODE:
            self._objects[id(call.value)] = text
        elif new or kept:
            kind = call.value.kind.lower() if isinstance(call.value, Label) else "x"
            name = self._variable("f" if kind in _CODE else kind, is_numbered=True)
            self._objects |= {key: name + path for key, (_, path) in new.items()}
            self._containers |= {str(key): name + path for key, path in kept.items()}
            self._steps.append(f"{name} = {text}")
        elif call.error and call.operation != "len":  # `list(x)` asks for a length on its own.
            self._steps.append(f"try: {text}\nexcept Exception: pass\n")
        elif (
            text
            and call.returned
            and (call.operation != "iter" or call.value is not call.operands[0])
        ):
            value = "" if call.value is None else self.shown(call.value)
            is_telling = value.isprintable() and 0 < len(value) <= _LONG_COMMENT
            self._steps.append(f"{text}  # {value}" if is_telling else text)

    def last(self, call: Call, names: Sequence[str], watched: Collection[int]) -> str:
        """The arguments that are `watched` get a name, so that they can be looked at afterwards."""
        return self._text(call, dict(enumerate(names)), watched)

    def shown(self, value: Any) -> str:
        """As Python would show it, but for objects, which go by their variable or their class."""
        text = show(value)
        for label, _ in sorted(_labels(value), key=lambda found: -len(found[0])):
            name = self._objects.get(id(label), f"<{label.kind} object>")
            text = text if label.is_lent else text.replace(label, name)
        return text

    def _text(self, call: Call, names: Mapping[int, str], watched: Collection[int] = ()) -> str:
        target, *values = call.operands
        if call.operation == "write":
            return self._writing(target, values[0])
        if call.operation == "read":
            return f"open({target!r}, encoding='utf-8').read()"
        if call.operation == "run":
            self.typed += values.pop(0)
        if call.target in self._programs:
            return ""
        self._rewrite(call)
        self._name_shared_parts([*values, *call.options.values()], call.keys)
        name = values[0] if values and type(values[0]) is str else ""
        texts, self.named = [*map(self._literal, values)], {}
        for index, text in enumerate(texts):
            if index in watched or (len(text) > _LONG_ARGUMENT and index in names):
                self.named[index] = texts[index] = self._variable(names.get(index, "x"))
                self._steps.append(f"{texts[index]} = {text}")
        texts += [f"{key}={self._literal(value)}" for key, value in call.options.items()]
        owner = self._literal(target)
        if call.operation in _FORMS:
            return _FORMS[call.operation].format(owner, *texts, name=name)
        if call.operation == "method":
            return f"{owner}.{name}({', '.join(texts[1:])})"
        if call.operation in ("call", "run", "steps"):
            return f"{owner}({', '.join(texts)})"
        return f"{call.operation}({', '.join([owner, *texts])})"

    def _writing(self, name: str, content: bytes) -> str:
        text = content.decode(errors="replace")
        if text.encode() == content and "\r" not in text:
            return f"({self._path(name)}).write_text({text!r}, 'utf-8')"
        return f"({self._path(name)}).write_bytes({content!r})"

    def _path(self, name: str) -> str:
        if (parent := str(PurePosixPath(name).parent)) != ".":
            self._steps.append(f"os.makedirs({self._folder} / {parent!r}, exist_ok=True)")
        return f"{self._folder} / {name!r}"

    def _variable(self, stem: str, is_numbered: bool = False) -> str:
        stem = stem if stem.isidentifier() and not keyword.iskeyword(stem) else "x"
        names = chain(() if is_numbered else [stem], (f"{stem}_{n}" for n in count(1)))
        self._taken.add(name := next(name for name in names if name not in self._taken))
        return name

    def _known(self, keys: Mapping[int, str]) -> dict[int, str]:
        return {n: self._containers[key] for n, key in keys.items() if key in self._containers}

    def _rewrite(self, call: Call) -> None:
        """What the check has done, since the last call, to the containers that it holds."""
        for key, value in call.rewritten.items():
            if name := self._containers.get(key):
                self._shared = {
                    n: known for n, known in self._known(call.keys).items() if n != id(value)
                }
                text = self._literal(value)
                is_a_list = isinstance(value, list)
                self._steps.append(
                    f"{name}[:] = {text}" if is_a_list else f"{name}.clear(); {name}.update({text})"
                )

    def _name_shared_parts(self, values: list[Any], keys: Mapping[int, str]) -> None:
        """A list that is passed twice is one list, which two literals would not be."""
        seen: Counter[int] = Counter()
        order: list[Any] = []

        def visit(value: Any) -> None:
            seen[id(value)] += 1
            if seen[id(value)] == 1 or type(value) is tuple:
                for _, part in _parts(value):
                    visit(part)
                order.append(value)

        visit(values)
        self._shared = self._known(keys)
        for value in (value for value in order if id(value) not in self._shared):
            is_met_again = seen[id(value)] > 1 or keys.get(id(value)) in self._linked
            if is_met_again and isinstance(value, list | dict | set | Instance):
                text, name = self._literal(value), self._variable("x", is_numbered=True)
                self._steps.append(f"{name} = {text}")
                self._shared[id(value)] = self._containers[keys.get(id(value), "")] = name

    def _literal(self, value: Any) -> str:
        if id(value) in self._shared:
            return self._shared[id(value)]
        match value:
            case Label():
                self.lent += [value] * value.is_lent
                return self._objects.get(id(value), value)
            case Instance():
                return self._instance(value)
            case float() if not math.isfinite(value):
                return f"float('{value}')"
            case int() if value.bit_length() > 10_000:
                return hex(value)
            case list() if steps := _as_range(value):
                return f"list({steps})"
            case list():
                return f"[{', '.join(map(self._literal, value))}]"
            case tuple():
                return f"({', '.join(map(self._literal, value))}{',' * (len(value) == 1)})"
            case dict():
                pairs = (f"{self._literal(k)}: {self._literal(v)}" for k, v in value.items())
                return f"{{{', '.join(pairs)}}}"
        return self._uncommon(value)

    def _uncommon(self, value: Any) -> str:
        module, kind = type(value).__module__.partition(".")[0], type(value).__name__
        if module in _IMPORTS:
            self._imports[_IMPORTS[module]] = None
        if module == "numpy":
            return f"numpy.array({self._literal(value.tolist())}, '{value.dtype}')"
        if module == "pandas":
            plain = value.tolist() if kind.endswith("Index") else value.to_dict()
            return f"pandas.{'Index' if type(plain) is list else kind}({self._literal(plain)})"
        return show(value)

    def _instance(self, value: Instance) -> str:
        texts = {name: self._literal(part) for name, part in value.state.items()}
        if _is_built_from(value):
            return f"{value.kind}({', '.join(texts.values())})"
        name = self._variable(value.kind.lower(), is_numbered=True)
        attributes = ", ".join(f"{key}={text}" for key, text in texts.items())
        self._steps.append(f"{name} = object.__new__({value.kind})")
        self._steps.append(f"vars({name}).update({attributes})")
        return name


def _is_built_from(value: Instance) -> bool:
    """Whether the given class takes exactly its attributes, in their order."""
    try:
        built = getattr(sys.modules[SOLUTION_MODULE], value.kind)(*value.state.values())
        return bool(vars(built) == value.state)
    except Exception:
        return False


def _as_range(items: list[Any]) -> range | None:
    if len(items) < _LONG_RANGE or {*map(type, items)} != {int} or items[0] == items[1]:
        return None
    step = items[1] - items[0]
    steps = range(items[0], items[0] + step * len(items), step)
    return steps if list(steps) == items else None


def _parts(value: Any) -> Iterator[tuple[str, Any]]:
    """What a value holds, each with the way to it."""
    if isinstance(value, list | tuple | deque):
        yield from ((f"[{index}]", part) for index, part in enumerate(value))
    elif isinstance(value, dict):
        yield from ((f"[{show(key)}]", part) for key, part in value.items())
    elif isinstance(value, Instance):
        yield from ((f".{name}", part) for name, part in value.state.items())


def _within(value: Any) -> Iterator[tuple[Any, str]]:
    """A value and all its parts, each with the way to it."""
    pending, seen = [(value, "")], set()
    for part, path in pending:
        if id(part) not in seen:
            seen.add(id(part))
            yield part, path
            pending += [(inner, path + way) for way, inner in _parts(part)]


def _labels(value: Any) -> Iterator[tuple[Label, str]]:
    return ((part, path) for part, path in _within(value) if isinstance(part, Label) and part.kind)
