"""All that a worker writes is capped, so that it can't fill the disk for the others."""

import shutil
import sys

import pytest
from support import keys, question

from grader.sandbox.folders import DISK_LIMIT, disk_is_full, room_taken

RIGHT = "def double(x):\n    return 2 * x\n"
ENDLESS = {
    "one file": "f = open('a', 'wb')\nwhile True: f.write(bytes(10**6))",
    "many files": "import os\nos.makedirs('a/b')\nfor n in range(10**6): open(f'a/b/{n}', 'wb').write(bytes(10**6))",
    "no name": "import os\nfiles = []\nwhile True: files.append(open('a', 'wb')); os.remove('a'); files[-1].write(bytes(10**7))",
}


@pytest.mark.parametrize("how", ENDLESS)
def test_an_endless_write_stops_its_own_question(doubles, how):
    if how == "no name" and sys.platform != "linux":
        pytest.skip("Only Linux shows such files")
    body = "".join(f"    {line}\n" for line in ENDLESS[how].split("\n"))
    result = doubles.grade("double", f"def double(x):\n{body}")
    assert question(result, "double").finding.headline.key == "finding.stopped_disk"
    assert doubles.grade("double", RIGHT).score == 20


def test_at_top_level_it_is_skipped(doubles):
    endless = "while True: open('a', 'ab').write(bytes(10**6))"
    result = doubles.grade("double", RIGHT + endless)
    assert (result.score, keys(result.notes)) == (20, ["skipped_disk"])


def test_writing_the_same_file_again_takes_no_more_room(doubles):
    trial = "for n in range(100): open('a', 'r+b' if n else 'wb').write(bytes(10**6))\n"
    result = doubles.grade("double", trial + RIGHT)
    assert (result.score, result.notes) == (20, ())


def test_empty_files_count_and_counting_stops_at_the_limit(tmp_path):
    for name in "abcde":
        (tmp_path / name).touch()
    assert 0 < room_taken(tmp_path, 1) == room_taken(tmp_path, DISK_LIMIT) / 5


@pytest.mark.parametrize(("free", "is_full"), [(DISK_LIMIT - 1, True), (DISK_LIMIT, False)])
def test_a_disk_is_full_when_a_worker_cannot_have_its_share(tmp_path, monkeypatch, free, is_full):
    usage = shutil.disk_usage(tmp_path)._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert disk_is_full(tmp_path) == is_full
