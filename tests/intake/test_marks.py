"""Through `grader check`: the way a copy was saved never changes its mark."""

import json

from intake_support import RIGHT, STUB, WRONG, markdown, notebook, zipped
from support import check_json, write_files


def test_one_class_saved_in_every_way(course, tmp_path):
    accents = "def double(é):\n    return len('œé') * é\n"
    encodings = ("utf-8", "utf-8-sig", "cp1252", "utf-16")
    image = {"cell_type": "code", "source": RIGHT, "outputs": [{"image/png": "A" * 5_000_000}]}
    right = {f"{name}.py": accents.replace("\n", "\r\n").encode(name) for name in encodings} | {
        "cells.ipynb": notebook(markdown("# TP"), "%matplotlib inline", accents, STUB),
        "image.ipynb": notebook(image),
        "helper/tp.py": "from outils import fois\ndef double(x):\n    return fois(2, x)\n",
        "helper/outils.py": "def fois(a, b):\n    return a * b\n",
    }
    others = {
        "wrong.py": WRONG,
        "wrong-cells.ipynb": notebook(WRONG),
        "prose.ipynb": notebook(markdown(RIGHT), STUB),
        "cut.ipynb": notebook(RIGHT)[:-9],
        "empty.ipynb": notebook(""),
        "stub.py": STUB,
    }
    write_files(tmp_path, {"export.zip": zipped(right | others)})
    found = check_json(tmp_path / "export.zip", "--course", course.root, "--jobs", 1)
    assert {s["student"]: (s["status"], s["score"]) for s in found} == {
        **dict.fromkeys((*encodings, "cells", "image", "helper"), ("graded", 20)),
        **dict.fromkeys(("wrong", "wrong-cells"), ("graded", 0)),
        **dict.fromkeys(("prose", "cut"), ("review", None)),
        **dict.fromkeys(("empty", "stub"), ("missing", None)),
    }
    assert len(json.dumps(found)) < 50_000
