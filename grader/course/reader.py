"""Reads an exercise's folder, and rejects a teacher's slip before any pupil meets it."""

import ast
import contextlib
import math
import unicodedata
from dataclasses import replace
from pathlib import Path

from grader.course.exercise import Exercise, Given, Kind, Mistake, Question, owner
from grader.course.markers import MarkedSource, Markers, at, parse, read_markers
from grader.course.names import SECRET_FILES
from grader.messages import GraderError, Message
from grader.source.names import DEFINITIONS, IMPORTS, Names, bound_by, is_main_guard, origins
from grader.source.rules import CONSTRUCTS, can_be_banned
from grader.text import decode

TOTAL_POINTS = 20


def read_exercise(root: Path, name: str) -> Exercise:
    folder = root / "solutions" / name
    path, mistakes_path = folder / "solution.py", folder / "mistakes.py"
    source = read_text(path)
    marked = read_markers(source, path)
    files = {name: _find_file(name, root, folder) for name in marked.whole_file.items("data")}
    questions = _share_points(_questions(marked, path), path)
    mistakes_source = read_text(mistakes_path) if mistakes_path.exists() else ""
    given = [n for n in marked.tree.body if "given" in marked.of(n) and not is_main_guard(n)]
    return Exercise(
        name=name,
        folder=folder,
        source=source,
        checks_source=read_text(folder / "checks.py"),
        questions=questions,
        given=tuple(Given(tuple(bound_by(node)), marked.given_text(node)) for node in given),
        callables=frozenset(n.name for n in marked.tree.body if isinstance(n, DEFINITIONS)),
        files=files,
        libraries=marked.whole_file.items("library"),
        mistakes=_mistakes(mistakes_source, mistakes_path, questions),
        mistakes_source=mistakes_source,
        modules=marked.whole_file.items("module"),
        imports={
            name: origin
            for node in marked.tree.body
            if isinstance(node, IMPORTS)
            for name, origin in origins(node).items()
        },
        defined=frozenset(
            name for n in marked.tree.body if not isinstance(n, IMPORTS) for name in bound_by(n)
        ),
    )


def read_text(path: Path) -> str:
    if not path.is_file():
        raise GraderError(Message("course.file_missing", path=path))
    if (text := decode(path.read_bytes())) is None:
        raise GraderError(Message("course.not_text", path=path))
    return unicodedata.normalize("NFC", text)  # As a copy is: é may be typed as two characters.


def is_question(node: ast.stmt, marked: MarkedSource) -> bool:
    return bool(asked_by(node, marked))


def asked_by(node: ast.stmt, marked: MarkedSource) -> list[str]:
    """The questions that a statement defines. A variable's is the first statement to bind it."""
    markers, listed = marked.of(node), marked.whole_file.items("questions")
    if isinstance(node, DEFINITIONS):
        is_asked = node.name in listed if listed else not node.name.startswith("_")
        return [node.name] * (is_asked and "given" not in markers)
    if "question" in markers:
        return [next(bound_by(node), "")]
    earlier = marked.tree.body[: marked.tree.body.index(node)] if listed else []
    known = {name for other in earlier for name in bound_by(other)}
    return [name for name in dict.fromkeys(bound_by(node)) if name in listed and name not in known]


def docstring_below(node: ast.stmt, tree: ast.Module) -> ast.Constant | None:
    """A variable's docstring is the string that follows it."""
    match tree.body[tree.body.index(node) + 1 :]:
        case [ast.Expr(ast.Constant(str()) as text), *_]:
            return text
    return None


def _questions(marked: MarkedSource, path: Path) -> list[Question]:
    found: dict[str, Question] = {}
    for node in marked.tree.body:
        markers = marked.of(node)
        for name in (asked := asked_by(node, marked)):
            question = _question(name, node, marked, path)
            if question.name in found:
                raise at(path, node.lineno, "course.defined_twice", name=question.name)
            found[question.name] = _with_options(question, markers, path)
        if not asked and markers.texts.keys() - {"given"}:
            raise at(path, markers.line, "course.not_a_question")
    for name in sorted({*marked.whole_file.items("questions")} - found.keys()):
        raise at(path, 1, "course.unknown_question", name=name)
    names = Names(marked.tree.body)
    for name, question in found.items():
        reach = names.reach(name)
        relies_on = frozenset(reach.names & found.keys() - {name})
        found[name] = replace(question, relies_on=relies_on, prints="print" in reach.outside)
    if marked.program is not None:
        name = marked.program.text("program") or "program"
        statement = (ast.get_docstring(marked.tree) or "",)
        program = Question(name, Kind.PROGRAM, marked.program.line, docstrings=statement)
        program = replace(program, prints=True, relies_on=frozenset(found))
        found[name] = _with_options(program, marked.program, path)
    if not found:
        raise at(path, 1, "course.no_question")
    return list(found.values())


