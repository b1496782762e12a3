"""mpiexec --shuffle."""

from .support import Debugging

SEEDS = range(4)


class Shuffle(Debugging):
    def test_choices_follow_the_seed_and_not_the_timing(self):
        program = self.program("choices.c")

        def orders(seed):
            result = self.mpiexec("--shuffle", seed, "-n", 5, program,
                                  "receives", "probes", "waitany")
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            return result.stdout.split()

        runs = [orders(seed) for seed in SEEDS]
        self.assertEqual([orders(seed) for seed in SEEDS], runs)
        self.assertEqual([len(set(act)) > 1 for act in zip(*runs)], [True] * 3, runs)

    def test_constructors_wait_for_some_seeds_only(self):
        words = "-n", 2, self.program("choices.c"), "leaves_early"
        self.assert_says(self.mpiexec(*words), 1, "deadlock", "MPI_Comm_dup")
        statuses = {self.mpiexec("--shuffle", seed, *words).returncode for seed in SEEDS}
        self.assertEqual(statuses, {0, 1})

    def test_polling_is_admitted(self):
        result = self.mpiexec("--shuffle", 1, "-n", 3, self.program("choices.c"), "polls")
        self.assert_says(result, 0, "may not repeat")
        self.assertEqual(sorted(result.stdout.strip()), list("1122"))

    def test_deadlock_is_still_found(self):
        result = self.mpiexec("--shuffle", 1, "-n", 2, self.program("waits.c"),
                              "wrong_communicator")
        self.assert_says(result, 1, "deadlock", "MPI_ANY_SOURCE")

    def test_together_with_check(self):
        result = self.mpiexec("--shuffle", 2, "--check", "-n", 4, self.program("choices.c"),
                              "receives", "probes", "waitany")
        self.assert_says(result, 0, "could have matched another sender")
