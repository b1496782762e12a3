"""Places and stacks in reports."""

import shutil

from ..support import BIN, BUILD
from .support import HERE, Debugging, place

LAYERS = HERE / "layers.cpp"
RECEIVE = place(LAYERS, "MPI_Recv")
FRAMES = (rf"mesh::Halo<int>::post at {RECEIVE}\n"
          rf" +mesh::Halo<int>::fetch at {place(LAYERS, 'post(&cell')}\n"
          rf" +main at {place(LAYERS, '.fetch(')}\n")


class Places(Debugging):
    def setUp(self):
        super().setUp()
        self.layers = self.compile(LAYERS, "-O2", wrapper="mpicxx")

    def test_errors_and_deadlocks_show_the_stack_with_inlined_frames(self):
        hidden = ["sh", "-c", "./layers bad 2>/dev/null"]
        for words in ([BIN / "mpiexec", *hidden], [BIN / "mpiexec", self.layers, "stuck"],
                      [self.layers, "bad"], [self.layers, "stuck"]):
            with self.subTest(words):
                errors = self.command(*words).stderr
                self.assertRegex(errors, rf"rank 0: MPI_Recv.* at {RECEIVE}")
                self.assertRegex(errors, FRAMES)

    def test_finding_about_an_earlier_call_has_the_stack_of_that_call(self):
        result = self.mpiexec("--check", "-n", 2, self.layers)
        self.assertEqual(result.stderr.count("leaked handle"), 2)
        self.assert_says(result, 0, f"main at {place(LAYERS, '// first')}",
                         f"main at {place(LAYERS, '// second')}")

    def test_without_the_tools(self):
        errors = self.mpiexec(self.layers, "bad", env={"PATH": str(self.folder)}).stderr
        self.assertRegex(errors, r"(?s)at mesh::Halo<int>::fetch\+0x.*install binutils")
        shutil.copy(BUILD / "lib/libmpi_abi.so.1", self.folder)
        errors = self.command(self.layers, "bad", env={"LD_LIBRARY_PATH": self.folder}).stderr
        self.assertRegex(errors, r"MPI_Recv at /.*/layers\+0x.*is not a rank")

    def test_installed_program_is_no_better_a_place_than_its_library(self):
        for folder in ("usr/bin", "usr/lib"):
            (self.folder / folder).mkdir(parents=True)
        library, program = self.folder / "usr/lib/libsolver.so", self.folder / "usr/bin/solver"
        self.output_of(BIN / "mpicc", "-shared", "-fPIC", "-xc", "-", "-o", library, input="""
            #include <mpi.h>
            void solve(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_NULL); }""")
        self.output_of("cc", "-s", "-xc", "-", "-xnone", library, "-o", program,
                       input="void solve(void); int main(void) { solve(); }")
        self.assertIn("MPI_Barrier at solve+0x", self.mpiexec(program).stderr)
