"""The tutorial's examples print what the tutorial says."""

from .support import EXAMPLES, Scenario


class Examples(Scenario):
    def test_ring(self):
        self.assertEqual(self.job_output("-n", 8, self.compile(EXAMPLES / "ring.c")),
                         "The token came back from 8 ranks with the sum 28.\n")

    def test_hello(self):
        program = self.compile(EXAMPLES / "hello.c")
        self.assertEqual(sorted(self.job_output("-n", 3, program).splitlines()),
                         [f"Hello from rank {rank} of 3" for rank in range(3)])
        self.assertEqual(self.output_of(program), "Hello from rank 0 of 1\n")

    def test_pi(self):
        self.assertEqual(self.job_output("-n", 4, self.compile(EXAMPLES / "pi.c")),
                         "pi is about 3.1415926536\n")

    def test_workers(self):
        self.assertEqual(self.job_output("-n", 4, self.compile(EXAMPLES / "workers.c")),
                         "There are 78498 primes below 1000000.\n")
