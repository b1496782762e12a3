"""Launch scripts that were written for MPICH or Open MPI."""

import os
import re
import socket
import unittest

from .support import MPIEXEC, Launch
from ..support import BUILD, ROOT

SIZE = ("sh", "-c", "[ $RINGMPI_RANK != 0 ] || echo $RINGMPI_SIZE")
SHOW = ("sh", "-c", 'echo "$RINGMPI_RANK:$A:$B"')
CPUS = sorted(os.sched_getaffinity(0))


class Flags(Launch):
    def test_both_dialects_in_any_order(self):
        idle = "--oversubscribe -allow-run-as-root --use-hwthread-cpus --mca btl self,vader " \
               "-mca a b=c -launcher fork -genvall --map-by :OVERSUBSCRIBE --bind-to none".split()
        for count in (["-n", 3], ["--np", 3], ["--np=3"], ["-c", 3], ["-ppn", 3],
                      ["--npernode", 3], ["--map-by", "ppr:3:node"], ["-ppn", 8, "--n", 3]):
            self.assertEqual(self.lines(*idle, *count, *idle, "--", *SIZE), ["3"])

    def test_mistakes_get_one_line(self):
        for words, phrase in [(["--oversubscibe"], "Did you mean --oversubscribe?"),
                              (["-hostflie", "x"], "Did you mean --hostfile?"),
                              (["-N", "two"], "'two'"), (["--check=no"], "takes no value"),
                              (["--bind-to", "cor"], "'cor'"), (["--map-by", "ppr:x"], "ppr"),
                              (["--map-by", "core:PE=0"], "'PE=0'"), (["--abi", "ompi"], "mpich"),
                              (["--stdin", 1], "last rank is 0"), (["--shuffle", "x"], "'x'"),
                              (["--output", "tag,xml"], "'xml'"), (["--output", "dir"], "=FOLDER"),
                              (["\u2013n", 2], "typeset dash"),
                              (["-x", "=1"], "name of a variable"), (["-f", "no"], "cannot read")]:
            self.assert_one_line(self.mpiexec(*words, "true"), 2, phrase)
        self.assert_one_line(self.mpiexec("-genv", "A"), 2, "NAME VALUE")

    def test_environment(self):
        for words, expected in [
                (["-x", "A=1=2", *SHOW, ":", "-x", "B=3", *SHOW], ["0:1=2:b", "1:1=2:3"]),
                (["-env", "A", "x y", *SHOW, ":", *SHOW], ["0:x y:b", "1::b"]),
                (["-env", "A=1", *SHOW, ":", "-genv", "A", "-2", *SHOW], ["0:1:b", "1:-2:b"]),
                (["-genvnone", *SHOW, ":", "-x", "B", *SHOW], ["0::", "1::b"]),
                (["-envlist", "A", *SHOW, ":", "-envlist", "A,B", *SHOW], ["0::", "1::b"])]:
            self.assertEqual(self.lines(*words, env={"B": "b"}), expected)
        self.assertEqual(self.lines("--check", "--shuffle", 7, "-usize", 9, "printenv",
                                    "RINGMPI_CHECK", "RINGMPI_SHUFFLE", "RINGMPI_UNIVERSE_SIZE"),
                         ["1", "7", "9"])
        self.assertEqual(self.lines("-initial-errhandler", "mpi_errors_return", "printenv",
                                    "RINGMPI_INITIAL_ERRHANDLER"), ["mpi_errors_return"])

    def test_a_setting_gives_the_default_abi(self):
        def environment(*flags, abi):
            return self.lines(*flags, "sh", "-c", "echo $LD_LIBRARY_PATH $LD_AUDIT",
                              env={"RINGMPI_ABI": abi})

        for abi in ("standard", "mpich", "OpenMPI", "auto"):
            self.assertEqual(environment(abi=abi), environment("--abi", abi, abi="standard"))
        self.assertNotEqual(environment(abi="standard"), environment(abi=""))

    def test_wrapper_scripts_learn_their_rank(self):
        script = "echo $PMI_RANK $MPI_LOCALRANKID $OMPI_COMM_WORLD_RANK " \
                 "$OMPI_COMM_WORLD_LOCAL_RANK $PMI_SIZE $MPI_LOCALNRANKS $OMPI_COMM_WORLD_SIZE " \
                 "$OMPI_COMM_WORLD_LOCAL_SIZE $PMI_FD"
        self.assertEqual(self.lines("-n", 2, "sh", "-c", script, env={"PMI_FD": "9"}),
                         ["0 0 0 0 2 2 2 2", "1 1 1 1 2 2 2 2"])

    def test_wrapper_scripts_learn_the_lineup(self):
        show = ("sh", "-c", "echo $OMPI_MCA_orte_app_num/$OMPI_NUM_APP_CTX $OMPI_WORLD_SIZE "
                "$OMPI_UNIVERSE_SIZE $OMPI_APP_CTX_NUM_PROCS, $OMPI_FIRST_RANKS $PMIX_RANK")
        self.assertEqual(self.lines("-usize", 7, "-n", 2, *show, ":", *show),
                         ["0/2 3 7 2 1, 0 2"] * 2 + ["1/2 3 7 2 1, 0 2"])


