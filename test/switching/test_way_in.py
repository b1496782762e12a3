"""A program built with MPICH 5 runs unchanged on RingMPI's launcher and libraries."""

import re

from ..scenarios.support import BUILD, ROOT, Scenario
from .support import PROJECT, downloaded

FORTRAN = ROOT / "test/scenarios/fortran"
# What a program that uses the mpi module may import. Streams are an extension.
MODULE_SYMBOL = re.compile(r"__mpi_(constants|sizeofs)_MOD_(?!.*stream).*|mpi(priv|fcmb)._")


class WayIn(Scenario):
    def build(self, wrapper, *words):
        self.output_of(downloaded("MPICH_PREFIX") / "bin" / wrapper, *words, "-o", "program",
                       env={"MPICH_CC": "cc", "MPICH_CXX": "c++", "MPICH_FC": "gfortran"})
        return self.folder / "program"

    def test_c_and_cxx(self):
        for wrapper, source in (("mpicc", "hello.c"), ("mpicc_abi", "hello.c"),
                                ("mpicxx", "hello.cpp")):
            program = self.build(wrapper, PROJECT / source)
            self.assertRegex(self.job_output("-n", 3, program), r"^3 RingMPI ", wrapper)

    def test_include_file(self):
        """MPICH's mpif.h has no MPI_SIZEOF."""
        lines = (FORTRAN / "classic.f").read_text().splitlines(keepends=True)
        (self.folder / "classic.f").write_text(
            "".join(line for line in lines if not re.search("MPI_SIZEOF|'size of", line)))
        program = self.build("mpifort", "-fallow-argument-mismatch", "classic.f",
                             FORTRAN / "expect.f90")
        self.assertEqual(self.job_output("-n", 2, program), "passed\n")

    def test_symbols_of_the_mpi_module(self):
        """Only the gfortran that built MPICH's module can read it, so no program is compiled."""
        def symbols(folder):
            return set(self.output_of("nm", "-Dj", "--defined-only", folder / "libmpi.so.12",
                                      folder / "libmpifort.so.12").split())

        wanted = set(filter(MODULE_SYMBOL.fullmatch, symbols(downloaded("MPICH_PREFIX") / "lib")))
        self.assertIn("__mpi_constants_MOD_commeq", wanted)
        self.assertEqual(wanted - symbols(BUILD / "lib/ringmpi/mpich"), set())
