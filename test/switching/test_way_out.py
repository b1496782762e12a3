"""A program built with RingMPI runs unchanged on MPICH 5's or Open MPI 5's launcher and library."""

from ..scenarios.support import Scenario
from .support import FORTRAN, PROJECT, downloaded, mpich_launcher, openmpi_launcher


class WayOut(Scenario):
    def run_on(self, prefix, launcher, ranks, program):
        env = {"LD_LIBRARY_PATH": str(downloaded(prefix) / "lib")}
        return self.output_of(*launcher, "-n", ranks, program, env=env, timeout=120)

    def check_mpich(self, abi):
        program = self.compile(PROJECT / "hello.c", f"--abi={abi}")
        self.assertRegex(self.job_output("-n", 3, program), r"^3 RingMPI ")
        self.assertRegex(self.run_on("MPICH_PREFIX", mpich_launcher(), 3, program),
                         r"^3 MPICH Version:\s+5\.")

    def test_standard_abi(self):
        self.check_mpich("standard")

    def test_mpich_abi(self):
        self.check_mpich("mpich")

    def test_openmpi_abi(self):
        for wrapper, source in (("mpicc", "hello.c"), ("mpifort", "hello.f90")):
            program = self.compile(PROJECT / source, "--abi=openmpi", wrapper=wrapper)
            self.assertRegex(self.job_output("-n", 3, program), r"^3 RingMPI ")
            self.assertRegex(self.run_on("OPENMPI_PREFIX", openmpi_launcher(), 3, program),
                             r"^3 Open MPI v5\.")

    def test_openmpi_abi_with_each_fortran_interface(self):
        for source in ("portable.f90", "portable_untyped.f90"):
            program = self.compile(FORTRAN / source, "--abi=openmpi", FORTRAN / "expect.f90",
                                   wrapper="mpifort")
            self.assertEqual(self.run_on("OPENMPI_PREFIX", openmpi_launcher(), 2, program),
                             "passed\n")
