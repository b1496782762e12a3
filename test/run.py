"""Runs the tests that `make test` has built, each under a time limit. See test/README.md."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import unittest
from dataclasses import dataclass, field
from pathlib import Path

TESTS = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("BUILD", TESTS.parent / "build")).resolve()
JOBS = BUILD / os.environ.get("JOB_FOLDER", "test")
TIME_LIMIT = int(os.environ.get("TIME_LIMIT", 120))


@dataclass
class Program:
    name: str
    command: list
    settings: dict = field(default_factory=dict)

    def passes(self):
        status = subprocess.call(self.command, env={**os.environ, **self.settings})
        print(f"exit status {status}")
        return status == 0


@dataclass
class Scenario:
    name: str
    test: unittest.TestCase

    def passes(self):
        return unittest.TextTestRunner().run(unittest.TestSuite([self.test])).wasSuccessful()


def name_of(source):
    return str(source.relative_to(TESTS).with_suffix(""))


def unit_cases():
    for source in sorted(TESTS.glob("unit/*/*.c")):
        yield Program(name_of(source), [BUILD / "test" / name_of(source)])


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
                yield Program(f"{name} -n {count} {assignments}".strip(), command, settings)


def scenario_cases(prefixes):
    sys.path.insert(0, str(TESTS.parent))
    for source in sorted(TESTS.glob("scenarios/**/test_*.py")):
        name = name_of(source)
        if not any(name.startswith(prefix) or prefix.startswith(name) for prefix in prefixes):
            continue
        module = "test." + name.replace("/", ".")
        for group in unittest.defaultTestLoader.loadTestsFromName(module):
            for test in group:
                yield Scenario(name + test.id().removeprefix(module), test)


def enter_child(case, output):
    """Forking spares each scenario the start of another Python."""
    passed = False
    try:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        passed = case.passes()
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(0 if passed else 1)


class Runner:
    def __init__(self):
        self.running = {}  # by pid: the case, its output and when it started
        self.failed = []
        self.cpu_seconds = 0
        signal.signal(signal.SIGALRM, self.kill_overdue)
        signal.setitimer(signal.ITIMER_REAL, 1, 1)

    def start(self, case):
        # A stray child would hold a pipe open.
        output = tempfile.TemporaryFile("w+", errors="replace")
        pid = os.fork()
        if pid == 0:
            enter_child(case, output)
        self.running[pid] = case, output, time.monotonic()

    def kill_overdue(self, *_):
        for pid, (_, _, started) in self.running.items():
            if time.monotonic() - started > TIME_LIMIT:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(pid, signal.SIGKILL)

    def finish_one(self):
        pid, status, usage = os.wait4(-1, 0)
        case, output, started = self.running.pop(pid)
        seconds, cpu_seconds = time.monotonic() - started, usage.ru_utime + usage.ru_stime
        self.cpu_seconds += cpu_seconds
        with output:
            output.seek(0)
            text = output.read()
        # The failure of a child that has disconnected does not show in the status.
        passed = status == 0 and "after it had disconnected" not in text
        print(f"{'ok  ' if passed else 'FAIL'} {seconds:5.1f} s, CPU {cpu_seconds:5.2f} s  "
              f"{case.name}")
        if not passed:
            self.failed.append(case.name)
            print(text[-8000:], end="")
            if seconds > TIME_LIMIT:
                print(f"no result after {TIME_LIMIT} s")
        sys.stdout.flush()

    def run(self, cases):
        # Many cases sleep for part of their time.
        most_at_once = len(os.sched_getaffinity(0)) + 1
        for case in cases:
            if len(self.running) == most_at_once:
                self.finish_one()
            self.start(case)
        while self.running:
            self.finish_one()
        signal.setitimer(signal.ITIMER_REAL, 0)


def main():
    os.chdir(TESTS.parent)
    runner = Runner()
    prefixes = tuple(sys.argv[1:]) or ("",)
    with tempfile.TemporaryDirectory(prefix="ringmpi-programs-") as programs:
        os.environ.update(BUILD=str(BUILD), SHARED_PROGRAMS=programs)
        cases = [case for case in (*unit_cases(), *job_cases(), *scenario_cases(prefixes))
                 if case.name.startswith(prefixes)]
        runner.run(cases)
    for name in runner.failed:
        print(f"failed: {name}")
    print(f"{len(cases) - len(runner.failed)} passed, {len(runner.failed)} failed, "
          f"in {runner.cpu_seconds:.0f} s of CPU time")
    sys.exit(0 if cases and not runner.failed else 1)


if __name__ == "__main__":
    main()
