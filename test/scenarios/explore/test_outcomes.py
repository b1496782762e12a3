"""--explore reaches the outcomes that brute force does, and no others."""

import os
import sys
from pathlib import Path
from random import Random

from ..support import Scenario
from .model import TooLarge, brute_force, program_of, random_program, words_of

IS_LONG = "EXPLORE_PROGRAMS" in os.environ
PROGRAM_COUNT = int(os.environ.get("EXPLORE_PROGRAMS", 12))
MOST_STATES, MOST_OUTCOMES = (20000, 200) if IS_LONG else (600, 10)


class Outcomes(Scenario):
    def compare(self, program, outcomes, can_deadlock):
        """Returns the number of runs."""
        log = self.folder / "outcomes"
        log.write_text("")
        result = self.mpiexec("--explore-limit", 100000, "-n", len(program), self.interpreter, log,
                              *words_of(program))
        reached = log.read_text().splitlines()
        context = f"{words_of(program)}\n{result.stderr}"
        if can_deadlock:
            self.assertIn("deadlock", result.stderr, context)
            self.assertLessEqual(set(reached), outcomes, context)
        else:
            self.assertIn("that was all of them", result.stderr, context)
            self.assertEqual(set(reached), outcomes, context)
        return len(reached)

    def setUp(self):
        super().setUp()
        self.interpreter = self.compile_once(Path(__file__).parent / "interpreter.c")

    def test_random_programs(self):
        seed = int(os.environ.get("SEED", 0))
        tried = deadlocking = outcome_count = run_count = 0
        while tried < PROGRAM_COUNT:
            program = random_program(Random(seed))
            seed += 1
            try:
                outcomes, can_deadlock = brute_force(program, MOST_STATES)
            except TooLarge:
                continue
            # A loop that polls for ever takes 10 s to count as blocked.
            is_slow = can_deadlock and any("spin" in words for words in words_of(program))
            if is_slow or len(outcomes) > MOST_OUTCOMES or len(outcomes) + can_deadlock < 2:
                continue
            tried += 1
            deadlocking += can_deadlock
            with self.subTest(SEED=seed - 1):
                runs = self.compare(program, outcomes, can_deadlock)
                run_count += 0 if can_deadlock else runs
                outcome_count += 0 if can_deadlock else len(outcomes)
        if IS_LONG:
            print(f"{tried} programs, of which {deadlocking} can deadlock. The others have "
                  f"{outcome_count} outcomes, and took {run_count} runs.", file=sys.stderr)

    def test_a_deadlock_that_needs_one_send_buffered_and_another_not(self):
        program = program_of("recv -1 0 swap 3 0 recv 1 1 recv 1 2 send 4 0 recv -1 0",
                             "send 0 1 send 0 2",
                             "send 0 0",
                             "send 4 0 send 0 0",
                             "recv 0 0 recv 3 0")
        outcomes, can_deadlock = brute_force(program, 20000)
        self.assertTrue(can_deadlock)
        self.compare(program, outcomes, can_deadlock)

    def test_independent_choices_are_made_in_one_order(self):
        program = program_of("recv -1 0 recv -1 0", "recv -1 0 recv -1 0",
                             "isend 0 0 isend 1 0", "isend 0 0 isend 1 0")
        self.assertEqual(self.compare(program, *brute_force(program, 20000)), 1 + 2 * 2)

    def test_a_synchronous_send_orders_the_senders(self):
        program = program_of("recv -1 0 recv -1 0", "ssend 0 0 send 2 0", "recv 1 0 send 0 0")
        self.assertEqual(self.compare(program, *brute_force(program, 20000)), 1 + 1)

    def test_each_order_of_locks_is_run_once(self):
        program = program_of("write 0 0", "write 0 0", "write 0 0")
        self.assertEqual(self.compare(program, *brute_force(program, 20000)), 1 + 6)
