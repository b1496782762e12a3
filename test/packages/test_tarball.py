"""The binary tarball of `make dist`."""

import os
import re
from pathlib import Path

from ..scenarios.support import ROOT
from .support import Package

TOOLS = os.environ["PORTABLE_TOOLS"]
SPAWNING = """#include <mpi.h>
int main(int argc, char **argv)
{
    MPI_Comm family;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&family);
    if (family == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &family,
                       MPI_ERRCODES_IGNORE);
    MPI_Barrier(family);
    return MPI_Finalize();
}
"""


class Tarball(Package):
    def setUp(self):
        super().setUp()
        tarball = Path(os.environ["TARBALL"])
        self.output_of("tar", "xf", tarball)
        self.prefix = (self.folder / tarball.stem).rename(self.folder / "my MPI (copy)")

    def test_in_a_path_with_spaces(self):
        self.assert_is_complete(self.prefix)

    def test_needs_only_glibc_2_17_and_nothing_of_the_builder(self):
        binaries = [path for path in self.prefix.rglob("*")
                    if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]
        needs = self.output_of("objdump", "-p", *binaries)
        self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs))), 17)
        self.assertEqual(re.findall(r"(?:RPATH|RUNPATH) +(?:\S*:)?/.*", needs), [])
        self.assertEqual(set(re.findall(r"NEEDED +lib(?!mpi)(\w+)", needs)),
                         {"c", "dl", "m", "pthread"})
        self.assertEqual(self.output_of(self.prefix / "bin/mpifort", "-showme:command"),
                         "gfortran\n")

    def test_job_on_glibc_2_17(self):
        """In a mount namespace of its own, that loader takes the place of the system's."""
        libc = Path(TOOLS).parents[1] / "x86_64-conda-linux-gnu/sysroot/lib64"
        self.output_of(self.prefix / "bin/mpicc", ROOT / "test/scenarios/stress/tour.c",
                       env={"RINGMPI_CC": f"{TOOLS}gcc"})
        script = ('mount --bind "$0/ld-linux-x86-64.so.2" /lib64/ld-linux-x86-64.so.2 && '
                  'LD_LIBRARY_PATH=$0 exec "$@"')
        on_old_system = ["unshare", "-rm", "sh", "-c", script, libc]
        mpiexec = [*on_old_system, self.prefix / "bin/mpiexec"]
        self.assertIn("version 2.17", self.output_of(*mpiexec, libc / "libc.so.6"))
        self.output_of(*mpiexec, "-n", 2, "--check", "--trace", "trace.json", "./a.out")

        self.output_of(self.prefix / "bin/mpicc", "-xc", "-", input=SPAWNING,
                       env={"RINGMPI_CC": f"{TOOLS}gcc"})
        self.output_of(*on_old_system, "./a.out", timeout=60)
