"""Rules that hold across the code base."""

import ast
import re
import string

import pytest
from support import ROOT

from grader.messages import catalogue

PACKAGE = ROOT / "grader"
AREAS = sorted(path.stem for path in (PACKAGE / "messages" / "en").glob("*.toml"))
# A package may import only those on earlier lines.
LAYERS = """
    cache compare messages source text processes wire
    agreement moodle_names records tables worker
    course gradebook sandbox
    doctests feedback
    handout intake judge reports
    proposals
    similarity
    by_hand
    grading store
    authoring starter plugin
    site
    api
    desk
    cli
    __main__
""".strip().splitlines()


def fields(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


@pytest.mark.parametrize("area", AREAS)
def test_both_languages_have_the_same_messages(area):
    english, french = (
        {k: fields(v) for k, v in catalogue(lang, area).items()} for lang in ("en", "fr")
    )
    assert english == french


def test_every_message_used_exists():
    source = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    used = set(re.findall(rf'(?:Message\(|lang, |[a-z)], )"({"|".join(AREAS)})\.(\w+)"', source))
    assert len(used) > 100
    assert [
        (a, key) for a, key in used if key not in catalogue("en", a) and key not in ("py", "exe")
    ] == []


def test_imports_run_one_way():
    rank = {name: level for level, line in enumerate(LAYERS) for name in line.split()}
    upward = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if (
                isinstance(node, ast.ImportFrom)
                and node.module.startswith("grader.")
                and own != "__init__"
            ):
                other = node.module.split(".")[1]
                if other != own and rank[other] >= rank[own]:
                    upward.append((own, other))
    assert upward == []
