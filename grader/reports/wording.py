"""What the reports say about a copy, in one language and no particular layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from grader.messages import Message, catalogue
from grader.records import CopyStatus, Finding, QuestionResult, Source
from grader.reports.marks import WHOLE, Copy, Sheet, Verdict, version
from grader.reports.scale import hundredths

_LONGEST_LINE = 300


class Fact(NamedTuple):
    """One labelled line of a finding."""

    kind: str
    label: str
    text: str
    versus: str = ""  # The value from which it differs.


@dataclass(frozen=True)
class Words:
    lang: str

    def __call__(self, name: str, /, **params: object) -> str:
        return catalogue(self.lang, "report")[name].format_map(params)

    def render(self, message: Message) -> str:
        return message.render(self.lang)

    def number(self, value: float) -> str:
        text = f"{hundredths(value):.2f}".rstrip("0").removesuffix(".")
        return text.replace(".", ",") if self.lang == "fr" else text

    def fraction(self, value: float, maximum: float) -> str:
        return f"{self.number(value)}/{self.number(maximum)}"

    def labelled(self, label: str, text: str) -> str:
        return self("labelled", label=label, text=text)

    def sandbox(self, name: str) -> str:
        return name and (self("no_sandbox") if name == "none" else self("sandbox", name=name))

    def title(self, of: Sheet | Copy) -> str:
        return of.exercise or self("unknown_exercise")

    def status(self, copy: Copy) -> str:
        return self(f"copy_{copy.status}")

    def outcome(self, copy: Copy) -> str:
        """The copy's points, or why it has none that count."""
        if copy.score is None:
            return self.status(copy)
        points = self.fraction(copy.score, copy.max_score)
        return self("provisional", points=points) if copy.status is CopyStatus.REVIEW else points

    def headline(self, question: QuestionResult) -> str:
        if question.finding:
            return self.render(question.finding.headline)
        return self(f"question_{question.status}")

    def facts(self, finding: Finding) -> list[Fact]:
        facts = [
            Fact("steps", self("steps"), "\n".join(finding.steps)),
            Fact("call", self("call"), finding.call),
            Fact("got", self("got"), finding.got, finding.expected),
            Fact("expected", self("expected"), finding.expected, finding.got),
        ]
        for change in finding.changes:
            name, after, expected = change.name, change.after, change.expected
            if (after, expected) == (finding.got, finding.expected):
                # Changed in place, then returned: once is enough for long values.
                facts.append(Fact("got", self("after", name=name), after, expected))
                continue
            facts += [
                Fact("before", self("before", name=name), change.before),
                Fact("got", self("after", name=name), after, expected),
                Fact("expected", self("expected_after", name=name), expected, after),
            ]
        facts.append(Fact("printed", self("printed"), finding.printed.rstrip("\n")))
        facts.append(Fact("rule", self("rule"), finding.rule))
        facts += [Fact("hint", self("hint"), self.render(hint)) for hint in finding.hints]
        return [fact for fact in facts if fact.text]

    def finding_lines(self, finding: Finding, source: Source | None) -> list[tuple[str, str]]:
        """The facts as labels and texts, with the pupil's own line ahead of the hints."""
        facts = self.facts(finding)
        lines = [(fact.label, fact.text) for fact in facts if fact.kind != "hint"]
        if source and finding.line:
            place = self._place(source, finding.line)
            code = source.text.split("\n")[finding.line - 1 : finding.line]
            lines += [(place, line.strip()[:_LONGEST_LINE]) for line in code]
        return lines + [(fact.label, fact.text) for fact in facts if fact.kind == "hint"]

    def finding_text(self, question: QuestionResult, source: Source | None) -> str:
        if question.finding is None:
            return ""
        lines = [self.labelled(*line) for line in self.finding_lines(question.finding, source)]
        return "\n".join([self.render(question.finding.headline), *lines])

    def question_text(self, copy: Copy, question: QuestionResult) -> str:
        finding = self.finding_text(question, copy.source)
        return "\n".join(filter(None, [finding, *self.question_remarks(copy, question)]))

    def question_remarks(self, copy: Copy, question: QuestionResult) -> Iterator[str]:
        if question.replaced:
            yield self("replaced", names=", ".join(question.replaced))
        yield from self._teacher_says(copy, question.name, question.score)

    def copy_remarks(self, copy: Copy) -> Iterator[str]:
        """What the pupil may read about the copy as a whole."""
        yield from self._lateness(copy)
        yield from self._teacher_says(copy, WHOLE, copy.automatic_score)
        if copy.mark is not None and (copy.mark, copy.out_of) != (copy.score, copy.max_score):
            yield self("gradebook_mark", mark=self.fraction(copy.mark, copy.out_of))

    def _lateness(self, copy: Copy) -> Iterator[str]:
        penalty = copy.result.submission.late_penalty
        if penalty and copy.score is not None and not isinstance(copy.override().points, float):
            yield self("late_penalty", points=self.number(penalty))

    def handing_in(self, copy: Copy) -> list[str]:
        """How the copy came, for the teacher: late, shared, or with work that was not graded."""
        return [*map(self.render, copy.result.submission.notes), *self._lateness(copy)]

    def _teacher_says(self, copy: Copy, name: str, automatic: float | None) -> Iterator[str]:
        override = copy.override(name)
        if isinstance(override.points, float):
            points = self.number(override.points)
            if automatic is None:
                yield self("points_given", points=points)
            else:
                yield self("points_changed", points=points, automatic=self.number(automatic))
        elif override.points is Verdict.ABSENT:
            yield self("marked_absent")
        elif override.points is Verdict.CONFIRMED and not override.outdated:
            yield self("confirmed")
        if override.comment:
            yield self.labelled(self("teacher_comment"), override.comment)

    def teacher_summary(self, copy: Copy) -> list[str]:
        """All that the teacher changed or wrote on a copy."""
        return list(self._teacher_says(copy, WHOLE, copy.automatic_score)) + [
            self.labelled(question.name, text)
            for question in copy.result.questions
            for text in self._teacher_says(copy, question.name, question.score)
        ]

    def copy_text(self, copy: Copy) -> list[str]:
        """All there is to say of the copy as a whole, for a report with no layout of its own."""
        return [*self.alerts(copy), *self.copy_remarks(copy), *self.notes(copy)]

    def notes(self, copy: Copy) -> Iterator[str]:
        for note in copy.result.notes:
            text = self.render(note.message)
            if copy.source and note.line:
                text = self.labelled(self._place(copy.source, note.line), text)
            yield text

    def alerts(self, copy: Copy) -> list[str]:
        """Why the teacher must look. These may name other pupils, so no pupil's page has them."""
        alerts = []
        if copy.status is CopyStatus.REVIEW:
            alerts = [self.render(reason) for reason in copy.result.review] or [self("copy_review")]
        if copy.outdated:
            alerts.append(self("outdated", version=version(copy.result.submission)))
        return alerts

    def statistics(self, sheet: Sheet) -> str:
        text = self("counts", **{status: sheet.count(status) for status in CopyStatus})
        if not sheet.marks:
            return text
        return f"{text} {self.labelled(self('mean'), self.fraction(sheet.mean, sheet.out_of))}."

    def _place(self, source: Source, line: int) -> str:
        return self.render(source.place(line)).capitalize()
