"""Launch scripts that were written for MPICH or Open MPI."""

import socket

from .support import MPIEXEC, Launch

SIZE = ("sh", "-c", "[ $RINGMPI_RANK != 0 ] || echo $RINGMPI_SIZE")
SHOW = ("sh", "-c", 'echo "$RINGMPI_RANK:$A:$B"')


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
                              (["--bind-to", "cord"], "'cord'"), (["--map-by", "ppr:x"], "ppr"),
                              (["--map-by", "core:PE=0"], "'PE=0'"), (["--abi", "ompi"], "mpich"),
                              (["--stdin", 1], "last rank is 0"), (["--shuffle", "x"], "'x'"),
                              (["--output", "tag,xml"], "'xml'"), (["--output", "dir"], "=FOLDER"),
                              (["\u2013n", 2], "typeset dash"),
                              (["-x", "=1"], "name of a variable"), (["-f", "no"], "cannot read")]:
            self.assert_one_line(self.mpiexec(*words, "true"), 2, phrase)
        self.assert_one_line(self.mpiexec("-genv", "A"), 2, "NAME VALUE")

    def test_only_near_names_are_suggested(self):
        for flag in ("-z", "--banana", "--frobnicate", "--xlm", "--no-such-flag"):
            result = self.mpiexec(flag, "true")
            self.assert_one_line(result, 2, "is not a flag", "--help")
        self.assert_one_line(self.mpiexec("true", env={"RINGMPI_BANANA": "1"}), 0, "--help")

    def test_open_mpis_ways_to_set_variables(self):
        self.write("tune", "# lab\r\n--mca btl self -x A=1\r\nbtl = self\r\n")
        for words, expected in [
                (["--set-env", "A=1", "--unset-env", "B"], "0:1:"), (["--unset-env", "B*"], "0::"),
                (["-genvnone", "-x", "B*"], "0::b"), (["--tune", "tune"], "0:1:b"),
                (["--append-env", "B[,]", "c", "--prepend-env", "B[+]", "a", "--append-env",
                  "A[:]", "z"], "0:z:a+b,c"),
                (["-genvnone", "--mca", "mca_base_env_list", "A=1;B"], "0:1:b")]:
            self.assertEqual(self.lines(*words, *SHOW, env={"B": "b"}), [expected], words)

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
                 "$OMPI_COMM_WORLD_LOCAL_SIZE $PMI_PORT"
        self.assertEqual(self.lines("-n", 2, "sh", "-c", script, env={"PMI_PORT": "9"}),
                         ["0 0 0 0 2 2 2 2", "1 1 1 1 2 2 2 2"])

    def test_wrapper_scripts_learn_the_lineup(self):
        show = ("sh", "-c", "echo $OMPI_MCA_orte_app_num/$OMPI_NUM_APP_CTX $OMPI_WORLD_SIZE "
                "$OMPI_UNIVERSE_SIZE $OMPI_APP_CTX_NUM_PROCS, $OMPI_FIRST_RANKS $PMIX_RANK")
        self.assertEqual(self.lines("-usize", 7, "-n", 2, *show, ":", *show),
                         ["0/2 3 7 2 1, 0 2"] * 2 + ["1/2 3 7 2 1, 0 2"])


class Failures(Launch):
    FAIL = ("sh", "-c", "echo $$ > pid; mv pid failed; exit 3")
    OUTLIVE = ("sh", "-c", "until [ -e failed ] && [ ! -e /proc/$(cat failed) ]; do sleep 0.02; "
               "done; sleep 0.4; echo survived")

    def test_all_exit_codes(self):
        host = socket.gethostname()
        result = self.mpiexec("-print-all-exitcodes", *self.FAIL, ":", "sleep", 100)
        self.assertEqual((result.returncode, result.stdout),
                         (3, f"[mpiexec@{host}] Exit codes: [{host}] 768,9\n"))
        self.assertRegex(self.job_output("-n", 2, "-print-all-exitcodes", "true"), r" 0,0\n$")

    def test_the_others_may_outlive_a_failure(self):
        result = self.mpiexec("-disable-auto-cleanup", *self.FAIL, ":", *self.OUTLIVE)
        self.assertEqual(result.stdout, "survived\n")
        self.assert_one_line(result, 3, "rank 0 (sh) exited with code 3")

    def test_survivors_can_finalize_and_an_abort_still_ends_them(self):
        result = self.mpiexec("-disable-auto-cleanup", "-print-all-exitcodes", "-n", 2, self.actor,
                              "hello", ":", *self.FAIL)
        self.assert_one_line(result, 3, "rank 2 (sh) exited with code 3")
        self.assertIn(" 0,0,768\n", result.stdout)
        result = self.mpiexec("-disable-auto-cleanup", "-n", 2, self.actor, "fail", "abort", 5)
        self.assert_one_line(result, 5, "aborted the job")

    def test_runtime_options(self):
        self.assertEqual(self.mpiexec("--runtime-options", "Get-Stack-Traces,TIMEOUT=0:0:0.1",
                                      "sleep", 100).returncode, 124)
        self.assertEqual(self.job_output("--runtime-options", "donotlaunch", "echo", "ran"), "")

    def test_the_process_id_is_reported(self):
        job = self.start(MPIEXEC, "--report-pid", "-", "true")
        self.assertEqual(job.stdout.read(), f"{job.pid}\n")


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

    def test_a_host_may_have_no_slots(self):
        self.assertEqual(self.lines("-H", "localhost:0,localhost:2", *SIZE), ["2"])
        self.assertEqual(self.lines("-hosts", "localhost:0", "-n", 3, *SIZE), ["3"])
        self.assertEqual(self.lines("-H", "localhost:0", *SIZE), ["1"])
        hosts = self.write("hosts", "head.invalid slots=0\nlocalhost:2\n")
        self.assertEqual(self.lines("-f", hosts, *SIZE), ["2"])
        self.assertEqual(self.lines("--map-by", f"seq:file={hosts}", *SIZE), ["2"])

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
