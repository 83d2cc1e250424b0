"""Ordinary Python gives the same marks in every back end."""

from textwrap import indent

import pytest

from grader.sandbox.folders import remove_folder

PROGRAMS = {
    "modules": """
import array, bisect, calendar, cmath, collections.abc, copy, csv, dataclasses, datetime, decimal
import doctest, enum, fractions, functools, hashlib, heapq, itertools, json, math, operator, os.path
import pathlib, pickle, pprint, queue, re, sqlite3, statistics, string, struct, textwrap, time
import timeit, typing, unicodedata, unittest, urllib.parse, xml.etree.ElementTree
assert datetime.datetime.strptime("02/01/2027", "%d/%m/%Y").year == 2027
assert statistics.mean([1, 2]) == 1.5 and hashlib.sha256(b"").hexdigest().startswith("e3b0")
assert sqlite3.connect(":memory:").execute("select 1").fetchone() == (1,)
""",
    "database": """
import sqlite3
with sqlite3.connect("notes.db") as base:
    base.execute("create table if not exists notes (note)")
    base.execute("insert into notes values (12)")
assert base.execute("select max(note) from notes").fetchone() == (12,)
base.close()
""",
    "codecs": """
for name in ("cp1252", "latin-1", "utf-16", "utf-8-sig", "cp850", "iso-8859-15", "mac_roman"):
    assert "é".encode(name).decode(name) == "é"
""",
    "files": """
import os, pathlib, shutil, tempfile
os.makedirs("a/b", exist_ok=True)
pathlib.Path("a/b/é.txt").write_text("œ")
shutil.copy("a/b/é.txt", "c.txt")
os.rename("c.txt", "a/c.txt")
assert open("a/c.txt", "rb").read() == "œ".encode()
shutil.rmtree("a")
with tempfile.TemporaryDirectory() as folder:
    pathlib.Path(folder, "x").write_text("x")
""",
    "random": """
import random
assert [random.Random().random() for _ in 'ab'] == [random.Random(n).random() for n in (1, 2)]
random.seed(1)
assert random.randint(1, 1000) == 138
""",
    "recursion": """
def depth(n):
    return n and 1 + depth(n - 1)
assert depth(950) == 950
""",
    "memoised recursion": """
import functools
@functools.lru_cache(None)
def depth(n):
    return n and 1 + depth(n - 1)
assert depth(990) == 990
""",
    "recursion through a generator": """
def depth(n):
    return n and 1 + sum(depth(n - 1) for _ in "x")
assert depth(490) == 490
""",
    "dataclass": """
from dataclasses import dataclass
@dataclass
class Point:
    x: int
assert Point(1) == Point(1)
""",
}


def copy_that_runs(program):
    return f"def works():\n{indent(program, '    ')}\n    return 2\nTWO = works()\ndouble = lambda x: TWO * x"


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_works(doubles, name):
    result = doubles.grade("double", copy_that_runs(PROGRAMS[name]))
    assert (result.notes, result.score) == ((), 20)


@pytest.mark.parametrize(
    "code",
    [
        "def double(x):\n    return double(x + 1)",
        "import functools\n@functools.cache\ndef double(x):\n    return double(x + 1)",
        "def double(x):\n    return sum(double(x + 1) for _ in 'x')",
        "class A:\n    def __init__(self):\n        A()\ndef double(x):\n    return A()",
    ],
)
def test_runaway_recursion_is_a_recursion_error(doubles, code):
    result = doubles.grade("double", code)
    assert (result.status, result.questions[0].status) == ("graded", "error")
    assert "RecursionError" in result.questions[0].finding.headline.render("en")


@pytest.mark.parametrize(
    "program",
    [
        "import threading\nthread = threading.Thread(target=print)\nthread.start()\nthread.join()",
        "assert len(range(10**12)) > 0",
        "import ctypes",
        "import tempfile\ntempfile.TemporaryFile().close()",
        "import sys, functools\nsys.setrecursionlimit(10**5)\n"
        + PROGRAMS["memoised recursion"].replace("990", "3000"),
    ],
)
def test_right_code_that_the_engine_stops_never_just_loses_marks(doubles, program):
    result = doubles.grade("double", f"def double(x):\n{indent(program, '    ')}\n    return 2 * x")
    assert result.score == 20 or result.status == "review"


def test_without_confinement_the_process_and_the_limits_remain(start_judge, double_course):
    judge = start_judge(double_course, (), "none")
    assert (
        judge.grade("double", copy_that_runs(PROGRAMS["files"]) + "\nimport os\nos._exit(1)").score
        == 20
    )
    looping = judge.grade("double", "def double(x):\n    while True: pass").questions[0]
    assert (looping.status, looping.finding.line) == ("timeout", 2)


def test_any_scratch_folder_is_removed(tmp_path):
    (top := tmp_path / "scratch").mkdir()
    (top / "locked" / "inner").mkdir(parents=True)
    (top / "locked").chmod(0)
    for _ in range(1200):
        top.rename(tmp_path / "old")
        top.mkdir()
        (tmp_path / "old").rename(top / "d")
    remove_folder(top)
    assert list(tmp_path.iterdir()) == []
