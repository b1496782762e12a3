"""Deadlocks beside idle threads, timer signals, busy ranks and ranks that poll."""

from .support import HERE, Debugging


class Hidden(Debugging):
    def hidden(self):
        return self.compile_once(HERE / "hidden.c", "-pthread", "-fopenmp")

    def test_idle_threads_and_timers_hide_none(self):
        for act in ("threads_in_a_pool", "threads_joining", "threads_of_openmp", "ticking",
                    "threads_ticking"):
            with self.subTest(act):
                self.assert_says(self.mpiexec("-n", 2, self.hidden(), act), 1,
                                 "deadlock: no rank", "rank 0 -> rank 1 -> rank 0")

    def test_threads_that_will_wake_are_not_idle(self):
        acts = "threads_woken_by_a_signal", "threads_woken_by_a_child", "threads_with_a_time_limit"
        program = self.hidden()
        for job in [self.start("-n", 2, program, act) for act in acts]:
            with self.subTest(job.args[-1]):
                self.assert_ends_quietly(job)

    def test_cycles_beside_a_busy_rank(self):
        self.assert_says(self.mpiexec("-n", 7, self.hidden(), "pairs_beside_a_busy_rank"), 1,
                         "deadlock: ranks 0-5 can never proceed", "rank 6: outside MPI")

    def test_cycles_through_collectives_and_locks_with_a_busy_member(self):
        program = self.compile_once(HERE / "queues.c")
        cases = [([], "collectives", 13), (["--check"], "collectives", 13), ([], "locks", 10)]
        jobs = [self.start("-n", ranks, *flags, program, act) for flags, act, ranks in cases]
        for job, (flags, act, ranks) in zip(jobs, cases):
            with self.subTest(act, flags=flags):
                self.assertIn(f"deadlock: ranks 0-{ranks - 2} can never", job.stderr.read())
                self.assertEqual(job.wait(), 1)

    def test_cycles_that_a_busy_rank_breaks(self):
        queues = self.compile_once(HERE / "queues.c")
        for job in [self.start("-n", 7, self.hidden(), "pairs_that_a_busy_rank_frees"),
                    self.start("-n", 7, queues, "collectives_that_need_only_the_busy_rank"),
                    self.start("-n", 3, queues, "lock_that_changes_hands")]:
            with self.subTest(job.args[-1]):
                self.assert_ends_quietly(job)

    def test_vain_polling_is_shown_once_and_goes_on(self):
        program = self.hidden()
        healthy = self.start("-n", 2, program, "polling_between_messages")
        job = self.start("-n", 2, program, "polling")
        self.assertIn("no message has moved for 10 s", job.stderr.readline())
        (self.folder / "enough").touch()
        rest = job.stderr.read()
        self.assertEqual(job.wait(), 0)
        for phrase in "rank 0: MPI_Iprobe(source=1, tag=3", "rank 1: MPI_Barrier", "job goes on":
            self.assertEqual(rest.count(phrase), 1, rest)
        self.assert_ends_quietly(healthy)
