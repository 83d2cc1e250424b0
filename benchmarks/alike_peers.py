"""The pairs that copydetect and compare50 rank first. Run by the Python that has them."""

import json
import sys
from itertools import combinations
from pathlib import Path

import compare50
import copydetect
from compare50 import passes


def by_copydetect(paths: list[str], noise: int) -> list[tuple[float, str, str]]:
    prints = {path: copydetect.CodeFingerprint(path, noise, 1) for path in paths}
    return [
        (max(copydetect.compare_files(prints[a], prints[b])[1]), a, b)
        for a, b in combinations(paths, 2)
    ]


def by_compare50(paths: list[str]) -> list[tuple[float, str, str]]:
    read = compare50._data.Preprocessor(passes.structure.preprocessors)
    copies = [
        compare50.Submission(Path(p).parent, [Path(p).name], preprocessor=read) for p in paths
    ]
    path_of = {copy.id: path for copy, path in zip(copies, paths, strict=True)}
    compare50._api.Executor = compare50._api.FauxExecutor
    with compare50._api.progress_bar("", disable=True):
        scores = compare50.rank(copies, [], set(), passes.structure, n=50)
    return [(float(s.score), path_of[s.sub_a.id], path_of[s.sub_b.id]) for s in scores]


if __name__ == "__main__":
    files = sys.argv[1:]
    print(json.dumps({"copydetect": by_copydetect(files, 25), "compare50": by_compare50(files)}))
