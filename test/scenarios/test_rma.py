"""One-sided communication, seen from outside the job."""

from .support import BIN, EXAMPLES, ROOT, Scenario

LARGE_WINDOW = ROOT / "test/scenarios/programs/large_window.c"


class OneSided(Scenario):
    def test_task_counter_example(self):
        self.assertEqual(self.job_output("-n", 4, self.compile(EXAMPLES / "task_counter.c")),
                         "There are 9592 primes below 100000.\n")

    def test_window_larger_than_dev_shm(self):
        mount = "mount -t tmpfs -o size=64M tmpfs /dev/shm"
        if self.command("unshare", "-rm", "sh", "-c", mount).returncode != 0:
            self.skipTest("mount namespaces are not allowed here")
        self.assertEqual(self.output_of("unshare", "-rm", "sh", "-c", mount + ' && exec "$@"', "sh",
                                        BIN / "mpiexec", "-n", 2, self.compile(LARGE_WINDOW)),
                         "works\n" * 2)

    def test_window_larger_than_address_space_fails_on_every_rank(self):
        self.assertEqual(self.output_of("sh", "-c", 'ulimit -v 200000 && exec "$@"', "sh",
                                        BIN / "mpiexec", "-n", 2, self.compile(LARGE_WINDOW)),
                         "no memory\n" * 2)
