"""Ways for the tests to use grader as a teacher would."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).resolve().parents[1]
DOUBLE = {
    "solution.py": '''
        def double(x: int) -> int:
            """Renvoie le double de x.

            >>> double(4)
            8
            """
            return 2 * x
        ''',
    "checks.py": """
        from hypothesis import given, strategies as st

        @given(x=st.integers())
        def test_double_any_integer(student, solution, x):
            assert student.double(x) == solution.double(x)
        """,
}


def write_files(folder, files):
    """Texts are dedented, and bytes written as they are."""
    for name, content in files.items():
        path = folder / os.fsdecode(name.encode())  # UTF-8 on the disk, whatever the locale.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
        )
    return folder


def write_course(folder, **exercises):
    for name, files in exercises.items():
        write_files(folder / "solutions" / name, files)
    return folder


def with_edits(code, *edits):
    """The edits are in turn an old text, which must be there, and its replacement."""
    code = dedent(code)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code
        code = code.replace(old, new)
    return code


def divide_time_limits(examiner, divisor):
    """Runs in a judge."""
    for name, recording in examiner.recordings.items():
        examiner.recordings[name] = replace(recording, seconds=recording.seconds / divisor)


def grader(*args, cwd=ROOT, env=None, **options):
    """Runs the command in English, unless the arguments or `env` say otherwise."""
    return subprocess.run(
        [sys.executable, "-m", "grader", *map(str, args)],
        cwd=cwd,
        env={**os.environ, "LC_ALL": "C.UTF-8", "PYTHONUTF8": "1", **(env or {})},
        capture_output=True,
        encoding="utf-8",
        **options,
    )


def check_json(*args, **options):
    """The submissions of `grader check --json`, which must succeed."""
    done = grader("check", *args, "--json", "-", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["submissions"]


def marks(course, **copies):
    """Each copy's status and score, for the course's exercise `tp`."""
    write_files(course / "class", {f"{name}.py": code for name, code in copies.items()})
    found = check_json("class", "--as", "class", "-e", "tp", "--jobs", 1, cwd=course)
    return {copy["student"]: (copy["status"], copy["score"]) for copy in found}


def lost(result):
    """The status of each question that did not get full marks."""
    return {q.name: q.status for q in result.questions if q.score < q.max_score}


def question(result, name):
    return next(q for q in result.questions if q.name == name)


def line_shown(result, name):
    return result.submission.source.text.split("\n")[
        question(result, name).finding.line - 1
    ].strip()


def keys(messages):
    return [getattr(item, "message", item).key.partition(".")[2] for item in messages]
