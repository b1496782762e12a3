"""Deadlock reports, the time limit and stacks."""

import os
import shutil
import signal
import time
import unittest
from pathlib import Path

from ..support import BIN
from .support import HERE, WRONG, Debugging, place

WAITS = HERE / "waits.c"
LONGER_THAN_DETECTION = 0.5
STUCK = {
    "long_sends": ["MPI_Send(count=1048576, datatype=MPI_CHAR, dest=1", "Only short messages"],
    "wrong_communicator": ["arrived but unmatched: a message of 4 bytes from rank 1 with tag 3 "
                           "on halo?", "source=MPI_ANY_SOURCE", "but for its communicator"],
    "requests": ["MPI_Waitall(count=1)", "a receive from rank 1 with tag 9 on MPI_COMM_WORLD"],
    "probe": ["MPI_Probe(source=1, tag=MPI_ANY_TAG, comm=MPI_COMM_WORLD)"],
    "collective_against_receive": ["op=MPI_SUM", "waits for rank 0 to make the same call"],
    "lone_nonblocking_collective": ["a collective operation on MPI_COMM_WORLD"],
    "crossed_locks": ["MPI_LOCK_EXCLUSIVE", "release", "Take locks in the same order"],
    "epochs_on_different_windows": ["call MPI_Win_complete", "rank 0 to call MPI_Win_post"],
    "receive_from_finalizing": ["Rank 1 went to MPI_Finalize without sending"],
    "threads_all_waiting": ["tag=1", "tag=2", "in another thread"],
    "threads_without_the_first": ["cycle of waits", "tag=1"],
    "beside_an_idle_thread": ["cycle of waits"],
}


class Stuck(Debugging):
    def test_cycle(self):
        result = self.mpiexec("-n", 3, self.program("waits.c"), "ring_of_receives")
        self.assert_says(result, 1, "deadlock", "rank 0 -> rank 1 -> rank 2 -> rank 0",
                         "rank 2: MPI_Recv(count=1, datatype=MPI_INT, source=0, tag=5, "
                         f"comm=MPI_COMM_WORLD) at {place(HERE / 'acts.h', 'MPI_Recv')}")

    def test_each_way_of_waiting(self):
        program = self.program("waits.c")
        for act, phrases in STUCK.items():
            with self.subTest(act):
                self.assert_says(self.mpiexec("-n", 2, program, act), 1, "deadlock", *phrases)

    def test_report_on_many_ranks_stays_short(self):
        result = self.mpiexec("-n", 40, self.program("waits.c"), "collective_against_receive")
        self.assert_says(result, 1, "deadlock", "ranks 1-39: MPI_Allreduce")
        self.assertLess(len(result.stderr.splitlines()), 25)

    def test_rank_that_has_ended(self):
        result = self.mpiexec(self.program("waits.c"), "probe", ":", "true")
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "rank 1.* without calling MPI_Init")

    def test_program_named_like_a_helper_thread(self):
        program = self.program("waits.c")
        for name in "ringmpi-demo", "iou-demo":
            shutil.copy(program, self.folder / name)
            self.assert_says(self.mpiexec("-n", 2, f"./{name}", "probe"), 1, "deadlock")

    def test_program_without_mpiexec(self):
        self.assert_says(self.command(self.program("waits.c"), "probe"), 1, "deadlock")

    def test_function_and_offset_without_debug_information(self):
        self.output_of(BIN / "mpicc", WRONG / "receive_first.c", "-o", "bare")
        self.assert_says(self.mpiexec("-n", 2, "./bare"), 1, "at main+0x")

    def test_cxx_function_without_debug_information(self):
        self.output_of(BIN / "mpicxx", HERE / "unanswered.cpp", "-o", "bare")
        self.assert_says(self.mpiexec("-n", 2, "./bare"), 1,
                         "at mesh::(anonymous namespace)::Halo<int>::fetch+0x")


class NotStuck(Debugging):
    def test_rank_or_thread_outside_mpi(self):
        program = self.program("waits.c")
        for act in "sleeping", "computing", "threads_one_outside", "threads_relay":
            with self.subTest(act):
                self.assert_ends_quietly(self.start("-n", 2, program, act))

    def test_thread_that_has_yet_to_start_a_session(self):
        self.assert_ends_quietly(self.start("-n", 2, self.program("late_session.c")))

    def test_reading_input(self):
        job = self.start("-n", 3, self.program("waits.c"), "reading")
        job.stdout.readline()
        time.sleep(LONGER_THAN_DETECTION)
        self.assert_ends_quietly(job)

    def test_stopped_rank(self):
        job = self.start("-n", 2, self.program("waits.c"), "stopping")
        pid = int(job.stdout.readline())
        while ") T " not in Path(f"/proc/{pid}/stat").read_text():
            time.sleep(0.01)
        time.sleep(LONGER_THAN_DETECTION)
        os.kill(pid, signal.SIGCONT)
        self.assert_ends_quietly(job)

    def test_detection_can_be_turned_off(self):
        result = self.mpiexec("-n", 2, "--timeout", LONGER_THAN_DETECTION, self.program("waits.c"),
                              "probe", env={"RINGMPI_DEADLOCK": "off"})
        self.assert_says(result, 124, "timeout")


class Stacks(Debugging):
    def test_timeout_shows_each_rank(self):
        program = self.program("waits.c")
        # On a busy machine the limit may pass before the ranks get there.
        for seconds in 0.3, 3, 30:
            result = self.mpiexec("-n", 2, "--timeout", seconds, program, "pausing")
            if result.stderr.count("pausing at") == 2:
                break
        self.assert_says(result, 124, "rank 0: outside MPI",
                         f"pausing at {place(WAITS, 'pause()')}",
                         "rank 1: MPI_Barrier(comm=MPI_COMM_WORLD)", "main at waits.c")

    def test_crash(self):
        result = self.mpiexec("-n", 2, self.program("waits.c"), "crash")
        self.assert_says(result, 128 + signal.SIGSEGV, "stack of rank 1", "bad address 0x8",
                         f"store_through at {place(WAITS, '*pointer = 1')}", "main at waits.c")
        self.assertNotIn("happened inside", result.stderr)

    def test_crash_on_a_buffer_names_the_call(self):
        for act, call in (("crash_in_send", "MPI_Send"), ("crash_in_put", "MPI_Put")):
            result = self.mpiexec("-n", 1, self.program("waits.c"), act)
            self.assert_says(result, 128 + signal.SIGSEGV, "Check that its buffers",
                             f"inside {call} at {place(WAITS, call + '((int *)')}")

    def test_error_of_every_rank_is_not_repeated_by_all(self):
        result = self.mpiexec("-n", 40, self.program("waits.c"), "errors_everywhere")
        self.assertIn(result.stderr.count("is not a rank"), range(1, 30))

    @unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
    def test_rank_at_a_breakpoint_is_not_stuck(self):
        orders = f"break sleeping\nrun\nshell sleep {LONGER_THAN_DETECTION}\nbt\ncontinue\nquit\n"
        result = self.mpiexec("-n", 2, "--gdb", 1, self.program("waits.c"), "sleeping",
                              input=orders, env={"DEBUGINFOD_URLS": ""})
        if "ptrace" in result.stderr:
            self.skipTest("this system forbids debugging")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stdout, r"(?s)#0  sleeping \(\).*exited normally")
        self.assertNotIn("deadlock", result.stderr)
