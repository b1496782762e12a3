"""The launcher's side of MPI_Comm_spawn, with and without mpiexec."""

import os
import signal

from .support import MPIEXEC, Launch, children_of


class Spawning(Launch):
    def both_ways(self):
        return [(MPIEXEC, self.actor), (self.actor,)]

    def test_children_print_and_spawn_like_any_rank(self):
        for parent in self.both_ways():
            output = self.output_of(*parent, "spawn", 2, self.actor, "spawn", 1, "actor", "hello")
            self.assertEqual(sorted(output.splitlines()), ["0 of 2"] * 2 + ["1 of 2"] * 2)

    def test_a_failing_child_fails_the_job(self):
        for parent in self.both_ways():
            self.assert_one_line(self.command(*parent, "spawn", 1, self.actor, "fail", "abort", 6),
                                 6, "rank 1 of spawned world 1", "code 6")
            self.assert_one_line(self.command(*parent, "spawn", 1, "true"), 1, "MPI_Init")
            result = self.command(*parent, "spawn", 1, "./absent")
            self.assertIn("cannot run ./absent", result.stderr)
            self.assertNotEqual(result.returncode, 0)

    def test_children_end_with_a_parent_that_is_killed(self):
        for parent in self.both_ways():
            job = self.start(*parent, "spawn", 1, self.actor, "hang")
            pids = [int(job.stdout.readline()) for _ in range(2)]
            job.send_signal(signal.SIGKILL)
            self.assert_all_end(pids)

    def test_rounds_leave_nothing_in_the_launcher(self):
        def descriptors_and_mappings(rounds):
            job, _ = self.start_hanging("sh", "-c", f"{self.actor} spawn {rounds} {self.actor}; "
                                        "echo $$; exec sleep 100", ranks=1)
            launcher, = children_of(job.pid)
            self.wait_until(lambda: len(children_of(launcher)) == 1)
            return lambda: (len(os.listdir(f"/proc/{launcher}/fd")), self.segments_of(launcher))

        none, many = descriptors_and_mappings(0), descriptors_and_mappings(100)
        self.wait_until(lambda: many() == none())

    def segments_of(self, pid):
        with open(f"/proc/{pid}/maps") as maps:
            return len({line.split()[4] for line in maps if line.split()[1] == "rw-s"})