def _question(name: str, node: ast.stmt, marked: MarkedSource, path: Path) -> Question:
    match node:
        case ast.FunctionDef(name, args):
            parameters = tuple(argument.arg for argument in (*args.posonlyargs, *args.args))
            docstrings = (ast.get_docstring(node) or "",)
            return Question(
                name, Kind.FUNCTION, node.lineno, parameters=parameters, docstrings=docstrings
            )
        case ast.ClassDef(name):
            methods = [member for member in node.body if isinstance(member, ast.FunctionDef)]
            parts: list[ast.ClassDef | ast.FunctionDef] = [node, *filter(is_public, methods)]
            return Question(
                name,
                Kind.CLASS,
                node.lineno,
                docstrings=tuple(ast.get_docstring(part) or "" for part in parts),
                is_plain_class=not node.bases or "questions" in marked.whole_file,
                given_methods=tuple(m.name for m in methods if "given" in marked.of(m)),
            )
        case _ if _is_a_variable(node, marked):
            below = docstring_below(node, marked.tree)
            text = str(below.value) if below else ""
            return Question(name, Kind.VARIABLE, node.lineno, docstrings=(text,))
    raise at(path, node.lineno, "course.cannot_be_question")


def _is_a_variable(node: ast.stmt, marked: MarkedSource) -> bool:
    match node:
        case ast.Assign([ast.Name()]) | ast.AnnAssign(ast.Name()):
            return True
    return "question" not in marked.of(node) and not isinstance(node, DEFINITIONS)


def is_public(method: ast.FunctionDef) -> bool:
    return not method.name.startswith("_") or method.name.endswith("__")


def _with_options(question: Question, markers: Markers, path: Path) -> Question:
    if "given" in markers:
        raise at(path, markers.line, "course.given_question")
    if "bonus" in markers and "points" in markers:
        raise at(path, markers.line, "course.bonus_and_points")
    worth = "bonus" if "bonus" in markers else "points"
    for word in markers.items("ban"):
        if not can_be_banned(word):
            raise at(path, markers.line, "course.unknown_ban", word=word)
    for word in markers.items("require"):
        if word not in CONSTRUCTS:
            known = ", ".join(CONSTRUCTS)
            raise at(path, markers.line, "course.unknown_requirement", word=word, known=known)
    return replace(
        question,
        points=_points(markers, worth, path) if worth in markers else 0.0,
        is_bonus=worth == "bonus",
        aliases=markers.items("alias"),
        bans=markers.items("ban"),
        requires=markers.items("require"),
        to_read=markers.text("read"),
    )


def _points(markers: Markers, word: str, path: Path) -> float:
    text = markers.text(word)
    with contextlib.suppress(ValueError):
        if 0 < (points := float(text.replace(",", "."))) < math.inf:
            return points
    raise at(path, markers.line, "course.bad_points", text=text)


def _share_points(questions: list[Question], path: Path) -> tuple[Question, ...]:
    unpriced = [question for question in questions if not question.points]
    left = TOTAL_POINTS - sum(question.points for question in questions if not question.is_bonus)
    if all(question.is_bonus for question in questions):
        raise at(path, questions[0].line, "course.only_bonuses")
    if unpriced and left <= 0:
        raise at(path, unpriced[0].line, "course.no_points_left", name=unpriced[0].name)
    return tuple(replace(q, points=q.points or left / len(unpriced)) for q in questions)


def _find_file(name: str, root: Path, folder: Path) -> Path:
    secret = name.lower() in SECRET_FILES
    for candidate in (folder / name, root / "data" / name):
        if candidate.is_file() and Path(name).name == name and not secret:
            return candidate
    raise at(folder / "solution.py", 1, "course.data_missing", name=name, folder=root / "data")


def _mistakes(source: str, path: Path, questions: tuple[Question, ...]) -> tuple[Mistake, ...]:
    mistakes: dict[str, Mistake] = {}
    names = [q.name for q in questions if q.kind in (Kind.FUNCTION, Kind.CLASS)]
    for node in parse(source, path).body:
        if isinstance(node, DEFINITIONS) and not node.name.startswith("_"):
            question, hint = owner(node.name, names), ast.get_docstring(node)
            if question is None or not hint or node.name in (*names, *mistakes):
                raise at(path, node.lineno, "course.bad_mistake", name=node.name)
            mistakes[node.name] = Mistake(node.name, question, " ".join(hint.split()), node.lineno)
    return tuple(mistakes.values())
