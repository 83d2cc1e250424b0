"""Cuts a teacher's corrected file down to a solution: its definitions, and what they need."""

import ast
import builtins
import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.authoring.domain import KnownCall
from grader.authoring.known_calls import examples_in, known_calls
from grader.course.markers import MARKER
from grader.course.reader import is_public
from grader.messages import Message
from grader.records import Source
from grader.source.names import DEFINITIONS, IMPORTS, Names, Reach, bound_by, is_main_guard
from grader.source.statements import Statement, split
from grader.worker.withheld import INERT_MODULES

_LIBRARIES = ("numpy", "pandas")
_CHANCE = re.compile(r"(numpy\.)?random\b|secrets\b|time\b")
_CHANGES = ("append", "extend", "insert", "add", "update", "pop", "remove", "sort", "setdefault")
_DEMO_NAME = re.compile(r"main|test|demo|exemple|example", re.IGNORECASE)
_EDITORS_COMMENT = re.compile(r"#\s*(%%|In\s*\[|!|-\*-)")

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Extract:
    solution: str  # "" if there is nothing to ask.
    files: list[Path]
    calls: list[KnownCall]
    notices: list[Message]
    requests: list[Message]  # What the teacher must change before anything is written.


def extract(source: Source, folder: Path) -> Extract:
    """Reads the file without running it. `folder` is where its data files lie."""
    statements = split(source.cells, source.name)
    lines = source.text.split("\n")
    notices, requests = _syntax_errors(statements, source)
    readable = {statement.node: statement for statement in statements if statement.node}
    nodes = _without_overwritten([node for node in readable if not readable[node].is_guarded])
    names = Names(nodes)
    asked: list[_Definition] = []
    demos = [node for node in readable if not isinstance(node, DEFINITIONS)]
    for node in nodes:
        if isinstance(node, DEFINITIONS) and not node.name.startswith("_"):
            if reason := _why_left_out(node, names):
                notices.append(Message(reason, name=node.name))
                demos += node.body
            elif not _is_a_mere_type(node):
                asked.append(node)
    examples = list(examples_in(nodes))
    kept = _needed_by([*asked, *examples], nodes, names)
    given = _given([node for node in kept if node not in asked], kept, names)
    notices += _to_look_at(given, asked)

    calls = known_calls([*demos, *examples])
    questions = {node.name for node in asked}
    passed = [argument for call in calls if call.name in questions for argument in call.args]
    reach = names.reach_from(kept, set(), ())
    files = _data_files(reach, passed, folder)
    title = [_text(readable[n], lines, is_given=False) for n in nodes[:1] if _is_docstring(n)]
    code = dict.fromkeys(_text(readable[node], lines, is_given=node in given) for node in kept)
    solution = "\n\n\n".join(filter(None, [*title, _file_markers(files, reach), *code])) + "\n"
    return Extract(solution if asked else "", files, calls, notices, requests)


def _syntax_errors(
    statements: list[Statement], source: Source
) -> tuple[list[Message], list[Message]]:
    """Those that can be left out, and those in a definition, which must be corrected."""
    left_out, to_correct = [], []
    lines = source.text.split("\n")
    for statement in statements:
        if error := statement.error:
            details = {"place": source.place(error.lineno or statement.first), "error": error.msg}
            if lines[statement.first - 1].startswith(("def ", "class ")):
                to_correct.append(Message("authoring.broken_definition", **details))
            else:
                left_out.append(Message("authoring.left_out_syntax", **details))
    return left_out, to_correct


def _given(support: list[ast.stmt], kept: list[ast.stmt], names: Names) -> list[ast.stmt]:
    """Pupils get the constants and the types, and the imports that those need."""
    shown = [node for node in support if not isinstance(node, (*IMPORTS, ast.FunctionDef))]
    return [n for n in _needed_by(shown, kept, names) if n in shown or isinstance(n, IMPORTS)]


def _to_look_at(given: list[ast.stmt], asked: list[_Definition]) -> Iterator[Message]:
    if shown := [name for n in given if not isinstance(n, IMPORTS) for name in bound_by(n)]:
        yield Message("authoring.given", names=", ".join(dict.fromkeys(shown)))
    if bare := [node.name for node in asked if not ast.get_docstring(node)]:
        yield Message("authoring.no_docstring", names=", ".join(bare))


