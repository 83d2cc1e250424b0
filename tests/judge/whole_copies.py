"""An exercise, answers to it, and the edits that real copies have without meaning anything."""

from textwrap import dedent

from hypothesis import strategies as st

GIVEN = "NOTES = [12, 7, 15, 9]\n"
# The first version of each is the reference's. Wrong ones are mixed in, and plain Python tells.
ANSWERS = {
    "voyelles": [
        'LETTRES = "aeiouy"\ndef voyelles(mot):\n    return sum(c in LETTRES for c in mot)',
        'def voyelles(mot):\n    n = 0\n    FOR c IN mot:\n        n += c in "aeiouy"\n    return n',
        'def aux(c):\n    return c in "aeiouy"\ndef voyelles(mot):\n    return len([*filter(aux, mot)])',
        'LETTRES = "aeiou"\ndef voyelles(mot):\n    return sum(c in LETTRES for c in mot)',
        "def voyelles(mot):\n    return len(mot) - mot.index('t')",
    ],
    "bornes": [
        'def bornes(t):\n    return {"h": max(t), "b": min(t)}',
        'def bornes(t):\n    return {"b": sorted(t)[0], "h": sorted(t)[-1]}',
        'def aux(t, f):\n    return f(t)\ndef bornes(t):\n    return {"h": aux(t, max), "b": aux(t, min)}',
        'def bornes(t):\n    return {"h": max(t), "b": min(*t, 0)}',
        'def bornes(t):\n    h = 0\n    FOR x IN t:\n        h = max(h, x)\n    return {"h": h, "b": min(t)}',
    ],
    "ecart": [
        'def ecart(t):\n    return bornes(t)["h"] - bornes(t)["b"]',
        "import math\ndef ecart(t):\n    return math.fabs(max(t) - min(t))",
        'def ecart(t):\n    return abs(bornes(t)["h"]) - abs(bornes(t)["b"])',
        "def ecart(t):\n    i = 0\n    while i < len(t) and t[i] < 0:\n        pass\n    return max(t) - min(t)",
    ],
    "au_dessus": [
        "def au_dessus(seuil):\n    return [n for n in NOTES if n >= seuil]",
        "def au_dessus(seuil):\n    r = []\n    FOR n IN NOTES:\n        r += [n] * (n >= seuil)\n    return r",
        "def au_dessus(seuil):\n    return [n for n in NOTES if n > seuil]",
        "vus = []\ndef au_dessus(seuil):\n    vus.extend(n for n in NOTES if n >= seuil)\n    return vus",
    ],
    "doubles": [
        "doubles = [2 * n for n in NOTES]",
        "doubles = []\nfor n in NOTES:\n    doubles.append(n + n)",
        "doubles = []\nfor n in NOTES:\n    doubles.append(n * n)",
    ],
    "total": [
        "total = sum(doubles)",
        "total = 0\nfor d in doubles:\n    total += d",
        "total = sum(doubles[1:])",
    ],
}
CHECKS = """
    def test_voyelles_some(student):
        assert [student.voyelles(w) for w in ("toit", "tas")] == [2, 1]
    def test_voyelles_y(student):
        assert student.voyelles("stylo") == 2
    def test_bornes_mixed(student):
        assert student.bornes([3, -1, 2]) == {"h": 3, "b": -1}
    def test_bornes_positive(student):
        assert student.bornes([4, 9]) == {"h": 9, "b": 4}
    def test_bornes_negative(student):
        assert student.bornes([-4, -9]) == {"h": -4, "b": -9}
    def test_ecart_positive(student):
        assert [student.ecart([4, 9]), student.ecart([1, 2])] == [5, 1]
    def test_ecart_negative(student):
        assert student.ecart([-2, 5]) == 7
    def test_au_dessus_between(student):
        assert student.au_dessus(10) == [12, 15]
    def test_au_dessus_equal(student):
        assert student.au_dessus(9) == [12, 15, 9]
    def test_doubles(student):
        assert student.doubles == [24, 14, 30, 18]
    def test_total(student):
        assert student.total == 86
    """
