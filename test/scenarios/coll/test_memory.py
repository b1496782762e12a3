"""What collectives take of memory, and how much they can move."""

import os
import unittest
from pathlib import Path

from ..support import ROOT, Scenario

MIB = 1024


class Memory(Scenario):
    def program(self, name):
        return self.compile_once(Path(__file__).with_name(name), "-O2", f"-I{ROOT}")

    def test_256_ranks_stay_small(self):
        output = self.job_output("-n", 256, self.program("footprint.c"))
        for line in output.splitlines():
            shared, own = map(int, line.split())
            self.assertLess(shared, 100 * MIB)
            self.assertLess(own, 2 * MIB)
        self.assertEqual(len(output.splitlines()), 2)

    def test_buffers_from_alloc_mem_are_copied_once(self):
        program = self.program("staging.c")

        def staged(cores, *words):
            lines = self.job_output("-n", 3, program, *words, env={"RINGMPI_CORES": cores})
            return [int(line.split()[1]) for line in lines.splitlines()]

        for cores in ("1", "3"):
            self.assertGreater(max(staged(cores)), 512, cores)
            self.assertLess(max(staged(cores, "shared")), 200, cores)

    def test_any_number_of_communicators_has_boards_while_it_lives(self):
        self.job_output("-n", 2, self.program("boards.c"))

    def test_repeated_calls_allocate_nothing_on_many_ranks(self):
        self.job_output("-n", 40, self.program("repeats.c"))

    @unittest.skipUnless(os.environ.get("HUGE"), "takes 7 GiB; set HUGE=1")
    def test_more_than_2_gib_arrive_whole(self):
        self.job_output("-n", 2, self.program("huge.c"))
