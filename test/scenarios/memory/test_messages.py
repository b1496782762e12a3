"""The memory that messages take keeps to the manual's bound, and follows what is unreceived."""

import os
import unittest

from .support import MemoryScenario

BACKLOG = 8
# What a job keeps for the next burst grows with its CPUs.
TWO_CPUS = sorted(os.sched_getaffinity(0))[:2]


class Messages(MemoryScenario):
    def measure(self, cases):
        """Yields the MiB that messages.c prints for each case of ranks, way, bytes and count."""
        program = self.build("messages.c", "-O1")
        for ranks, *arguments in cases:
            output = self.job_output("-n", ranks, program, *arguments,
                                     env={"RINGMPI_BACKLOG_LIMIT": f"{BACKLOG}M"},
                                     preexec_fn=lambda: os.sched_setaffinity(0, TWO_CPUS))
            yield f"{ranks} ranks, {arguments}", [int(line) for line in output.split()]

    def test_floods_of_any_size_and_from_many_senders(self):
        for case, (at_worst, afterwards) in self.measure([
                (2, "flood", 40000, 2000), (8, "flood", 2000, 5000), (16, "flood", 8, 20000)]):
            self.assertLessEqual(at_worst, 3 * BACKLOG + 12, case)
            self.assertLessEqual(afterwards, 24, case)

    def test_a_straggler_keeps_only_itself(self):
        # With three ranks, its receiver is not the one who frees its neighbours.
        for case, [segment] in self.measure([(2, "stragglers", 2000, 1500),
                                             (3, "stragglers", 2000, 1500)]):
            self.assertLessEqual(segment, 16, case)

    def test_queues_shrink_after_a_burst(self):
        for case, [segment] in self.measure([
                (8, "standard_burst", 1000, 1200), (4, "standard_burst", 40000, 150),
                (2, "synchronous_burst", 4, 100000)]):
            self.assertLessEqual(segment, 22, case)

    def test_pairs_that_exchange_little_cost_little(self):
        for case, (segment, _, _) in self.measure([(64, "all_to_all", 8, 20)]):
            self.assertLessEqual(segment, 8, case)

    @unittest.skipUnless(os.environ.get("HUGE"), "takes 30 s; set HUGE=1")
    def test_hundreds_of_ranks(self):
        for limit, case in (250, (256, "all_to_all", 4096, 1)), (380, (512, "all_to_all", 8, 1)):
            for name, parts in self.measure([case]):
                self.assertLess(sum(parts), limit, name)
