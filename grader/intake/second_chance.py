"""Puts each second-chance copy beside its pupil's first one."""

from collections import Counter
from dataclasses import replace

from grader.messages import Message
from grader.records import Intake
from grader.text import sorted_words


def with_second_chance(first: Intake, second: Intake, *, has_roster: bool) -> Intake:
    """A class list has given both their names. Without one, the names' words must be the same."""
    pupils = dict.fromkeys(submission.student for submission in first.submissions)
    by_words = {sorted_words(name): name for name in pupils}
    bearers = Counter(map(sorted_words, pupils))
    authors = Counter(map(sorted_words, {submission.student for submission in second.submissions}))
    added = []
    for submission in second.submissions:
        name, key, review = submission.student, sorted_words(submission.student), submission.review
        if submission.source is None and not review:
            continue
        if name not in pupils and not has_roster:
            if key and bearers[key] == authors[key] == 1:
                name = by_words[key]
            else:
                review += (Message("intake.no_first_chance"),)
        # It came from another assignment of the platform, whose numbers mean nothing here.
        apart = replace(submission, platform_id="", moodle_folder="")
        added.append(replace(apart, student=name, attempt=2, review=review))
    everyone = dict.fromkeys([*pupils, *(submission.student for submission in added)])
    rank = {name: place for place, name in enumerate(everyone)}
    then = Message("intake.second_chance", reading=second.reading)
    return replace(
        first,
        reading=Message("intake.both", first=first.reading, then=then),
        is_class=first.is_class or len(everyone) > 1,
        submissions=tuple(sorted([*first.submissions, *added], key=lambda s: rank[s.student])),
        ignored=tuple(dict.fromkeys(first.ignored + second.ignored)),
    )
