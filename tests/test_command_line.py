"""What holds for every command's words."""

import pytest

from grader.cli.main import _parser


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("handout d --course c a --github b", {"names": ["a", "b"], "forges": ["github"]}),
        ("check a --out d b --second-chance s c", {"paths": [*"abc"], "second_chance": ["s"]}),
        ("check --jobs 1 -- -a.py b", {"paths": ["-a.py", "b"]}),
        ("site d --lang fr a", {"names": ["a"]}),
        ("site d --lang fr -- a", {"names": ["a"]}),
        *(
            (f"{name} a -e b c", {"names": ["a", "c"], "exercise": ["b"]})
            for name in ("build", "list", "verify")
        ),
    ],
)
def test_options_may_stand_anywhere(line, wanted):
    found = vars(_parser("en", line.split()).parse_args(line.split()))
    assert {name: found[name] for name in wanted} == wanted


def test_a_word_too_many_is_still_refused(capsys):
    words = ["new", "a", "--tests", "t", "b"]
    with pytest.raises(SystemExit):
        _parser("en", words).parse_args(words)
    assert "unrecognized arguments: b" in capsys.readouterr().err
