"""Files that MPI programs write, seen from outside."""

import array

from .support import EXAMPLES, Scenario


class Checkpoint(Scenario):
    def test_file_holds_the_array_in_order(self):
        program = self.compile(EXAMPLES / "checkpoint.c")
        for ranks, grid in ((2, "1 x 1 x 2"), (12, "2 x 2 x 3")):
            output = self.job_output("-n", ranks, program, f"array{ranks}", 71, 2)
            self.assertIn(f"71^3 doubles in {grid} blocks", output)
            self.assertTrue((self.folder / f"array{ranks}").read_bytes()
                            == array.array("d", range(71 ** 3)).tobytes())

        result = self.mpiexec("-n", 2, program, "array2", 8)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("cannot open 'array2': File exists", result.stderr)
        self.assertEqual((self.folder / "array2").stat().st_size, 8 * 71 ** 3)
