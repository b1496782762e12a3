"""Runs the applications on 2 and 4 ranks and checks their results, or times them on 4."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

from ...scenarios.support import BIN
from ..support import downloaded, mpich_launcher, search_path
from .catalog import applications

TIME_LIMIT = int(os.environ.get("TIME_LIMIT", 120))
TIMED_OUT = 124


def ringmpi_command(application, folder):
    return [BIN / "mpiexec", *application.launcher_flags]


def mpich_command(application, folder):
    """Debian names MPICH's libraries differently, and IMB's own path leads to Intel's."""
    lib = downloaded("MPICH_PREFIX") / "lib"
    if application.name.startswith("IMB"):
        return [*mpich_launcher(), "-genv", "LD_PRELOAD", lib / "libmpi.so.12"]
    if not application.libraries:
        return mpich_launcher()
    (folder / "libmpich.so.12").symlink_to(lib / "libmpi.so.12")
    (folder / "libmpichfort.so.12").symlink_to(lib / "libmpifort.so.12")
    path = search_path(*application.libraries, folder, lib)
    return [*mpich_launcher(), "-genv", "LD_LIBRARY_PATH", path]


LAUNCHERS = {"RingMPI": ringmpi_command, "MPICH": mpich_command}


def run(application, ranks, mpi, seconds_allowed=TIME_LIMIT):
    """Returns the seconds taken, the verdict and the output."""
    with tempfile.TemporaryDirectory(prefix="ringmpi-application-") as name:
        folder = Path(name)
        application.prepare(folder, ranks)
        command = ["timeout", "-k", 5, seconds_allowed, *LAUNCHERS[mpi](application, folder),
                   "-n", ranks, *application.command]
        env = {**os.environ, "LD_LIBRARY_PATH": search_path(*application.libraries),
               "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1",
               "GFORTRAN_UNBUFFERED_PRECONNECTED": "y"}
        started = time.monotonic()
        result = subprocess.run([str(word) for word in command], cwd=folder, env=env, text=True,
                                errors="replace", stdin=subprocess.DEVNULL, capture_output=True)
        seconds = time.monotonic() - started

    output = f"{result.stdout[-3000:]}{result.stderr[-3000:]}exit status {result.returncode}"
    if result.returncode == TIMED_OUT:
        return seconds, "SLOW", output
    passed = ((result.returncode != 0) == application.ends_by_aborting
              and application.check(result.stdout, ranks, mpi))
    return seconds, "ok" if passed else "FAIL", output


def check_all(chosen):
    verdicts = []
    for application in chosen:
        for ranks in application.ranks:
            seconds, verdict, output = run(application, ranks, "RingMPI")
            print(f"{verdict:4} {seconds:5.1f} s  {application.name} -n {ranks}", flush=True)
            if verdict != "ok":
                print(output)
            verdicts.append(verdict == "ok")
    print(f"{verdicts.count(True)} passed, {verdicts.count(False)} failed")
    return verdicts and all(verdicts)


def time_suite(members, mpi):
    """The whole suite shares one time limit."""
    total, failures = 0, 0
    for finished, application in enumerate(members):
        seconds, verdict, _ = run(application, 4, mpi, max(TIME_LIMIT - total, 0.01))
        if verdict == "SLOW":
            return f"over {TIME_LIMIT} s ({finished} of {len(members)} finished)"
        total += seconds
        failures += verdict != "ok"
    return f"{total:.1f} s" + (f" ({failures} failed)" if failures else "")


def compare(chosen):
    print("| On 4 ranks | Programs | RingMPI | MPICH |\n|---|---|---|---|")
    for suite, group in groupby(chosen, lambda application: application.suite):
        members = list(group)
        times = " | ".join(time_suite(members, mpi) for mpi in LAUNCHERS)
        print(f"| {suite} | {len(members)} | {times} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only a few of each kind")
    parser.add_argument("--beside-mpich", action="store_true", help="print a table of wall times")
    parser.add_argument("names", nargs="*", help="only these suites or programs")
    options = parser.parse_args()
    chosen = [each for each in applications() if each.quick or not options.quick
              if not options.names or {each.suite, each.name} & set(options.names)]
    if options.beside_mpich:
        compare(chosen)
    elif not check_all(chosen):
        sys.exit(1)


main()
