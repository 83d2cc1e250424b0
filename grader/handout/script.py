"""The handout as a script."""

from grader.course import Exercise
from grader.course.asserts import SKIP
from grader.handout.pieces import pieces
from grader.handout.self_check import self_check
from grader.handout.stub import Part, as_docstring, checked_questions, statement
from grader.source.names import SELF_CHECK


def script(exercise: Exercise) -> str:
    text = "" if exercise.prose else as_docstring(statement(exercise), "")
    previous, ending = Part("", is_import=True), []
    for piece in pieces(exercise):
        if not isinstance(piece, list):
            piece = [Part(_comment(SKIP.sub("", piece.cell.text).strip()))]
        for part in piece:
            if part.is_demo:
                ending.append(part.code)
                continue
            text += "\n\n" if part.is_import and previous.is_import else "\n\n\n"
            code = f"{part.code}\nRéponse ({part.written}) :\n".lstrip()
            text, previous = text + (_comment(code) if part.written else part.code), part
    if questions := checked_questions(exercise):
        rule = "# " + " Ton travail s'arrête ici ".center(76, "-")
        # In exactly this form, the grading knows the call for ours and leaves it out.
        start = f'if __name__ == "__main__":\n    {SELF_CHECK}()'
        ending = [rule, self_check(exercise, questions), start, *ending]
    return "\n\n\n".join([text.lstrip(), *ending]) + "\n"


def _comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