def _file_markers(files: list[Path], reach: Reach) -> str:
    data = [f"# grader: data {file.name}" for file in files]
    libraries = [f"# grader: library {name}" for name in _LIBRARIES if name in _modules(reach)]
    return "\n".join([*data, *libraries])


def _without_overwritten(nodes: list[ast.stmt]) -> list[ast.stmt]:
    """The last `def` of a name wins, even over a later `mean = mean(marks)`."""
    last = {node.name: i for i, node in enumerate(nodes) if isinstance(node, DEFINITIONS)}
    return [
        node
        for i, node in enumerate(nodes)
        if all(i <= last.get(name, i) for name in bound_by(node))
        if not isinstance(node, DEFINITIONS) or i == last[node.name]
    ]


def _why_left_out(node: _Definition, names: Names) -> str:
    """The key of the message that says why no check can be written; "" if one can."""
    reach = names.reach_from([node], set(), ())
    starred = {getattr(star, "module", "") for star in names.bindings.get("*", ())}
    uses_a_star = any(
        name not in reach.imported and not hasattr(builtins, name) and not hasattr(math, name)
        for name in reach.outside
        if "." not in name
    )
    origins = {*reach.imported, *(starred if uses_a_star else ())}
    if {origin.partition(".")[0] for origin in origins} & INERT_MODULES:
        return "authoring.left_out_display"
    if any(map(_CHANCE.match, origins)):
        return "authoring.left_out_chance"
    if "input" in reach.outside:
        return "authoring.left_out_input"
    takes_nothing = isinstance(node, ast.FunctionDef) and not ast.unparse(node.args)
    return "authoring.left_out_demo" if takes_nothing and _DEMO_NAME.match(node.name) else ""


def _is_a_mere_type(node: ast.stmt) -> bool:
    """An exception or a record, which has no behaviour to check."""
    return isinstance(node, ast.ClassDef) and not any(
        isinstance(member, ast.FunctionDef) and is_public(member) and member.name != "__init__"
        for member in node.body
    )


def _is_docstring(node: ast.stmt) -> bool:
    return ast.get_docstring(ast.Module([node], [])) is not None


def _needed_by(roots: list[ast.stmt], nodes: list[ast.stmt], names: Names) -> list[ast.stmt]:
    needed = set(roots)
    while True:
        reach = names.reach_from(list(needed), set(), ())
        unbound = any(not hasattr(builtins, n) and n not in names.bindings for n in reach.names)
        more = {
            node
            for node in nodes
            if not is_main_guard(node) and node not in needed
            if reach.names.intersection(_changed_by(node))
            or any(node in names.bindings.get(name, ()) for name in reach.names)
            or (unbound and "*" in bound_by(node))
        }
        if not more:
            return [node for node in nodes if node in needed]
        needed |= more


def _changed_by(statement: ast.stmt) -> Iterator[str]:
    for node in () if isinstance(statement, DEFINITIONS) else ast.walk(statement):
        match node:
            case ast.Subscript(ast.Name(name), _, ast.Store()):
                yield name
            case ast.Attribute(ast.Name(name), method) if method in _CHANGES:
                yield name


def _modules(reach: Reach) -> set[str]:
    return {origin.partition(".")[0] for origin in reach.imported}


def _data_files(reach: Reach, passed: list[object], folder: Path) -> list[Path]:
    values = [*passed, *(node.value for node in reach.nodes if isinstance(node, ast.Constant))]
    named = {value for value in values if isinstance(value, str)}
    named |= {f"{module}.py" for module in _modules(reach)}
    return sorted(path for path in folder.iterdir() if path.name in named and path.is_file())


def _text(statement: Statement, lines: list[str], is_given: bool) -> str:
    """As the teacher wrote it, with the comments above, unless it was not plain Python."""
    assert statement.node
    start = statement.first - 1
    code, written = ast.unparse(statement.node), "\n".join(lines[start : statement.last])
    with contextlib.suppress(SyntaxError):
        if list(map(ast.dump, ast.parse(written).body)) == [ast.dump(statement.node)]:
            code = written
    comments: list[str] = []
    while start and lines[start - 1].startswith("#"):
        start -= 1
        comments.insert(0, lines[start])
    is_marked = any((found := MARKER.match(line)) and found[1] == "given" for line in comments)
    comments = [line for line in comments if not _EDITORS_COMMENT.match(line)]
    if is_given and not is_marked:
        comments.append("# grader: given")
    return "\n".join([*comments, code])