class Files(Launch):
    def test_hosts_give_slots(self):
        name = socket.gethostname()
        self.assertEqual(self.lines("-H", f"localhost:2,{name.upper()},127.0.0.1,[::1]:2", *SIZE),
                         ["6"])
        self.assertEqual(self.lines("--host", "localhost", "-n", 3, *SIZE), ["3"])
        clean = f"# lab\n\nLocalHost:2 # two\n\t{name}  slots = 3 max_slots=8\nme@localhost"
        for flag, text in [("-f", clean), ("--hostfile", "\ufeff" + clean.replace("\n", "\r\n")),
                           ("-machinefile", clean.replace("\n", "\r").replace(" ", "\xa0"))]:
            self.assertEqual(self.lines(flag, self.write("hosts", text), *SIZE), ["6"])

    def test_bad_host_files_name_the_line(self):
        for text, phrase in [("localhost\r\nlocalhost:x", "hosts:2: 'x'"), ("# none", "no host"),
                             ("localhost slot=2", "hosts:1: 'slot'"), ("localhost:9999", "1024"),
                             ("localhost" + " =" * 2000000, "more than 64 words"),
                             ("#" * (5 << 20), "4 MiB"), ("localhost:\x1b[2J", "'?[2J'"),
                             ("localhost".encode("utf-16"), "UTF-16")]:
            self.assert_one_line(self.mpiexec("-f", self.write("hosts", text), "true"), 2, phrase)

    def test_a_remote_host_is_refused(self):
        for words in (["-hosts", "localhost,node7.invalid"],
                      ["-f", self.write("hosts", "node7.invalid:4")]):
            result = self.mpiexec(*words, "echo", "ran")
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertRegex(result.stderr, r"(?s)'node7.invalid'.*one machine.*switching")

    def test_config_files(self):
        clean = "# two programs\n-n 2 -env A 'x #y' \\\n  sh -c 'echo \"$A\" $B' :\n\n" \
                '-host localhost:1 echo "a \\"b\\"" c\\ d # done\n'
        for text in (clean, "\ufeff" + clean.replace("\n", " \r\n")):
            self.assertEqual(self.lines("-env", "B", 1, "-configfile", self.write("apps", text)),
                             ['a "b" c d', "x #y 1", "x #y 1"])
        for text, phrase in [("true\n-nn 2 true", "apps:2: -nn"), ("echo 'a", "not closed"),
                             ("-configfile apps", "another"), ("-n 2\ntrue", "apps:1: -n 2"),
                             ("# nothing", "apps is empty"), ("-" + "x" * 4000000, "not a flag")]:
            self.assert_one_line(self.mpiexec("--app", self.write("apps", text)), 2, phrase)


@unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
class Placement(Launch):
    def cpus(self, *flags, mask=CPUS[:2], shape="package:1 core:2 pu:1"):
        """Each rank's CPUs as positions in the mask, on a made-up machine."""
        shape = shape.replace("pu:1", f"pu:1(indexes={CPUS[0]},{CPUS[1]})")
        shape = shape.replace("pu:2", f"pu:2(indexes={CPUS[0]},{CPUS[1]})")
        lines = self.lines("-n", 3, *flags, self.actor, "cpus", env={"HWLOC_SYNTHETIC": shape},
                           preexec_fn=lambda: os.sched_setaffinity(0, mask))
        return ["".join(str(CPUS.index(int(cpu))) for cpu in line.split()[1:]) for line in lines]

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

    @unittest.skipUnless(os.path.exists("/usr/include/hwloc.h"), "needs hwloc")
    def test_parts_come_from_hwloc(self):
        self.assertEqual(self.cpus("--bind-to", "core", shape="core:1 pu:2"), ["01"] * 3)
        for part, shape in [("socket", "package:2"), ("l3cache", "l3:2"), ("numa", "numa:2")]:
            self.assertEqual(self.cpus("--bind-to", part, shape=f"{shape} core:1 pu:1"),
                             ["0", "1", "0"], part)

    def test_report(self):
        result = self.mpiexec("-n", 2, "--report-bindings", "-bind-to", f"user:{CPUS[1]}", "true")
        self.assertEqual(result.stderr.splitlines(),
                         [f"mpiexec: rank {rank} is bound to CPU {CPUS[1]}" for rank in range(2)])
        self.assertIn("rank 0 is not bound", self.mpiexec("--report-bindings", "true").stderr)


class Manual(Launch):
    def test_the_manual_has_the_table_of_settings(self):
        listed = re.findall(r"^  (RINGMPI_\w+)=(\S*)\s+(.*)", self.job_output("--help"), re.M)
        rows = [f"| `{name}` | `{initial}` | {meaning} |".replace(" `` ", " ")
                for name, initial, meaning in listed]
        manual = (ROOT / "docs/launching.md").read_text()
        self.assertGreater(len(rows), 10)
        self.assertEqual(re.findall(r"^\| `RINGMPI_.*", manual, re.M), rows)

    def test_the_man_page_has_every_flag(self):
        page = (ROOT / "docs/man/mpiexec.1").read_text().replace("\\-", "-")
        lines = re.findall(r"^  (-[-\w]+(?:, -[-\w]+)*)", self.job_output("--help"), re.M)
        flags = set(", ".join(lines).split(", "))
        self.assertIn("--hostfile", flags)
        self.assertEqual(flags - set(page.split()), set())

    def test_version(self):
        self.assertRegex(self.job_output("--version"), r"^mpiexec \(RingMPI\) \d+\.\d+")

    def test_completion(self):
        script = f". {BUILD}/share/bash-completion/completions/mpiexec\n" \
                 f'_ringmpi_mpiexec {MPIEXEC} "$0" "$1"; echo "${{COMPREPLY[*]}}"'
        for word, previous, expected in [("--rep", "4", "--report --report-bindings"),
                                         ("so", "--bind-to", "socket"), ("", "-n", "")]:
            self.assertEqual(self.output_of("bash", "-c", script, word, previous), expected + "\n")
