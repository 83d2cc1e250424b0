"""The function with which pupils try their work on the examples. It needs Python 3.10 alone."""

import ast
import builtins
import inspect
import textwrap
from collections.abc import Callable
from functools import cache

from grader.compare import same
from grader.course import Exercise
from grader.course.examples import examples_of, try_example
from grader.source.names import SELF_CHECK

_HEAD = '''\
def {name}(*questions):
    """Essaie ton travail sur les exemples de l'énoncé. Ne modifie pas cette fonction."""
    # Pour le cas où tu aurais réutilisé l'un de ces noms.
    from builtins import {builtins}
'''
_BODY = """\
    import os
    import traceback

    exemples = {{
{examples}
    }}
    qui_affichent = {printing}

{try_example}

    os.chdir(os.path.dirname(globals().get("__file__", "")) or ".")  # Là où sont les données.
    tout_passe = True
    for question in questions or exemples:
        portee, rates = dict(globals()), []
        for appel, attendu in exemples[question]:
            try:
                obtenu = try_example(appel, attendu, portee, question in qui_affichent)
            except Exception as erreur:
                obtenu = f"une erreur, {{type(erreur).__name__}} : {{erreur}}"
                endroit = traceback.extract_tb(erreur.__traceback__)[-1]
                if endroit.line:
                    obtenu += f"\\ndans {{endroit.name}} : {{endroit.line}}"
            if obtenu is not None:
                rates.append((appel, attendu or "rien", obtenu or "rien"))
        tout_passe = tout_passe and not rates
        total = len([attendu for _, attendu in exemples[question] if attendu])
        if not rates:
            print(f"OK        {{question}}")
        elif len(rates) == total and all(r[2] in ("None", "Ellipsis", "rien") for r in rates):
            conseil = "print" if question in qui_affichent else "return"
            print(f"À FAIRE   {{question}} : pas encore de résultat (as-tu pensé à {{conseil}} ?)")
        else:
            print(f"À REVOIR  {{question}}")
            for rate in rates:
                for titre, texte in zip(("exemple", "attendu", "obtenu "), rate):
                    print(f"          {{titre}} :", texte.replace("\\n", "\\n" + " " * 20))
    if tout_passe and not questions:
        print("Bravo ! Mais les exemples ne couvrent pas tous les cas : relis bien l'énoncé.")
    return tout_passe"""


def self_check(exercise: Exercise, questions: list[str]) -> str:
    lines = []
    for name in questions:
        examples = examples_of(exercise, exercise.question(name))
        lines += [f"{name!r}: [", *(f"    {tuple(example)!r}," for example in examples), "],"]
    body = _BODY.format(
        examples=textwrap.indent("\n".join(lines), " " * 8),
        try_example=textwrap.indent(f"{_text_of(same)}\n\n{_text_of(try_example)}", " " * 4),
        printing=[name for name in questions if exercise.question(name).prints],
    )
    # A pupil's own `max = 0` or `list = []` must not make a right answer look wrong.
    nodes = ast.walk(ast.parse(f"def check():\n{body}"))
    used = {node.id for node in nodes if isinstance(node, ast.Name) and node.id != "_"}
    names = ", ".join(sorted(used & vars(builtins).keys()))
    return _HEAD.format(name=SELF_CHECK, builtins=_wrapped(names)) + body


def _wrapped(names: str) -> str:
    return "(\n" + textwrap.indent(textwrap.fill(names, 88), " " * 8) + "\n    )"


@cache
def _text_of(shared: Callable[..., object]) -> str:
    """A function of the judge's own, less its annotations and its English docstring."""
    [function] = ast.parse(inspect.getsource(shared)).body
    assert isinstance(function, ast.FunctionDef)
    del function.body[0]
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    return ast.unparse(function)
