"""The daemon commands of course handouts."""

import os
import signal
import socket

from .support import Launch, is_running
from ..support import BIN


class Handout(Launch):
    def setUp(self):
        super().setUp()
        # A ring of our own, so that mpdallexit spares the jobs of other tests.
        self.ring = {"MPD_CON_EXT": self.folder.name, "MPD_TMPDIR": str(self.folder)}

    def mpd(self, name, *words):
        return self.command(BIN / name, *words, env=self.ring)

    def test_booting(self):
        self.assert_one_line(self.mpd("mpdtrace"), 1, "down")
        self.write("mpd.hosts", "localhost\r\nnode7.invalid\r\n")
        self.assertRegex(self.mpd("mpdboot", "-n", 2).stderr, "mpd.hosts:2: 'node7.invalid'")
        self.assert_one_line(self.mpd("mpdboot", "--file=absent"), 2, "cannot read absent")
        self.assert_one_line(self.mpd("mpdtrace"), 1, "down")

        self.write("lab", "\ufeffLOCALHOST:4\r\n")
        for _ in range(2):
            self.assertEqual(self.mpd("mpdboot", "-n", 1, "-f", "lab", "-r", "ssh").returncode, 0)
        self.assertEqual(self.mpd("mpdtrace").stdout, socket.gethostname().split(".")[0] + "\n")
        self.assertEqual(self.mpd("mpdallexit").returncode, 0)
        self.assert_one_line(self.mpd("mpdtrace"), 1, "down")
        self.assertEqual(sorted(os.listdir(self.folder)), ["lab", "mpd.hosts"])

    def listed(self, field, *words):
        return [line.split("= ")[1] for line in self.mpd("mpdlistjobs", *words).stdout.splitlines()
                if line.startswith(field)]

    def test_listing_and_ending_jobs(self):
        first, first_pids = self.start_hanging(self.actor, "hang", env=self.ring)
        second, second_pids = self.start_hanging("sh", "-c", "echo $$; exec sleep 100",
                                                 env=self.ring)
        outsider, _ = self.start_hanging(self.actor, "hang")
        self.wait_until(lambda: len(self.listed("pid")) == 6)
        self.assertCountEqual(map(int, self.listed("pid")), first_pids + second_pids)
        self.assertEqual(self.listed("pgm", "-j", first.pid), [f"{self.actor} hang"] * 3)

        job_id = self.listed("jobid", "-j", first.pid)[0]
        self.assertEqual(self.mpd("mpdkilljob", job_id).returncode, 0)
        self.assertFalse(any(map(is_running, first_pids)))
        self.assertEqual(first.wait(), 143)
        self.assert_one_line(self.mpd("mpdkilljob", job_id), 1, "no job")
        self.assert_one_line(self.mpd("mpdkilljob", outsider.pid), 1, "no job")

        second.send_signal(signal.SIGSTOP)
        self.assertEqual(self.mpd("mpdallexit").returncode, 0)
        self.assertEqual((second.wait(), self.listed("pid"), outsider.poll()), (143, [], None))
