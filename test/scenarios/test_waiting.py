"""One routine waits, and wake-ups do not grow with the square of the waiters."""

import math
import re

from .support import ROOT, Scenario

SIZES = (8, 32, 128)
SLEEP_AT_ONCE = {"RINGMPI_SPIN_MICROSECONDS": "0"}

PAUSE = re.compile(r"\b(cpu_relax|sched_yield|futex_wait|doorbell_arm|waiter_(?:spin|give_way)|"
                   r"u?sleep|nanosleep|sleep_microseconds|pthread_cond_\w*wait)\(")
MAY_PAUSE = {
    "shm/wait": "the one wait",
    "shm/doorbell": "which it sleeps on",
    "lib/p2p/progress": "which moves messages between its steps",
    # These wait for the kernel or for time to pass, and never for a rank's MPI calls.
    "lib/collective/selection": "lets rank 0 report a fatal mistake first",
    "lib/p2p/foreign_job": "looks now and then whether a connected job has died",
    "shm/base/base": "defines the plain sleep",
    "shm/fork_copy": "awaits a forked child",
    "shm/job/directory": "retries a full socket",
}


class Waiting(Scenario):
    def sleeps(self, program, ranks, *arguments, **settings):
        output = self.job_output("-n", ranks, program, *arguments,
                                 env={**SLEEP_AT_ONCE, **settings})
        return {name: int(count) for name, count in map(str.split, output.splitlines())}

    def test_nothing_else_spins_yields_or_sleeps(self):
        for layer in ("lib", "shm", "coll", "dtype"):
            for path in (ROOT / layer).rglob("*.[ch]"):
                module = str(path.relative_to(ROOT).with_suffix(""))
                code = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
                if module not in MAY_PAUSE and not module.startswith("shm/os/"):
                    self.assertEqual(PAUSE.findall(code), [], module)

    def test_wake_ups_grow_slowly(self):
        program = self.compile(ROOT / "test/scenarios/programs/wakeups.c", "-pthread")
        for size in SIZES:
            # A thread may sleep twice in each of two roles, and the poller again for each message.
            self.assertLessEqual(self.sleeps(program, 1, size)["threads"], 8 * size)
            counts = self.sleeps(program, size, RINGMPI_CORES=str(size))
            self.assertEqual(len(counts), 4)
            self.assertLessEqual(max(counts.values()), 2 * size * math.log2(size), counts)
