"""A course's folder as teachers really keep it."""

import sys

import pytest
from support import DOUBLE, check_json, grader, write_course, write_files

RIGHT = {"double.py": "def double(x):\n    return x + x"}


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege there.")
def test_other_tests_beside_the_checks_and_a_link_to_the_course(tmp_path):
    write_course(tmp_path / "real", double=DOUBLE | {"test_brouillon.py": "1 / 0"})
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "solutions").symlink_to(tmp_path / "real" / "solutions")
    (copy,) = check_json(
        write_files(tmp_path, RIGHT) / "double.py", "--course", tmp_path / "course"
    )
    assert copy["score"] == 20


def test_a_data_file_with_a_byte_order_mark_is_named(tmp_path):
    files = {
        "solution.py": "# grader: data a.csv\ndef double(x):\n    return x * int(open('a.csv').read())",
        "checks.py": "def test_double(student):\n    assert student.double(1) == 2",
        "a.csv": "2".encode("utf-8-sig"),
    }
    write_files(write_course(tmp_path, double=files), RIGHT)
    done = grader("check", "double.py", cwd=tmp_path)
    assert done.returncode == 2 and "a.csv, which is not saved as plain UTF-8" in done.stderr


def test_a_bonus_comes_on_top(tmp_path):
    files = {
        "solution.py": "def double(x):\n    return 2 * x\n# grader: bonus 2\ndef un():\n    return 1",
        "checks.py": DOUBLE["checks.py"]
        + "\n        def test_un(student):\n            assert student.un() == 1",
    }
    write_files(write_course(tmp_path, double=files), RIGHT)
    (copy,) = check_json("double.py", cwd=tmp_path)
    assert [(q["score"], q["max_score"]) for q in copy["questions"]] == [(20, 20), (0, 2)]
