"""Jobs run where every system call that is newer than Linux 3.15 is denied."""

import errno

from .support import BIN, EXAMPLES, ROOT, Scenario

HERE = ROOT / "test/scenarios"


class Sandbox(Scenario):
    def denied(self, *words, error=errno.EPERM):
        return self.command(self.compile_once(HERE / "programs/deny.c"), error, *words)

    def test_each_subject_of_mpi(self):
        tour = self.compile_once(HERE / "stress/tour.c")
        for error in (errno.EPERM, errno.ENOSYS):
            result = self.denied(BIN / "mpiexec", "-n", 2, tour, error=error)
            self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_program_without_mpiexec(self):
        self.assertIn("from 1 ranks", self.denied(self.compile_once(EXAMPLES / "ring.c")).stdout)

    def test_deadlock_is_still_reported(self):
        program = self.compile_once(EXAMPLES / "wrong/receive_first.c")
        self.assertRegex(self.denied(BIN / "mpiexec", "-n", 2, program).stderr,
                         r"(?s)deadlock.*receive_first.c:9")
