"""What a stub keeps, and what never reaches it."""

import pytest

from grader.handout.generate import pupil_files
from grader.handout.script import script
from grader.messages import GraderError


def test_signatures_docstrings_and_given_code_stay(exercise_from):
    stub = script(
        exercise_from(r'''
        """Le titre"""

        # grader: given
        # Ce commentaire est pour les élèves.
        LIMITE = 3

        def couper(texte: str, /, fin: int = LIMITE, *, marge=0) -> list[str]:
            r"""Coupe à chaque "\n"."""
            return texte.split("\n")[:fin]

        class Compteur:
            # grader: given
            def __init__(self):
                self.total = 0

            @property
            def double(self):
                """Deux fois le total."""
                return 2 * self.total
        ''')
    )
    assert "# Ce commentaire est pour les élèves.\nLIMITE = 3" in stub
    assert "def couper(texte: str, /, fin: int=LIMITE, *, marge=0) -> list[str]:" in stub
    assert "grader:" not in stub
    scope = {}
    exec(stub, scope)
    assert scope["__doc__"] == "Le titre"
    assert scope["couper"].__doc__ == r'Coupe à chaque "\n".'
    assert scope["couper"]("a") is None
    assert scope["Compteur"]().total == 0
    assert scope["Compteur"]().double is None
    assert scope["Compteur"].double.__doc__ == "Deux fois le total."


HIDING_PLACES = {
    "body": "def f(x):\n    return 'SECRET'",
    "one-line body": "def f(x): return 'SECRET'",
    "after the docstring": "def f(x):\n    'Doc.'; return 'SECRET'",
    "second string": "def f(x):\n    'Doc.'\n    'SECRET'\n    return x",
    "comment in a body": "def f(x):\n    # SECRET\n    'Doc.'\n    return x",
    "comment in a header": "def f(x,  # SECRET\n      y):  # SECRET\n    return x",
    "comment above": "# SECRET\ndef f(x):\n    return x",
    "comment above a marker": "# SECRET\n# grader: given\nN = 1\ndef f(x):\n    return x",
    "comment below given code": "# grader: given\nN = 1\n# SECRET\ndef f(x):\n    return x",
    "decorator": "from functools import cache as SECRET\n@SECRET\ndef f(x):\n    return x",
    "import": "import SECRET\ndef f(x):\n    return x",
    "constant": "N = 'SECRET'\ndef f(x):\n    return N",
    "helper": "def _SECRET(x):\n    return x\ndef f(x):\n    return _SECRET(x)",
    "inner function": "def f(x):\n    def SECRET():\n        'SECRET'\n    return x",
    "main block": "def f(x):\n    return x\nif __name__ == '__main__':\n    print('SECRET')",
    "class attribute": "class C:\n    N = 'SECRET'\n    def m(self): return 'SECRET'",
    "private method": "class C:\n    def _SECRET(self):\n        'SECRET'",
    "variable": "# grader: question\nreponse = 'SECRET'\n'Doc.'",
    "program": "'Titre'\n# grader: program\nprint('SECRET')",
}


@pytest.mark.parametrize("solution", HIDING_PLACES.values(), ids=HIDING_PLACES)
def test_unmarked_code_never_leaks(exercise_from, solution):
    files = pupil_files([exercise_from(solution)])
    assert sorted(files) == ["essai/essai.ipynb", "essai/essai.py"]
    assert not [name for name, content in files.items() if b"SECRET" in content]
    compile(files["essai/essai.py"], "essai.py", "exec")


REFUSED = {
    "marker in a body": ("def f(x):\n    # grader: given\n    return x", "stray_marker"),
    "marker after code": ("N = 1  # grader: given\ndef f(x):\n    return x", "stray_marker"),
    "marker above a gap": ("# grader: given\n\ndef f(x):\n    return x", "stray_marker"),
    "marker at the end": ("def f(x):\n    return x\n# grader: given\n", "stray_marker"),
    "two statements": ("# grader: given\nA = 1; B = 2\ndef f(x):\n    return x", "stray_marker"),
    "misspelt marker": ("# grader: givn\ndef f(x):\n    return x", "unknown_marker"),
    "given code needs more": (
        "N = 1\n# grader: given\ndef g():\n    return N\ndef f(x):\n    return x",
        "withheld_name",
    ),
    "a default needs more": ("N = 1\ndef f(x=N):\n    return x", "withheld_name"),
    "an example needs more": (
        "import math\ndef f(x):\n    '''\n    >>> f(math.pi)\n    3\n    '''\n    return int(x)",
        "withheld_name",
    ),
}


@pytest.mark.parametrize(("solution", "problem"), REFUSED.values(), ids=REFUSED)
def test_a_doubt_stops_the_build(exercise_from, solution, problem):
    with pytest.raises(GraderError) as caught:
        pupil_files([exercise_from(solution)])
    assert dict(caught.value.message.params)["problem"].key == f"course.{problem}"


def test_an_example_may_reuse_a_name_of_the_solution(exercise_from):
    solution = "t = [9]\ndef f(x):\n    '''\n    >>> t = [1]\n    >>> f(t)\n    1\n    '''"
    assert "[9]" not in script(exercise_from(solution))
