"""mpicc and mpicxx."""

import shlex
import shutil

from .support import BIN, BUILD, EXAMPLES, Scenario

RING = EXAMPLES / "ring.c"


class Wrappers(Scenario):
    def test_show_prints_the_command_that_would_run(self):
        define = '-DTEXT="a $b `c`"'
        words = shlex.split(self.output_of("sh", "-c", "printf '%s\\n' " + self.output_of(
            BIN / "mpicc", "-show", "-O2", "x.c", env={"RINGMPI_CC": "clang -m64"})))
        self.assertEqual(words[:3], ["clang", "-m64", f"-I{BUILD}/include"])
        self.assertLess(words.index("x.c"), words.index("-lmpi_abi"))
        shown = self.output_of(BIN / "mpicc", "-show", "-c", define)
        self.assertEqual(self.output_of("sh", "-c", "printf '%s\\n' " + shown).splitlines()[-1],
                         define)

    def test_build_system_queries(self):
        for dashes in ("-", "--"):
            self.assertEqual(self.output_of(BIN / "mpicc", dashes + "showme:compile"),
                             f"-I{BUILD}/include\n")
            self.assertIn(f"-L{BUILD}/lib ", self.output_of(BIN / "mpicc", dashes + "showme:link"))
        self.assertRegex(self.output_of(BIN / "mpicxx", "--showme:version"), r"RingMPI \d+\.\d+")
        self.assertNotIn("-lmpi", self.output_of(BIN / "mpicc", "-compile-info"))
        self.assertIn("-lmpi", self.output_of(BIN / "mpicc", "-link-info"))

    def test_no_input_does_not_link(self):
        self.assertEqual(self.command(BIN / "mpicc", "-v").returncode, 0)

    def test_mistakes_are_named(self):
        self.assertIn("must be standard, mpich or openmpi",
                      self.command(BIN / "mpicc", "--abi=x").stderr)
        result = self.command(BIN / "mpicxx", RING, env={"RINGMPI_CXX": "no-such-compiler"})
        self.assertEqual(result.returncode, 1)
        self.assertIn("RINGMPI_CXX", result.stderr)

    def test_cxx_program_has_a_runpath(self):
        source = shutil.copy(RING, self.folder / "ring.cpp")
        program = self.compile(source, wrapper="mpicxx")
        self.assertIn("(RUNPATH)", self.output_of("readelf", "-d", program))
        self.assertIn("sum 1.", self.job_output("-n", 2, program))

    def test_moved_tree_works(self):
        moved = self.folder / "a new home"
        for part in ("bin", "include", "lib"):
            shutil.copytree(BUILD / part, moved / part, symlinks=True)
        self.output_of(moved / "bin/mpicc", RING, "-o", "ring")
        self.assertIn(str(moved), self.output_of("ldd", "ring"))
        self.assertIn("sum 3.", self.output_of(moved / "bin/mpiexec", "-n", 3, "./ring"))