# Each runs after the answer that it names, or anywhere.
TRIALS = {
    "voyelles": [
        "LETTRES = voyelles('tout')",
        "voyelles = voyelles('ta')",
        "assert voyelles('t') == 9",
    ],
    "bornes": ["min, max = bornes([1, 2]).values()", "aux = bornes([1])", "print(bornes([]))"],
    "ecart": ["math = ecart([1, 2])", "with open('essai.txt', 'w') as math:\n    ecart([1])"],
    "au_dessus": ["print(au_dessus(0))", "NOTES.sort()", "NOTES = [1, 2]\nau_dessus(1)"],
    None: [
        "len = len([1, 2])",
        "sum = 0\nfor i in range(3):\n    sum += i",
        "max = abs = 0",
        "import numpy as np",
        "import os, random",
        "from time import sleep\nsleep(2)",
        "input('Entrée pour continuer')",
        "print('essai'",
        "1 / 0",
        "while True:\n    pass",
        "if __name__ == '__main__':\n    sorted = None",
    ],
}
_INSIDE = ["print('ici')", "import statistics", "import numpy", "__import__('time').sleep(1)"]


def plain(code, loop="for"):
    """`FOR x IN t:` as either kind of loop."""
    lines = []
    for line in code.split("\n"):
        match line.split():
            case ["FOR", item, "IN", items] if loop == "while":
                items = items.rstrip(":")
                lines += ["    i = 0", f"    while i < len({items}):"]
                lines += [f"        {item} = {items}[i]", "        i += 1"]
            case _:
                lines.append(line.replace("FOR", "for").replace(" IN ", " in "))
    return "\n".join(lines)


def solution(*edits):
    parts = [
        ("# grader: question\n" * (" = " in v[0] and "def " not in v[0])) + v[0]
        for v in ANSWERS.values()
    ]
    text = "\n".join([f"# grader: given\n{GIVEN}", *parts]) + "\n"
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return {"solution.py": text, "checks.py": dedent(CHECKS)}


REFERENCES = {
    "tp": solution(),
    "with_a_list": solution(
        ('"aeiouy"', 'list("aeiouy")'), ("NOTES = [", "import random\n# grader: given\nNOTES = [")
    ),
    "remembering": solution(
        (
            "def voyelles(mot):\n    return sum(",
            "_vus = {}\ndef voyelles(mot):\n    _vus[mot] = 1\n    return sum(",
        ),
        ('bornes(t)["h"] - bornes(t)["b"]', "max(t) - min(t)"),
    ),
    "talkative": solution(("def bornes(t):\n", "def bornes(t):\n    print(t)\n")),
}
choices = st.tuples(*map(st.sampled_from, ANSWERS.values())).map(
    lambda versions: dict(zip(ANSWERS, versions, strict=True))
)


@st.composite
def edited(draw, answers):
    """The cells of a script or a notebook that holds these answers, and their numbers."""
    cells = [GIVEN] if draw(st.booleans()) else []
    waiting = []
    for name, code in answers.items():
        code = plain(code, draw(st.sampled_from(["for", "while"])))
        head = next((line for line in code.split("\n") if line.startswith(f"def {name}")), "")
        if head and draw(st.booleans()):
            hinted = head.replace("):", ": list[int]) -> int | None:")
            code = code.replace(head, f"{hinted}\n    {draw(st.sampled_from(_INSIDE))}")
        cells.append(code)
        waiting += TRIALS.get(name, ())
        cells += draw(st.lists(st.sampled_from(waiting + TRIALS[None]), max_size=2))
    if draw(st.booleans()):
        return ["\n".join(cells)], []
    order = draw(st.permutations(range(len(cells))))
    return [cells[place] for place in order], [place + 1 for place in order]
