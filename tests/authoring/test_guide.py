"""The French guide names real buttons and working commands, and no page links to nothing."""

import re
import shutil

import pytest
from support import ROOT, grader, write_files

from grader import load
from grader.course.markers import _WORDS
from grader.messages import catalogue

GUIDE = (ROOT / "docs/guide.md").read_text("utf-8")
CODE = "def {0}(somme):\n    return somme % 2\n\nassert {0}(7) == 1\nassert {0}(12) == 0\n"


def test_the_guides_commands_run_in_its_order(tmp_path):
    init, *others = re.findall(r"(?:^|`)grader ([a-z]+ [^`\n]*)(?:`|\n```)", GUIDE, re.MULTILINE)
    assert len(others) == GUIDE.count("`grader ")
    grader(*init.split(), cwd=tmp_path, check=True)
    markers = re.findall(r"`(# grader: (?:points|ban|written) .*?)`", GUIDE)
    files = {
        "corrige.py": "\n".join([*markers[:2], CODE.format("reste"), markers[2]]),
        "enonce.md": "Écris la fonction `reste`.",
        "classe.csv": "Élève;Sujet\nexemple_01;A\nexemple_02;B\n",
        "copies/exemple_01.py": CODE.format("reste").replace("% 2", "% 2 + 0"),
    }
    for number, name in enumerate("ab", 1):
        files[f"solutions/sujet_{name}/solution.py"] = f"def {name}(x):\n    return x\n"
        test = f"def test_{name}(student):\n    assert student.{name}(1) == 1\n"
        files[f"solutions/sujet_{name}/checks.py"] = test
        files[f"ds/exemple_0{number}.py"] = f"def {name}(x):\n    return {number}\n"
    course = write_files(tmp_path / "mon-cours", files)
    shutil.make_archive(course / "copies", "zip", course / "copies")
    shutil.make_archive(course / "devoir", "zip", course / "ds")
    for command in others:
        one_core = ["--jobs", 1] * command.startswith(("new", "verify", "check"))
        done = grader(*command.split(), *one_core, cwd=course)
        assert done.returncode == 0, done.stdout + done.stderr
    marks = [(entry.mark, entry.out_of) for entry in load(course / "resultats").entries]
    assert marks == [(4, 6), (None, 6)]  # The written answer was left blank.
    assert [entry.mark for entry in load(course / "devoir").entries] == [20, 0]
    assert (tmp_path / "sujets/monnaie/monnaie.ipynb").is_file()
    assert (tmp_path / "site/index.html").is_file()


def test_the_guide_names_buttons_that_exist():
    labels = {
        text for area in ("desk", "report", "site") for text in catalogue("fr", area).values()
    }
    bold = re.findall(r"\*\*(.*?)\*\*", " ".join(GUIDE.split()))
    warnings = ("grader ne", "Ne donnez", "Les tests de")
    assert [text for text in bold if text not in labels and not text.startswith(warnings)] == []


def test_every_marker_is_in_the_reference():
    listed = re.findall(
        r"^\| `# grader: (\w+)", (ROOT / "docs/authoring.md").read_text("utf-8"), re.MULTILINE
    )
    assert set(_WORDS) <= set(listed)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles}
