import pytest

from grader.source.outline import outline_of
from grader.source.script import Asked, Script


def form(code, kind="function"):
    return outline_of(Script([code], [Asked("f", kind)])).answers["f"].form


SAME = [
    ("def f(t):\n s = 0\n for x in t: s += x\n return s",
     "def f(l):\n    'Adds.'\n    sum = 0  # none\n\n    for e in l:\n        sum += e\n    return (sum)"),
    ("def g(a): return a\ndef f(x): return g(x)", "def aux(n): return n\ndef f(y): return aux(y)\nprint(f(1))"),
    ("def f(t): return [x for x in t if x != 'a']", 'def f(u): return [y for y in u if y!="a"]'),
]  # fmt: skip
DIFFERENT = [
    ("def f(a, b): return a - b", "def f(a, b): return b - a"),
    ("def f(a): return a + 1", "def f(a): return a + 1.0"),
    ("def f(a): return a == 1", "def f(a): return a == True"),
    ("def f(t): return min(t)", "def f(t): return max(t)"),
    ("def f(t): return t.a", "def f(t): return t.b"),
    ("def f(t):\n n = len(t)\n return n", "def f(t):\n len = len(t)\n return len"),
    ("def f(x): return f'{x=}'", "def f(y): return f'{y=}'"),
    ("N = 1\ndef f(): return N", "N = 2\ndef f(): return N"),
    ("N = 1\ndef f(): return N", "N = 1\ndef f(): return M"),
    ("T = []\ndef f(): return T", "T = []\nT.append(1)\ndef f(): return T"),
    ("def g(a, b): return a\ndef f(): return g(a=1, b=2)", "def g(b, a): return b\ndef f(): return g(a=1, b=2)"),
    ("def g(a): return a\ndef f(): return g(**{'a': 1})", "def g(b): return b\ndef f(): return g(**{'a': 1})"),
    ("def f():\n import math as m, cmath as c\n return m.sqrt(1)", "def f():\n import math as m, cmath as c\n return c.sqrt(1)"),
    ("def f(t):\n for x in t:\n  pass\n return x", "def f(t):\n for x in t:\n  pass\n  return x"),
]  # fmt: skip


@pytest.mark.parametrize(("one", "other"), SAME)
def test_names_comments_and_layout_do_not_count(one, other):
    assert form(one) == form(other) != ""


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_anything_else_does(one, other):
    assert "" != form(one) != form(other) != ""


def test_a_program_may_rename_its_variables():
    assert form("a = input()\nprint(a)", "program") == form("b=input()\nprint(b)", "program") != ""


@pytest.mark.parametrize("code", ["def f(x): return locals()", "def f(x:\n return x"])
def test_code_that_reads_its_names_or_cannot_be_read_has_no_form(code):
    assert form(code) == ""


def test_each_back_end_reports_it(doubles):
    codes = (
        "def double(x): return 2 * x",
        "def double(n):\n return 2*n",
        "def double(x): return x + x",
    )
    one, same, other = (doubles.grade("double", code).questions[0].form for code in codes)
    assert one == same != other
