from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake import parse_moment
from grader.messages import GraderError

DAYS = [
    "2027-03-15",
    "15/03/2027",
    "3/15/2027",
    "15.3.27",
    "15-03-2027",
    "lundi 15 mars 2027",
    "le 15\u00a0Mars 2027",
    "March 15th, 2027",
    "Mon 15 Mar 2027",
]


@pytest.mark.parametrize("day", DAYS)
@pytest.mark.parametrize(
    ("clock", "expected"),
    [
        ("", (23, 59, 59)),
        (" à minuit", (23, 59, 59)),
        (" 18h", (18, 0)),
        (" à 18 h 30", (18, 30)),
        (" 18:30:05", (18, 30, 5)),
        (" at 6:30 PM", (18, 30)),
        (", 12am", (0, 0)),
        (" midi", (12, 0)),
    ],
)
def test_spellings_in_local_time(day, clock, expected):
    assert parse_moment(day + clock) == datetime(2027, 3, 15, *expected).astimezone()


@pytest.mark.parametrize("day", DAYS)
def test_the_time_may_come_first(day):
    for clock, minute in [("18h", 0), ("18h30", 30), ("18 h 30", 30), ("18:30", 30), ("6pm", 0)]:
        assert parse_moment(f"{clock} {day}") == datetime(2027, 3, 15, 18, minute).astimezone()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-03-15T18:00:00Z", "2027-03-15T18:00:00+00:00"),
        ("2027-03-15 18:00 -05:30", "2027-03-15T18:00:00-05:30"),
        ("1er août 2027 8h Europe/Paris", "2027-08-01T08:00:00+02:00"),
        ("1 févr. 2027 8h UTC+1", "2027-02-01T08:00:00+01:00"),
        ("18h 15 mars 2027 UTC", "2027-03-15T18:00:00+00:00"),
        ("lundi 01/02/2027 UTC", "2027-02-01T23:59:59+00:00"),
        ("02/02/2027 UTC", "2027-02-02T23:59:59+00:00"),
    ],
)
def test_zones_and_dates_that_only_look_ambiguous(text, expected):
    assert parse_moment(text).isoformat() == expected


def test_an_ambiguous_date_is_refused_with_both_readings():
    with pytest.raises(GraderError, match="2027-01-02 or 2027-02-01"):
        parse_moment("01/02/2027 18h")


@pytest.mark.parametrize(
    "text",
    ["", "15 mars", "31/02/2027", "mardi 15 mars 2027", "1 jui 2027", "2027-03-15 25h", "demain"],
)
def test_what_is_no_date_is_refused(text):
    with pytest.raises(GraderError, match="not a date"):
        parse_moment(text)


@given(st.lists(st.sampled_from([*"/-: h+", "2027", "15", "3", "99", "mai", "pm", "A/B", "Z"])))
def test_any_text_gives_a_moment_or_a_named_cause(pieces):
    try:
        assert parse_moment("".join(pieces)).tzinfo
    except GraderError as error:
        assert error.message.key in ("git.bad_date", "git.ambiguous_date")
