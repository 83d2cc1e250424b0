"""Times the desk over HTTP: a save against a regrade, and a large class against a small one."""

import argparse
import sys
import time
from collections.abc import Callable
from statistics import median

from copies import lesson_copies
from measure import ROOT, fresh_folder, machine, print_header, print_row

from grader.desk.server import DeskServer
from grader.desk.state import Desk
from grader.starter.new_course import start_course

sys.path.insert(0, str(ROOT / "tests"))
from desk.teacher import Teacher

MOVES = 21


def timed(action: Callable[[], object], times: int = 1) -> float:
    spent = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        spent.append(time.perf_counter() - start)
    return median(spent)


def measure(count: int) -> dict[str, float]:
    """Each time includes the page that follows."""
    *copies, late = lesson_copies(count + 1)
    files = {f"class/{copy.name}.py": copy.text for copy in copies}
    with fresh_folder() as course:
        start_course(course, (), "en")
        with DeskServer(Desk(course, "en")) as server:
            teacher = Teacher(server.entrance).send("Grade a class", title="tp", copies=files)
            times = {"Grade every copy again": timed(lambda: _again(teacher))}
            added = {"how": "late", "copies": {f"{late.name}.py": late.text}}
            teacher.click("Copies")
            times["Add a late copy"] = timed(lambda: teacher.send("Add copies", **added))
            times["Save a mark"] = _saves(teacher.mark("distance"))
            for question in ("liste_distances", "tri_insertion", "classe_majoritaire"):
                teacher.mark(question)
                while "Read, next" in teacher.page:
                    teacher.send("Read, next", action="next")
            times["Save a mark, three questions read"] = _saves(teacher.mark("distance"))
            first = teacher.mark("tri_insertion").path
            second = teacher.click('data-key="ArrowRight').path
            both = timed(lambda: teacher.visit(first).visit(second), MOVES)
            times["Next answer"] = both / 2
            teacher.click('class="private"')
            start = teacher.path
            times["Open a copy"] = timed(lambda: teacher.visit(start), MOVES)
            page = teacher.open().path
            times["The class page"] = timed(lambda: teacher.visit(page), 5)
    return times


def _again(teacher: Teacher) -> None:
    teacher.click("Copies").send("Grade every copy again")
    if "Pupils by question" not in teacher.page:
        raise SystemExit(teacher.text)


def _saves(teacher: Teacher) -> float:
    texts = (f"Comment {number}." for number in range(MOVES))

    def save() -> None:
        teacher.send("New comment", action="write", text=next(texts), change="-0.01")

    def save_and_undo() -> float:
        spent = timed(save)
        teacher.send("/undo")
        return spent

    return median(save_and_undo() for _ in range(MOVES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[30, 600])
    sizes = parser.parse_args().sizes
    print(f"{machine()}\n")
    found = [measure(size) for size in sizes]
    print_header("", *(f"{size} copies" for size in sizes))
    for what in found[0]:
        print_row(what, *(f"{1000 * times[what]:.0f} ms" for times in found))
    ratios = (t["Grade every copy again"] / max(t[k] for k in t if "Save" in k) for t in found)
    print_row("The slower save, against a regrade", *(f"1/{ratio:.0f}" for ratio in ratios))


if __name__ == "__main__":
    main()
