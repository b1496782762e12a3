"""A program built with MPICH or Open MPI runs unchanged on RingMPI's launcher and libraries."""

import re

from ..scenarios.support import BUILD, Scenario
from .applications.packages import Debian
from .support import FORTRAN, PROJECT, downloaded

# What a program that uses a module may import. Streams are an extension.
MODULE_SYMBOL = re.compile(r"__mpi_(constants|sizeofs|f08_\w+)_MOD_"
                           r"(?!.*(stream|_assign_|status_c2f08|status_f082c)).*"
                           r"|mpi(priv|fcmb)._|MPIR_F08_MPI_\w+|(mpi|pmpir)_\w+_f08(ts)?_")


class Mpich(Scenario):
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

    def test_symbols_of_the_modules(self):
        """Only the gfortran that built MPICH's module can read it, so no program is compiled."""
        def symbols(folder):
            return set(self.output_of("nm", "-Dj", "--defined-only", folder / "libmpi.so.12",
                                      folder / "libmpifort.so.12").split())

        wanted = set(filter(MODULE_SYMBOL.fullmatch, symbols(downloaded("MPICH_PREFIX") / "lib")))
        self.assertIn("__mpi_constants_MOD_commeq", wanted)
        self.assertEqual(wanted - symbols(BUILD / "lib/ringmpi/mpich"), set())

    def test_mpi_f08_of_debians_build(self):
        packages = Debian("libmpich-dev", "libmpich12")
        packages.download()
        [modules] = (path.parent for path in packages.root.glob("usr/include/*/mpich/mpi_f08.mod"))
        self.output_of("gfortran", f"-I{modules}", FORTRAN / "portable.f90", FORTRAN / "expect.f90",
                       packages.lib / "libmpichfort.so.12", packages.lib / "libmpich.so.12",
                       "-Wl,--allow-shlib-undefined", "-o", "program")
        self.assertEqual(self.job_output("-n", 2, "./program"), "passed\n")


class OpenMpi(Scenario):
    def build(self, wrapper, *words):
        self.output_of(downloaded("OPENMPI_PREFIX") / "bin" / wrapper, *words, "-o", "program",
                       env={"OMPI_CC": "cc", "OMPI_CXX": "c++", "OMPI_FC": "gfortran"})
        return self.folder / "program"

    def test_c_and_cxx(self):
        for wrapper, source in (("mpicc", "hello.c"), ("mpicxx", "hello.cpp")):
            result = self.mpiexec("-n", 3, self.build(wrapper, PROJECT / source))
            self.assertRegex(result.stdout, r"^3 RingMPI ", wrapper)
            self.assertEqual(result.stderr, "")

    def test_each_fortran_interface(self):
        for source in ("classic.f", "portable_untyped.f90", "portable.f90"):
            program = self.build("mpifort", "-fallow-argument-mismatch", FORTRAN / source,
                                 FORTRAN / "expect.f90")
            self.assertEqual(self.job_output("-n", 2, program), "passed\n", source)
