import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from reports.samples import FINDING, deliver, graded, missing, to_review, unreadable

from grader.reports import github

HOSTILE = "a|b\n::error::<script>\x1b[2J##[error]100%"
# As docs/specs.md of gradescope/autograder_samples lists them. It requires a `score`.
_EITHER = {"score", "output", "output_format", "visibility", "extra_data"}
RESULT_KEYS = _EITHER | {"tests", "execution_time", "stdout_visibility", "leaderboard"}
TEST_KEYS = _EITHER | {"max_score", "status", "name", "number", "tags"}


@pytest.fixture
def summary(tmp_path, monkeypatch):
    path = tmp_path / "summary.md"
    path.write_text("Earlier step\n")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path))
    return path


def test_junit(capsys):
    deliver([graded("é"), graded(HOSTILE, 2.5), unreadable("di"), missing("ed")], "--junit", "-")
    root = ElementTree.fromstring(capsys.readouterr().out)
    counts = {name: root.get(name) for name in ("tests", "failures", "errors", "skipped")}
    assert counts == {"tests": "8", "failures": "1", "errors": "1", "skipped": "1"}
    names = [case.get("name") for case in root.iter("testcase")]
    assert len(set(names)) == 8
    assert names[:2] == ["é - lists - Total: 20/20", "é - lists - double (10/10)"]
    assert "Expected: [2, 4]" in root.find(".//failure").text


def test_github_gets_our_commands_and_nobody_elses(summary, capsys):
    finding = replace(FINDING, printed=HOSTILE)
    deliver([graded(HOSTILE, 2.5, finding, origin="a,b.py")], is_class=False)
    out = capsys.readouterr().out
    [command] = [line for line in out.splitlines() if line.strip().startswith("::")]
    assert command.startswith("::error file=a%2Cb.py,line=6,title=evens::The result is wrong.%0A")
    assert "100%25" in command
    assert "##[" not in out and "\x1b" not in out
    text = summary.read_text("utf-8")
    assert text.startswith("Earlier step\n")
    assert "| a\\|b\\\\n\\:\\:error\\:\\:\\<script\\>" in text
    assert "| 12.5/20 | 10/10 | 2.5/10 |" in text


def test_github_limits(summary, capsys, monkeypatch):
    monkeypatch.setattr(github, "SUMMARY_BYTES", 1500)
    deliver([to_review(f"copy{number}") for number in range(40)])
    assert capsys.readouterr().out.count("\n::warning title=To review%3A copy") == 10
    assert summary.stat().st_size <= 1500
    assert "does not fit" in summary.read_text("utf-8")


def gradescope(capsys, *results):
    deliver(results, "--gradescope", "-", is_class=False)
    return json.loads(capsys.readouterr().out)


def test_gradescope(capsys):
    results = gradescope(capsys, graded("ana", 2.5, late_penalty=1.0))
    assert (results["score"], results["output_format"]) == (11.5, "text")
    assert [(t["name"], t["status"], t["score"], t["max_score"]) for t in results["tests"]] == [
        ("double", "passed", 10, 10),
        ("evens", "failed", 2.5, 10),
    ]


@pytest.mark.parametrize(
    ("result", "score"), [(unreadable("a"), 0), (to_review("a"), 15), (missing("a"), 0)]
)
def test_gradescope_gets_a_score_that_says_it_is_provisional(capsys, result, score):
    results = gradescope(capsys, result)
    assert (results["score"], results["extra_data"]) == (score, {"provisional": True})
    assert results["output"].startswith("PROVISIONAL SCORE")
    assert results.keys() <= RESULT_KEYS
    assert all({"score"} < test.keys() <= TEST_KEYS for test in results["tests"])
