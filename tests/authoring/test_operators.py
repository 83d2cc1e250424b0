"""The changes that make a mutant, beyond what tests/authoring/test_verify.py shows at work."""

import pytest

from grader.authoring.verify.mutants import _variants


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("é < (b) <= c", {"é <= (b) <= c", "é < (b) < c"}),
        ("(a  # + or -\n  // b)", {"(a  # + or -\n  / b)"}),
        (
            "a is not b or c not in d",
            {"a is b or c not in d", "a is not b and c not in d", "a is not b or c in d"},
        ),
        ("a **= b", {"a = b", "a *= b"}),
        ("[not (a), -b, ~c]", {"[(a), -b, ~c]", "[not (a), +b, ~c]", "[not (a), -b, c]"}),
        ("[True, 0, 1.5]", {"[False, 0, 1.5]", "[True, 1, 1.5]", "[True, 0, 2.5]"}),
        ("[r'a', f'b{c + d:3}']", {"[r'XXaXX', f'b{c + d:3}']", "[r'a', f'b{c - d:3}']"}),
        ("[s.lower(), s.split()]", {"[s.upper(), s.split()]"}),
        ("[any(x for x in t)]", {"[all(x for x in t)]", "[any(None)]"}),
        (
            "[open(p, encoding='utf-8')]",
            {"[open(None, encoding='utf-8')]", "[open(encoding='utf-8')]"},
        ),
        ("a if b else c", {"a if True else c", "a if False else c"}),
        ("lambda: a", {"lambda: None"}),
        ("for a in b: continue", {"for a in b: break"}),
        ("raise E('a' + b)", {"pass"}),
        (
            "match a:\n case b(): c\n case _: d",
            {"match a:\n\n case _: d", "match a:\n case b(): c\n"},
        ),
    ],
)
def test_each_mutant_makes_one_change_and_keeps_the_rest_as_written(code, expected):
    assert set(_variants(code, set())) == expected


def test_a_field_of_a_long_f_string_is_changed_in_its_place_or_not_at_all():
    code = 'f"""é\n  {a + b}\n"""'
    assert set(_variants(code, set())) <= {code.replace("+", "-")}
