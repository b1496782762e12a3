"""mpicc --check, and the same for C++ and Fortran."""

import re
import shutil
import unittest
from pathlib import Path

from ..support import BIN, BUILD, EXAMPLES, Scenario

HERE = Path(__file__).parent
MISTAKES = HERE / "mistakes.c"
ACTS = re.findall(r"ACT\((\w+)\)", MISTAKES.read_text())
EARLY_READ = EXAMPLES / "wrong/early_read.c"

PROFILER = """
#include <mpi.h>
int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
{
    return PMPI_Bcast(buffer, count, datatype, root, comm);
}
"""

PROJECT = f"""
cmake_minimum_required(VERSION 3.10)
project(example C)
find_package(MPI REQUIRED)
add_executable(early_read {EARLY_READ})
target_link_libraries(early_read MPI::MPI_C)
"""


def marked_findings(source):
    """For each line whose comment starts with a kind: that, and the places that it must name."""
    comments = {}
    for number, line in enumerate(source.read_text().splitlines(), 1):
        comment = re.search(r"\S +(?:/\*|//|!) ([\w -]+?)(?: \*/)?$", line)
        if comment:
            comments[f"{source.name}:{number}"] = comment[1].split()
    labels = {words[-1]: place for place, words in reversed(comments.items())}
    return {place: (words[0], [labels[label] for label in words[1:2]])
            for place, words in comments.items() if "-" in words[0]}


class Checked(Scenario):
    def assert_finds_what_is_marked(self, source, program, *arguments):
        result = self.mpiexec("-n", 1, "--check", "--keep-going", program, *arguments)
        expected = marked_findings(source)
        found = re.findall(r"times?: (\S+) in (?!return).* at (\S+)$", result.stderr, re.M)
        self.assertEqual({place: kind for kind, place in found},
                         {place: kind for place, (kind, _) in expected.items()}, result.stderr)
        for place, (_, others) in expected.items():
            report = re.search(rf" at {place}: .*\n.*", result.stderr)[0]
            for other in others:
                self.assertRegex(report, rf" at {other}\b")
        self.assertEqual(result.returncode, 1)
        return result.stderr

    def check_c(self, compiler, level):
        self.output_of(BIN / "mpicc", "--check", level, "-Wall", "-Wextra", "-Werror", "-pthread",
                       "-D_FORTIFY_SOURCE=2", MISTAKES, "-o", "mistakes",
                       env={"RINGMPI_CC": compiler})
        reports = self.assert_finds_what_is_marked(MISTAKES, "./mistakes", *ACTS)
        # Compilers differ in the line that they give a return.
        self.assertRegex(reports, r"return at .*\n.* MPI_Isend at .*\n(.*\n){2,3} +send_from_own")
        self.assertEqual(reports.count(" in return at "), 1)

    def test_c(self):
        self.check_c("gcc", "-O0")

    def test_optimised_c(self):
        self.check_c("gcc", "-O2")

    @unittest.skipUnless(shutil.which("clang"), "clang is not installed")
    def test_clang(self):
        self.check_c("clang", "-O2")

    def test_cxx_with_openmp(self):
        source = HERE / "mistakes.cpp"
        program = self.compile(source, "--check", "-fopenmp", wrapper="mpicxx")
        self.assert_finds_what_is_marked(source, program)

    @unittest.skipUnless((BUILD / "include/mpi_f08.mod").exists(), "no Fortran in this build")
    def test_fortran(self):
        source = HERE / "mistakes.f90"
        self.assert_finds_what_is_marked(source, self.compile(source, "--check", wrapper="mpifort"))

    def test_a_correct_program_runs_alike_with_and_without_checking(self):
        plain = self.job_output("-n", 4, self.compile(EXAMPLES / "heat.c"), 40, 20)
        heat = self.compile(EXAMPLES / "heat.c", "--check")
        for flags in [], ["--check"]:
            result = self.mpiexec(*flags, "-n", 4, heat, 40, 20)
            self.assertEqual((result.returncode, result.stderr, result.stdout), (0, "", plain))

    def test_profiling_layers_and_unchecked_objects_link(self):
        (self.folder / "layer.c").write_text(PROFILER)
        result = self.command(BIN / "mpicc", "--check", "-c", "layer.c")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, r"\Ampicc: note: .* C types go unchecked\n\Z")
        self.output_of(BIN / "mpicc", "-c", "layer.c")
        program = self.compile(EARLY_READ, "--check", "layer.o")
        self.assertIn("used before completion", self.mpiexec("--check", "-n", 2, program).stderr)

    def test_a_compile_error_is_shown_once(self):
        (self.folder / "bad.c").write_text("int number = missing;\n")
        result = self.command(BIN / "mpicc", "--check", "-c", "bad.c")
        self.assertEqual((result.returncode, result.stderr.count("error:")), (1, 1))

    def test_the_setting_reaches_a_project_that_cmake_builds_with_the_plain_compiler(self):
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        self.output_of("cmake", f"-DMPI_HOME={BUILD}", ".", env={"RINGMPI_CHECKED_BUILD": "on"})
        self.output_of("cmake", "--build", ".")
        result = self.mpiexec("--check", "-n", 2, "./early_read")
        self.assertIn("used before completion", result.stderr)

    def test_a_bad_setting_is_named(self):
        result = self.command(BIN / "mpicc", EARLY_READ, env={"RINGMPI_CHECKED_BUILD": "maybe"})
        self.assertIn("RINGMPI_CHECKED_BUILD is 'maybe', but must be on or off", result.stderr)
