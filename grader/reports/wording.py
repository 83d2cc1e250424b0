"""What the reports say about a copy, in one language and no particular layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grader.gradebook.book import Column, Gradebook
from grader.gradebook.disputes import SharedAnswer
from grader.gradebook.entry import Entry
from grader.gradebook.marks import WHOLE, Decision, Marked, MarkedCopy
from grader.gradebook.scale import hundredths
from grader.messages import Message, catalogue
from grader.records import CopyStatus, Finding, Note, QuestionResult, Source, Status
from grader.reports.facts import finding_lines, sentence

if TYPE_CHECKING:
    from grader.course import Question


@dataclass(frozen=True)
class Words:
    lang: str

    def __call__(self, name: str, /, **params: object) -> str:
        return catalogue(self.lang, "report")[name].format_map(params)

    def render(self, message: Message) -> str:
        return message.render(self.lang)

    def say(self, key: str, /, **params: object) -> str:
        """A message from outside the reports' own catalogue."""
        return self.render(Message(key, **params))

    def number(self, value: float) -> str:
        text = f"{hundredths(value):.2f}".rstrip("0").removesuffix(".")
        return text.replace(".", ",") if self.lang == "fr" else text

    def fraction(self, value: float, maximum: float) -> str:
        return f"{self.number(value)}/{self.number(maximum)}"

    def labelled(self, label: str, text: str) -> str:
        return self("labelled", label=label, text=text)

    def sandbox(self, name: str) -> str:
        return name and (self("no_sandbox") if name == "none" else self("sandbox", name=name))

    def worth(self, question: QuestionResult) -> str:
        return f"/{'+' if question.is_bonus else ''}{self.number(question.max_score)}"

    def question_name(self, question: "Question | QuestionResult") -> str:
        return self("bonus", name=question.name) if question.is_bonus else question.name

    def question_status(self, copy: MarkedCopy, question: QuestionResult) -> str:
        is_by_hand = copy.override(question.name).changes_points
        return self("question_by_hand" if is_by_hand else f"question_{question.status}")

    def question_points(self, copy: MarkedCopy, question: QuestionResult) -> str:
        if question in copy.to_mark:
            return f"?/{self.number(question.max_score)}"
        return self.fraction(copy.points(question), question.max_score)

    def title(self, of: Column | Entry) -> str:
        return of.assignment.name or self("unknown_exercise")

    def copy_title(self, entry: Entry, copy: MarkedCopy) -> str:
        name = copy.exercise if copy.is_recognised or entry.is_composite else self.title(entry)
        return self(f"attempt_{copy.attempt}", name=name) if entry.attempts[1:] else name

    def pupil(self, book: Gradebook, entry: Entry) -> str:
        return f"{entry.student} ({self.title(entry)})" if book.columns[1:] else entry.student

    def status(self, entry: Entry) -> str:
        return self(f"copy_{entry.status}")

    def outcome(self, entry: Entry, copy: MarkedCopy | None = None) -> str:
        """The points of an entry or of one of its copies, or why there are none that count."""
        marked = copy or entry
        if marked.score is None:
            return self(f"copy_{marked.status}")
        points = self.fraction(marked.score, marked.max_score)
        return self("provisional", points=points) if entry.status is CopyStatus.REVIEW else points

    def headline(self, question: QuestionResult) -> str:
        if question.finding:
            return self.render(question.finding.headline)
        return self(f"question_{question.status}")

    def owed(self, copy: MarkedCopy) -> list[Finding]:
        """The findings that the teacher has not overruled."""
        return [q.finding for q in copy.result.questions if q.finding and not copy.succeeded(q)]

    def finding_text(self, question: QuestionResult, source: Source | None) -> str:
        if question.finding is None:
            return ""
        facts = finding_lines(self, question.finding, source)
        lines = [self.labelled(f.label, f.text) if f.label else f.text for f in facts]
        return "\n".join([self.render(question.finding.headline), *lines])

    def question_text(self, copy: MarkedCopy, question: QuestionResult) -> str:
        finding = self.finding_text(question, copy.source)
        return "\n".join(filter(None, [finding, *self.question_remarks(copy, question)]))

    def question_remarks(self, copy: MarkedCopy, question: QuestionResult) -> Iterator[str]:
        if (hand := question.by_hand) and hand.about:
            yield hand.prompt
        elif hand and hand.text:
            key = "document.maybe_answer" if hand.is_unsure else "document.answer"
            yield self.say(key, text=hand.text)
        if question.replaced:
            yield self("replaced", names=", ".join(question.replaced))
        yield from self._teacher_says(copy, question.name, _automatic(question))

    def copy_remarks(self, entry: Entry, copy: MarkedCopy) -> Iterator[str]:
        """What the pupil may read about the copy as a whole."""
        yield from self._lateness(copy)
        yield from self._teacher_says(copy, WHOLE, copy.automatic_score)
        if not entry.is_composite:
            yield from self._final_mark(entry)

    def entry_remarks(self, entry: Entry) -> Iterator[str]:
        """What the pupil may read about a mark that is made of several copies."""
        if entry.is_composite:
            yield from self._composition(entry)
            yield from self._teacher_says(entry, WHOLE, entry.automatic_score)
            yield from self._final_mark(entry)

    def _composition(self, entry: Entry) -> Iterator[str]:
        if entry.attempts[1:]:
            first, second = (
                self(f"copy_{a.status}") if a.total is None else self.fraction(a.total, a.max_score)
                for a in entry.attempts
            )
            yield self(f"keep_{entry.keep}", first=first, second=second)
        if entry.earned is not None and not isinstance(entry.override().points, float):
            for copy in entry.kept.parts:
                if copy.status is CopyStatus.MISSING:
                    yield self("part_missing", name=copy.exercise)

    def _final_mark(self, entry: Entry) -> Iterator[str]:
        if hundredths(entry.unbounded or 0) > hundredths(entry.max_score):
            yield self("capped", maximum=self.number(entry.max_score))
        if entry.mark is not None and (entry.mark, entry.out_of) != (entry.score, entry.max_score):
            yield self("gradebook_mark", mark=self.fraction(entry.mark, entry.out_of))

    def _lateness(self, copy: MarkedCopy) -> Iterator[str]:
        penalty = copy.result.submission.late_penalty
        if penalty and copy.score is not None and not isinstance(copy.override().points, float):
            yield self("late_penalty", points=self.number(penalty))

    def handing_in(self, entry: Entry) -> list[str]:
        """How the work came, for the teacher: late, shared, twice, or with parts left out."""
        said = (self.render(note) for copy in entry.copies for note in copy.result.submission.notes)
        late = [self._about(entry, c, text) for c in entry.copies for text in self._lateness(c)]
        return [*dict.fromkeys(said), *late, *self._composition(entry)]

    def _teacher_says(self, marked: Marked, name: str, automatic: float | None) -> Iterator[str]:
        override = marked.override(name)
        if override.sets_exercise and isinstance(marked, MarkedCopy):
            yield self("graded_as", name=marked.exercise)
        if isinstance(override.points, float):
            points = self.number(override.points)
            if automatic is None:
                yield self("points_given", points=points)
            else:
                yield self("points_changed", points=points, automatic=self.number(automatic))
        elif override.points is Decision.ABSENT:
            yield self("marked_absent")
        elif marked.is_confirmed(name):
            yield self("confirmed")
        if override.adjustment:
            key = "points_added" if override.adjustment > 0 else "points_removed"
            yield self(key, points=self.number(abs(override.adjustment)))
        if override.comment:
            yield self.labelled(self("teacher_comment"), override.comment)

    def teacher_summary(self, entry: Entry) -> list[str]:
        """All that the teacher changed or wrote."""
        said = []
        for copy in (copy for copy in entry.copies if copy.overrides):
            texts = list(self._teacher_says(copy, WHOLE, copy.automatic_score)) + [
                self.labelled(question.name, text)
                for question in copy.result.questions
                for text in self._teacher_says(copy, question.name, _automatic(question))
            ]
            said += [self._about(entry, copy, text) for text in texts]
        return [*said, *self._teacher_says(entry, WHOLE, entry.automatic_score)]

    def _about(self, entry: Entry, copy: MarkedCopy, text: str) -> str:
        return self.labelled(self.copy_title(entry, copy), text) if entry.is_composite else text

    def copy_text(self, entry: Entry, copy: MarkedCopy) -> list[str]:
        """All there is to say of the copy as a whole, for a report with no layout of its own."""
        alerts = [] if entry.is_composite else self.alerts(entry)
        return [*alerts, *self.copy_remarks(entry, copy), *self.notes(copy)]

    def entry_text(self, entry: Entry) -> list[str]:
        return [*self.alerts(entry), *self.entry_remarks(entry)]

    def notes(self, copy: MarkedCopy) -> Iterator[str]:
        return (self.note(note, copy.source) for note in copy.result.notes)

    def note(self, note: Note, source: Source | None) -> str:
        text = " ".join(map(self.render, (note.message, *note.hints)))
        if source and note.line:
            return self.labelled(sentence(self.render(source.place(note.line))), text)
        return text

    def alerts(self, entry: Entry) -> list[str]:
        """Why the teacher must look. These may name other pupils, so no pupil's page has them."""
        alerts = [self.render(reason) for reason in entry.reasons]
        for layer in entry.layers:
            if layer.outdated:
                key = "outdated" if entry.status is CopyStatus.REVIEW else "outdated_but_counts"
                alerts.append(self(key, version=layer.version))
        if entry.status is CopyStatus.REVIEW and not alerts:
            return [self("copy_review")]
        return list(dict.fromkeys(alerts))

    def answering(self, answer: SharedAnswer) -> str:
        """Such as "3 copies answer". The value comes after it."""
        count = len(answer.entries)
        return self(f"{'many' if count > 1 else 'one'}_{answer.gap}", count=count)

    def statistics(self, column: Column) -> str:
        text = self("counts", **{status: column.count(status) for status in CopyStatus})
        if not column.marks:
            return text
        return f"{text} {self.labelled(self('mean'), self.fraction(column.mean, column.out_of))}."


def _automatic(question: QuestionResult) -> float | None:
    return None if question.status is Status.TO_MARK else question.score
