"""A deadline as French and English teachers type it. An ambiguous one is refused."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from grader.messages import GraderError, Message
from grader.text import words

_MONTHS = """janvier january, fevrier february, mars march, avril april, mai may, juin june,
    juillet july, aout august, septembre september, octobre october, novembre november,
    decembre december"""
_DAYS = """lundi monday, mardi tuesday, mercredi wednesday, jeudi thursday, vendredi friday,
    samedi saturday, dimanche sunday"""
_FILLER = {"le", "a", "at", "the", "of", "on", "er", "st", "nd", "rd", "th", "t"}
_NAMED_ZONE = re.compile(r"\b[A-Z][a-z]+(?:/[A-Z][\w-]+)+")
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)(?= ?(?:h|:\d|[ap]\.?m\b))"  # The 18 of `18h` or `18:30`.
    r"(?:(?: ?h(?:eures?)? ?|:)"
    # The minutes are not the start of a date, as in `18h 15 mars 2027` or `18h 2027-03-15`.
    r"(?:(?P<minute>\d\d)(?!\d|[/.]\d|-\d+-| [^\W\d]{3,}\.? \d{4})"
    r"(?::(?P<second>\d\d)(?:\.\d+)?)?)?)?"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)?"
    r" ?(?P<zone>(?:z\b|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?)"
)
_END_OF_DAY = time(23, 59, 59)
_MOST_DAYS = 1000  # A commit's date is whatever was typed.


@dataclass(frozen=True)
class Penalty:
    amount: float
    is_percentage: bool = False  # Of the exercise's points.
    is_daily: bool = False  # For each day begun.


@dataclass(frozen=True)
class Deadline:
    moment: datetime  # The last second that is on time.
    penalty: Penalty | None = None  # With one, late work is graded.

    @property
    def zone(self) -> tzinfo | None:
        """None for this computer's, whose offset may change with the season."""
        is_local = self.moment.tzname() == self.moment.astimezone().tzname()
        return None if is_local and isinstance(self.moment.tzinfo, timezone) else self.moment.tzinfo

    def later(self, delay: timedelta) -> datetime:
        """By the clock on the wall."""
        moment = self.moment.replace(tzinfo=self.zone) + delay
        return moment if moment.tzinfo else moment.astimezone()

    def days_late(self, timestamp: float) -> int:
        """Each day begun counts."""
        days = min(max(0, int(timestamp - self.moment.timestamp()) // 86_400 - 1), _MOST_DAYS)
        while days < _MOST_DAYS and self.later(timedelta(days)).timestamp() < timestamp:
            days += 1
        return days

    def show(self, timestamp: float | None = None) -> str:
        """The deadline, or another time in the same zone."""
        moment = self.moment
        try:
            if timestamp is not None:
                moment = datetime.fromtimestamp(timestamp, moment.tzinfo)
        except (OverflowError, OSError, ValueError):  # A commit's date is whatever was typed.
            return "?"
        return moment.strftime("%Y-%m-%d %H:%M UTC%z")


def parse_moment(text: str, zone: tzinfo | None = None) -> datetime:
    """Without a time, the end of that day; without a zone, `zone` or this computer's."""
    try:
        return _moment(text, zone)
    except (ValueError, KeyError, OverflowError, OSError):
        raise GraderError(Message("git.bad_date", text=text)) from None


def _moment(typed: str, usual_zone: tzinfo | None) -> datetime:
    text = " ".join(unicodedata.normalize("NFKC", typed).split())
    zone: tzinfo | None = None
    if named := _NAMED_ZONE.search(text):
        from zoneinfo import ZoneInfo

        zone, text = ZoneInfo(named[0]), text.replace(named[0], "")
    text = re.sub(r"\b(?:midi|noon)\b", "12h", text.lower())
    text = re.sub(r"\b(?:minuit|midnight)\b", "24h", text)
    moment = _END_OF_DAY
    if clock := _CLOCK.search(text):
        moment, text = _time(clock), f"{text[: clock.start()]} {text[clock.end() :]}"
        if clock["zone"]:
            offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
            zone = timezone(-offset if clock["sign"] == "-" else offset)
    if zone is None and re.search(r"\b(?:utc|gmt)$", text):
        zone, text = UTC, text[:-3]
    local = datetime.combine(_date(typed, words(text)), moment, zone or usual_zone)
    return local if local.tzinfo else local.astimezone()


def _time(clock: re.Match[str]) -> time:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    return _END_OF_DAY if (hour, minute, second) == (24, 0, 0) else time(hour, minute, second)


def _date(typed: str, tokens: list[str]) -> date:
    numbers = [token for token in tokens if token.isdigit()]
    names = [token for token in tokens if not token.isdigit() and token not in _FILLER]
    month = _place(names.pop(), _MONTHS) + 1 if names and len(numbers) < 3 else None
    match numbers:
        case [day, year] if month and len(year) == 4:
            found = {date(int(year), month, int(day))}
        case [year, day] if month and len(year) == 4:
            found = {date(int(year), month, int(day))}
        case [year, first, second] if len(year) == 4:
            found = {date(int(year), int(first), int(second))}
        case [first, second, year] if len(year) in (2, 4):
            orders = [(int(first), int(second)), (int(second), int(first))]
            full_year = int(year) + (2000 if len(year) == 2 else 0)
            found = {date(full_year, m, d) for m, d in orders if m <= 12}
        case _:
            raise ValueError(numbers)
    for name in names:  # A weekday must agree, and may settle the order of day and month.
        found = {day for day in found if day.weekday() == _place(name, _DAYS)}
    if len(found) > 1:
        first_day, second_day = sorted(found)
        raise GraderError(Message("git.ambiguous_date", text=typed, a=first_day, b=second_day))
    [chosen] = found
    return chosen


def _place(word: str, names: str) -> int:
    """Where the word, or the only name that it abbreviates, comes in the list."""
    [place] = [
        place
        for place, spellings in enumerate(names.split(","))
        if len(word) >= 3 and any(name.startswith(word) for name in spellings.split())
    ]
    return place
