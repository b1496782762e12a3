"""Jobs that were started separately, and programs that spawn with or without mpiexec."""

import os
import socket
import subprocess
import time
import unittest
from pathlib import Path

from ..support import BIN, Scenario

NOBODY = 65534


def is_refused_as_nobody(attempt):
    """Runs `attempt` in a child process of another user."""
    child = os.fork()
    if child == 0:
        try:
            os.setuid(NOBODY)
            os._exit(0 if attempt() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


class Dynamic(Scenario):
    def setUp(self):
        super().setUp()
        self.actor = self.compile_once(Path(__file__).with_name("actor.c"))
        self.service = f"ocean {self.folder.name}"

    def start_server(self, *twist):
        """Returns the server once its port is open, with the port's name and its owner's pid."""
        server = subprocess.Popen([BIN / "mpiexec", "-n", "2", self.actor, "server", self.service,
                                   *twist], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                  stderr=subprocess.PIPE, text=True)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        return server, *server.stdout.readline().split()

    def expect_served(self, server, total):
        self.assertEqual(server.communicate(), (f"server got {total}\n", ""))
        self.assertEqual(server.returncode, 0)

    def test_waiting_for_another_job_is_no_deadlock(self):
        server, _, _ = self.start_server()
        time.sleep(2)
        output = self.job_output("-n", 3, self.actor, "client", self.service, "dawdle")
        self.assertEqual(output, "client got 3\n")
        self.expect_served(server, 6)

        late = self.command(self.actor, "client", self.service)
        self.assertNotEqual(late.returncode, 0)
        self.assertIn(f'has published "{self.service}"', late.stderr)

    def test_jobs_fail_together_until_they_disconnect(self):
        server, _, _ = self.start_server()
        self.command(self.actor, "client", self.service, "crash")
        self.assertIn("ended without MPI_Finalize", server.communicate()[1])
        self.assertNotEqual(server.returncode, 0)

        server, _, _ = self.start_server("stay")
        self.command(self.actor, "client", self.service, "crash-later")
        self.expect_served(server, 1)

    @unittest.skipUnless(os.geteuid() == 0, "only root can act as another user")
    def test_another_user_is_turned_away(self):
        server, port, pid = self.start_server()

        def port_hangs_up():
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(f"\0ringmpi/{port}")
                return connection.recv(1) == b""

        self.assertTrue(is_refused_as_nobody(port_hangs_up))
        self.assertTrue(is_refused_as_nobody(lambda: not os.access(f"/proc/{pid}/fd", os.R_OK)))
        self.assertEqual(self.output_of(self.actor, "client", self.service), "client got 3\n")
        self.expect_served(server, 1)

    def test_children_print_and_fail_like_any_rank(self):
        for launcher in ([], [BIN / "mpiexec", "-n", 1]):
            output = self.output_of(*launcher, self.actor, "parent", "child")
            self.assertCountEqual(output.splitlines(), ["parent got 6", "child got 1"])
            crashed = self.command(*launcher, self.actor, "parent", "child", "-", "crash")
            self.assertEqual(crashed.returncode, 128 + 9, crashed.stderr)
