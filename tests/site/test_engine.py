"""*Check*, *Run* and *Stop* in a real browser, on a host that sends no special header."""

import pytest
from engine_support import engine_site as engine_site
from engine_support import tab as tab

RIGHT = "def double(x):\n    return 2 * x\n"
STOP = """async ([action, code]) => {
    const call = engine[action](code, action === "run" ? { onInput: () => new Promise(() => {}) } : "en");
    setTimeout(() => engine.stop(), 300);
    return call.then(() => "ended", (error) => error.name);
}"""


@pytest.fixture
def double(tab):
    tab.open("double")
    assert not tab.page.evaluate("crossOriginIsolated")
    return tab


def test_feedback_is_in_the_language_asked_for_and_holds_no_markup_of_the_pupils(double):
    code = "def double(x):\n    raise ValueError('<img src=x>')\n"
    english, french = (double.check(code, language)["html"] for language in ("en", "fr"))
    assert "stops on an error" in english and "erreur" in french
    assert "&lt;img src=x&gt;" in english and "<img" not in english


def test_a_check_leaves_nothing_for_the_next(double):
    spoil = "import math, json, os\nmath.pi = 3\nos.mkdir('/tmp/a')\nopen('b', 'w')\n"
    look = "import math, os\ndef double(x):\n    assert math.pi > 3 and not os.listdir('/tmp') + os.listdir()\n    return 2 * x"
    assert double.states(spoil + RIGHT) == double.states(look) == ["passed"]
    double.run(spoil)
    assert double.states(look) == ["passed"]


@pytest.mark.parametrize(
    ("body", "state", "said"),
    [
        ("while True:\n        try: x = x\n        except: pass", "failed", "never"),
        ("return double(x)", "failed", "RecursionError"),
        ("return [0] * 10**8", "failed", "memory"),
        ("import posix; posix._exit(0)", "failed", "Call"),
        ("import turtle; return turtle.forward(x)", "undecided", "turtle"),
        (
            "import asyncio; return asyncio.run(asyncio.sleep(0, 2 * x))",
            "undecided",
            "could not run",
        ),
        ("import threading; threading.Thread().start()", "undecided", "could not run"),
    ],
)
def test_an_accident_gets_its_verdict_and_the_engine_goes_on(double, body, state, said):
    found = double.check(f"def double(x):\n    {body}\n")
    assert found["questions"][0]["state"] == state and said in found["html"]
    assert double.states(RIGHT) == ["passed"]


@pytest.mark.parametrize(
    "loop",
    [
        "import random\nwhile True:\n    try:\n        while random.random() < 2: pass\n    except: pass",
        "sum(range(10**12))",  # One step of Python's, in which it looks at no signal.
    ],
)
def test_an_endless_trial_costs_no_question(double, loop):
    found = double.check(f"{RIGHT}\n{loop}\n")
    assert found["questions"][0]["state"] == "passed" and "<li>" in found["html"]


def test_run_goes_on_from_each_line_typed_with_the_same_chance_and_clock(double):
    code = "import random, time, os\nfirst = random.random(), time.time(), os.urandom(4)\nprint(first)\n"
    code += "for _ in 'ab':\n    print(input('? ').upper())\nprint(first)"
    printed, errors, prompts = double.run(code, "é", "")
    before, *typed, after = printed.splitlines()
    assert (typed, errors, prompts, before) == (["É", ""], "", "? ? ", after)
    assert double.run(code, "", "")[0].split(",")[0] != before.split(",")[0]


def test_a_traceback_has_only_the_pupils_frames(double):
    _, errors, _ = double.run("import json\ndef f():\n    json.loads('')\nf()")
    assert [line for line in errors.splitlines() if "File" in line] == [
        '  File "double.py", line 4, in <module>',
        '  File "double.py", line 3, in f',
    ]
    assert "line 1" in double.run("def f(:")[1]


def test_stop_ends_any_call_and_the_engine_goes_on(double):
    endless = "import random\ndef double(x):\n    while random.random() < 2: pass"
    assert double.page.evaluate(STOP, ["run", "input()"]) == "Stopped"
    assert double.page.evaluate(STOP, ["check", endless]) == "Stopped"
    assert double.page.evaluate(STOP, ["run", "print(1)"]) in (
        "Stopped",
        "ended",
    )  # While it loads.
    assert double.run("print(1)") == ("1\n", "", "")
    assert double.page.evaluate(STOP, ["run", "while True: print(1)"]) == "Stopped"
    assert double.states(RIGHT) == ["passed"]


def test_run_has_the_data_files_the_modules_and_the_libraries(tab):
    code = "import numpy, outils\nprint(outils.moitie(numpy.arange(2)))\noutils.moitie('')"
    printed, errors, _ = tab.open("varied").run(code)
    assert printed == "[0.  0.5]\n" and 'File "outils.py", line 2' in errors
    assert tab.open("knn_pokemon").run("print(open('pokemon.csv').read(3))")[0] == "nom\n"
