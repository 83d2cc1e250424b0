"""Plain words for what beginners meet. Each hint is given only on evidence that proves it."""

import re
from typing import Any

from grader.feedback.calls import FUNCTIONS, Label
from grader.messages import Message
from grader.source.rules import CONSTRUCTS

# Names that beginners use without importing them.
_MODULES = {
    "math": "sqrt pi cos sin tan floor ceil exp log hypot inf",
    "random": "randint choice shuffle randrange",
    "collections": "deque Counter",
    "copy": "deepcopy",
    "csv": "DictReader",
    "time": "sleep",
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names.split()}
# The first pattern that matches "Type: text" gives the hint. The last ones hold for a whole type.
_EXCEPTIONS = {
    "unbound": r"UnboundLocalError: .*'(?P<name>\w+)'",
    "needs_module": rf"NameError: name '(?P<name>{'|'.join(_MODULES)})'",
    "needs_import": rf"NameError: name '(?P<name>{'|'.join(_MODULE_OF)})'",
    "undefined": r"NameError: name '(?P<name>\w+)'",
    "index": r"IndexError: (\w+ (assignment )?|pop )index out of range",
    "empty": r"IndexError: pop from (an )?empty|ValueError: m(in|ax)\(\) .*empty",
    "key": r"KeyError: (?P<name>.+)",
    "zero": r"ZeroDivisionError",
    "recursion": r"RecursionError",
    "none": r"(TypeError|AttributeError): .*\bNoneType\b",
    "not_called": r"TypeError: .*'(builtin_function_or_method|method|function)'",
    "text_for_integer": r"TypeError: 'str' object cannot be interpreted as an integer",
    "text_and_number": r"TypeError: .*('str' and '(int|float)'|'(int|float)' and 'str'"
    r'|concatenate str \(not "(int|float)"\)|must be real number, not str'
    r"|expected str instance, (int|float) found|type str doesn't define __round__)",
    "float_index": r"TypeError: ((?!slice)\w+ indices must .* not '?float|'float' object cannot)",
    "index_type": r"TypeError: (list|tuple|string) indices must be integers",
    "slice": r"TypeError: slice indices must be integers",
    "caret": r"TypeError: unsupported operand type\(s\) for \^",
    "concatenate": r'TypeError: can only concatenate (?P<name>\w+) \(not "(?P<other>\w+)"\)',
    "operands": r"TypeError: unsupported operand type\(s\) for (?P<sign>\S+?)( or pow\(\))?: "
    r"'(?P<name>\w+)' and '(?P<other>\w+)'",
    "repeat": r"TypeError: can't multiply sequence by non-int",
    "not_callable": r"TypeError: '(?P<name>\w+)' object is not callable",
    "not_a_sequence": r"TypeError: (?=.*(not (subscr|iter|a container)|no len|non-iterable))"
    r".*\b(?P<name>int|float|bool)\b",
    "not_an_integer": r"TypeError: '(?P<name>\w+)' object cannot be interpreted as an integer",
    "immutable": r"TypeError: '(?P<name>tuple|str)' object does not support item assignment",
    "append": r"TypeError: (\w+\.)?append\(\) takes exactly one argument \((?!0)",
    "argument_count": r"TypeError: (\S*\.)?(?P<name>[\w<>]+)(\(\))? (missing|takes|expected) "
    r"(\d|exactly|at |no arguments|from )",
    "dict_order": r"TypeError: '[<>]=?' not supported between instances of 'dict' and 'dict'",
    "order": r"TypeError: '[<>]=?' not supported .* of '(?P<name>\w+)' and '(?P<other>\w+)'",
    "unhashable": r"TypeError: .*unhashable type: '(?P<name>\w+)'",
    "conversion": r"ValueError: (invalid literal|could not convert string).*?: (?P<name>.+)",
    "unpacking": r"ValueError: (too many|not enough) values to unpack",
    "not_found": r"ValueError: .*(not in (list|tuple)|substring not found)",
    "domain": r"ValueError: (math domain error|expected a (nonnegative|positive) input)",
    "closed": r"ValueError: I/O operation on closed file",
    "resized": r"RuntimeError: \w+ changed size during iteration",
    "not_a_method": r"AttributeError: '(list|str|tuple)' .* attribute '(?P<name>len|sum|min|max)'",
    "attribute": r"AttributeError: .* has no attribute '(?P<name>\w+)'",
    "file": r"FileNotFoundError: .*: (?P<name>'.+')",
    "outside": r"PermissionError",
    "assertion": r"AssertionError",
    "type_error": r"TypeError: (?=.*\b(argument|object|operand|type)\b)",
}
_KEYWORDS = "if elif else for while def class return import from try except".split()
_BLOCK = r"\s*(if|elif|while|for|def|class|else|try|except|with)\b"
# These are matched against Python's message, a line break, and the line without its texts and
# its comment. The line's shape comes first: the message is often a guess, and varies by version.
_SYNTAX = {
    "backslash": r"\(unicode error\)",
    "odd_character": r"invalid (non-printable )?character",
    "quote": r"unterminated (triple-quoted )?(f-)?string",
    "empty_block": r"expected an indented block",
    "tabs": r"inconsistent use of tabs",
    "indentation": r"unexpected indent|unindent does not match",
    "outside_function": r"'return' outside function",
    "outside_loop": r"'(?P<name>break|continue)' (outside|not properly in) loop",
    "capital": rf".*\n\s*(?!{'|'.join(_KEYWORDS)})(?P<name>(?i:{'|'.join(_KEYWORDS)}))\b(?! *=)",
    "else_if": r".*\n\s*(else\s+if|elseif|elsif)\b",
    "else_condition": r".*\n\s*else\b *[^\s:].*:\s*$",
    "elif_alone": r".*\n\s*elif\s*:",
    "comparison": r".*\n.*(?<![=<>!])(=<|=>|=!|<>|===)",
    "increment": r".*\n.*?(?P<name>[\w.\[\]]+)(?P<sign>[-+])(?P=sign)\s*;?\s*$",
    "logic": r".*\n.*(&&|\|\|)",
    "product": r"invalid (decimal|imaginary) literal\n.*\b\d+[^\W\d]",
    "bracket": r"'.' was never closed|unmatched '.'|closing parenthesis",
    "equals": r".*\n\s*(if|elif|while)\b[^(]*?(\([^()]*\)[^(]*?)*(?<![=<>!:])=(?!=).*:\s*$"
    r"|.*Maybe you meant '==' or ':='",
    "assignment": r"cannot assign to",
    "colon": rf"expected ':'\n[^:]*$|invalid syntax\n{_BLOCK}[^:]*[\w)\]]\s*$",
    "comma": r".*Perhaps you forgot a comma",
    "print": r"Missing parentheses in call to 'print'",
    "no_def": r"invalid syntax\n\w+\(.*\)\s*:\s*$",
    "stray_else": r".*\n\s*(?P<name>else(?=\s*:)|elif(?= [\w\s]+(?:[<>=!]=|[<>])[\w\s]+:\s*$))",
    "syntax": r"",
}
_TEXTS = re.compile(r""""[^"]*"|'[^']*'|#.*""")
# Lines counted through a whole notebook, and the names under which we run a copy.
_OURS = re.compile(
    r" \(detected at line \d+\)| on line \d+| \(<copy>, line \d+\)|(?<=[<'])copie\."
    r"|\w+\.<locals>\."
)


def named(word: str) -> Message | str:
    """What a ban or a requirement is about."""
    return Message(f"finding.construct_{word}") if word in CONSTRUCTS else word


def in_pupils_terms(message: str) -> str:
    """One of Python's."""
    return _OURS.sub("", message)


def for_exception(text: str) -> tuple[Message, ...]:
    return _first(_EXCEPTIONS, text[:500])


def for_syntax(text: str, line: str) -> tuple[Message, ...]:
    code = _TEXTS.sub(lambda found: "" if found[0][0] == "#" else "x", line[:300])
    return _first(_SYNTAX, f"{text[:300]}\n{code}")


def _first(patterns: dict[str, str], subject: str) -> tuple[Message, ...]:
    for key, pattern in patterns.items():
        if match := re.match(pattern, subject):
            words = match.groupdict()
            if key == "needs_import":
                words["module"] = _MODULE_OF[words["name"]]
            return (Message(f"hint.{key}", **words),)
    return ()


def for_values(got: Any, expected: Any, nested: bool = False) -> tuple[Message, ...]:
    """The first difference of shape between two values."""
    if isinstance(got, Label) and got.kind in FUNCTIONS:
        return () if isinstance(expected, Label) else (Message("hint.not_called"),)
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
