"""Rules that hold across the code base."""

import ast
import re
import string

import pytest
from support import ROOT

from grader.messages import catalogue

PACKAGE = ROOT / "grader"
AREAS = sorted(path.stem for path in (PACKAGE / "messages" / "en").glob("*.toml"))
ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text("utf-8")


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
    rows = re.findall(r"(?m)^\| (`.*?) \|", ARCHITECTURE)
    rank = {name: level for level, row in enumerate(rows) for name in re.findall(r"\w+", row)}
    upward = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if (
                isinstance(node, ast.ImportFrom)
                and node.module.startswith("grader.")
                and not own.startswith("__")
            ):
                other = node.module.split(".")[1]
                if other != own and rank[other] >= rank[own]:
                    upward.append((own, other))
    assert upward == []


def test_the_architecture_names_real_files():
    named = re.findall(r"`(\w+/[\w/.]*|\w+\.py)`", ARCHITECTURE)
    missing = [name for name in named if not ((PACKAGE / name).exists() or (ROOT / name).exists())]
    assert set(missing) == {"checks.py"}  # The teacher's.
