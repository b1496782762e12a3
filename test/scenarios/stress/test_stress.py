"""The random program under hostile conditions."""

import os
import random
import signal
import time
from pathlib import Path

from .processes import PATIENCE_SECONDS, SOAK_SECONDS, StressScenario, signal_if_alive

SMALLEST = {"RINGMPI_RING_BYTES": "512", "RINGMPI_POOL_BYTES": "64K", "RINGMPI_BACKLOG_LIMIT": "1M"}
SETTINGS = [{}, SMALLEST, {"RINGMPI_EAGER_LIMIT": "0"}, {"RINGMPI_SPIN_MICROSECONDS": "0"},
            {"RINGMPI_CORES": "64"}, {**SMALLEST, "RINGMPI_CORES": "64"}, {"RINGMPI_CHECK": "on"},
            {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}]
ENDLESS = 10**9
KILLS = int(os.environ.get("KILLS", 1000 if SOAK_SECONDS else 16))


def use_one_cpu():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def segment_files():
    """Outside a soak, other tests' programs keep files there too."""
    return set(Path("/dev/shm").glob("*" if SOAK_SECONDS else "*ringmpi*"))


class RandomProgram(StressScenario):
    def setUp(self):
        super().setUp()
        self.program = self.build("jobs/stress/random_program.c", *["-O2"] * bool(SOAK_SECONDS))
        seed = int(os.environ.get("SEED", time.time() if SOAK_SECONDS else 1))
        print(f"SEED={seed}")
        self.random = random.Random(seed)

    def start_program(self, ranks, phases, **options):
        settings = self.random.choice(SETTINGS)
        print(settings)
        return self.start("-n", ranks, self.program, self.random.getrandbits(30), phases,
                          env=settings, **options)

    def rank_counts(self, *short_list):
        """In a soak, random ones for a third of its time."""
        deadline = time.monotonic() + SOAK_SECONDS / 3
        yield from short_list
        while time.monotonic() < deadline:
            yield self.random.randint(1, self.random.choice([4, 16, 64]))

    def test_many_seeds(self):
        for ranks in self.rank_counts(2, 5):
            self.assert_succeeds(self.start_program(ranks, 20 + 200 // ranks))

    def test_one_cpu(self):
        for ranks in self.rank_counts(2, 6):
            self.assert_succeeds(self.start_program(ranks, 40, preexec_fn=use_one_cpu))

    def test_ranks_stopped_and_continued(self):
        for ranks in self.rank_counts(4):
            job = self.start_program(ranks, 100)
            while job.launcher.poll() is None:
                self.assertLess(time.monotonic() - job.started, PATIENCE_SECONDS, job.words)
                stopped = [pid for pid in job.processes(self.program) if self.random.random() < 0.4]
                for number in signal.SIGSTOP, signal.SIGCONT:
                    for pid in stopped:
                        signal_if_alive(pid, number)
                    time.sleep(self.random.expovariate(200))
            self.assert_succeeds(job)

    def test_32_jobs_at_once(self):
        phases = 200 if SOAK_SECONDS else 8
        for job in [self.start_program(2 + index % 3, phases) for index in range(32)]:
            self.assert_succeeds(job)

    def kill_at_random(self, job, spare_mpiexec):
        time.sleep(self.random.expovariate(self.random.choice([50, 1000])))
        while spare_mpiexec and not job.processes(self.program):
            self.assertIsNone(job.launcher.poll())
        # Besides the ranks there is the process that mpiexec keeps between itself and them.
        victims = set(job.processes()) - {job.launcher.pid} if spare_mpiexec else {job.launcher.pid}
        signal_if_alive(self.random.choice(sorted(victims)), signal.SIGKILL)

    def test_a_killed_job_leaves_nothing(self):
        # Only a soak, which has the machine to itself, can hold the job to its two seconds.
        limit = 2 if SOAK_SECONDS else PATIENCE_SECONDS
        earlier_files = segment_files()
        for number in range(KILLS):
            job = self.start_program(self.random.randint(1, 8), ENDLESS)
            self.kill_at_random(job, spare_mpiexec=number % 2 == 0)
            deadline = time.monotonic() + limit
            while remains := job.processes() or segment_files() - earlier_files:
                self.assertLess(time.monotonic(), deadline, f"{remains} remain")
                time.sleep(0.002)
            job.finish()
            self.assertNotEqual(job.launcher.returncode, 0)
            self.assertEqual(list(self.folder.iterdir()), [self.program])
