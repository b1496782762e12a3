"""What a user sees of --explore and --replay."""

import os
import pty
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from ..debugging.support import Debugging, place
from ..support import BIN

CASES = Path(__file__).parent / "cases.c"
ALL = "and that was all of them"


class Explore(Debugging):
    def run_case(self, name, ranks, *flags, **options):
        return self.mpiexec(*flags, "-n", ranks, self.compile_once(CASES, "-pthread"), name,
                            **options)

    def explore(self, name, ranks, *flags, **options):
        return self.run_case(name, ranks, "--explore", *flags, **options)

    def token_in(self, result):
        return re.search(r"--replay (\S+)", result.stderr).group(1)

    def test_each_order_is_run_once_and_the_first_output_shown(self):
        result = self.explore("gather_in_any_order", 4)
        self.assert_says(result, 0, f"7 runs passed, {ALL}", "differed between runs, in 6 variants")
        self.assertEqual(result.stdout, "123")
        other = self.run_case("gather_in_any_order", 4, "--replay", self.token_in(result))
        self.assertEqual((other.stdout, other.stderr), ("213", ""))

    def test_a_late_sender_fails_and_is_replayed(self):
        result = self.explore("exits", 4)
        self.assert_says(result, 7, f"rank 0: MPI_Recv at {place(CASES, 'the receive')} matched "
                                    "the message from rank 2")
        self.assertEqual(result.stdout, "first was 2\n")
        again = self.run_case("exits", 4, "--replay", self.token_in(result), "--report", "run.html")
        self.assertEqual((again.returncode, again.stdout), (7, result.stdout))
        self.assertIn("ringmpi-report", (self.folder / "run.html").read_text())

    @unittest.skipUnless(shutil.which("gdb"), "needs gdb")
    def test_replay_under_gdb(self):
        token = self.token_in(self.explore("exits", 4))
        result = self.run_case("exits", 4, "--replay", token, "--gdb", 0, input="run\nquit\n")
        self.assertIn("first was 2", result.stdout)

    def test_an_abort_with_code_0_is_a_failure(self):
        self.assert_says(self.explore("aborts", 4), 1, "failed, after these choices")

    def test_a_deadlock_that_buffering_hides(self):
        self.assert_says(self.explore("sends_first", 2), 1, "deadlock", "run 2 failed",
                         "No send or collective was buffered")

    def test_a_check_error_that_takes_a_buffered_collective(self):
        self.assert_says(self.explore("leaves_early", 3, "--check"), 1, "type signatures differ",
                         f"rank 1: MPI_Bcast at {place(CASES, 'MPI_Bcast')} did not wait")

    def test_no_choice_takes_two_runs(self):
        for name in "takes_turns", "exchanges", "polls", "polls_window", "tests_after_ssend":
            with self.subTest(name):
                result = self.explore(name, 3)
                self.assertEqual((result.returncode, result.stderr),
                                 (0, f"mpiexec: 2 runs passed, {ALL}\n"))

    def test_a_single_test_may_find_nothing(self):
        self.assert_says(self.explore("tests_after_send", 2), 1,
                         f"MPI_Test at {place(CASES, 'the only test')} reported no completion yet")

    def test_a_poll_between_messages_is_not_denied_for_ever(self):
        self.assert_says(self.explore("polls_between_messages", 3), 0, f"10 runs passed, {ALL}")

    @unittest.skipUnless("EXPLORE_PROGRAMS" in os.environ, "waits for 10 s")
    def test_an_endless_poll_counts_as_blocked(self):
        self.assert_says(self.explore("polls_for_ever", 2), 1, "deadlock",
                         f"{place(CASES, 'the endless poll')} polled in vain")

    @unittest.skipUnless("EXPLORE_PROGRAMS" in os.environ, "takes seconds")
    def test_many_waiting_messages(self):
        self.assert_says(self.explore("floods", 2, "--timeout", 120), 0, f"2 runs passed, {ALL}")

    def test_the_limit(self):
        self.assert_says(self.run_case("gather_in_any_order", 4, "--explore-limit", 3), 0,
                         "3 runs passed, but there are more")
        self.assert_says(self.run_case("gather_in_any_order", 3, env={
            "RINGMPI_EXPLORE": "on", "RINGMPI_EXPLORE_LIMIT": "3"}), 0, f"3 runs passed, {ALL}")

    def test_what_messages_carry_fits_the_smallest_ring(self):
        self.assert_says(self.explore("takes_turns", 3, env={"RINGMPI_RING_BYTES": "1"}), 0, ALL)

    def test_each_run_gets_the_input(self):
        self.assert_says(self.explore("reads_input", 3, input="input\n"), 0, "3 runs passed")

    def test_no_completeness_is_claimed_beyond_the_choices(self):
        for name, ranks, reason in (("counts_runs", 2, "not deterministic"),
                                    ("counts_runs", 3, "not deterministic"),
                                    ("uses_threads", 3, "Several threads"),
                                    ("spawns", 1, "spawned")):
            with self.subTest(name):
                self.assert_says(self.explore(name, ranks), 0, "but there may be more", reason)

    def test_progress_shows_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run([BIN / "mpiexec", "--explore", "true"], stdin=subprocess.DEVNULL,
                       stderr=theirs, check=True)
        self.assertIn(b"exploring: run 1 of 2", os.read(ours, 4096))

    def test_a_token_of_another_program_is_warned_of(self):
        for token in "1s-0.9", "1s-99.1", "1s-0.2147483647":
            self.assert_says(self.run_case("gather_in_any_order", 3, "--replay", token), 0,
                             "could not make every choice")

    def test_refusals(self):
        for flags, cause in ((["--replay", "2s"], "not '2s'"), (["--replay", "1s-3"], "a token"),
                             (["--replay", "1s-3.1-3.2"], "a token"),
                             (["--explore-limit", 0], "not '0'"),
                             (["--explore", "--shuffle", 1], "--shuffle"),
                             (["--explore", "--network", "ethernet"], "--network"),
                             (["--explore", "--gdb", 0], "--replay"),
                             (["--explore", "--scale", "1,2"], "--scale")):
            with self.subTest(flags):
                self.assert_says(self.mpiexec(*flags, "true"), 2, cause)
        self.assertNotIn("--replay", self.mpiexec("--explore", "./missing").stderr)
