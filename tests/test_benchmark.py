import ast
from importlib import import_module

from support import ROOT


def test_copies_are_distinct_and_a_third_are_wrong(monkeypatch, quickest):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    generate = import_module("copies").lesson_copies
    copies = generate(60)
    assert len({ast.dump(ast.parse(copy.text)) for copy in copies}) == 60
    assert generate(6) == copies[:6]

    results = [quickest.grade("knn_pokemon", copy.text) for copy in copies[:9]]
    lost_points = [result.score < result.max_score for result in results]
    assert lost_points == [copy.is_wrong for copy in copies[:9]]
    assert sum(copy.is_wrong for copy in copies) == 20
