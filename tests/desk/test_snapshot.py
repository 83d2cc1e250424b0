"""A save marks only some pupils again, and must give what reading the whole file gives."""

from random import Random

from desk.teacher import alike, hand_in
from reports.samples import graded

from grader.messages import GraderError
from grader.reports.results_json import results_json
from grader.reports.wording import Words
from grader.store import edits
from grader.store.ledger import Ledger


def seen(now):
    copies = (copy for entry in now.book.entries for copy in entry.copies)
    rows = [now.rows_about(copy, name) for copy in copies for name in ("", "double", "evens")]
    return results_json(now.book, Words("en")), now.book.columns[0].marks, rows


def test_any_series_of_saves_agrees_with_a_fresh_reading(course):
    partners = [graded(name, 4, origin="both.py") for name in ("Ana", "Ben")]
    folder = hand_in(course, [*partners, alike("Cyd Dan", "a", 2), alike("Dan Cyd", "a")])
    ledger, random, outcomes = Ledger(folder), Random(0), set()

    def make(now):
        entry, comment = random.choice(now.book.entries), edits.Comment(random.choice("xy"), -1)
        own = [edits.Target(entry, entry.whole, random.choice(["", "double", "evens", "evens"]))]
        if random.random() < 0.4:
            return edits.set_points(now, own, random.choice(["", "", "1", "7"]))
        return random.choice([edits.add_comment, edits.remove_comment])(now, own, comment)

    for turn in range(80):
        try:
            ledger.change(make) if turn % 5 < 4 else ledger.undo()
        except GraderError:
            continue
        assert seen(ledger.read()) == seen(Ledger(folder).read())
        outcomes.add(tuple(ledger.read().book.columns[0].marks))
    assert len(outcomes) > 10
