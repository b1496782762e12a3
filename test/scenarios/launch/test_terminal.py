"""Ranks write to a terminal if the launcher does."""

import fcntl
import os
import struct
import subprocess
import termios
import unittest

from .support import MPIEXEC, Launch

# Prints which of the descriptors 1 and 2 are terminals.
WHICH = ("sh", "-c", "t=; for n in 1 2; do [ -t $n ] && t=$t$n; done; echo =$t")


class Terminal(Launch):
    def start_in_terminal(self, *words, **streams):
        """Starts a command as a shell starts its foreground job, in a window of 33 by 111."""
        self.master, slave = os.openpty()
        self.addCleanup(os.close, self.master)
        self.resize(33, 111)
        job = self.start(*words, start_new_session=True,
                         preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
                         **{"stdin": slave, "stdout": slave, "stderr": slave, **streams})
        os.close(slave)
        return job

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def read(self, until=lambda text: False):
        text = ""
        try:
            while not until(text):
                text += os.read(self.master, 65536).decode()
        except OSError:  # no process has the terminal open any more
            pass
        return text

    def screen(self, *words, **streams):
        job = self.start_in_terminal(*words, **streams)
        text = self.read()
        self.assertEqual(job.wait(), 0, text)
        return text

    def test_each_stream_is_what_the_launchers_is(self):
        self.assertEqual(self.screen(MPIEXEC, "-n", 3, *WHICH), "=12\r\n" * 3)
        self.assertEqual(self.screen(MPIEXEC, "--tag-output", *WHICH), "[1,0]<stdout>: =12\r\n")
        self.assertEqual(self.screen(MPIEXEC, *WHICH, stderr=subprocess.DEVNULL), "=1\r\n")
        job = self.start_in_terminal(MPIEXEC, *WHICH, stdout=subprocess.PIPE)
        self.assertEqual(job.stdout.read(), "=2\n")
        self.assertEqual(self.job_output(*WHICH), "=\n")

    def test_the_size_follows_the_window(self):
        script = "show() { s=$(stty size <&2); [ \"$s\" = '33 111' ] || { echo $s; exit; }; }\n" \
                 "trap show WINCH; stty size <&2; while :; do sleep 0.02; done"
        self.start_in_terminal(MPIEXEC, "-n", 2, "sh", "-c", 'sh -c "$0"; true', script)
        self.assertEqual(self.read(lambda text: text.count("\n") == 2), "33 111\r\n" * 2)
        self.resize(20, 70)
        self.assertEqual(self.read(), "20 70\r\n" * 2)

    def test_nothing_waits_for_keys_from_a_ranks_terminal(self):
        script = "cat <&2 2>/dev/null || stat -L -c %a /dev/stdout; echo reopened >/dev/stderr"
        self.assertEqual(self.screen(MPIEXEC, "sh", "-c", script).split(), ["200", "reopened"])

    def test_colours_and_progress_bars_pass_unchanged(self):
        bar = "\x1b[32m 1%\r\t99%\x1b[0m"
        self.assertEqual(self.screen(MPIEXEC, "printf", "%s\n", bar), bar + "\r\n")

    def test_lines_stay_whole_and_none_is_lost(self):
        script = "head -c 200000 /dev/zero | tr '\\0' $RINGMPI_RANK | fold -w 5000; echo"
        lines = self.screen(MPIEXEC, "-n", 3, "sh", "-c", script).split()
        self.assertTrue(all(len(set(line)) == 1 for line in lines))
        self.assertEqual(sum(map(len, lines)), 600000)

    def test_the_last_words_come_before_the_verdict(self):
        self.start_in_terminal(MPIEXEC, "sh", "-c", "seq 5000; exit 3")
        self.assertEqual(self.read().splitlines(), [str(number + 1) for number in range(5000)]
                         + ["mpiexec: rank 0 (sh) exited with code 3"])

    def test_ranks_get_pipes_when_terminals_run_out(self):
        few = ["unshare", "-rm", "sh", "-c", "mount -t devpts -o newinstance,ptmxmode=666,max=2 "
               'devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx && exec "$@"', "sh"]
        if self.command(*few, "true").returncode != 0:
            raise unittest.SkipTest("needs a mount namespace")
        lines = self.screen(*few, MPIEXEC, "-n", 5, *WHICH).split()
        self.assertEqual(sorted(lines), ["="] * 3 + ["=12"] * 2)
