"""The flags and rank files that bind ranks to CPUs."""

import os
import unittest

from .support import Launch

CPUS = sorted(os.sched_getaffinity(0))
SOCKETS = "package:2 core:1 pu:1"
THREADS = "core:1 pu:2"
needs_hwloc = unittest.skipUnless(os.path.exists("/usr/include/hwloc.h"), "needs hwloc")


@unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
class Placement(Launch):
    def machine(self, mask=CPUS[:2], shape="package:1 core:2 pu:1"):
        """The options that run a command on a made-up machine of two CPUs."""
        return {"env": {"HWLOC_SYNTHETIC": f"{shape}(indexes={CPUS[0]},{CPUS[1]})"},
                "preexec_fn": lambda: os.sched_setaffinity(0, mask)}

    def cpus(self, *flags, ranks=3, **machine):
        """Each rank's CPUs, as positions in the mask."""
        count = ["-n", ranks] if ranks else []
        lines = self.lines(*count, *flags, self.actor, "cpus", **self.machine(**machine))
        return ["".join(str(CPUS.index(int(cpu))) for cpu in line.split()[1:]) for line in lines]

    def refusal(self, flags, *phrases):
        result = self.mpiexec(*flags, "echo", "ran", **self.machine())
        self.assertEqual((result.returncode, result.stdout), (2, ""), flags)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def test_binding(self):
        for flags in ([], ["--bind-to", "none", "--map-by", "core"], ["--bind-to", "socket"],
                      ["--map-by", "slot:PE=2"], ["--map-by", "node:OVERSUBSCRIBE"]):
            self.assertEqual(self.cpus(*flags), ["01"] * 3, flags)
        for flags in (["--bind-to", "CORE:overload-allowed"], ["-bind-to", "hwthread"],
                      ["--map-by", "core"], ["--map-by", "socket", "--bind-to", "core"]):
            self.assertEqual(self.cpus(*flags), ["0", "1", "0"], flags)
        self.assertEqual(self.cpus("--map-by", "ppr:2:core"), ["0", "0", "1"])
        self.assertEqual(self.cpus("-bind-to", f"user:{CPUS[1]},{CPUS[0]}"), ["1", "0", "1"])
        self.assertEqual(self.cpus("--bind-to", "core", mask=CPUS[1:2]), ["1"] * 3)

    @needs_hwloc
    def test_parts_come_from_hwloc(self):
        self.assertEqual(self.cpus("--bind-to", "core", shape=THREADS), ["01"] * 3)
        for part, shape in [("socket", "package:2"), ("l3cache", "l3:2"), ("numa", "numa:2")]:
            self.assertEqual(self.cpus("--bind-to", part, shape=f"{shape} core:1 pu:1"),
                             ["0", "1", "0"], part)

    def test_report(self):
        result = self.mpiexec("-n", 2, "--report-bindings", "-bind-to", f"user:{CPUS[1]}", "true")
        self.assertEqual(result.stderr.splitlines(),
                         [f"mpiexec: rank {rank} is bound to CPU {CPUS[1]}" for rank in range(2)])
        self.assertIn("rank 0 is not bound", self.mpiexec("--report-bindings", "true").stderr)

    def test_older_spellings(self):
        for flags, expected in [(["--bind-to-core"], "0 1 0"), (["--bycore"], "0 1 0"),
                                (["--bynode"], "01 01 01"), (["--cpus-per-proc", 1], "0 1 0"),
                                (["--cpus-per-rank", 2], "01 01 01"),
                                (["--ppr", "2:core"], "0 0 1"), (["--bind-to", "hwt"], "0 1 0"),
                                (["-bind-to", f"user:{CPUS[0]}+{CPUS[1]},{CPUS[1]}"], "01 1 01")]:
            self.assertEqual(self.cpus(*flags), expected.split(), flags)
        self.refusal(["--npersocket", "x"], "--npersocket stands for --map-by ppr:x:socket")
        self.refusal(["-bind-to", "gpu1"], "devices")

    @needs_hwloc
    def test_sockets_and_threads(self):
        self.assertEqual(self.cpus("--npersocket", 2, ranks=0, shape=SOCKETS), list("0011"))
        self.assertEqual(self.cpus("--cpu-set", 0, shape=THREADS), ["01"] * 3)
        self.assertEqual(self.cpus("--cpu-set", 1, "--use-hwthread-cpus", shape=THREADS), ["1"] * 3)
        ranks = self.write("ranks", "rank 0=localhost slot=1:0\nrank 1=localhost slot=0:*;1:0\n"
                           "rank 2=localhost slot=0:0,1:0\n")
        self.assertEqual(self.cpus("-rf", ranks, shape=SOCKETS), ["1", "01", "01"])

    def test_order_of_ranks(self):
        self.assertEqual(self.cpus("--map-by", "core", "--rank-by", "fill"), list("001"))
        self.assertEqual(self.cpus("--map-by", "ppr:2:core", "--rank-by", "span", ranks=4),
                         list("0101"))

    def test_cpu_lists(self):
        for flags, expected in [(["--cpu-set", 1], "1 1 1"), (["--cpu-list", "0-1"], "01 01 01"),
                                (["--cpu-set", "0,1", "--bind-to", "core"], "0 1 0"),
                                (["--cpu-set", 1, "--bind-to", "none"], "1 1 1"),
                                (["--cpu-list", "0,1", "--bind-to", "cpu-list:ordered"], "0 1 0"),
                                (["--map-by", "pe-list=1,0:ordered"], "1 0 1"),
                                (["--map-by", "core:PE-LIST=1"], "1 1 1")]:
            self.assertEqual(self.cpus(*flags), expected.split(), flags)
        self.assertEqual(self.cpus("--map-by", "pe-list=0,1", ranks=0), ["01", "01"])
        self.refusal(["--cpu-set", "0,2"], "there is no core 2. This job may use 2")
        self.refusal(["--cpu-set", "1-0"], "'1-0' is not")

    def test_rank_files(self):
        clean = "# lab\nrank 2=localhost slot=0-1\n\nrank 0=+n0 slot=1\nrank 1=me@localhost slot=0"
        typed = "\ufeff" + clean.upper().replace("=", " = ").replace("-", " - ")
        for text, flags in [(clean, ["--rankfile", "ranks"]),
                            (typed.replace("\n", "\t\r\n"), ["--map-by", "rankfile:FILE=ranks"])]:
            self.write("ranks", text)
            self.assertEqual(self.cpus(*flags, ranks=0), ["1", "0", "01"])
        self.write("ranks", "rank 0=localhost\nrank 1=node7.invalid slot=99\n")
        self.assertEqual(self.cpus("-rf", "ranks", ranks=1), ["01"])

    def test_bad_rank_files_name_the_cause(self):
        first = "rank 0=localhost slot=0\n"
        for text, phrase in [("", "names no rank"),
                             (first * 2, "ranks:2: rank 0 has a line already"),
                             ("rank 1=localhost slot=0", "no line for rank 0"),
                             ("rank 0=node7.invalid slot=0", "not this machine"),
                             ("rank 0=localhost slot=2", "ranks:1: there is no core 2"),
                             ("rank 0=localhost slot=1:0", "no socket 1"),
                             ("rank 0=localhost slot=0 1", "'0 1' is not a number"),
                             ("rank 0=localhost core=0", "'core' cannot follow"),
                             ("localhost slots=2", "does not name a rank"),
                             (first + "rank 5000=localhost slot=0", "1024"),
                             (first[:-1] + ",0" * 1000000, "limit of 8192 bytes")]:
            self.refusal(["-rf", self.write("ranks", text)], phrase)
        self.refusal(["--map-by", "rankfile"], "needs a file")

    def test_a_job_that_must_fit(self):
        hosts = self.write("hosts", "localhost\n")
        self.assertEqual(len(self.cpus("--nooversubscribe", "-f", hosts, ranks=2)), 2)
        self.assertEqual(len(self.cpus("--nooversubscribe", "-H", "localhost:3")), 3)
        self.refusal(["--nooversubscribe", "-n", 3], "oversubscribe")
        self.refusal(["--map-by", ":NOOVERSUBSCRIBE", "-H", "localhost:1", "-n", 2], "there are 1")

    def test_displays(self):
        for flags, phrase in [(["--display-map"], "rank 1 (echo) on "),
                              (["--display-topo"], "core 1"),
                              (["--display-allocation"], "slots=2"),
                              (["--display", "alloc,BIND:parseable"], "rank 1 is not bound")]:
            result = self.mpiexec("-n", 2, *flags, "echo", "ran", **self.machine())
            self.assertEqual((result.returncode, result.stdout), (0, "ran\nran\n"))
            self.assertIn(phrase, result.stderr)
        result = self.mpiexec("--do-not-launch", "--bycore", "echo", "ran")
        self.assertEqual(result.stdout, "")
        self.assert_one_line(result, 0, "is bound to CPU")
