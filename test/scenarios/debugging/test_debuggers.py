"""--gdb-on-failure, --hold and mpips --stacks."""

import re
import shutil
import unittest

from ..support import BIN
from .support import HERE, Debugging, place

GDB = shutil.which("gdb")
OFFLINE = {"DEBUGINFOD_URLS": ""}


class Debuggers(Debugging):
    def skip_if_forbidden(self, text):
        if "ptrace:" in text:
            self.skipTest("this system forbids debugging")

    def hold(self):
        job = self.start("-n", 2, "--hold", self.program("recorded.c"), "messages")
        lines = [job.stderr.readline() for _ in range(3)]
        self.assertIn("attach a debugger", lines[2])
        return job, re.search(r"rank 1 .* pid (\d+)", "".join(lines))[1]

    def test_hold_waits_for_a_line(self):
        job, pid = self.hold()
        self.assertRegex(self.output_of(BIN / "mpips", job.pid), rf"(?m)^ +1 +{pid} ")
        self.assert_ends_quietly(job)

    @unittest.skipUnless(GDB, "gdb is not installed")
    def test_hold_ends_when_a_debugger_continues(self):
        job, pid = self.hold()
        session = self.command(GDB, "-batch", "-p", pid, "-ex", "break messages", "-ex", "continue",
                               env=OFFLINE)
        self.skip_if_forbidden(session.stderr)
        self.assertIn("messages () at", session.stdout)
        self.assertEqual(job.wait(), 0)

    @unittest.skipUnless(GDB, "gdb is not installed")
    def test_gdb_on_the_rank_that_fails(self):
        for act, status, rank, frame in [("crash", 139, 1, "store_through"),
                                         ("receive_from_finalizing", 1, 0, "receive_int")]:
            result = self.mpiexec("-n", 2, "--gdb-on-failure", self.program("waits.c"), act,
                                  input="print world_rank\n", env=OFFLINE)
            self.skip_if_forbidden(result.stderr)
            self.assert_says(result, status, f"starting gdb on rank {rank}")
            self.assertRegex(result.stdout, rf"(?s)#\d.* {frame} .*\$1 = {rank}")

    @unittest.skipUnless(GDB, "gdb is not installed")
    def test_stacks_of_all_ranks(self):
        job = self.start("-n", 2, self.program("waits.c"), "reading")
        job.stdout.readline()
        stacks = ""
        while f"receive_int at {place(HERE / 'acts.h', 'MPI_Recv')}" not in stacks:
            stacks = self.output_of(BIN / "mpips", "--stacks", job.pid)
        self.assert_ends_quietly(job)
        self.skip_if_forbidden(stacks)
        self.assertRegex(stacks, r"#\d.* reading \(\) at .*waits.c")
