"""A verdict as the page gets it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from grader.course import Exercise
from grader.gradebook.marks import MarkedCopy
from grader.messages import Message
from grader.records import Note, QuestionResult, Result, Source, Status, Submission, Verdict
from grader.reports.harmless import visible
from grader.reports.pages import environment
from grader.reports.wording import Words
from grader.site.runtime.judge import UNDECIDED, WAITING

_STATES = {Status.PASSED: "passed", Status.MISSING: "missing"}


def state_of(question: QuestionResult) -> str:
    is_open = question.behaviour in (WAITING, UNDECIDED)
    return question.behaviour if is_open else _STATES.get(question.status, "failed")


@dataclass(frozen=True)
class _Words(Words):
    def question_status(self, copy: MarkedCopy, question: QuestionResult) -> str:
        if (state := state_of(question)) in (WAITING, UNDECIDED):
            return self.render(Message(f"practice.{state}"))
        return super().question_status(copy, question)

    def question_points(self, copy: MarkedCopy, question: QuestionResult) -> str:
        if state_of(question) in (WAITING, UNDECIDED):
            return f"?/{self.number(question.max_score)}"
        return super().question_points(copy, question)


class _Copy(MarkedCopy):
    def succeeded(self, question: QuestionResult) -> bool:
        return state_of(question) == "passed"

    def share(self, question: QuestionResult) -> str:
        return "some" if state_of(question) in (WAITING, UNDECIDED) else super().share(question)


@cache
def macros(language: str) -> Any:
    return environment(_Words(language)).get_template("parts.html").module


def feedback(exercise: Exercise, code: str, verdict: Verdict, language: str) -> dict[str, Any]:
    questions = verdict.questions or tuple(  # The copy could not even be loaded.
        QuestionResult(q.name, Status.ERROR, 0.0, q.points, behaviour=UNDECIDED)
        for q in exercise.questions
    )
    notes = [*verdict.notes, *[Note(Message("practice.unloadable"))] * (not verdict.questions)]
    if names := ", ".join(question.name for question in exercise.by_hand):
        notes.append(Note(Message("practice.by_hand", names=names)))
    submission = Submission("", exercise.name, Source(f"{exercise.name}.py", (code,)))
    result = Result(submission, verdict.status, exercise.max_score, questions, notes=(*notes,))
    return {
        "questions": [
            {"name": q.name, "state": state_of(q), "earned": q.score, "points": q.max_score}
            for q in questions
        ],
        "html": visible(str(macros(language).questions(_Copy(result, "", exercise.name)))),
    }
