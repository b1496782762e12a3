"""A forked child is no rank, and one that went its own way outlives a good job."""

import os
import signal
import sys

from ..launch.support import is_running
from ..support import BUILD
from .support import HERE, Life


class Forks(Life):
    def test_exit_handlers_of_a_child_leave_the_rank_alone(self):
        program = self.program("forks.c")
        for flags in [], ["--check"]:
            self.assertEqual(self.lines("-n", 2, *flags, program, "exit_handlers"),
                             ["finalizing"] * 2)
        self.assertEqual(self.lines(program, "publishes_again"), [])

    def test_a_child_cannot_communicate_or_fail_the_job(self):
        result = self.mpiexec("-n", 2, self.program("forks.c"), "calls")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, r"^ringmpi: rank 0: MPI_Send at acts.h:\d+: .*forked child")

    def test_abort_in_a_child_ends_the_job(self):
        program = self.program("forks.c")
        for words in (program, "aborts"), ("sh", "-c", f"{program} aborts; sleep 100"):
            result = self.mpiexec("-n", 2, *words)
            self.assertEqual((result.returncode, result.stdout), (7, ""))
            self.assertIn("aborted the job with code 7", result.stderr)
        alone = self.command(program, "aborts")
        self.assertEqual((alone.returncode, alone.stdout), (-signal.SIGKILL, ""))
        self.assertIn("aborting with code 7", alone.stderr)

    def test_multiprocessing(self):
        library = {"LIBRARY": str(BUILD / "lib/libmpi_abi.so.1")}
        self.assertEqual(self.lines("-n", 2, sys.executable, "-BS", HERE / "pools.py", env=library),
                         ["done"] * 2)


class Daemons(Life):
    def daemon_left_by(self, ending):
        script = "setsid sh -c 'echo $$ >pid; exec sleep 100' & until [ -s pid ]; do :; done"
        self.mpiexec("sh", "-c", f"{script}; {ending}")
        return int((self.folder / "pid").read_text())

    def test_one_outlives_a_job_that_ended_well(self):
        daemon = self.daemon_left_by("exit 0")
        self.assertTrue(is_running(daemon))
        os.kill(daemon, signal.SIGKILL)

    def test_none_outlives_a_job_that_failed(self):
        self.assertFalse(is_running(self.daemon_left_by("exit 3")))
