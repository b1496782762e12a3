"""Times whole programs on RingMPI and, with the very same binaries, on their native MPIs."""

import argparse
import sys
from statistics import median

from .builds import CORES
from .catalog import TIMED_PROGRAMS
from .program import Speed
from .running import run

RANKS_PER_CORE = (1, 4)


class Failure(Exception):
    pass


def run_pair(program, case, ranks, native_first):
    """Returns a pair of the native MPI's speed and ours for each of the case's clocks."""
    outcomes = {}
    for native in (native_first, not native_first):
        outcome = outcomes[native] = run(program, case, ranks, native)
        if outcome.verdict != "ok":
            where = "its native MPI" if native else "RingMPI"
            raise Failure(f"{outcome.verdict} on {where}\n{outcome.details}")
        outcome.speeds.append(Speed("whole job", outcome.seconds, "s"))
    theirs, ours = outcomes[True], outcomes[False]
    if case.figures and not case.agree(ours.figures, theirs.figures):
        raise Failure(f"got    {ours.figures}\nnative {theirs.figures}")
    return list(zip(theirs.speeds, ours.speeds))


def lead(theirs, ours):
    return ours.value / theirs.value if ours.unit.endswith("/s") else theirs.value / ours.value


def print_row(program, ranks, pairs):
    leads = [lead(*pair) for pair in pairs]
    values = [f"{median(speed.value for speed in speeds):.3g}" for speeds in zip(*pairs)]
    first = pairs[0][0]
    print(f"| {program} | {ranks} | {first.name}, {first.unit} | {' | '.join(values)} | "
          f"{median(leads):.2f} | {min(leads):.2f} to {max(leads):.2f} |", flush=True)


def compare(program, ranks, rounds):
    (case,) = program.cases(program)
    try:
        results = [run_pair(program, case, ranks, number % 2 == 0) for number in range(rounds)]
    except Failure as failure:
        print(f"{program} -n {ranks}: {failure}", file=sys.stderr, flush=True)
        return False
    for pairs in zip(*results):
        print_row(program, ranks, pairs)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="runs on each MPI; default: 5")
    parser.add_argument("--ranks", type=int, action="append",
                        help="may be repeated; default: one for each core, and then four")
    parser.add_argument("names", nargs="*", default=[""],
                        help="only those whose PROGRAM/BUILD starts like this")
    options = parser.parse_args()
    counts = options.ranks or [max(CORES * share, 2) for share in RANKS_PER_CORE]
    chosen = [each for each in TIMED_PROGRAMS if str(each).startswith(tuple(options.names))]
    if not chosen:
        parser.error(f"the programs are {', '.join(map(str, TIMED_PROGRAMS))}")
    if options.rounds < 1 or min(counts) < 2:
        parser.error("it takes at least one round and two ranks")
    for program in chosen:
        program.packages.download()
    print(f"{CORES} cores. A lead above 1 means that RingMPI is faster.\n\n"
          "| Program | Ranks | Figure | Its native MPI | RingMPI | Lead | In single rounds |\n"
          "|---|--:|---|--:|--:|--:|--:|", flush=True)
    verdicts = [compare(program, ranks, options.rounds) for program in chosen for ranks in counts]
    sys.exit(not all(verdicts))


main()
