"""How long each feature takes."""

import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from operator import lt
from statistics import median

import hand_in
from copies import LESSON, Copy, derived_copies, lesson_copies, warm_up_copy
from grading import check, forget_inputs, grade, warm_up
from lesson import TESTS, write_kit
from measure import CORES, GRADER, ROOT, fresh_folder, run, seconds, timed
from peers import PEERS, PLAIN_PYTEST
from rows import Row, Sizes

from grader.course import Course

_LOOPS = 3
_INTAKE = """
import sys, time
from grader.course import find_course
course, start = find_course(), time.perf_counter()
from grader.intake import gather
gather(sys.argv[1:], course)
print(time.perf_counter() - start)
"""


def walls(
    copies: Sequence[Copy], sizes: Sizes, *options: str, form: hand_in.Form = hand_in.scripts
) -> list[float]:
    return [grade(copies, *options, form=form)[0].wall for _ in range(sizes.repeat)]


def one_copy(sizes: Sizes) -> Iterator[Row]:
    """Each copy of a class on its own, since pytest's time depends on where the mistake is."""
    peers = {"plain": PLAIN_PYTEST, "lean": PEERS["pytest"]}
    for peer in peers.values():
        peer.install()
        peer.grade([warm_up_copy()])
    copies = lesson_copies(sizes.copies)
    wrong = [copy for copy in copies if copy.is_wrong]
    right = [copy for copy in copies if not copy.is_wrong][: len(wrong)]
    for kind, sample in (("right", right), ("wrong", wrong)):
        ours = [median(walls([copy], sizes)) for copy in sample]
        yield Row(f"one {kind} copy, over {len(sample)} of them", seconds(ours))
        for title, peer in peers.items():
            theirs = [
                median(peer.grade([copy])[0].wall for _ in range(sizes.repeat)) for copy in sample
            ]
            wins = sum(map(lt, ours, theirs))
            yield Row(f"the same under {title} pytest", f"{seconds(theirs)}: we win on {wins}")


def loops(sizes: Sizes) -> Iterator[Row]:
    without, looping = (walls(lesson_copies(sizes.copies, loops=n), sizes) for n in (0, _LOOPS))
    count = min(_LOOPS, len(range(0, sizes.copies, 3)))
    yield Row(f"{sizes.copies} copies", seconds(without))
    more = median(looping) - median(without)
    yield Row(f"the same, {count} with an endless loop", f"{seconds(looping)}: {more:+.2f} s")


def late_copy(sizes: Sizes) -> Iterator[Row]:
    for count in (sizes.copies, sizes.large):
        copies, again, alone = lesson_copies(count + sizes.repeat), [], []
        with fresh_folder() as out:
            grade(copies[:count], "--out", out)
            for end in range(count + 1, len(copies) + 1):
                again.append(grade(copies[:end], "--out", out, warm=True)[0].wall)
                alone.append(grade(copies[end - 1 : end], "--out", "results")[0].wall)
        yield Row(f"{count} copies again, with a new one", seconds(again))
        yield Row("that copy alone, from cold", seconds(alone))


def imported(sizes: Sizes) -> Iterator[Row]:
    """The lesson as a teacher would bring it, with its docstrings' examples for only tests."""
    source = Course(ROOT).exercise(LESSON).source.partition("def afficher_nuage")[0]
    with fresh_folder() as course:
        (course / "solutions").mkdir()
        (course / "tp.py").write_text(re.sub(r"(?m)^# grader:.*", "", source), "utf-8")
        shutil.copy(ROOT / "data" / "pokemon.csv", course)
        run(GRADER, "new", LESSON, "--from", "tp.py", cwd=course)
        for count, warm in product((sizes.copies, sizes.large), (False, True)):
            copies = lesson_copies(count)
            with fresh_folder() as folder:
                options = *hand_in.scripts(copies, folder), "--course", course
                runs = [check(*options, warm=warm) for _ in range(sizes.repeat)]
            right = [runs[0][1][copy.name] for copy in copies if not copy.is_wrong]
            short = sum(r["status"] != "graded" or r["score"] < r["max_score"] for r in right)
            yield Row(
                f"made by `new`: {count} copies, {'warm' if warm else 'cold'}",
                f"{seconds([timing.wall for timing, _ in runs])}; right copies in doubt: {short}",
                is_fault=bool(short),
            )


