"""Marks given at the desk reach overrides.csv, the right pupils, and nobody else."""

from dataclasses import replace

import pytest
from desk.teacher import Refused, Teacher, alike, hand_in, marks
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reports.samples import CODE, graded, missing, saved, to_review
from support import write_files

import grader
from grader.desk.shelf import key_of
from grader.gradebook.marks import TO_MARK
from grader.messages import Message
from grader.records import ByHand, CopyStatus, QuestionResult, Source, Status

SPACED = CODE.replace("items", "t").replace("    t.pop()", "    # Drops one.\n    t.pop()")
CLASS = [
    alike("Ana", "a"),
    alike("Ben", "a", source=Source("lists.py", (SPACED,))),
    alike("Cyd", "a", 4),  # The same form, and yet the judge saw it behave otherwise.
    alike("Dan", "b"),
    missing("Eda"),
]
CLASS[1] = replace(
    CLASS[1], questions=(CLASS[1].questions[0], replace(CLASS[1].questions[1], lines=(5, 8)))
)
AUTOMATIC = {"Ana": 20, "Ben": 20, "Cyd": 14, "Dan": 20, "Eda": None}


@pytest.fixture
def folder(course):
    return hand_in(course, CLASS)


def write(teacher, text, change="", **more):
    return teacher.send("New comment", action="write", text=text, change=change, **more)


def test_a_group_is_marked_once_and_what_was_read_is_remembered(folder, teacher, serve):
    assert "2 copies give this answer" in teacher.mark().text
    assert "3 of 3 left" in teacher.text
    teacher.send('value="points"', points="7,5")
    assert marks(folder) == AUTOMATIC | {"Ana": 17.5, "Ben": 17.5}
    teacher.send("Read, next", action="next")
    assert marks(folder)["Cyd"] == 14
    later = Teacher(serve().entrance).mark()
    assert "1 of 3 left" in later.text
    assert "Dan" in later.text


def test_comments_add_up_and_editing_one_reaches_every_copy(folder, teacher):
    write(teacher.mark(), "It changes the list.", "-2")
    write(teacher, "-1 is not an index here", "-0,5")
    teacher.click('data-key="ArrowRight').send("It changes the list.", action="add")
    assert marks(folder) == AUTOMATIC | {"Ana": 17.5, "Ben": 17.5, "Cyd": 12}
    teacher.send('value="reword"', action="reword", text="Leave the list alone.", change="-5")
    assert marks(folder) == AUTOMATIC | {"Ana": 14.5, "Ben": 14.5, "Cyd": 10}  # No less than 0.
    grader.report(folder)
    comment = saved(folder)["Ben"]["questions"][1]["override"]["comment"]
    assert comment == "Leave the list alone. (−5)\n-1 is not an index here (−0.5)"
    teacher.send('value="delete"', action="delete")
    assert marks(folder) == AUTOMATIC | {"Ana": 19.5, "Ben": 19.5}


def test_a_comment_sits_on_the_same_line_of_each_copy(folder, teacher):
    write(teacher.mark(), "Why pop?", "-1", line="6")
    grader.report(folder)
    pages = [(folder / f"feedback/{name}.html").read_text("utf-8") for name in ("Ana", "Ben")]
    assert "Line 6 (items.pop()): Why pop? (−1)" in pages[0]
    assert "Line 7 (t.pop()): Why pop? (−1)" in pages[1]
    write(teacher, "Why pop?", "-1", line="7")  # It moves, and costs once.
    assert marks(folder)["Ana"] == 19


def test_one_copy_can_be_marked_apart_from_its_group(folder, teacher):
    teacher.mark().click("Ben", "evens").send('value="points"', points="3")
    assert marks(folder) == AUTOMATIC | {"Ben": 13}
    assert "3–10" in teacher.mark().text


ACTIONS = st.sampled_from(
    [
        ('value="points"', {"points": "2"}),
        ("New comment", {"action": "write", "text": '=1; "a", é', "change": "-1"}),
        ("New comment", {"action": "write", "text": "Neat.", "change": "+0.5", "line": "6"}),
        ("Read, next", {"action": "next"}),
        ("Read, next", {"action": "reset"}),
    ]
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ACTIONS, min_size=1, max_size=5))
def test_every_step_can_be_undone(folder, teacher, actions):
    def rows():
        return sorted(
            (folder / "overrides.csv").read_text("utf-8-sig").replace(",line", "").split("\n")
        )

    def said():
        return [row.rstrip(",") for row in rows()]

    states = [said()]
    for holding, fields in actions:
        teacher.mark().send(holding, **fields)
        states += [said()] * (said() != states[-1])
    for state in reversed(states[:-1]):
        teacher.send("/undo")
        assert said() == state
    assert marks(folder) == AUTOMATIC


@pytest.mark.parametrize("points", ["11", "-1", "abc", "1e3", "3 out of 0"])
def test_impossible_points_are_refused(folder, teacher, points):
    with pytest.raises(Refused, match="from 0 to 10"):
        teacher.mark().send('value="points"', points=points)
    assert marks(folder) == AUTOMATIC


