"""What every package must be able to do."""

from ..scenarios.installed import Installed
from ..scenarios.support import EXAMPLES
from ..switching.applications.packages import Debian
from ..switching.support import FORTRAN, PROJECT


class Package(Installed):
    def assert_is_complete(self, prefix):
        mpiexec = prefix / "bin/mpiexec"
        self.assert_works_for_a_plain_user(prefix / "bin/mpicc", mpiexec, prefix)
        for abi in ("standard", "mpich", "openmpi"):
            self.output_of(prefix / "bin/mpicxx", f"--abi={abi}", PROJECT / "hello.cpp")
            self.assertIn("3 RingMPI", self.output_of(prefix / "bin/mpirun", "-n", 3, "./a.out"))
            self.output_of(prefix / "bin/mpifort", f"--abi={abi}", FORTRAN / "portable.f90",
                           FORTRAN / "expect.f90")
            self.assertEqual(self.output_of(mpiexec, "-n", 2, "./a.out"), "passed\n")
        self.assert_names_mistakes(prefix)
        self.assert_stands_in_for_other_mpis(mpiexec)
        self.assertIn("RingMPI", self.output_of(mpiexec, prefix / "bin/mpibench", "--version"))

    def assert_names_mistakes(self, prefix):
        self.output_of(prefix / "bin/mpicc", "-g", EXAMPLES / "wrong/wrong_type.c")
        result = self.command(prefix / "bin/mpiexec", "-n", 2, "--check", "./a.out")
        self.assertIn("wrong_type.c:14: type signatures differ", result.stderr)

    def assert_stands_in_for_other_mpis(self, mpiexec):
        for package, program in (("netpipe-openmpi", "NPopenmpi"), ("netpipe-mpich2", "NPmpich2")):
            Debian(package).download()
            result = self.command(mpiexec, "-n", 2, Debian.bin / program, "-i", "-u", 8)
            self.assertIn("Integrity check passed", result.stderr, result.stdout)
