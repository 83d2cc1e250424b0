"""Plain words for what beginners meet. Each hint is given only on evidence that proves it."""

import re
from typing import Any

from grader.feedback.calls import Label
from grader.messages import Message
from grader.source.rules import CONSTRUCTS

# The first pattern that matches "Type: text" gives the hint.
_EXCEPTIONS = {
    "unbound": r"UnboundLocalError: .*'(?P<name>\w+)'",
    "undefined": r"NameError: name '(?P<name>\w+)'",
    "index": r"IndexError: \w+ (assignment )?index out of range",
    "empty": r"IndexError: pop from (an )?empty|ValueError: m(in|ax)\(\) .*empty",
    "key": r"KeyError: (?P<name>.+)",
    "zero": r"ZeroDivisionError",
    "recursion": r"RecursionError",
    "none": r"(TypeError|AttributeError): .*'NoneType'",
    "text_and_number": r"TypeError: .*('str' and '(int|float)'|'(int|float)' and 'str'"
    r'|concatenate str \(not "(int|float)"\)|must be real number, not str)',
    "float_index": r"TypeError: (\w+ indices must .* not '?float|'float' object cannot be interp)",
    "caret": r"TypeError: unsupported operand type\(s\) for \^",
    "not_callable": r"TypeError: '(?P<name>\w+)' object is not callable",
    "not_a_sequence": r"TypeError: '(?P<name>int|float|bool)' object is not (subscr|iter)",
    "immutable": r"TypeError: '(?P<name>tuple|str)' object does not support item assignment",
    "argument_count": r"TypeError: (?P<name>[\w.]+)\(\) (missing|takes) \d+ ",
    "dict_order": r"TypeError: '[<>]=?' not supported between instances of 'dict' and 'dict'",
    "conversion": r"ValueError: (invalid literal|could not convert string).*?: (?P<name>.+)",
    "unpacking": r"ValueError: (too many|not enough) values to unpack",
    "attribute": r"AttributeError: .* has no attribute '(?P<name>\w+)'",
    "file": r"FileNotFoundError: .*: (?P<name>'.+')",
    "outside": r"PermissionError",
    "assertion": r"AssertionError",
}
# These are matched against Python's message, then a line break and the line itself.
_SYNTAX = {
    "else_if": r".*\n\s*else\s+if\b",
    "odd_character": r"invalid (non-printable )?character",
    "colon": r"expected ':'",
    "empty_block": r"expected an indented block",
    "tabs": r"inconsistent use of tabs",
    "indentation": r"unexpected indent|unindent does not match",
    "bracket": r"'.' was never closed|unmatched '.'|closing parenthesis",
    "quote": r"unterminated (triple-quoted )?string",
    "equals": r".*Maybe you meant '=='",
    "print": r"Missing parentheses in call to 'print'",
    "outside_function": r"'return' outside function",
}


def named(word: str) -> Message | str:
    """What a ban or a requirement is about."""
    return Message(f"finding.construct_{word}") if word in CONSTRUCTS else word


def for_exception(kind: str, text: str) -> tuple[Message, ...]:
    return _first(_EXCEPTIONS, f"{kind}: {text[:500]}")


def for_syntax(text: str, line: str) -> tuple[Message, ...]:
    return _first(_SYNTAX, f"{text[:300]}\n{line[:300]}")


def _first(patterns: dict[str, str], subject: str) -> tuple[Message, ...]:
    for key, pattern in patterns.items():
        if match := re.match(pattern, subject):
            return (Message(f"hint.{key}", **match.groupdict()),)
    return ()


def for_values(got: Any, expected: Any, nested: bool = False) -> tuple[Message, ...]:
    """The first difference of shape between two values."""
    if any(value is None or isinstance(value, Label) for value in (got, expected)):
        return ()
    if isinstance(got, str) and isinstance(expected, int | float):
        key = "hint.text_for_boolean" if isinstance(expected, bool) else "hint.text_for_number"
        return (Message(key, text=repr(got[:50])),)
    if not {type(got), type(expected)} & {list, tuple, dict}:
        return ()
    if type(got) is not type(expected):
        return (Message("hint.type", got=type(got).__name__, expected=type(expected).__name__),)
    if len(got) != len(expected):
        return () if nested else (Message("hint.length", got=len(got), expected=len(expected)),)
    places = expected if isinstance(expected, dict) else range(len(expected))
    pairs = ((got.get(p) if isinstance(got, dict) else got[p], expected[p]) for p in places)
    return next(filter(None, (for_values(*pair, nested=True) for pair in pairs)), ())
