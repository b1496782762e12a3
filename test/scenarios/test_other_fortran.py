"""mpifort with another compiler than the one that built the modules. `make test-flang` names a real
one in OTHER_FC. Otherwise gfortran goes by another name."""

import os
import re
import unittest

from .support import BIN, EXAMPLES
from .test_fortran import ABIS, PROGRAMS, SECTION_ABIS, FortranScenario

OTHER_FC = os.environ.get("OTHER_FC")
DISGUISE = """#!/bin/sh
case "$*" in
--version) echo "Other Fortran 1.0" ;;
*-fallow-argument-mismatch* | *-wrapper*) exit 1 ;;
*) exec gfortran "$@" ;;
esac
"""


class OtherCompiler(FortranScenario):
    def setUp(self):
        super().setUp()
        self.source("other-fortran", DISGUISE).chmod(0o755)
        self.cache = self.folder / "my cache"
        self.env = {"RINGMPI_FC": OTHER_FC or "./other-fortran", "XDG_CACHE_HOME": str(self.cache)}

    def mpifort(self, *words):
        return self.command(BIN / "mpifort", *words, env=self.env)

    def test_it_gets_modules_of_its_own_once(self):
        self.output_of(BIN / "mpifort", EXAMPLES / "halo.f90", env=self.env)
        self.assertIn("Above rank 0:  91.0", self.job_output("-n", 3, "./a.out"))
        [module] = self.cache.glob("ringmpi/*/mpi_f08.mod")
        built_at = module.stat().st_mtime_ns
        self.assertIn(f'-I"{module.parent}"', self.mpifort("-showme:compile").stdout)
        self.assertIn("-lringmpi_constants", self.mpifort("-showme:link").stdout)
        self.assertEqual(module.stat().st_mtime_ns, built_at)

    def test_the_builders_compiler_needs_none(self):
        self.output_of(BIN / "mpifort", "-show", env={"XDG_CACHE_HOME": str(self.cache)})
        self.assertFalse(self.cache.exists())

    def test_without_a_cache_the_include_file_still_works(self):
        self.cache.write_text("no folder")
        result = self.mpifort(self.source("old.f90", "include 'mpif.h'\ncall MPI_Init(i)\nend\n"))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("set XDG_CACHE_HOME", result.stderr)

    def both_compilers(self):
        return [self.env, {"XDG_CACHE_HOME": str(self.cache)}]

    @unittest.skipUnless(OTHER_FC, "needs a second compiler")
    def test_each_interface(self):
        # flang 19 cannot compile the profiler's wrapper, which has an argument of assumed rank.
        typed = re.sub(r"(?s)subroutine MPI_Recv_f08ts.*?end subroutine", "",
                       (PROGRAMS / "typed.f90").read_text())
        sections = self.source("sections.f90", re.sub(r".*expect.*receives.*", "", typed))
        for env in self.both_compilers():
            for source, abis in ((PROGRAMS / "untyped.f90", ABIS),
                                 (PROGRAMS / "portable.f90", ABIS), (sections, SECTION_ABIS)):
                for abi in abis:
                    self.output_of(BIN / "mpifort", f"--abi={abi}", source, PROGRAMS / "expect.f90",
                                   env=env)
                    self.assertEqual(self.job_output("-n", 2, "./a.out"), "passed\n", (env, source))
            for module in self.folder.glob("*.mod"):
                module.unlink()
            self.output_of(BIN / "mpif77", EXAMPLES / "modulo.f", env=env)
            self.assertIn("First: 0 4 3 2 1", self.job_output("-n", 4, "./a.out"))

    @unittest.skipUnless(OTHER_FC, "needs a second compiler")
    def test_a_failure_keeps_the_ranks_text_and_names_its_line(self):
        for env in self.both_compilers():
            self.output_of(BIN / "mpifort", "-g", PROGRAMS / "failing.f90", env=env)
            result = self.mpiexec("./a.out", "error")
            self.assertIn("MPI_Send at failing.f90:21", result.stderr)
            self.assertEqual(result.stdout, "printed by 0\n")
            self.assertEqual((self.folder / "log").read_text(), "last words\n")
            self.assertIn("the main program at failing.f90:20",
                          self.mpiexec("./a.out", "crash").stderr)