def test_a_whole_mark_is_out_of_what_the_page_shows(course, teacher):
    folder = hand_in(
        course, [to_review("Ana"), to_review("Ben"), to_review("Cyd")], "--scale", "10"
    )
    teacher.open().click("Decide").send("Give this mark", action="mark", points="9")
    teacher.send("Confirm 7.5/10", action="ok").send("No mark", action="abs")
    assert marks(folder) == {"Ana": 9, "Ben": 7.5, "Cyd": None}
    assert "Nothing is waiting" in teacher.text


def test_namesakes_partners_and_second_chances_each_get_their_own(course, teacher):
    pair = [graded(name, 4, origin="pair.py", behaviour="pair") for name in ("Léa", "Lea")]
    folder = hand_in(course, [*pair, alike("=Max", "a", 0), alike("=Max", "b", 2, attempt=2)])
    teacher.mark().click("Lea<", "evens").send('value="points"', points="5")
    teacher.mark().send('value="points"', points="1").send('value="points"', points="9")
    assert marks(folder) == {"Léa": 15, "Lea": 15, "=Max": 19}
    assert [copy.score for copy in grader.load(folder).rows["=Max"][0].copies] == [11, 19]


def written(student, text):
    answer = QuestionResult(
        "why", Status.TO_MARK, 0.0, 10.0, by_hand=ByHand("Why?", text, "Because.")
    )
    result = graded(student, code=f"{CODE}\n# {text}", origin=student)
    review = (Message(TO_MARK, names="why", name="why"),)
    return replace(
        result, status=CopyStatus.REVIEW, review=review, questions=(result.questions[0], answer)
    )


def test_written_answers_wait_for_points(course, teacher):
    folder = hand_in(
        course, [written("Ana", "It is so."), written("Ben", "It  is so."), written("Cyd", "No.")]
    )
    assert teacher.open().page.count('<td class="to-mark"') == 3  # Not a red zero.
    teacher.click("Decide", "Mark 3 answers")
    assert "Because." in teacher.text
    with pytest.raises(Refused, match="needs points"):
        teacher.send("Read, next", action="next")
    write(teacher, "No example.", "-3")  # From the maximum.
    assert marks(folder) == {"Ana": 17, "Ben": 17, "Cyd": None}
    teacher.send("Read, next", action="next").send('value="points"', points="0")
    assert marks(folder) == {"Ana": 17, "Ben": 17, "Cyd": 10}


def test_a_comment_leaves_no_written_answer_with_points_that_nobody_gave(course, teacher):
    folder = hand_in(course, [written("Ana", "It is so.")])
    write(teacher.mark("why"), "Vague.")
    assert marks(folder) == {"Ana": None}
    teacher.send('value="reword"', action="reword", text="Vague.", change="-1")
    assert marks(folder) == {"Ana": 19}
    teacher.send("Vague.", action="remove")
    assert marks(folder) == {"Ana": None}


@pytest.mark.parametrize(("scale", "full"), [("20", 20), ("10", 10), ("100", 100)])
def test_a_penalty_is_in_the_marks_own_scale_and_replaces_the_last(course, teacher, scale, full):
    folder = hand_in(course, CLASS, "--scale", scale)
    teacher.mark().click("Ana")
    for typed, mark in [("-2", full - 2), ("−1,5", full - 1.5), ("+1", full), ("", full)]:
        assert marks(folder)["Ben"] == full
        teacher.send("Bonus or penalty", action="change", change=typed)
        assert marks(folder)["Ana"] == mark
    teacher.send("Bonus or penalty", action="change", change="-3")
    assert 'name="change" value="-3"' in teacher.page
    with pytest.raises(Refused, match=f"from -{full} to {full}"):
        teacher.send("Bonus or penalty", action="change", change="-101")


@pytest.mark.parametrize("action", ["change", "comment"])
def test_a_penalty_or_a_comment_confirms_no_copy_even_one_that_changed(course, teacher, action):
    folder = hand_in(course, [to_review("Ana")])
    (before,) = (entry.provisional for entry in grader.load(folder).entries)
    teacher.open().click("Decide", "Ana").send("Bonus or penalty", action="change", change="-2")
    assert marks(folder) == {"Ana": None}
    teacher.send("Confirm", action="ok")
    assert marks(folder) == {"Ana": before - 2}
    hand_in(course, [to_review("Ana", code=SPACED)])
    teacher.visit(teacher.path).send(
        "Bonus or penalty", action=action, change="-1", comment="Late."
    )
    assert marks(folder) == {"Ana": None}


def test_an_unmarked_answer_reads_the_same_everywhere(course, teacher, capsys):
    result = alike("Ana", "a")
    written = QuestionResult("why", Status.TO_MARK, 0.0, 8.0, by_hand=ByHand("Why?", "So."))
    result = replace(result, questions=(result.questions[0], written))
    write_files(course, {"results/tp/overrides.csv": "student,points\nAna,15"})
    folder = hand_in(course, [result], "--junit", course / "junit.xml", is_class=False)
    desk = teacher.open().visit(teacher.path + "copy/" + key_of("Ana", "lists")).text
    files = (
        path.read_text("utf-8") for path in (folder / "feedback/Ana.html", course / "junit.xml")
    )
    for text in (desk, capsys.readouterr().out, *files):
        assert "?/8" in text and "0/8" not in text
    assert "Ana,15,graded,10,," in (folder / "marks.csv").read_text("utf-8")
