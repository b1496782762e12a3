"""A program built with RingMPI runs unchanged on MPICH 5's launcher and library."""

from ..scenarios.support import Scenario
from .support import PROJECT, downloaded, mpich_launcher


class WayOut(Scenario):
    def check_abi(self, abi):
        program = self.compile(PROJECT / "hello.c", f"--abi={abi}")
        self.assertRegex(self.job_output("-n", 3, program), r"^3 RingMPI ")
        env = {"LD_LIBRARY_PATH": str(downloaded("MPICH_PREFIX") / "lib")}
        self.assertRegex(self.output_of(*mpich_launcher(), "-n", 3, program, env=env, timeout=120),
                         r"^3 MPICH Version:\s+5\.")

    def test_standard_abi(self):
        self.check_abi("standard")

    def test_mpich_abi(self):
        self.check_abi("mpich")
