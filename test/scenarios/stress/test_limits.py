"""Jobs on machines that are short of something, and programs that hold a lot of something."""

import os
import re
import resource
import unittest

from test.scenarios.support import BIN

from .processes import SOAK_SECONDS, StressScenario

ROOM_FOR_SANITIZERS = unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""),
                                      "sanitizers need the address space and malloc()")


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


class Shortages(StressScenario):
    @ROOM_FOR_SANITIZERS
    def test_a_gigabyte_of_address_space(self):
        program = self.build("jobs/stress/random_program.c")
        for ranks in 2, 32:
            self.assert_succeeds(
                self.start("-n", ranks, program, 1, 20, preexec_fn=limit_address_space))

    def test_dev_shm_tiny_read_only_or_absent(self):
        def in_namespace(script, *words):
            return ["unshare", "--map-root-user", "--mount", "sh", "-ec", script, "sh", *words]

        if self.command(*in_namespace("mount -t tmpfs none /dev/shm")).returncode != 0:
            self.skipTest("this user cannot make a mount namespace")
        program = self.build("jobs/stress/random_program.c")
        for mount in ("-o size=4k none /dev/shm", "-o ro,size=100% none /dev/shm",
                      "none /dev; : >/dev/null"):
            for launcher in [], [BIN / "mpiexec", "-n", 3]:
                with self.subTest(mount=mount, launcher=launcher):
                    self.output_of(*in_namespace(f'mount -t tmpfs {mount}; exec "$@"', *launcher,
                                                 program, 1, 20))

    @ROOM_FOR_SANITIZERS
    def test_failures_end_in_an_error_or_a_clear_exit(self):
        program = self.build("scenarios/stress/tour.c")
        injector = self.build("scenarios/stress/failing.c", "-shared", "-fPIC")
        for victim, resource_name in [("tour", "memory"), ("tour", "mapping"), ("tour", "process"),
                                      ("mpiexec", "memory"), ("mpiexec", "mapping"),
                                      ("mpiexec", "process")]:
            with self.subTest(victim=victim, resource=resource_name):
                self.fail_each_request(program, {"LD_PRELOAD": str(injector), "FAIL_IN": victim,
                                                 "FAIL_RESOURCE": resource_name})

    def fail_each_request(self, program, env):
        """Fails the first request, then a later one, until the job makes no more than that."""
        mark = self.folder / "injected"
        number = 1
        while True:
            job = self.start("-n", 2, program, env={**env, "FAIL_NUMBER": str(number)})
            output = job.finish()
            status = job.launcher.returncode
            context = f"request {number}, exit status {status}\n{output}"
            if not mark.exists():
                self.assertEqual(status, 0, context)
                self.assertGreater(number, 1)
                return
            mark.unlink()
            self.assertNotRegex(output, "signal|deadlock|tour: wrong", context)
            self.assertIn(status, range(128), context)
            if status != 0:
                self.assertRegex(output, "(?i)memory|ulimit|temporarily unavailable", context)
            number += 1 if SOAK_SECONDS else 1 + number // 12


class Growth(StressScenario):
    @ROOM_FOR_SANITIZERS
    def test_ten_times_the_objects_cost_ten_times_as_much(self):
        program = self.build("scenarios/stress/growth.c")
        output = self.output_of("valgrind", "--tool=callgrind", "--callgrind-out-file=counts",
                                "--zero-before=measure", "--dump-after=measure", program)
        costs = {}
        for number, line in enumerate(output.splitlines(), 1):
            subject, held_bytes = line.split()
            counts = (self.folder / f"counts.{number}").read_text()
            instructions = int(re.search(r"^totals: (\d+)", counts, re.MULTILINE)[1])
            costs.setdefault(subject, []).append((instructions, int(held_bytes)))
        self.assertEqual(len(costs), 5)
        for subject, (usual, tenfold) in costs.items():
            with self.subTest(subject):
                self.assertLess(tenfold[0], 13 * usual[0], "instructions")
                self.assertLess(tenfold[1], 13 * usual[1] + 2**20, "bytes")

    @unittest.skipUnless(SOAK_SECONDS, "jobs/stress/flood is the short form")
    def test_full_floods(self):
        self.job_output("-n", 2, self.build("jobs/stress/flood.c", "-O2"), 10**7, 10**6)
