"""A failure ends the worlds that are connected to it, and no others. family.c has the letters."""

from concurrent.futures import ThreadPoolExecutor
from tempfile import mkdtemp

from ..launch.support import MPIEXEC
from .support import Life


class Families(Life):
    def expect(self, *cases):
        """Each case is the words before the program, scripts, status, survivors and a phrase."""
        program = self.program("family.c")

        def check(launcher, scripts, status, survivors, phrase):
            result = self.command(*launcher, program, *scripts.split(),
                                  cwd=mkdtemp(dir=self.folder))
            outlived = [line.split()[0] for line in result.stdout.splitlines()]
            self.assertEqual((result.returncode, outlived), (status, survivors.split()),
                             (launcher, scripts, result.stderr))
            self.assertIn(phrase, result.stderr)

        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda case: check(*case), cases))

    def test_a_parent_outlives_a_disconnected_child(self):
        self.expect(([MPIEXEC], "sco pxw", 0, "sco", "code 3 after it had disconnected"),
                    ([MPIEXEC], "sco paw", 0, "sco", "code 4 after it had disconnected"),
                    ([MPIEXEC, "-n", 2], "sco pkw", 0, "sco sco", "SIGKILL"),
                    ([MPIEXEC], "sco pzw", 0, "sco", "without calling MPI_Finalize"),
                    ([MPIEXEC], "sdco lpxw", 0, "sdco", "after it had disconnected"),
                    ([], "sco pxw", 0, "sco", "after it had disconnected"),
                    ([MPIEXEC, "--check"], "sco pxw", 3, "sco", "code 3"))

    def test_a_child_outlives_a_disconnected_parent(self):
        self.expect(([MPIEXEC, "-n", 2], "scxw po", 3, "po po", "code 3"),
                    ([MPIEXEC], "sca po", 4, "po po", "code 4"))

    def test_connected_worlds_fail_together(self):
        self.expect(([MPIEXEC], "sco psw xw", 0, "sco", "spawned world 2"),
                    ([MPIEXEC], "sw sw xw", 3, "", "spawned world 2"),
                    ([MPIEXEC], "sfw fxw", 3, "", "code 3"),
                    ([MPIEXEC], "scw lxw", 3, "", "code 3"),
                    ([MPIEXEC], "sx w", 3, "", "code 3"),
                    ([MPIEXEC], "s xw", 3, "", "code 3"))

    def test_survivors_finalize_without_a_rank_that_failed(self):
        result = self.mpiexec("-disable-auto-cleanup", "-n", 2, self.program("family.c"), "xo")
        self.assert_one_line(result, 3, "rank 1")
        self.assertEqual(result.stdout, "xo outlived\n")

    def test_children_outlive_a_parent_that_had_no_mpiexec(self):
        parent = self.start(self.program("family.c"), "sck", "po")
        self.assertEqual((parent.wait(), parent.stdout.read()), (-9, "po outlived\n" * 2))
