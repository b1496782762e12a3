"""Fortran programs compile with the wrappers and run. The programs are in fortran/."""

import re
import shutil
import subprocess
import unittest

from .support import BIN, BUILD, EXAMPLES, ROOT, Scenario

PROGRAMS = ROOT / "test/scenarios/fortran"
INCLUDES = {"standard": "", "mpich": "ringmpi-mpich", "openmpi": "ringmpi-openmpi"}
ABIS = [abi for abi in INCLUDES if (BUILD / "include" / INCLUDES[abi] / "mpi_f08.mod").exists()]
# Open MPI's mpi_f08 takes buffers by their address.
SECTION_ABIS = [abi for abi in ABIS if abi != "openmpi"]
C_ONLY = re.compile(r"^MPI_T_|_(toint|fromint|c2f|f2c|c2f08|f082c)$")
BEFORE_F08 = re.compile(r"MPI_(Attr_.*|Keyval_.*|Address|Errhandler_(create|get|set)"
                        r"|Type_(extent|[lu]b|hvector|hindexed|struct))")


@unittest.skipUnless(ABIS, "RingMPI was built without Fortran")
class FortranScenario(Scenario):
    def build(self, source, *words):
        return self.compile(source, *words, wrapper="mpifort")

    def source(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name


class Examples(FortranScenario):
    def test_modulo(self):
        program = self.compile(EXAMPLES / "modulo.f", wrapper="mpif77")
        self.assertEqual(self.job_output("-n", 4, program), "First: 0 4 3 2 1\nLast:  0 4 3 2 1\n")

    def test_modulo_as_a_subroutine_with_the_module(self):
        text = (EXAMPLES / "modulo.f").read_text().replace("INCLUDE 'mpif.h'", "USE MPI")
        as_subroutine = text.replace("INTEGER FUNCTION", "SUBROUTINE").replace("ADDMOD = 0", "")
        for variant in (text, as_subroutine):
            program = self.build(self.source("modulo.f", variant))
            self.assertIn("First: 1 4 2 0 3\n", self.job_output("-n", 3, program))

    def test_triangle(self):
        program = self.compile(EXAMPLES / "triangle.f", wrapper="mpif77")
        self.assertEqual(self.job_output("-n", 2, program).splitlines(),
                         ["  11.0   0.0   0.0   0.0", "  21.0  22.0   0.0   0.0",
                          "  31.0  32.0  33.0   0.0", "  41.0  42.0  43.0  44.0"])

    def test_halo(self):
        program = self.build(EXAMPLES / "halo.f90", "-O2", "-std=f2018", "-Wall", "-Werror")
        self.assertEqual(self.job_output("-n", 3, program).splitlines(),
                         ["Above rank 0:  91.0  92.0  93.0  94.0",
                          "Below rank 0:  41.0  42.0  43.0  44.0"])


class Interfaces(FortranScenario):
    def expect_pass(self, name, *words, abis=ABIS):
        for abi in abis:
            program = self.build(PROGRAMS / name, f"--abi={abi}", PROGRAMS / "expect.f90", *words)
            self.assertEqual(self.job_output("-n", 2, program), "passed\n", abi)

    def test_include_file(self):
        self.expect_pass("classic.f", "-O1")

    def test_mpi_module(self):
        self.expect_pass("untyped.f90")

    def test_mpi_f08_module(self):
        self.expect_pass("typed.f90", "-O1", abis=SECTION_ABIS)

    def test_mpi_f08_module_without_sections(self):
        self.expect_pass("portable.f90")

    def test_mixed_with_c(self):
        words = ["mixed.f90", PROGRAMS / "mixed.c", f"-I{ROOT}", "-cpp"]
        self.expect_pass(*words, abis=SECTION_ABIS)
        self.expect_pass(*words, "-DWITHOUT_SECTIONS", abis=set(ABIS) - set(SECTION_ABIS))

    def test_include_file_is_standard_free_form_and_may_come_through_two_modules(self):
        modules = "".join(f"module {name}\nimplicit none\ninclude 'mpif.h'\nend module\n"
                          for name in ("one", "two"))
        source = self.source("free.f90", modules + "use one\nuse two\nend\n")
        self.output_of(BIN / "mpifort", "-std=f95", "-fsyntax-only", source)

    def test_modules_check_argument_types(self):
        for module in ("mpi", "mpi_f08"):
            source = self.source("wrong.f90", f"use {module}\nreal rank\n"
                                 "call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)\nend\n")
            result = self.command(BIN / "mpifort", "-fsyntax-only", source, env={"LC_ALL": "C"})
            self.assertRegex(result.stderr, "Type mismatch|no specific subroutine")
            self.assertNotEqual(result.returncode, 0, module)

    def test_every_procedure_of_c_is_in_fortran(self):
        declared = re.findall(r"^\w+ (P?MPI_\w+)\(", (BUILD / "include/mpi.h").read_text(), re.M)
        names = {name.removesuffix("_c") for name in declared
                 if not C_ONLY.search(name.removeprefix("P"))}
        typed = {name for name in names if not BEFORE_F08.fullmatch(name.removeprefix("P"))}
        units = [f"subroutine uses_{module}\n"
                 + f"use {module}, only: &\n" + ", &\n".join(sorted(wanted)) + "\nend\n"
                 for module, wanted in (("mpi", names), ("mpi_f08", typed))]
        self.output_of(BIN / "mpifort", "-fsyntax-only", self.source("all.f90", "".join(units)))

        symbols = self.output_of("nm", "-Dj", "--defined-only", BUILD / "lib/libmpifort.so").split()
        self.assertEqual({name.lower() + "_" for name in names} - set(symbols), set())

    def test_a_program_from_another_copy_of_ringmpi_gets_both_of_our_libraries(self):
        for name in ("libmpifort_abi.so.1", "libmpi_abi.so.1"):
            shutil.copy(BUILD / "lib" / name, self.folder)
        program = self.build(PROGRAMS / "portable.f90", PROGRAMS / "expect.f90",
                             f"-Wl,-rpath,{self.folder}")
        self.assertIn(str(self.folder / "libmpifort"), self.output_of("ldd", program))
        self.assertNotIn(str(self.folder / "libmpi"), self.job_output("ldd", program))

    def test_c_library_does_not_load_fortran(self):
        self.assertNotIn("fort", self.output_of("readelf", "-d", BUILD / "lib/libmpi.so")
                         .replace(str(ROOT), ""))


class Building(Scenario):
    def make(self, *words):
        return self.output_of("make", "--no-print-directory", "-C", ROOT,
                              f"BUILD={self.folder}", *words, env={"MAKEFLAGS": ""})

    def test_wrapper_runs_the_compiler_that_built_the_modules(self):
        wrapper = self.folder / "bin/mpifort"
        self.make("FC=/opt/gcc/gfortran-99", wrapper)
        (self.folder / "lib").mkdir()
        (self.folder / "lib/libmpifort.so").touch()
        self.assertEqual(self.output_of(wrapper, "-showme:command"), "/opt/gcc/gfortran-99\n")
        self.assertEqual(self.output_of(wrapper, "-showme:command", env={"RINGMPI_FC": "f95"}),
                         "f95\n")

    def test_make_prints_steps_or_commands_or_nothing(self):
        target = self.folder / "obj/shm/base/numbering.o"
        self.assertEqual(self.make(target), "compile obj/shm/base/numbering.o\n")
        self.assertIn("-std=c11", self.make("-B", "V=1", target))
        self.assertEqual(self.make("-B", "-s", target), "")

    def test_without_a_compiler_make_and_the_wrapper_say_so(self):
        steps = self.make("FC=", "--dry-run")
        [summary] = [line for line in steps.replace("\\\n", "").splitlines()
                     if line.startswith("tools/package/summarize")]
        self.assertIn("Left out: mpif.h", self.output_of("sh", "-c", summary, cwd=ROOT))
        self.assertIn("libmpi_abi.so.1", steps)
        self.assertNotIn("lib/fortran", steps)
        self.make("FC=", self.folder / "bin/mpifort")
        self.assertIn("built without Fortran", self.command(self.folder / "bin/mpifort").stderr)


class Failures(FortranScenario):
    def fail_into_file(self, *words):
        """gfortran buffers its output only when that goes to a file."""
        with open(self.folder / "output", "w") as output:
            result = self.command(*words, capture_output=False, stdout=output,
                                  stderr=subprocess.PIPE)
        self.assertNotEqual(result.returncode, 0)
        return (self.folder / "output").read_text(), result.stderr

    def test_text_is_not_lost_and_reports_name_the_fortran_line(self):
        program = self.build(PROGRAMS / "failing.f90")
        for way in ("abort", "crash", "error"):
            for launch, ranks in (([], 1), ([BIN / "mpiexec", "-n", 3], 3)):
                output, _ = self.fail_into_file(*launch, program, way)
                self.assertEqual(sorted(output.splitlines()),
                                 [f"printed by {rank}" for rank in range(ranks)], way)
                self.assertEqual((self.folder / "log").read_text(), "last words\n", way)
                (self.folder / "log").unlink()

        self.assertRegex(self.fail_into_file(program, "error")[1], r"MPI_Send at \S*failing.f90:21")
        self.assertRegex(self.fail_into_file(program, "section")[1],
                         r"MPI_Send at \S*failing.f90:22: .*outside the array section")
        self.assertEqual(self.command(program, "printing").returncode, 3)
