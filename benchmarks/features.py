"""Measures grader's own features, and prints Markdown rows. Exits with 1 if it finds a fault."""

import argparse
import sys
from dataclasses import asdict

import timings
from grading import warm_up
from measure import machine, print_header, print_row
from rows import Sizes
from scale import scale
from steadiness import steadiness

FEATURES = {
    "one": timings.one_copy,
    "loops": timings.loops,
    "late": timings.late_copy,
    "imported": timings.imported,
    "floor": timings.floor,
    "notebooks": timings.notebooks,
    "git": timings.repositories,
    "wasm": timings.sandboxes,
    "reports": timings.reports,
    "verify": timings.verify,
    "build": timings.build,
    "help": timings.help_text,
    "exercises": timings.exercises,
    "scale": scale,
    "steadiness": steadiness,
}
_HELP = {
    "copies": "a class",
    "large": "a large class",
    "scale": "the largest class",
    "runs": "runs of each kind for steadiness",
    "repeat": "runs for each timing; the median is shown",
    "sandboxes": "the back ends for wasm and steadiness",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"{', '.join(FEATURES)} (default: all)")
    for name, default in asdict(Sizes()).items():
        explained = f"{_HELP[name]} (default: {default})"
        parser.add_argument(f"--{name}", type=type(default), default=default, help=explained)
    options = vars(parser.parse_args())
    names = options.pop("names") or FEATURES
    if unknown := set(names) - set(FEATURES):
        parser.error(f"nothing named {', '.join(unknown)}: choose among {', '.join(FEATURES)}")

    print(machine(), end="\n\n")
    warm_up()
    print_header("what", "result")
    found_fault = False
    for name in names:
        for row in FEATURES[name](Sizes(**options)):
            print_row(row.what, f"**fault**: {row.result}" if row.is_fault else row.result)
            found_fault |= row.is_fault
    return int(found_fault)


if __name__ == "__main__":
    sys.exit(main())
