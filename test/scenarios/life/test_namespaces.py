"""Ranks and launchers in PID namespaces of their own, where the same number names others."""

import os
import signal
import subprocess
import unittest

from ..debugging.support import HERE as DEBUGGING
from ..launch.support import MPIEXEC, children_of
from ..support import BIN
from .support import Life

UNSHARE = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child"]
CONTAINER = [*UNSHARE, "--mount-proc"]


@unittest.skipIf(subprocess.run([*CONTAINER, "true"], capture_output=True).returncode,
                 "this system forbids namespaces")
class Namespaces(Life):
    def setUp(self):
        super().setUp()
        self.waits = self.compile_once(DEBUGGING / "waits.c", "-pthread")

    def contained(self, *words):
        """Runs all in one more namespace, so that a stray signal can reach only our processes."""
        return self.command(*CONTAINER, *words)

    def test_verdicts(self):
        quiet = self.contained(MPIEXEC, "-n", 2, *CONTAINER, self.waits, "threads_one_outside")
        self.assertEqual((quiet.returncode, quiet.stderr), (0, ""))
        for words in ([MPIEXEC, "-n", 2, *CONTAINER], [*UNSHARE, MPIEXEC, "-n", 2]):
            stuck = self.contained(*words, self.waits, "threads_all_waiting")
            self.assertEqual(stuck.returncode, 1)
            self.assertRegex(stuck.stderr, "(?s)deadlock.*in another thread")

    def test_spawning(self):
        closing = ["python3", "-Sc", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
        result = self.contained(MPIEXEC, "-n", 2, *CONTAINER, *closing,
                                self.actor, "spawn", 1, self.actor, "hello")
        self.assertEqual((sorted(result.stdout.splitlines()), result.stderr),
                         (["0 of 2", "1 of 2"], ""))

    def test_the_time_limit_signals_the_rank_and_not_its_namesake(self):
        # The bystander and each rank are number 2 in their namespaces.
        script = f"""sleep 100 & "$@" sh -c '{self.waits} pausing; :'; kill $!; wait $!"""
        for seconds in 0.5, 3, 30:
            result = self.contained("sh", "-c", script, "-", MPIEXEC, "-n", 2,
                                    "--timeout", seconds, *CONTAINER)
            self.assertEqual(result.returncode, 128 + 15, result.stderr)
            if result.stderr.count("pausing at") == 2:
                break
        self.assertEqual(result.stderr.count("pausing at"), 2, result.stderr)

    def test_the_first_process_of_a_namespace_ends_with_the_launcher(self):
        job, _ = self.start_hanging(*UNSHARE[:-1], self.actor, "hang", ranks=1)
        launcher, = children_of(job.pid)
        ranks = children_of(*children_of(launcher))
        job.send_signal(signal.SIGSTOP)
        self.addCleanup(job.wait)
        self.addCleanup(job.send_signal, signal.SIGCONT)
        os.kill(launcher, signal.SIGKILL)
        self.assert_all_end(ranks)

    def test_listings_give_the_numbers_that_hold_for_their_user(self):
        ring = {"MPD_CON_EXT": self.folder.name, "MPD_TMPDIR": str(self.folder)}
        job = self.start(*CONTAINER, MPIEXEC, *CONTAINER, self.actor, "hang", env=ring)
        self.assertEqual(job.stdout.readline(), "1\n")
        mpiexec, = children_of(job.pid)
        launcher, = children_of(mpiexec)
        wrapper, = children_of(launcher)
        rank, = children_of(wrapper)
        self.assertRegex(self.output_of(BIN / "mpips", mpiexec), rf"(?m)^ +0 +{rank} ")
        self.assertRegex(self.output_of(BIN / "mpdlistjobs", env=ring),
                         rf"(?s)jobid += {mpiexec}@.*pid += {rank}\n")
        self.output_of(BIN / "mpdkilljob", mpiexec, env=ring)
        self.assertEqual(job.wait(), 128 + 15)
