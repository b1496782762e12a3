"""Usage: measure.py BUILD [CASE...]

Fails unless ten times the entries cost at most 15 times the CPU time, in every case, with and
without --check. The median of several runs counts, and a case that fails gets more runs."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

SMALL, LARGE = 10_000, 100_000
MOST_RATIO = 15
LEAST_RUNS, MOST_RUNS = 3, 9
TIME_LIMIT = os.environ.get("TIME_LIMIT", "120")


def cpu_seconds(build, case, flags, count):
    """Of the busiest rank. A rank that waits sleeps at once, so that waiting takes no CPU time."""
    ranks = 2 if case.startswith("pair_") else 1
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(
            [build / "bin/mpiexec", "--timeout", TIME_LIMIT, *flags, "-n", str(ranks),
             build / "test/growth", case, str(count)],
            env={**os.environ, "RINGMPI_SPIN_MICROSECONDS": "0"}, cwd=folder, text=True,
            capture_output=True)
    if result.returncode != 0:
        raise RuntimeError(result.stderr.strip())
    return max(map(float, result.stdout.split()))


def measure(build, case, flags):
    runs = []
    for run in range(1, MOST_RUNS + 1):
        runs.append([cpu_seconds(build, case, flags, count) for count in (SMALL, LARGE)])
        small, large = map(median, zip(*runs))
        is_hopeless = large > 3 * MOST_RATIO * small
        if is_hopeless or (run >= LEAST_RUNS and large <= MOST_RATIO * small):
            break
    return small, large


def report(build, case, flags):
    name = " ".join([case, *flags])
    try:
        small, large = measure(build, case, flags)
    except RuntimeError as error:
        print(f"FAIL {name}\n{error}", flush=True)
        return False
    passed = large <= MOST_RATIO * small
    print(f"{'ok  ' if passed else 'FAIL'} {name:34} {small * 1e3:8.1f} ms {large * 1e3:9.1f} ms "
          f"{large / small:6.1f} times", flush=True)
    return passed


def main():
    build = Path(sys.argv[1]).resolve()
    cases = sys.argv[2:] or subprocess.check_output([build / "test/growth"], text=True).split()
    verdicts = [report(build, case, flags) for case in cases for flags in ([], ["--check"])]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
