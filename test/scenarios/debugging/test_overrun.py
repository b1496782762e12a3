"""A rank writes over what mpiexec and mpips read in shared memory."""

import json

from .support import Debugging
from ..support import BIN


class Overrun(Debugging):
    def test_the_launcher_and_mpips_come_to_no_harm(self):
        program = self.program("overrun.c")
        for byte, start in [(0x41, "block"), (0xff, "block"), (0x01, "start"), (0x7f, "start"),
                            (0xff, "start")]:
            job = self.start("-n", 2, "--report", "run.html", "--trace", "run.json", program, byte,
                             start)
            self.assertEqual(job.stdout.readline(), "overwritten\n")
            self.assertIn("overrun", self.output_of(BIN / "mpips", job.pid))
            errors = job.communicate()[1]
            self.assertEqual(job.returncode, 7, errors)
            self.assertRegex(errors, "record of rank . was overwritten.*MPI_Alloc_mem")
            self.assertIn("was overwritten", (self.folder / "run.html").read_text())
            self.assertIn("traceEvents", json.loads((self.folder / "run.json").read_text()))
