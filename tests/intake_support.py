"""A small course, and ways to hand in copies to it."""

import argparse
import io
import json
import warnings
import zipfile

from support import DOUBLE, keys, write_course

from grader.cli.inputs import add_options, options
from grader.course import Course
from grader.intake import gather
from grader.intake.lateness import parse_deadline

RIGHT = 'def double(x):\n    """Déjà vu."""\n    return 2 * x\n'
WRONG = "def double(x):\n    return x\n"
STUB = 'def double(x: int) -> int:\n    """Renvoie le double de x."""\n    pass\n'


def functions(*names):
    return "".join(f"def {name}(x):\n    return x\n" for name in names)


def small_course(folder):
    def exercise(solution, **files):
        return {"solution.py": solution, "checks.py": "", **files}

    declared = "# grader: data fleurs.csv boite.py\n\n"
    return Course(
        write_course(
            folder,
            double=DOUBLE,
            fleurs=exercise(
                declared + functions("distance", "voisins", "majorite"),
                **{"fleurs.csv": "a,b\n", "boite.py": "N = 1\n"},
            ),
            villes=exercise(functions("distance", "trajet", "plus_court")),
            bonjour=exercise('"""Dire bonjour\n\nAffiche-le."""\n# grader: program\nprint("b")\n'),
            vitesse=exercise("# grader: question\nkm_h = 3.6\n"),
        )
    )


def notebook(*cells, **top):
    """A cell is its code, or a dict."""
    cells = [{"cell_type": "code", "source": c} if isinstance(c, str) else c for c in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4} | top).encode()


def markdown(text):
    return {"cell_type": "markdown", "source": text}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """Takes a dict, or pairs in which a name may repeat."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, content)
    return data.getvalue()


def take(course, *arguments):
    """The intake for these command-line arguments. Every message in it must render."""
    parser = argparse.ArgumentParser()
    add_options(parser, "en")
    args = parser.parse_args(map(str, arguments))
    given = options(args)
    deadline = parse_deadline(given.pop("before"), given.pop("late_penalty"))
    intake = gather(args.paths, course, deadline=deadline, **given)
    said = [m for s in intake.submissions for m in (*s.review, *s.notes)]
    for message in (intake.reading, *said, *(item.reason for item in intake.ignored)):
        assert message.render("fr") and message.render("en")
    return intake


def rows(intake):
    """For each submission: the pupil, the exercise, the file graded, then any causes of review."""
    return [
        (s.student, s.exercise, s.source and s.source.name, *causes(s.review))
        for s in intake.submissions
    ]


def causes(messages):
    return keys(dict(message.params).get("cause", message) for message in messages)


def ignored(intake):
    return {item.origin: keys([item.reason])[0] for item in intake.ignored}
