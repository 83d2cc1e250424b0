"""Grades the same copies with the same checks, with grader and with each peer, side by side."""

import argparse
import sys
from collections import defaultdict
from statistics import median

from agreement import Agreement
from copies import LESSON, lesson_copies, warm_up_copy
from grading import grade, warm_up
from measure import CORES, Timing, machine, print_header, print_row, seconds
from peers import PEERS

# Each warm run follows a cold one, which has drawn the inputs.
OURS = {
    f"grader, {sandbox}, {'warm' if warm else 'cold'}": (sandbox, warm)
    for sandbox in ("native", "wasm")
    for warm in (False, True)
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=30)
    parser.add_argument("--peers", default=",".join(PEERS), help="default: %(default)s")
    parser.add_argument("--sample", type=int, help="time the peers on this many copies, and scale")
    parser.add_argument("--repeat", type=int, default=1, help="rounds; the median is shown")
    parser.add_argument("--per-core", type=int, help="how many copies a peer grades on each core")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if unknown := set(args.peers.split(",")) - set(PEERS):
        parser.error(f"no peer named {', '.join(unknown)}: choose among {', '.join(PEERS)}")
    return args


def print_times(timings: dict[str, list[Timing]], copies: int, sample: int) -> None:
    fastest = min(median(t.wall for t in timings[name]) for name in timings if name not in OURS)
    print_header("", "wall time", "per copy", "faster than the best peer", "timed on", "CPU use")
    for title, rounds in timings.items():
        graded = copies if title in OURS else sample
        walls = [timing.wall * copies / graded for timing in rounds]
        busy = median(timing.cpu / timing.wall / CORES for timing in rounds)
        print_row(
            title,
            seconds(walls),
            f"{1000 * median(walls) / copies:.0f} ms",
            f"{fastest * copies / sample / median(walls):.2f}x",
            "all" if graded == copies else f"the first {graded}, scaled",
            f"{busy:.0%}",
        )


def main() -> int:
    args = parse_arguments()
    peers = [PEERS[name] for name in args.peers.split(",")]
    copies = lesson_copies(args.copies, seed=args.seed)
    sample = copies[: args.sample]
    wrong = sum(copy.is_wrong for copy in copies)
    print(f"{len(copies)} copies of {LESSON}, {wrong} wrong, seed {args.seed}. {machine()}\n")

    warm_up()
    warm_up("--sandbox", "wasm")
    for peer in peers:
        print(f"Installing and warming up {peer.title}", file=sys.stderr)
        peer.install()
        peer.grade([warm_up_copy()])

    timings: dict[str, list[Timing]] = defaultdict(list)
    agreements = {peer.title: Agreement() for peer in peers}
    for number in range(1, args.repeat + 1):  # In turns, so that a slow spell falls on everyone.
        print(f"Round {number} of {args.repeat}", file=sys.stderr)
        for title, (sandbox, warm) in OURS.items():
            timing, results = grade(copies, "--sandbox", sandbox, warm=warm)
            timings[title].append(timing)
        for peer in peers:
            timing, passed = peer.grade(sample, args.per_core)
            timings[peer.title].append(timing)
            agreements[peer.title].add(results, passed)

    print_times(timings, len(copies), len(sample))
    print("\nMarks, question by question:\n")
    for title, agreement in agreements.items():
        print(f"- {title}: {agreement}")
    return int(any(agreement.disagreements for agreement in agreements.values()))


if __name__ == "__main__":
    sys.exit(main())
