"""Jobs on machines that are short of something, and programs that hold a lot of something."""

import itertools
import os
import re
import resource
import unittest

from test.scenarios.support import BIN

from .processes import SOAK_SECONDS, StressScenario

ROOM_FOR_SANITIZERS = unittest.skipIf("-fsanitize" in os.environ.get("CFLAGS", ""),
                                      "sanitizers need the address space and malloc()")
ONLY_IN_A_SOAK = unittest.skipUnless(SOAK_SECONDS, "`make soak` runs this")


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Shortages(StressScenario):
    @ROOM_FOR_SANITIZERS
    def test_a_gigabyte_of_address_space(self):
        program = self.build("jobs/stress/random_program.c")
        for ranks in 2, 64:
            # Ranks that each have a core take the most.
            self.job_output("-n", ranks, program, 1, 20, env={"RINGMPI_CORES": "64"},
                            preexec_fn=limit_address_space)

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
    @unittest.skipIf("--coverage" in os.environ.get("CFLAGS", ""), "gcov needs malloc() at exit")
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
            with self.subTest(request=number):
                self.assertNotRegex(output, "signal|deadlock|tour: wrong", context)
                self.assertIn(status, range(128), context)
                if status != 0:
                    self.assertRegex(output, "(?i)memory|ulimit|temporarily unavailable", context)
            number += 1 if SOAK_SECONDS else 1 + number // 20


class Growth(StressScenario):
    """Ten times the objects cost ten times as much, where a square law would give a hundred."""

    SUBJECTS = ("posted_requests", "unmatched_sends", "pending_collectives", "communicators",
                "datatype_blocks", "windows")
    COUNTS = 1000, 10000

    def setUp(self):
        super().setUp()
        self.program = self.build("scenarios/stress/growth.c")

    @ROOM_FOR_SANITIZERS
    def test_memory(self):
        for subject in self.SUBJECTS:
            usual, tenfold = (int(self.job_output("-n", 2, self.program, subject, count,
                                                  env={"RINGMPI_SPIN_MICROSECONDS": "0"}))
                              for count in self.COUNTS)
            self.assertGreater(usual, 0, subject)
            self.assertLess(tenfold, 20 * usual, subject)

    def instructions_in(self, dump):
        counts = (self.folder / f"counts.{dump}").read_text()
        return int(re.search(r"^totals: (\d+)", counts, re.MULTILINE)[1])

    @ROOM_FOR_SANITIZERS
    def test_instructions_of_one_rank(self):
        orders = [word for pair in itertools.product(self.SUBJECTS, self.COUNTS) for word in pair]
        self.output_of("valgrind", "--tool=callgrind", "--callgrind-out-file=counts",
                       "--zero-before=measure_growth", "--dump-after=measure_growth",
                       self.program, *orders)
        for index, subject in enumerate(self.SUBJECTS):
            usual, tenfold = (self.instructions_in(2 * index + dump) for dump in (1, 2))
            self.assertGreater(usual, self.COUNTS[0], subject)
            self.assertLess(tenfold, 15 * usual, subject)

    def cpu_seconds_of(self, *words):
        before = children_cpu_seconds()
        self.job_output(*words, env={"RINGMPI_SPIN_MICROSECONDS": "0"})
        return children_cpu_seconds() - before

    @ONLY_IN_A_SOAK
    def test_cpu_time_of_three_ranks(self):
        for subject in self.SUBJECTS:
            usual, tenfold = (self.cpu_seconds_of("-n", 3, self.program, subject, count)
                              for count in self.COUNTS)
            self.assertLess(tenfold, 40 * usual, subject)


@ONLY_IN_A_SOAK
class FullSize(StressScenario):
    def test_floods(self):
        self.job_output("-n", 2, self.build("jobs/stress/flood.c", "-O2"), 10**7, 10**6)

    def test_messages_above_2_gib(self):
        self.job_output("-n", 2, self.build("jobs/stress/huge.c", "-O2"), 2**32 + 10**6)
