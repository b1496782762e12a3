"""Runs the applications and checks their results, or times them beside their native MPIs."""

import argparse
import sys
from dataclasses import replace

from ...scenarios.support import BUILD
from .catalog import PROGRAMS
from .program import INPUTS
from .running import TIME_LIMIT, run


def run_and_compare(program, case, ranks, native):
    outcome = run(program, case, ranks, native)
    if outcome.verdict == "ok" and case.figures:
        reference = run(program, case, ranks, native=True)
        if reference.verdict != "ok":
            outcome.verdict = "FAIL"
            outcome.details = f"The run on the native MPI failed:\n{reference.details}"
        elif not case.agree(outcome.figures, reference.figures):
            outcome.verdict = "FAIL"
            outcome.details = f"got    {outcome.figures[:50]}\nnative {reference.figures[:50]}"
    return outcome


def full_name(program, case):
    return f"{program}/{case.name}".rstrip("/")


def under_the_checker(program, case, ranks):
    """It fails on any error that is not a known breach. Its findings are kept."""
    findings = BUILD / "findings" / f"{full_name(program, case)}-{ranks}.json"
    findings.parent.mkdir(parents=True, exist_ok=True)
    settings = {"RINGMPI_CHECK": "on", "RINGMPI_KEEP_GOING": "on", "RINGMPI_FINDINGS": findings,
                "RINGMPI_SUPPRESS": INPUTS / "breaches.supp"}
    return replace(case, environment={**case.environment, **settings}, figures=None)


def check_all(chosen, native, checked):
    verdicts = []
    for program, cases in chosen:
        for case in cases:
            for ranks in case.ranks:
                variant = under_the_checker(program, case, ranks) if checked else case
                outcome = run_and_compare(program, variant, ranks, native)
                print(f"{outcome.verdict:4} {outcome.seconds:5.1f} s  {full_name(program, case)}"
                      f" -n {ranks}", flush=True)
                if outcome.verdict != "ok":
                    print(outcome.details, flush=True)
                verdicts.append(outcome.verdict == "ok")
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return verdicts and all(verdicts)


def time_program(program, cases, native):
    """Its cases share one time limit, and each runs on the most ranks that it takes."""
    total, failures = 0, 0
    for finished, case in enumerate(cases):
        outcome = run(program, case, max(case.ranks), native, max(TIME_LIMIT - total, 0.01))
        if outcome.verdict == "SLOW":
            return f"over {TIME_LIMIT} s ({finished} of {len(cases)} finished)"
        total += outcome.seconds
        failures += outcome.verdict != "ok"
    return f"{total:.1f} s" + (f" ({failures} failed)" if failures else "")


def print_times(chosen):
    print("| Program | Cases | Its native MPI | RingMPI |\n|---|--:|--:|--:|")
    for program, cases in chosen:
        times = " | ".join(time_program(program, cases, native) for native in (True, False))
        print(f"| {program} | {len(cases)} | {times} |", flush=True)


def choose(names, quick):
    """Yields each wanted program with its wanted cases, and downloads only those programs."""
    for program in PROGRAMS:
        wanted = any(str(program).startswith(name) or name.startswith(f"{program}/")
                     for name in names)
        if wanted and (program.quick or not quick):
            program.packages.download()
            yield program, [case for case in program.cases(program) if case.quick or not quick
                            if full_name(program, case).startswith(names)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the few that CI runs")
    parser.add_argument("--native", action="store_true", help="on the MPI that each was built with")
    parser.add_argument("--checked", action="store_true", help="with --check --keep-going")
    parser.add_argument("--times", action="store_true", help="print a table of wall times")
    parser.add_argument("names", nargs="*", default=[""],
                        help="only the cases whose PROGRAM/BUILD/CASE starts like this")
    options = parser.parse_args()
    chosen = list(choose(tuple(options.names), options.quick))
    if options.times:
        print_times(chosen)
    elif not check_all(chosen, options.native, options.checked):
        sys.exit(1)


main()
