"""The handout as a script."""

from grader.course import Exercise
from grader.handout.figures import titles_in
from grader.handout.pieces import pieces
from grader.handout.self_check import checked_questions, fixed_text, in_the_script
from grader.handout.stub import Part, as_docstring, as_shown, own_docstring
from grader.source.names import SELF_CHECK


def script(exercise: Exercise, *, on_a_page: bool = False) -> str:
    """One that has its own docstring keeps the statement apart, as the bac's subjects do.

    A page shows the statement and checks the work, so there only the text's titles remain.
    """
    heading = own_docstring(exercise) or ("" if exercise.prose else exercise.name)
    text = as_docstring(heading, "") if heading else ""
    previous, ending, words = Part("", is_import=True), [], fixed_text(exercise)
    for piece in pieces(exercise):
        if not isinstance(piece, list):
            shown = "\n".join(titles_in(as_shown(piece))) if on_a_page else as_shown(piece)
            piece = [] if heading or (on_a_page and not shown) else [Part(_comment(shown))]
        for part in piece:
            code = part.code
            if part.is_demo:
                ending.append(code)
                continue
            if part.written:
                label = words["answer"].format(name=part.written)
                code = _comment(f"{code}\n{label}\n{words['write_here']}".lstrip())
            text += "\n\n" if part.is_import and previous.is_import else "\n\n\n"
            text, previous = text + code, part
    if checked_questions(exercise) and not on_a_page:
        rule = "# " + f" {words['work_ends']} ".center(76, "-")
        # In exactly this form, the grading knows the call for ours and leaves it out.
        start = f'if __name__ == "__main__":\n    {SELF_CHECK}()'
        ending = [f"{rule}\n{in_the_script(exercise)}", start, *ending]
    return "\n\n\n".join([text.lstrip(), *ending]) + "\n"


def _comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
