"""Runs one case, on RingMPI or on the MPI that its program was built with."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from ...scenarios.support import BIN
from .program import Job

TIME_LIMIT = int(os.environ.get("TIME_LIMIT", 120))
TIMED_OUT = 124
SETTINGS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1",
            "GFORTRAN_UNBUFFERED_PRECONNECTED": "y"}


@dataclass
class Outcome:
    verdict: str
    seconds: float
    details: str
    figures: list = None
    speeds: list = None


def run(program, case, ranks, native, seconds_allowed=TIME_LIMIT):
    launcher = program.build.launcher_for(program.packages, ranks) if native else [BIN / "mpiexec"]
    command = ["timeout", "-k", 5, seconds_allowed, *launcher, "-n", ranks, *case.command]
    with tempfile.TemporaryDirectory(prefix="ringmpi-application-") as name:
        folder = Path(name)
        env = {**os.environ, **SETTINGS, "XDG_CACHE_HOME": folder,
               **program.packages.environment(), **case.environment}
        case.prepare(folder, ranks, env)
        started = time.monotonic()
        result = subprocess.run([str(word) for word in command], cwd=folder, env=env, text=True,
                                errors="replace", input=case.stdin, capture_output=True)
        seconds = time.monotonic() - started

        details = f"{result.stdout[-3000:]}{result.stderr[-3000:]}exit status {result.returncode}"
        job = Job(folder, ranks, program.build.library if native else "RingMPI",
                  result.stdout + result.stderr)
        if result.returncode == TIMED_OUT:
            return Outcome("SLOW", seconds, details)
        if (result.returncode != 0) != case.ends_by_aborting or not case.check(job):
            return Outcome("FAIL", seconds, details)
        return Outcome("ok", seconds, details, case.figures and case.figures(job),
                       case.speeds and case.speeds(job))
