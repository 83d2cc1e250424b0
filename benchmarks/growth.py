"""CPU time of each command and page, on a small course and on one ten times larger in one way."""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from measure import GRADER, ROOT, fresh_folder, machine, print_header, print_row, run, timed

from grader import api
from grader.desk.server import DeskServer
from grader.desk.state import Desk

sys.path.insert(0, str(ROOT / "tests"))
from desk.teacher import Teacher
from support import write_files


class Size(NamedTuple):
    exercises: int = 2
    questions: int = 4
    copies: int = 20


SIZES = {
    "small": Size(),
    "20 exercises": Size(exercises=20),
    "40 questions": Size(questions=40),
    "200 copies": Size(copies=200),
}
_ANSWER = '''
def {name}(t):
    """Renvoie la somme des éléments de t, multipliés par {factor}.

    >>> {name}([1, 2])
    {example}
    """
    total_{name} = 0
    for {item} in t:
        total_{name} += {factor} * {item}
    return total_{name}

'''
_TEXT = "## Question {0}\n\n" + "On écrit la fonction `{0}`, qui parcourt une liste. " * 8 + "\n\n"


def _script(exercise: int, size: Size, random: Random | None = None) -> str:
    """A pupil's has other names, and one answer in five is wrong."""
    return "".join(
        _ANSWER.format(
            name=f"f{exercise}_{n}x",
            factor=n + 2 + bool(random and random.random() < 0.2),
            example=3 * (n + 2),
            item=f"x{random.randrange(1000)}" if random else "valeur",
        )
        for n in range(size.questions)
    )


def _write_course(course: Path, size: Size) -> list[str]:
    for number in range(size.exercises):
        names = [f"f{number}_{n}x" for n in range(size.questions)]
        asserts = (f"assert {name}([5]) == {5 * (n + 2)}\n" for n, name in enumerate(names))
        solution = f"{_script(number, size)}\n# grader: public\n{''.join(asserts)}"
        files = {"solution.py": solution, "statement.md": "".join(map(_TEXT.format, names))}
        write_files(course / "solutions" / f"tp{number}", files)
    random = Random(0)
    write_files(
        course / "class", {f"e{n}.py": _script(0, size, random) for n in range(size.copies)}
    )
    return [f"tp{number}" for number in range(size.exercises)]


def _cases(folder: Path, size: Size) -> Iterator[tuple[str, Callable[[], object]]]:
    names = _write_course(course := folder / "course", size)
    command = partial(run, GRADER, cwd=course)
    yield "`init`", lambda: command("init", folder / "new")
    yield "`init --github`, in the course", lambda: command("init", ".", "--github")
    yield "`build`", lambda: command("build")
    yield "`handout`", lambda: command("handout", folder / "handout")
    yield "`site`", lambda: command("site", folder / "site", *names)
    api.grade(course / "class", course=course, exercise="tp0", out=course / "tp", jobs=1).finish()
    yield "`report`", lambda: command("report", "tp")
    yield "`api.report`", lambda: api.report(course / "tp")
    with DeskServer(Desk(course, "en")) as server:
        teacher = Teacher(server.entrance)
        yield "desk: exercises", lambda: teacher.click("Exercises")
        yield "desk: one exercise", lambda: teacher.click("tp0")
        yield "desk: its handout", lambda: teacher.click("Handout")
        teacher.visit(teacher.home)
        for label in ("<b>tp</b>", "Decide", "Copies", "Mark by question", "<code>f0_1x"):
            yield f"desk: {_TITLES.get(label, label)}", partial(teacher.click, label)
        yield "desk: a save", lambda: teacher.send('value="points"', points="0")
        for label in ("Hand back", "Open to print"):
            yield f"desk: {label}", partial(teacher.click, label)
        yield "desk: Classes", lambda: teacher.visit(teacher.home).click("Classes")


_TITLES = {"<b>tp</b>": "Class", "<code>f0_1x": "one answer"}


def _cpu(action: Callable[[], object]) -> float:
    before = time.process_time()
    return timed(action).cpu + time.process_time() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-site", action="store_true", help="leave out the slowest case")
    skipped = ["`site`"] * parser.parse_args().no_site
    print(f"{machine()}\n")
    found = []
    for size in (Size(1, 2, 2), *SIZES.values()):  # The first fills the caches.
        with fresh_folder() as folder:
            found.append(
                {k: _cpu(action) for k, action in _cases(folder, size) if k not in skipped}
            )
    print_header("", *SIZES)
    for what in found[0]:
        print_row(what, *(f"{1000 * times[what]:.0f} ms" for times in found[1:]))


if __name__ == "__main__":
    main()
