"""mpips."""

import time

from ..support import BIN
from .support import Debugging


class Mpips(Debugging):
    def test_shows_a_job_and_leaves_it_running(self):
        job = self.start("-n", 3, self.program("waits.c"), "reading")
        reader = int(job.stdout.readline())
        self.assertRegex(self.output_of(BIN / "mpips"), rf"(?m)^ *{job.pid} +3 .*waits reading$")

        ranks = ""
        while "MPI_Recv" not in ranks or "MPI_Finalize" not in ranks:
            time.sleep(0.01)
            ranks = self.output_of(BIN / "mpips", job.pid)
        self.assertRegex(ranks, rf"(?m)^ +0 +{reader} +[1-] +[0-] +- +outside MPI$")
        self.assertRegex(ranks, r"(?m)^ +1 +\d+ +1 +1 +0 +MPI_Recv\(.*source=0, tag=8.*acts.h:")
        self.assertIn("in even as 0 of 2, from MPI_Comm_split", ranks)
        self.assert_ends_quietly(job)
        self.assertNotRegex(self.output_of(BIN / "mpips"), rf"(?m)^ *{job.pid} ")

    def test_bad_arguments(self):
        self.assert_says(self.command(BIN / "mpips", 999999999), 1, "no running job 999999999")
        self.assert_says(self.command(BIN / "mpips", "all"), 2, "usage")
