"""What the tests of mpiexec share."""

import os
import subprocess
import time
from functools import cached_property
from pathlib import Path

from ..support import BIN, Scenario

HERE = Path(__file__).resolve().parent
MPIEXEC = BIN / "mpiexec"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def children_of(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


class Launch(Scenario):
    @cached_property
    def actor(self):
        return self.compile_once(HERE / "actor.c")

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        path.chmod(mode)
        return path

    def lines(self, *words, **options):
        """The sorted output of a job that must succeed in silence."""
        result = self.mpiexec(*words, **options)
        self.assertEqual((result.returncode, result.stderr), (0, ""), words)
        return sorted(result.stdout.splitlines())

    def assert_one_line(self, result, status, *phrases):
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def start(self, *words, env=None, **options):
        """Starts a command in the background, with pipes for all three streams."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen([str(word) for word in words], cwd=self.folder, text=True,
                                   env={**os.environ, **(env or {})}, **{**pipes, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_hanging(self, *words, ranks=3, **options):
        """Starts a job whose ranks print their pids and wait. Returns it and the pids."""
        job = self.start(MPIEXEC, "-n", ranks, *words, **options)
        return job, [int(job.stdout.readline()) for _ in range(ranks)]

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def assert_all_end(self, pids):
        self.wait_until(lambda: not any(is_running(pid) for pid in pids))
