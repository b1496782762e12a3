"""Valgrind and the sanitizers say nothing about a correct program, and still find its mistakes."""

from .support import ROOT, Scenario

SOURCE = ROOT / "test/scenarios/programs/tools_user.c"


class UserTools(Scenario):
    def check(self, command, mistakes):
        result = self.mpiexec("-n", 2, *command)
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "done\n", ""))
        for mistake, complaint in mistakes.items():
            result = self.mpiexec("-n", 2, *command, mistake)
            self.assertNotEqual(result.returncode, 0, mistake)
            self.assertIn(complaint, result.stderr, mistake)
            self.assertIn("tools_user.c:", result.stderr, mistake)

    def test_valgrind(self):
        self.check(["valgrind", "-q", "--error-exitcode=9", "--leak-check=full",
                    self.compile(SOURCE, "-pthread")],
                   {"leak": "definitely lost",
                    "alloc_mem_leak": "definitely lost",
                    "alloc_mem_overrun": "Invalid write",
                    "window_overrun": "Invalid write"})

    def test_address_and_undefined(self):
        self.check([self.compile(SOURCE, "-pthread", "-fsanitize=address,undefined")],
                   {"leak": "Direct leak of 24 byte",
                    "alloc_mem_leak": "Direct leak of 24 byte",
                    "overrun": "heap-buffer-overflow",
                    "alloc_mem_overrun": "heap-buffer-overflow",
                    "window_overrun": "use-after-poison",
                    "short_receive": "heap-buffer-overflow",
                    "receive": "heap-buffer-overflow"})

    def test_thread(self):
        self.check([self.compile(SOURCE, "-pthread", "-fsanitize=thread")], {"race": "data race"})
