"""Beginners' errors, as the Python that runs these tests and wasm's each word them."""

from textwrap import indent

import pytest
from support import keys, question

from grader.feedback.seen import Seen
from grader.messages import LANGUAGES
from grader.reports.wording import Words


def finding(judge, body):
    code = "def pairs(t):\n" + indent(body, "    ")
    return question(judge.grade("pairs", code), "pairs").finding


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("t = math.pi", "needs_module"),
        ("return true", "near_name"),
        ("return t.len()", "not_a_method"),
        ("t.append[1]", "not_called"),
        ("return len(5)", "not_a_sequence"),
        ("return 1 in 5", "not_a_sequence"),
        ("a, b = 1", "not_a_sequence"),
        ("return range(t)", "not_an_integer"),
        ("return [1]['a']", "index_type"),
        ("return 'ab'['a']", "index_type"),
        ("return t[:0.5]", "slice"),
        ("return t + 1", "concatenate"),
        ("return t - 1", "operands"),
        ("return t ** 2", "operands"),
        ("return '2' * '3'", "repeat"),
        ("return t < 1", "order"),
        ("return {t: 1}", "unhashable"),
        ("return ','.join([1])", "text_and_number"),
        ("return t.index(99)", "not_found"),
        ("t.remove(99)", "not_found"),
        ("return [1].pop(3)", "index"),
        ("return len()", "argument_count"),
        ("return range()", "argument_count"),
        ("import math\nreturn math.sqrt(-1)", "domain"),
        ("d = {1: 1}\nfor k in d:\n    d[k + 1] = 1", "resized"),
        ("return int(t)", "type_error"),
        ("if t => 1:\n    pass", "comparison"),
        ("if t && t:\n    pass", "logic"),
        ("if len(t) = 1:\n    pass", "equals"),
        ("if print(t, end='')\n    pass", "colon"),
        ("for i in t\n    pass", "colon"),
        ("While t:\n    pass", "capital"),
        ("Return t", "capital"),
        ("if t:\n    pass\nelif:\n    pass", "elif_alone"),
        ("if t:\n    pass\nelse if t:\n    pass", "else_if"),
        ("if t:\n    pass\nt = 1\nelse:\n    pass", "stray_else"),
        ("t[0]--", "increment"),
        ("return 2t", "product"),
        ("t + 1 = t", "assignment"),
        ("break", "outside_loop"),
        ("print 'a'", "print"),
        ("return 'l'eau'", "quote"),
        ("return t t  # 'i++' et =<", "syntax"),
    ],
)
def test_an_error_is_put_in_plain_words(judge, body, hint):
    found = finding(judge, body)
    assert keys(found.hints) == [hint]
    assert all(found.hints[0].render(lang) for lang in LANGUAGES)


def test_a_notebook_is_pointed_into_by_what_it_shows(judge):
    cells = "x = 1\n" * 170, "# Sample\ndef pairs(t):\n    for n in t:\n    pass"
    result = judge.grade("pairs", *cells, counts=(1, 7))
    text = Words("fr").finding_text(result.questions[0], result.submission.source)
    assert "Cellule : [7] def pairs\nLigne 4 : pass" in text
    assert "17" not in text


def test_a_syntax_error_that_costs_nothing_is_only_noted(judge):
    result = judge.grade(
        "pairs", "def pairs(t):\n    return [n for n in t if n % 2 == 0]\nreturn t"
    )
    assert (result.score, keys(result.notes[0].hints)) == (result.max_score, ["outside_function"])


def test_the_trace_table_runs_none_of_the_pupils_code(judge):
    body = "class A:\n    def __repr__(self):\n        t.append(0)\n        return ''\na = A()\na.n = 1\nreturn t + [1]"
    found = finding(judge, body)
    assert (found.got, found.changes, found.trace.rows[-1].values) == ("[1]", (), ("<A n=1>",))


def test_a_copy_that_dies_when_it_is_followed_keeps_its_mark(judge):
    code = "import os, sys\ndef pairs(t):\n    {}\n    return t[:1]"
    plain, dying = (
        judge.grade("pairs", code.format(s)) for s in ("0", "sys.gettrace() and os._exit(0)")
    )
    assert (dying.status, dying.score) == (plain.status, plain.score)
    assert keys(dying.questions[0].finding.remarks) == ["varies"]


def test_a_loop_that_fills_the_memory_is_named(judge):
    found = finding(judge, "while len(t) >= 0:\n    t.append([str(len(t))] * 50)")
    assert keys([found.headline])[0] in ("stopped_timeout", "doubt_engine")  # The latter in wasm.
    assert found.line == 2


@pytest.mark.parametrize(
    "parts",
    [[], [None], [["f", ["x"], [["turn", float("inf"), 1, ["1"]]]]], [["f", [1], []]], [["", [], []], [[99, "f", ""]], {}, 1]],
)  # fmt: skip
def test_what_a_worker_claims_to_have_seen_is_checked(parts):
    assert Seen.received(parts, 3) == Seen()


@pytest.mark.parametrize(
    ("name", "secret"), [("mediatheque/no_condition", "annee <"), ("variables/fails_and_wrong", "secret")]
)  # fmt: skip
def test_a_text_of_the_reference_is_never_the_expected_value(sample, name, secret):
    findings = [question.finding for question in sample(name).questions if question.finding]
    assert findings and secret not in repr(findings)
