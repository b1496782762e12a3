"""Runs the tests that `make test` has built, each under a time limit. See test/README.md."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

TESTS = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("BUILD", TESTS.parent / "build")).resolve()
JOBS = BUILD / os.environ.get("JOB_FOLDER", "test")
TIME_LIMIT = int(os.environ.get("TIME_LIMIT", 120))


@dataclass
class Case:
    name: str
    command: list
    settings: dict = field(default_factory=dict)


def name_of(source):
    return str(source.relative_to(TESTS).with_suffix(""))


def unit_cases():
    for source in sorted(TESTS.glob("unit/*/*.c")):
        yield Case(name_of(source), [BUILD / "test" / name_of(source)])


def job_cases():
    for source in sorted(TESTS.glob("jobs/*/*.c")):
        name = name_of(source)
        runs = re.findall(r"Ranks: ([\d ]*\d)(?: with ([^*\n]*))?", source.read_text())
        if not runs:
            sys.exit(f"{source} has no 'Ranks:' line")
        for counts, assignments in runs:
            settings = dict(word.split("=", 1) for word in assignments.split())
            for count in counts.split():
                command = [BUILD / "bin/mpiexec", "-n", count, JOBS / name]
                yield Case(f"{name} -n {count} {assignments}".strip(), command, settings)


def scenario_cases(prefixes):
    sys.path.insert(0, str(TESTS.parent))
    for source in sorted(TESTS.glob("scenarios/**/test_*.py")):
        name = name_of(source)
        if not any(name.startswith(prefix) or prefix.startswith(name) for prefix in prefixes):
            continue
        module = "test." + name.replace("/", ".")
        for group in unittest.defaultTestLoader.loadTestsFromName(module):
            for test in group:
                yield Case(name + test.id().removeprefix(module),
                           [sys.executable, "-m", "unittest", test.id()])


def execute(case):
    """Returns the exit status and the output, which a file takes: a stray child holds a pipe."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(case.command, cwd=TESTS.parent, start_new_session=True,
                                   env={**os.environ, "BUILD": str(BUILD), **case.settings},
                                   stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        remark = ""
        try:
            process.wait(timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            remark = f"no result after {TIME_LIMIT} s\n"
        status = process.wait()
        output.seek(0)
        return status, output.read() + remark


def run(case):
    """Returns whether the case passed."""
    started = time.monotonic()
    status, output = execute(case)
    # The failure of a child that has disconnected does not show in the status.
    passed = status == 0 and "after it had disconnected" not in output
    verdict = "ok  " if passed else "FAIL"
    details = "" if passed else f"{output[-8000:]}exit status {status}\n"
    print(f"{verdict} {time.monotonic() - started:5.1f} s  {case.name}\n{details}", end="",
          flush=True)
    return passed


def main():
    prefixes = tuple(sys.argv[1:]) or ("",)
    cases = [case for case in (*unit_cases(), *job_cases(), *scenario_cases(prefixes))
             if case.name.startswith(prefixes)]
    # Many cases sleep for part of their time.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
        results = list(pool.map(run, cases))
    for case, passed in zip(cases, results):
        if not passed:
            print(f"failed: {case.name}")
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
