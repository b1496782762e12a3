"""Jobs in the background, whose processes a test can find and signal."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from test.scenarios.support import BIN, ROOT, Scenario

# `make soak` sets this. At 0 every test is short.
SOAK_SECONDS = float(os.environ.get("SOAK_SECONDS", 0))
PATIENCE_SECONDS = 60


def signal_if_alive(pid, number):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


class Job:
    """Runs in a session of its own, which keeps its orphans recognisable."""

    def __init__(self, folder, words, env, **options):
        self.words = [str(word) for word in words]
        self.started = time.monotonic()
        self.launcher = subprocess.Popen(
            [BIN / "mpiexec", *self.words], cwd=folder, start_new_session=True, text=True,
            env={**os.environ, "TMPDIR": str(folder), **env}, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)

    def processes(self, program=None):
        """The ids of the living ones, or of those that run `program`."""
        found = []
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, ValueError):
                head, tail = Path("/proc", pid, "stat").read_text().rsplit(")", 1)
                state, _, _, session = tail.split()[:4]
                named = program is None or head.split("(", 1)[1] == program.name[:15]
                if int(session) == self.launcher.pid and state not in "ZX" and named:
                    found.append(int(pid))
        return found

    def finish(self):
        """Returns the output, once every process has closed it."""
        return self.launcher.communicate(timeout=PATIENCE_SECONDS + SOAK_SECONDS)[0]

    def clean_up(self):
        if self.launcher.returncode is None:
            os.killpg(self.launcher.pid, signal.SIGKILL)
            self.launcher.communicate()


class StressScenario(Scenario):
    def build(self, source, *flags):
        return self.compile_once(ROOT / "test" / source, f"-I{ROOT}", *flags)

    def start(self, *words, env=None, **options):
        job = Job(self.folder, words, env or {}, **options)
        self.addCleanup(job.clean_up)
        return job

    def assert_succeeds(self, job):
        output = job.finish()
        self.assertEqual(job.launcher.returncode, 0, f"mpiexec {' '.join(job.words)}\n{output}")
