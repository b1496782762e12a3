"""How jobs end: the exit status, the message, and that nothing is left."""

import os
import pty
import signal
import subprocess

from .support import MPIEXEC, Launch, children_of, is_running


class Failures(Launch):
    def test_the_first_failure_gives_the_status_and_no_output_is_lost(self):
        for how, value, status, phrase in [
                ("exit", 7, 7, "exited with code 7"), ("abort", 42, 42, "with code 42"),
                ("abort", 256, 1, "with code 256"), ("abort", 0, 0, "with code 0"),
                ("abort", -1, 255, "with code -1"), ("signal", 9, 137, "SIGKILL"),
                ("exit", 0, 1, "without calling MPI_Finalize")]:
            result = self.mpiexec("-n", 3, self.actor, "fail", how, value)
            self.assert_one_line(result, status, "rank 2", phrase)
            expected = ["last words"] * (how != "signal") + [f"line of {n}" for n in range(3)]
            self.assertEqual(sorted(result.stdout.splitlines()), expected)

    def test_failures_behind_a_script_that_goes_on(self):
        for ending, status, phrase in [("abort 5", 5, "code 5"), ("exit 9", 1, "MPI_Finalize")]:
            result = self.mpiexec("-n", 2, "sh", "-c", f"{self.actor} fail {ending}; sleep 100")
            self.assert_one_line(result, status, "rank 1", phrase)

    def test_a_failure_after_finalize_lets_the_others_finish(self):
        result = self.mpiexec("-n", 2, self.actor, "fail-after-finalize")
        self.assert_one_line(result, 3, "rank 1")
        self.assertEqual(result.stdout, "finished\n")

    def test_skipping_finalize_is_a_warning_when_nobody_waits(self):
        self.assert_one_line(self.mpiexec(self.actor, "skip-finalize"), 0, "warning",
                             "MPI_Finalize")

    def test_a_rank_that_never_joins_fails_the_job(self):
        result = self.mpiexec(self.actor, ":", "true")
        self.assertEqual(result.returncode, 1)
        self.assertIn("rank 1", result.stderr)

    def test_time_limits(self):
        self.assertEqual(self.mpiexec("--timeout", 0.1, "sleep", 100).returncode, 124)
        limit = {"MPIEXEC_TIMEOUT": "0.1"}
        self.assertEqual(self.mpiexec("sleep", 100, env=limit).returncode, 124)
        self.assertEqual(self.lines("--timeout=0", "sleep", 0.3, env=limit), [])
        self.assert_one_line(self.mpiexec("true", env={"MPIEXEC_TIMEOUT": "soon"}), 2, "'soon'")


class Survivors(Launch):
    def behind_scripts(self):
        return "sh", "-c", f"trap '' INT TERM HUP; setsid sh -c '{self.actor} hang; :'; :"

    def test_signals_to_mpiexec(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            for words in ((self.actor, "hang"), self.behind_scripts()):
                job, pids = self.start_hanging(*words)
                job.send_signal(number)
                self.assertEqual(job.wait(), -9 if number == signal.SIGKILL else 128 + number)
                if number != signal.SIGKILL:
                    self.assertFalse(any(map(is_running, pids)))
                self.assert_all_end(pids)
        self.assertEqual(os.listdir(self.folder), ["actor"])

    def test_either_or_both_halves_of_mpiexec_may_be_killed(self):
        for both in (False, True):
            job, pids = self.start_hanging(*self.behind_scripts())
            launcher, = children_of(job.pid)
            if both:
                job.send_signal(signal.SIGSTOP)
            os.kill(launcher, signal.SIGKILL)
            self.assert_all_end(pids)
            job.send_signal(signal.SIGCONT)
            self.assertEqual(job.wait(), 137)

    def test_control_c_reaches_each_rank_once(self):
        master, slave = pty.openpty()
        self.addCleanup(os.close, master)
        script = "trap 'echo caught' INT; echo $$; while :; do sleep 0.1; done"
        terminal = os.ttyname(slave)
        job, pids = self.start_hanging(
            "sh", "-c", script, stdin=slave, start_new_session=True,
            preexec_fn=lambda: (os.open(terminal, os.O_RDWR),
                                signal.signal(signal.SIGINT, signal.SIG_DFL)))
        os.close(slave)
        os.write(master, b"\x03")
        self.assertEqual(job.stdout.read(), "caught\n" * 3)
        self.assertEqual(job.wait(), 130)
        self.assertFalse(any(map(is_running, pids)))

    def test_user_signals_are_passed_on(self):
        script = "trap 'echo caught; exit' USR1; echo $$; while :; do sleep 0.05; done"
        job, _ = self.start_hanging("sh", "-c", script)
        job.send_signal(signal.SIGUSR1)
        self.assertEqual((job.stdout.read(), job.wait()), ("caught\n" * 3, 0))

    def test_a_blocked_output_does_not_keep_a_job_alive(self):
        for number in (signal.SIGKILL, signal.SIGTERM):
            job = self.start(MPIEXEC, "sh", "-c", "echo $$; exec yes", stderr=subprocess.DEVNULL)
            rank = int(job.stdout.readline())
            job.send_signal(number)
            self.assertNotEqual(job.wait(), 0)
            self.assert_all_end([rank])

    def test_what_a_rank_leaves_behind_is_ended(self):
        pids = self.lines("-n", 2, "sh", "-c", "sleep 100 & echo $!")
        self.assertEqual([is_running(pid) for pid in pids], [False, False])
