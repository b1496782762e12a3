"""Which programs mpiexec starts, where, and how many."""

import os
import re
import resource

from .support import MPIEXEC, Launch
from ..support import BIN


def limit_open_files(hard=None):
    ceiling = hard or resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (min(1024, ceiling), ceiling))


class Starting(Launch):
    def test_the_largest_job_starts_under_the_usual_file_limit(self):
        lines = self.lines("-n", 1023, self.actor, "hello", ":", "sh", "-c",
                           f"ulimit -Sn; exec {self.actor} hello", preexec_fn=limit_open_files())
        self.assertEqual(lines, sorted([f"{rank} of 1024" for rank in range(1024)] + ["1024"]))

    def test_limits_are_named(self):
        for words in (["-n", 1025], ["-n", 10**20], ["-n", 0], ["-n", 1024, "true", ":"]):
            self.assert_one_line(self.mpiexec(*words, "true"), 2, "1024")
        self.assert_one_line(self.mpiexec("-n", 64, "sleep", 100, preexec_fn=limit_open_files(32)),
                             1, "ulimit -Hn")

    def test_several_programs_share_a_world(self):
        self.assertEqual(self.lines("-np", 2, self.actor, "appnum", ":", self.actor, "appnum"),
                         ["0 of 3 in 0", "1 of 3 in 0", "2 of 3 in 1"])
        self.assertEqual(self.output_of(BIN / "mpirun", "-n", 1, "echo", "-n", "a  b"), "a  b")

    def test_finding_programs(self):
        self.write("sub/where", '#!/bin/sh\necho "$(pwd -P)" "$PWD"', 0o755)
        self.write("bare", "echo no first line", 0o755)
        sub = (self.folder / "sub").resolve()
        for program in ("./where", "where", "sub/where"):
            self.assertEqual(self.lines("-wdir", "sub", program), [f"{sub} {sub}"])
        self.assertEqual(self.lines("-path", "none:sub", "-wdir", "/", "where"), ["/ /"])
        self.assertEqual(self.lines("bare"), ["no first line"])

    def test_a_program_that_cannot_run_is_one_line(self):
        self.write("data", "")
        self.write("windows", "#!/bin/sh\r\ntrue\r\n", 0o755)
        self.write("garbage", b"\0\1\2\3" * 50, 0o755)
        for program, status, phrase in [("./absent", 127, "No such file"), ("absent", 127, "PATH"),
                                        ("./data", 126, "chmod +x"), ("/", 126, "directory"),
                                        ("", 127, "empty"),
                                        ("./windows", 127, "CRLF"), ("./garbage", 126, "format")]:
            result = self.mpiexec("-n", 2, "sleep", 100, ":", "-n", 4, program)
            self.assert_one_line(result, status, program, phrase)
        self.assert_one_line(self.mpiexec("-wdir", "data", "true"), 2, "data: Not a directory")
        self.assert_one_line(self.mpiexec("-n", 2), 2, "program")
        self.assert_one_line(self.mpiexec(), 2, "--help")

    def test_children_of_a_rank_are_separate_worlds(self):
        command = f"{self.actor} hello && {MPIEXEC} -n 3 {self.actor} hello"
        self.assertEqual(self.lines("-n", 2, self.actor, "shell", command),
                         ["0 of 1", "0 of 2", "0 of 3", "1 of 2", "1 of 3", "2 of 3"])

    def test_a_slot_is_claimed_once(self):
        result = self.mpiexec("-n", 2, "sh", "-c", f"{self.actor} hello; {self.actor} hello")
        self.assertCountEqual(result.stdout.splitlines(), ["0 of 2", "1 of 2"])
        self.assertIn("has already run an MPI program", result.stderr)
        self.assertNotEqual(result.returncode, 0)

    def test_a_script_may_close_descriptors(self):
        script = f"import subprocess; subprocess.run(['{self.actor}', 'hello'], close_fds=True)"
        self.assertEqual(self.lines("-n", 2, "python3", "-Sc", script), ["0 of 2", "1 of 2"])
        self.assertEqual(self.lines("-n", 2, self.actor, "hello", preexec_fn=lambda: os.close(0)),
                         ["0 of 2", "1 of 2"])

    def test_waiting_ranks_use_no_cpu(self):
        self.assertLess(sum(map(float, self.lines("-n", 4, self.actor, "idle"))), 0.2)

    def test_a_mistaken_setting_is_reported_once(self):
        typo = {"RINGMPI_EGER_LIMIT": "1"}
        for result in (self.mpiexec("-n", 4, self.actor, env=typo),
                       self.mpiexec("-n", 4, "-env", "RINGMPI_EGER_LIMIT", 1, self.actor),
                       self.command(self.actor, env=typo)):
            self.assert_one_line(result, 0, "Did you mean RINGMPI_EAGER_LIMIT?")
        for bad, phrase in [({"RINGMPI_CHECK": "maybe"}, "on or off. Using off."),
                            ({"RINGMPI_EAGER_LIMIT": "1T"}, "K, M or G. Using 64K.")]:
            self.assert_one_line(self.mpiexec("-n", 4, self.actor, env=bad), 0, phrase)

    def test_a_default_start_loads_and_runs_nothing_extra(self):
        # The loader reports on each process that it starts, and on each library.
        result = self.mpiexec("-n", 2, self.actor, env={"LD_DEBUG": "files"})
        loaded = re.findall(r"file=(\S+) \[\d+\];  generating link map", result.stderr)
        self.assertEqual([name for name in loaded if name not in ("libc.so.6", "libm.so.6")],
                         ["libmpi_abi.so.1"] * 2)
        self.assertEqual(loaded.count("libc.so.6"), 3)

    def test_gdb_gets_one_rank_and_the_input(self):
        self.write("bin/gdb", '#!/bin/sh\nread -r order; echo "$order $RINGMPI_RANK"\n'
                   'while [ "$1" != --args ]; do shift; done; shift; exec "$@"', 0o755)
        path = {"PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        self.assertEqual(self.lines("-n", 2, "--gdb", 1, self.actor, "hello", env=path,
                                    input="run\n"), ["0 of 2", "1 of 2", "run 1"])
        self.assert_one_line(self.mpiexec("-n", 2, "--gdb", 2, "true"), 2, "last rank is 1")
        self.assert_one_line(self.mpiexec("--gdb", 0, self.actor, env={"PATH": "/none"}), 127,
                             "gdb")
