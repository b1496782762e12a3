"""What the tutorial's own commands leave unchecked."""

from .support import EXAMPLES, Scenario


class Examples(Scenario):
    def test_hello_from_each_rank_and_without_mpiexec(self):
        program = self.compile_once(EXAMPLES / "hello.c")
        self.assertEqual(sorted(self.job_output("-n", 3, program).splitlines()),
                         [f"Hello from rank {rank} of 3" for rank in range(3)])
        self.assertEqual(self.output_of(program), "Hello from rank 0 of 1\n")
