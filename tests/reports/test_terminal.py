import io
import json
import sys
from dataclasses import replace

import pytest
from reports.samples import FINDING, deliver, graded, missing, text, to_review, unreadable

from grader.messages import catalogue
from grader.records import Change, Ignored, Note, Status
from grader.reports import screen
from grader.reports.harmless import plain

CLASS = [graded("ana"), graded("ben", 2.5), to_review("cy"), unreadable("di"), missing("ed")]


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def test_class_table(capsys):
    assert deliver(CLASS, ignored=(Ignored("notes.txt", text("Not code.")),)) == 0
    assert capsys.readouterr().out.startswith("""\
Read as a sample.
Sandbox: native.

lists
Pupil double  evens  Mark/20
        /10    /10
ana      10     10       20
ben      10    2.5     12.5
cy       10      5      (15) to review
di                           to review
ed                           missing
Graded: 2. To review: 2. Missing: 1. Mean: 16.25/20.

Ignored files
  - notes.txt: Not code.

To review
  - cy: Two files compete.
  - di: This is a PDF.
""")


def test_an_answer_to_mark_is_no_zero_and_one_reason_is_given_once(capsys):
    copies = [to_review(name) for name in ("ana", "ben")]
    first, second = copies[0].questions
    unread = replace(second, status=Status.TO_MARK, score=0.0)
    deliver([replace(copy, questions=(first, unread)) for copy in copies])
    out = capsys.readouterr().out
    assert "ana      10      ?      (10) to review" in out
    assert "To review\n  - ana, ben: Two files compete.\n" in out


def test_late_work_is_shown_to_the_teacher(capsys, tmp_path):
    late = graded("ana", notes=(text("Changed too late."),), late_penalty=2.0)
    deliver([late, graded("ben")], "--out", tmp_path)
    said = "Changed too late. Points taken off for lateness: 2."
    assert (
        f"Late, shared, repeated or ungraded work\n  - ana: {said}\n\n" in capsys.readouterr().out
    )
    assert f"ana,18,graded,10,10,{said}" in (tmp_path / "marks.csv").read_text("utf-8")
    assert f"ana</span></button> {said}" in (tmp_path / "index.html").read_text("utf-8")


def test_french_punctuation_stays_with_its_word():
    for length in range(60, 80):
        lines = [line[0][0] for line in screen.paragraph("x" * length + " « un mot » : fin")]
        assert " ".join(lines) == "x" * length + " « un mot » : fin"
        assert not any(line.endswith("«") or line.startswith(("»", ":")) for line in lines)


def test_one_copy(capsys):
    result = graded("ben", 2.5, late_penalty=1.0)
    double, evens = result.questions
    evens = replace(evens, replaced=("double",), to_read="Is it a loop?")
    result = replace(result, questions=(double, evens), notes=(Note(text("Skipped."), 3),))
    deliver([result], is_class=False)
    assert capsys.readouterr().out.endswith("""\
ben - lists
  double      10/10  passed
  evens      2.5/10  failed
      The result is wrong.
      Call:           evens([2, 3, 4])
      Got:            [2, 3]
      Expected:       [2, 4]
      items before:   [2, 3, 4]
      items after:    [2, 3]
      items expected: [2, 3, 4]
      Rule:           Only even numbers are kept.
      Line 6:         items.pop()
      Hint:           pop changes the list.
      Graded with a correct version of double, so that one mistake costs only
      once.

  - Line 3: Skipped.
Total: 11.5/20
Points taken off for lateness: 1.

For you to read: no check can tell
  - evens: Is it a loop?
""")


@pytest.mark.parametrize("lang", ["fr", "en"])
@pytest.mark.parametrize("count", [2, 5, 14])
def test_long_names_fit_in_80_columns(capsys, count, lang):
    result = to_review("Sample pupil with a remarkably long name")
    names = [f"a_very_long_question_name_{n}" for n in range(count)]
    questions = tuple(replace(result.questions[1], name=name) for name in names)
    deliver([replace(result, questions=questions)], lang=lang)
    out = capsys.readouterr().out
    assert max(map(len, out.splitlines())) < 80
    assert all(name in out for name in [*names, result.submission.student])


def test_a_list_changed_in_place_and_returned_is_not_shown_three_times(capsys):
    change = Change("items", "[2, 3, 4]", FINDING.got, FINDING.expected)
    deliver([graded("ben", 0, replace(FINDING, changes=(change,)))], is_class=False)
    assert "Expected:    [2, 4]\n      items after: [2, 3]\n      Rule" in capsys.readouterr().out


def test_each_exercise_has_its_table(capsys):
    deliver([graded("ana"), graded("ana", 0, exercise="loops"), unreadable("ben")])
    out = capsys.readouterr().out
    assert [line for line in out.splitlines() if line.startswith(("l", "Ex"))] == [
        "lists",
        "loops",
    ]


@pytest.mark.parametrize(("encoding", "shown"), [("ascii", b"\\xe9 \\u03c0"), ("cp1252", b"\xe9")])
def test_narrow_encodings(monkeypatch, encoding, shown):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    deliver([graded("é π \udc80")], lang="fr")
    assert shown in stream.buffer.getvalue()


def test_a_terminal_gets_our_colours_and_nobody_elses(monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", stream)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    deliver([graded("[red]a\x1b[2J")])
    assert "\x1b[32m" in stream.getvalue()
    assert "[red]a\\x1b[2J" in stream.getvalue()


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("é\n\tx[::-1]", "é\n\tx[::-1]"),
        ("a\r\x1b[2J\x9b\u202e", "a\\r\\x1b[2J\\x9b\\u202e"),
        ("a\n  ::error::b", "a\n  :\\:error::b"),
        ("a ##[error]b ##vso[c]", "a #\\#[error]b #\\#vso[c]"),
    ],
)
def test_plain(given, shown):
    assert plain(given) == shown


def test_json_alone_on_standard_output(capsys):
    deliver(CLASS, "--json", "-")
    results = json.loads(capsys.readouterr().out)
    assert results["format"] == 1
    copies = results["submissions"]
    assert [(c["student"], c["status"], c["score"], c["mark"]) for c in copies] == [
        ("ana", "graded", 20, 20),
        ("ben", "graded", 12.5, 12.5),
        ("cy", "review", 15, None),
        ("di", "review", None, None),
        ("ed", "missing", None, None),
    ]
    double, evens = copies[1]["questions"]
    assert (double["status"], double["message"]) == ("passed", "")
    assert evens["message"].startswith("The result is wrong.\nCall: evens([2, 3, 4])\nGot: [2, 3]")


@pytest.mark.parametrize(
    ("results", "options", "code"),
    [
        (CLASS, "", 0),
        (CLASS[:2], "--fail-under 12,5", 0),
        (CLASS[:2], "--fail-under 12.51", 1),
        (CLASS[:2], "--fail-under 62 --scale 100", 0),
        ([to_review("cy")], "--fail-under 0", 1),
        ([missing("ed")], "--fail-under 0", 1),
        ([], "--fail-under 0", 1),
    ],
)
def test_exit_code(results, options, code):
    assert deliver(results, *options.split()) == code


@pytest.mark.parametrize("option", ["--fail-under=nan", "--scale=0", "--round=-1", "--round=0.001"])
def test_senseless_numbers_are_refused(option):
    with pytest.raises(SystemExit, match="2"):
        deliver(CLASS, option)


@pytest.mark.parametrize("area", ["report", "outputs"])
def test_both_languages_say_everything(area):
    assert catalogue("fr", area).keys() == catalogue("en", area).keys()
