"""`grader check` as a whole: the contract, a teacher's errors, and interruptions."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support import DOUBLE, ROOT, check_json, grader, write_course, write_files

RIGHT, WRONG = "def double(x):\n    return x + x\n", "def double(x):\n    return x * x\n"
posix = pytest.mark.skipif(os.name != "posix", reason="sends signals")


def course_with(folder, copies, **files):
    write_course(folder, double=DOUBLE | {f"{name}.py": text for name, text in files.items()})
    write_files(folder / "class", copies)
    return folder


def test_the_sample_class():
    marks = {s["student"][-2:]: (s["status"], s["score"]) for s in check_json("examples/class")}
    scores = [20, 16, 15.5, 16, 12, 13.5, 12, 16, 20, 17]
    statuses = ["graded"] * 7 + ["review", "graded", "graded"]
    assert marks == {
        f"{n:02}": mark for n, mark in enumerate(zip(statuses, scores, strict=True), 1)
    }


def test_the_contract(tmp_path):
    copies = {"copy01.py": RIGHT, "copy02.py": "def double(x):\n    return 8 if x == 4 else x\n"}
    done = grader(
        "check",
        "class",
        "--json",
        "out.json",
        "--fail-under",
        "10",
        cwd=course_with(tmp_path, copies),
    )
    report = json.loads((tmp_path / "out.json").read_bytes())
    first, second = report["submissions"]
    assert (done.returncode, report["format"], second["score"]) == (1, 1, 5)
    assert {
        "student": "copy01",
        "exercise": "double",
        "status": "graded",
        "score": 20,
        "max_score": 20,
    }.items() <= first.items()
    assert {
        "name": "double",
        "status": "passed",
        "score": 20,
        "max_score": 20,
        "message": "",
    }.items() <= first["questions"][0].items()
    assert sorted(path.name for path in tmp_path.rglob("*") if path.is_file()) == [
        "checks.py",
        *copies,
        "out.json",
        "solution.py",
    ]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"checks": "import nowhere\n"}, "checks.py, line 1"),
        ({"checks": "x = 1\ndef test_double(:\n"}, "checks.py, line 2"),
        ({"checks": "x = 1\n"}, "checks.py, line 1"),
        (
            {"checks": "def test_double(student):\n    x = 1\n    assert student.double(x) == 3\n"},
            "checks.py, line 3",
        ),
        (
            {"checks": "def test_double(student, unknown):\n    assert student.double(1) == 2\n"},
            "checks.py, line 1",
        ),
        (
            {"checks": "def test_double(student):\n    if student.double(3) != 6:\n        typo\n"},
            "checks.py, line 3",
        ),
        (
            {
                "checks": "import pytest\ndef test_double(student):\n    assert student.double(3) == 6 or pytest.aprox\n"
            },
            "checks.py, line 3",
        ),
        (
            {
                "checks": "def test_double(student):\n    assert student.double(3) == 3 * student.TWO\n",
                "solution": "TWO = 2\ndef double(x):\n    return TWO * x\n",
            },
            "checks.py, line 1",
        ),
        (
            {
                "checks": "def test_double(student):\n    assert student.same(3) == 3\ndef test_same(student):\n    assert student.same(1)\n",
                "solution": "def same(x):\n    return x\ndef double(x):\n    return 2 * x\n",
            },
            "solution.py, line 3",
        ),
        (
            {
                "checks": "once = iter([2])\ndef test_double(student):\n    assert student.double(1) == next(once)\n"
            },
            "checks.py, line 3",
        ),
        ({"solution": DOUBLE["solution.py"].replace("    8", "    9")}, "solution.py, line 1"),
        (
            {"solution": "def double(x):\n    return 2 * x\nopen('absent.csv')\n"},
            "solution.py, line 3",
        ),
        (
            {"solution": "import numpy\ndef double(x):\n    return 2 * x + numpy.zeros(0).size\n"},
            "solution.py, line 1",
        ),
    ],
)
def test_a_broken_exercise_gives_no_mark(tmp_path, files, place):
    done = grader(
        "check",
        "class",
        "--json",
        "out.json",
        "--jobs",
        "1",
        cwd=course_with(tmp_path, {"a.py": WRONG}, **files),
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert place in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "out.json").exists()


def test_the_teachers_files_may_be_in_any_usual_encoding(tmp_path):
    checks = 'def test_double(student):\r\n    """Le résultat doit être doublé."""\r\n    assert student.double(3) == 6\r\n'
    solution = (
        'def double(x):\r\n    """Renvoie le résultat, déjà doublé."""\r\n    return 2 * x\r\n'
    )
    folder = tmp_path / "l'été [2] + x"
    course_with(
        folder, {"a.py": WRONG}, checks=checks.encode("utf-16"), solution=solution.encode("cp1252")
    )
    assert (
        "Le résultat doit être doublé."
        in check_json("class", cwd=folder)[0]["questions"][0]["message"]
    )


def test_everyone_meets_the_same_inputs_whatever_the_surroundings(tmp_path):
    checks = """
        from hypothesis import given, settings, strategies as st
        @settings(deadline=1, max_examples=30)
        @given(words=st.sets(st.text(max_size=3), min_size=2), x=st.integers())
        def test_double(student, words, x):
            assert student.double([*words, x]) == 2 * [*words, x]
        """
    tells = "seen = []\ndef double(x):\n    seen.append(x)\n    return 2 * x if len(seen) < 25 else seen\n"
    course_with(tmp_path, {"m.py": tells}, checks=checks)
    alone = check_json("class/m.py", "--jobs", "1", cwd=tmp_path)[0]["questions"]
    write_files(tmp_path / "class", {"a.py": WRONG, "z.py": tells + "# other"})
    noisy = {
        "CI": "true",
        "PYTHONHASHSEED": "7",
        "PYTEST_ADDOPTS": "-k nothing",
        "PYTHONOPTIMIZE": "1",
    }
    together = check_json("class", "--jobs", "3", cwd=tmp_path, env=noisy)
    assert alone[0]["status"] == "failed"
    assert alone == together[1]["questions"] == together[2]["questions"]


def test_files_beside_the_copies_are_never_imported_by_the_judge(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    course_with(
        tmp_path, {"a.py": RIGHT, "conftest.py": trap, "pytest.py": trap, "hypothesis.py": trap}
    )
    assert check_json("a.py", cwd=tmp_path / "class")[0]["score"] == 20
    assert not (tmp_path / "ran").exists()


def test_newer_syntax_is_graded_by_a_back_end_that_reads_it(tmp_path):
    course_with(
        tmp_path, {"a.py": 'def double(x):\n    d = {"a": x}\n    return 2 * int(f"{d["a"]}")\n'}
    )
    (copy,) = check_json("class", cwd=tmp_path)
    assert (copy["status"], copy["score"]) == ("graded", 20)


def test_wasm_refuses_an_exercise_with_a_library(tmp_path):
    course_with(
        tmp_path,
        {"a.py": RIGHT},
        solution="# grader: library numpy\ndef double(x):\n    return 2 * x\n",
    )
    done = grader("check", "class", "--sandbox", "wasm", cwd=tmp_path)
    assert done.returncode == 2 and "numpy" in done.stderr and "--sandbox none" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="takes Landlock away with seccomp")
def test_without_landlock_auto_takes_wasm_and_native_refuses(tmp_path):
    def without_landlock():
        import pyseccomp

        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        rules.add_rule(pyseccomp.ERRNO(38), "landlock_create_ruleset")
        rules.load()

    course_with(tmp_path, {"a.py": RIGHT})
    auto = grader("check", "class", cwd=tmp_path, preexec_fn=without_landlock)
    assert auto.returncode == 0 and "wasm" in auto.stdout and "20/20" in auto.stdout
    native = grader(
        "check", "class", "--sandbox", "native", cwd=tmp_path, preexec_fn=without_landlock
    )
    assert native.returncode == 2 and "cannot be confined" in native.stderr


@pytest.mark.parametrize(
    ("locale", "word"), [("fr_FR.UTF-8", "utilisation"), ("de_DE.UTF-8", "usage")]
)
def test_help_is_in_the_systems_language(locale, word):
    done = grader("check", "--help", env={"LC_ALL": locale})
    assert done.returncode == 0 and done.stdout.startswith(word)
    assert all(
        f"--{name}" in done.stdout
        for name in ["course", "out", "json", "jobs", "lang", "sandbox", "fail-under", "as"]
    )


@pytest.mark.parametrize(
    "words", [["check", "--jobs", "0"], ["check", "nowhere"], ["check", "-e", "nothing"], []]
)
def test_wrong_usage(words):
    done = grader(*words)
    assert done.returncode == 2 and done.stderr and "Traceback" not in done.stderr


def start_slow_run(folder):
    """Gives the run once a worker is busy with a copy, and that worker."""
    start = "from time import time\nopen('busy', 'w')\nend = time() + 0.7\n"
    slow = start + "n = sum(iter(lambda: time() < end, False))\n" + RIGHT
    course_with(folder, {"a.py": slow})
    (temporary := folder / "tmp").mkdir()
    command = [
        sys.executable,
        "-m",
        "grader",
        "check",
        "class",
        "--json",
        "out.json",
        "--jobs",
        "1",
    ]
    environment = {**os.environ, "TMPDIR": str(temporary), "LC_ALL": "C", "PYTHONPATH": str(ROOT)}
    run = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        text=True,
    )
    while not list(temporary.glob("*/*/scratch/*/busy")):
        assert run.poll() is None
        time.sleep(0.005)
    return run, sorted(psutil.Process(run.pid).children(recursive=True), key=lambda p: p.pid)


@posix
def test_a_worker_killed_from_outside_costs_nothing(tmp_path):
    run, descendants = start_slow_run(tmp_path)
    descendants[-1].kill()
    assert run.communicate()[1] == ""
    (copy,) = json.loads((tmp_path / "out.json").read_bytes())["submissions"]
    assert (copy["status"], copy["score"], copy["notes"]) == ("graded", 20, [])


@posix
@pytest.mark.parametrize(
    ("victim", "sent", "code", "words"),
    [
        ("main", "SIGINT", 130, "Interrupted"),
        ("judge", "SIGKILL", 2, "no mark"),
        ("main", "SIGKILL", -9, ""),
    ],
)
def test_an_interrupted_run_leaves_nothing_behind(tmp_path, victim, sent, code, words):
    (tmp_path / "out.json").write_text('{"format": 1, "submissions": []}')
    run, descendants = start_slow_run(tmp_path)
    (run if victim == "main" else descendants[0]).send_signal(getattr(signal, sent))
    errors = run.communicate()[1]
    assert run.returncode == code and words in errors and "Traceback" not in errors
    alive = psutil.wait_procs(descendants, 5)[1]
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert list((tmp_path / "tmp").iterdir()) == []
    assert json.loads((tmp_path / "out.json").read_bytes())["submissions"] == []


def test_plain_pytest_runs_the_checks_on_the_reference():
    paths = [f"solutions/{name}/checks.py" for name in ("knn_iris", "moyenne")]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-c",
        os.devnull,
        "--rootdir=.",
        "-p",
        "no:cacheprovider",
        "-k",
        "get_data or programme",
        *paths,
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and "4 passed" in done.stdout


def test_a_value_that_contains_itself_is_explained_to_the_teacher(tmp_path):
    checks = "def test_double(student):\n    l = []\n    l.append(l)\n    student.double(l)\n"
    done = grader(
        "check", "class", "--jobs", 1, cwd=course_with(tmp_path, {"a.py": WRONG}, checks=checks)
    )
    assert done.returncode == 2 and "contains itself" in done.stderr