def floor(sizes: Sizes) -> Iterator[Row]:
    for count in (sizes.copies, sizes.large):
        with fresh_folder() as folder:
            hand_in.scripts(lesson_copies(count), folder)
            command = sys.executable, write_kit(folder) / "floor.py", folder, *TESTS
            answers = [run(*command, cwd=folder).split() for _ in range(sizes.repeat)]
        spent = [float(answer[0]) for answer in answers]
        yield Row(
            f"the floor: {count} copies, {answers[0][1]} calls each",
            f"{seconds(spent)} on one core, so {median(spent) / CORES:.2f} s on {CORES}",
        )


def _handed_in(title: str, form: hand_in.Form, sizes: Sizes) -> Iterator[Row]:
    copies = lesson_copies(sizes.copies)
    whole = walls(copies, sizes, form=form)
    with fresh_folder() as folder:
        command = sys.executable, "-c", _INTAKE, *form(copies, folder)
        intake = median(float(run(*command)) for _ in range(sizes.repeat))
    share = f"intake alone takes {intake:.2f} s, {intake / median(whole):.0%} of that"
    yield Row(f"{sizes.copies} {title}", f"{seconds(whole)}; {share}")


notebooks = partial(_handed_in, "notebooks in a zip", hand_in.zipped_notebooks)
repositories = partial(_handed_in, "local git repositories, by URL", hand_in.repositories)


def sandboxes(sizes: Sizes) -> Iterator[Row]:
    for name in sizes.sandboxes.split(","):
        warm_up("--sandbox", name)
        for count in (sizes.copies, sizes.large):
            spent = walls(lesson_copies(count), sizes, "--sandbox", name)
            yield Row(f"{count} copies, `--sandbox {name}`", seconds(spent))


def reports(sizes: Sizes) -> Iterator[Row]:
    for count in (sizes.copies, sizes.large):
        copies = lesson_copies(count)
        for options in ((), ("--out", "results"), ("--junit", "junit.xml")):
            shown = " ".join(("--json", *options[:1]))
            yield Row(f"{count} copies, `{shown}`", seconds(walls(copies, sizes, *options)))


def exercises(sizes: Sizes) -> Iterator[Row]:
    for name in ("dichotomie", "knn_iris", "knn_pokemon", "knn_reglages", "moyenne", "pile"):
        for count in (sizes.copies, sizes.large):
            spent = walls(derived_copies(name, count), sizes, "--exercise", name)
            yield Row(f"{name}, {count} copies", seconds(spent))


def _command(sizes: Sizes, *arguments: str) -> Row:
    spent = []
    for _ in range(sizes.repeat):
        with fresh_folder() as course:
            for part in ("solutions", "data"):
                shutil.copytree(ROOT / part, course / part)
            forget_inputs()
            spent.append(timed(partial(run, GRADER, *arguments, cwd=course)).wall)
    return Row(f"`grader {' '.join(arguments)}`", seconds(spent))


def verify(sizes: Sizes) -> Iterator[Row]:
    for name in Course(ROOT).names:
        yield _command(sizes, "verify", name)


def build(sizes: Sizes) -> Iterator[Row]:
    for name in Course(ROOT).names:
        yield _command(sizes, "build", name)
    yield _command(sizes, "build")


def help_text(sizes: Sizes) -> Iterator[Row]:
    yield _command(sizes, "--help")
    yield _command(sizes, "check", "--help")
