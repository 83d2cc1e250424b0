"""How many planted copies are found, and at what cost. docs/similarity.md has the figures.

    python benchmarks/alike.py found SET [--quirks SHARE] [--peers DIR]
    python benchmarks/alike.py cost SIZE ...

DIR holds `node_modules` with @dodona/dolos-lib, and `venv` with copydetect and compare50.
"""

import argparse
import json
import shutil
import time
import tracemalloc
from collections import Counter, defaultdict
from pathlib import Path

from alike_classes import Class, make_class, read_set
from alike_disguises import DISGUISES
from copies import LESSON, lesson_copies
from measure import GRADER, ROOT, fresh_folder, machine, print_header, print_row, run, timed

from grader.course import Course
from grader.records import CopyStatus, Result, Source, Submission
from grader.similarity.pairs import baseline_of, script_of, similar_pairs
from grader.source.outline import outline_of
from grader.source.traits import traits_of

HERE = Path(__file__).parent
Ranking = list[frozenset[str]]


def written(folder: Path, copies: dict[str, str]) -> list[Path]:
    paths = [folder / name / "copy.py" for name in copies]
    for path, text in zip(paths, copies.values(), strict=True):
        path.parent.mkdir(parents=True)
        path.write_text(text, "utf-8")
    return paths


def rankings(folder: Path, group: Class, course: Path, peers: Path | None) -> dict[str, Ranking]:
    paths = written(folder, group.copies)
    report = json.loads(run(GRADER, "check", folder, "-e", "five", "--json", "-", cwd=course))
    found = {"grader": [frozenset(pair["students"]) for pair in report["similar"]]}
    if peers:
        scores = json.loads(run(peers / "venv/bin/python", HERE / "alike_peers.py", *paths))
        scores["Dolos"] = json.loads(
            run("node", shutil.copy(HERE / "alike_dolos.mjs", peers), *paths)
        )
        for tool, pairs in scores.items():
            pairs.sort(key=lambda pair: -pair[0])
            found[tool] = [frozenset(Path(path).parent.name for path in p[1:]) for p in pairs]
    return found


def found(args: argparse.Namespace) -> None:
    source, names = read_set(args.set), list(DISGUISES)
    hits: dict[str, Counter[str]] = defaultdict(Counter)
    innocent = 0
    with fresh_folder() as course:
        (exercise := course / "solutions" / "five").mkdir(parents=True)
        (exercise / "solution.py").write_text(source.reference, "utf-8")
        (exercise / "checks.py").write_text(source.checks, "utf-8")
        for seed in range(args.classes):
            group = make_class(source, seed, 30, names[seed % 2 :: 2], args.quirks)
            ranked = rankings(course / str(seed), group, course, args.peers)
            innocent += sum(pair not in group.planted for pair in ranked["grader"])
            for tool, pairs in ranked.items():
                hits[tool].update(group.planted[p] for p in pairs[:3] if p in group.planted)
    print_header("tool", *names, f"of {3 * args.classes}")
    for tool, counts in hits.items():
        print_row(tool, *(counts[name] for name in names), counts.total())
    print(f"grader listed {innocent} innocent pairs in {args.classes} classes.")


def cost(args: argparse.Namespace) -> None:
    exercise = Course(ROOT).exercise(LESSON)
    print_header("copies", "reading", "comparing", "its memory", "pairs listed", "whole run")
    for size in args.sizes:
        copies = {copy.name: copy.text for copy in lesson_copies(size)}
        traits, reading = [], 0.0
        for text in copies.values():
            outline_of(script := script_of(exercise, text))  # A worker does this anyway.
            start = time.process_time()
            traits.append(traits_of(script))
            reading += time.process_time() - start
        results = [
            Result(Submission(name, LESSON, Source(name, (text,))), CopyStatus.GRADED, 20)
            for name, text in copies.items()
        ]
        start = time.process_time()
        pairs = similar_pairs([baseline_of(exercise)], results, traits)
        comparing = time.process_time() - start
        tracemalloc.start()
        similar_pairs([baseline_of(exercise)], results, traits)
        memory = tracemalloc.get_traced_memory()[1] + sum(len(b"".join(t)) for t in traits)
        tracemalloc.stop()
        whole = ""
        if size <= args.graded_up_to:
            with fresh_folder() as folder:
                written(folder / "class", copies)
                command = GRADER, "check", folder / "class", "--out", folder / "out"
                whole = f"{timed(lambda command=command: run(*command)).cpu:.1f} s"
        times = f"{reading:.2f} s", f"{comparing:.2f} s"
        print_row(size, *times, f"{memory / 2**20:.0f} MiB", len(pairs), whole)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("found")
    command.add_argument("set", choices=("tuning", "aside"))
    command.add_argument("--quirks", type=float, default=0.0)
    command.add_argument("--classes", type=int, default=20)
    command.add_argument("--peers", type=lambda path: Path(path).resolve())
    command.set_defaults(do=found)
    command = commands.add_parser("cost")
    command.add_argument("sizes", type=int, nargs="+")
    command.add_argument("--graded-up-to", type=int, default=300)
    command.set_defaults(do=cost)
    arguments = parser.parse_args()
    print(machine())
    arguments.do(arguments)
