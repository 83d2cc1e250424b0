"""A notebook's commands, as the calls that IPython itself would turn them into."""

import ast
import re
import textwrap

from grader.source.names import walk

_RUN_THEIR_CELL = ("time", "capture", "prun", "python", "python3")
# No answer can depend on these.
HARMLESS = frozenset(
    "matplotlib pip conda timeit pinfo pinfo2 cd ls pwd clear who whos history config load_ext "
    "reload_ext autoreload precision html HTML markdown latex svg js javascript tutor".split()
)
_PROMPT = re.compile(r"(?:>>>|In \[\d*\]:|\.\.\.|\s+\.\.\.:)(?: |$)")
_FIRST_PROMPT = re.compile(r">>> |In \[\d*\]:")
_COMMAND = re.compile(r"(\s*(?:\w+\s*=\s*)?)(?:[%!]+|(?=pip install ))(\S*)\s*(.*)")
_HELP = re.compile(r"(\s*)(?:\?.*|[\w.]+\?\??\s*)")


def python_lines(cell: str, in_notebook: bool) -> list[str]:
    """As many lines as the cell has. A line's own command waits until Python has rejected it."""
    lines = (textwrap.dedent(cell) if in_notebook or cell[:1] in " \t" else cell).split("\n")
    start = next((number for number, line in enumerate(lines) if line.strip()), 0)
    if _FIRST_PROMPT.match(lines[start]):  # The lines without a prompt are the console's answers.
        return [line[prompt.end() :] if (prompt := _PROMPT.match(line)) else "" for line in lines]
    name, _, argument = lines[start][2:].partition(" ")
    if lines[start].startswith("%%") and name in _RUN_THEIR_CELL:
        lines[start] = ""
    elif lines[start].startswith("%%"):
        body = "\n".join(lines[start + 1 :])
        call = f"get_ipython().run_cell_magic({name!r}, {argument!r}, {body!r})"
        return [call if number == start else "" for number in range(len(lines))]
    return lines


def as_python(line: str) -> str | None:
    """None if the line is not a command."""
    if asks_for_help := _HELP.fullmatch(line):
        return asks_for_help[1] + "pass"
    if not (command := _COMMAND.fullmatch(line)):
        return None
    start, name, argument = command.groups()
    if name == "time":
        return f"{start}{argument or 'pass'}"
    return f"{start}get_ipython().run_line_magic({name!r}, {argument!r})"


def unwrapped(node: ast.stmt) -> list[ast.stmt]:
    """The Python within `%%time`, which nbconvert writes as a string on one line."""
    name, *arguments = command_in(node) or [""]
    if name not in _RUN_THEIR_CELL or not arguments:
        return [node]
    try:
        tree = ast.parse(textwrap.dedent(arguments[-1]))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return [node]
    for part in walk(tree):
        ast.copy_location(part, node)
    return [ast.copy_location(part, node) for part in tree.body]


def command_in(node: ast.stmt | None) -> list[str]:
    """A command's name and arguments, or nothing for any other statement."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), texts)):
            words = [str(getattr(text, "value", "")) for text in texts]
            return words if method.startswith("run_") else " ".join(words).split(maxsplit=1)
    return []
