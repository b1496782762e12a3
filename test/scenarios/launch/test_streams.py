"""Standard input, output and error."""

import os
import subprocess

from .support import MPIEXEC, Launch

BOTH = ("sh", "-c", "echo out $RINGMPI_RANK; echo err $RINGMPI_RANK >&2")


class Output(Launch):
    def test_lines_never_mix(self):
        lines = self.lines("-n", 4, self.actor, "pieces")
        # An overloaded machine may have a line broken off, but never mixed with another.
        self.assertTrue(all(len(set(line)) <= 1 for line in lines), lines)
        self.assertEqual("".join(lines), "".join(str(rank) * 100 for rank in range(4)))
        self.assertLess(len(lines), 100)

    def test_long_lines_never_mix(self):
        script = "head -c 1000000 /dev/zero | tr '\\0' $RINGMPI_RANK; echo"
        lines = self.lines("-n", 3, "sh", "-c", script)
        self.assertTrue(all(len(set(line)) <= 1 for line in lines))
        self.assertEqual(sum(map(len, lines)), 3000000)

    def test_a_prompt_appears_and_holds_nobody_up_for_long(self):
        job = self.start(MPIEXEC, "-n", 2, self.actor, "prompt")
        self.assertEqual(job.stdout.read(8), "Number? ")
        self.write("prompted", "")
        self.assertEqual(job.stdout.read(11), "\nmeanwhile\n")
        self.assertEqual(job.communicate("12\n"), ("got 12\n", ""))

    def test_bytes_pass_unchanged(self):
        data = os.urandom(3 << 20) + b"no newline"
        self.assertEqual(self.mpiexec("-n", 3, "cat", input=data, text=False).stdout, data)
        self.assertEqual(self.job_output("-n", 2, "printf", "end"), "end\nend")

    def test_one_file_for_both_streams_keeps_their_order(self):
        job = self.start(MPIEXEC, "sh", "-c", "for n in 1 2 3; do echo $n; echo e$n >&2; done",
                         stderr=subprocess.STDOUT)
        self.assertEqual(job.stdout.read().split(), ["1", "e1", "2", "e2", "3", "e3"])

    def test_a_reader_that_leaves_ends_the_job_quietly(self):
        result = self.command("bash", "-c", f"set -o pipefail; {MPIEXEC} -n 2 yes | head -n 1")
        self.assertEqual((result.stdout, result.stderr, result.returncode), ("y\n", "", 141))

    def test_a_full_disk_fails_the_job(self):
        self.assert_one_line(self.command("sh", "-c", f"{MPIEXEC} echo lost >/dev/full"), 1,
                             "No space left")

    def test_every_file_that_cannot_be_written_fails_the_job(self):
        for name in ("full.1", "logs/1/rank.0/stderr", "logs/1/rank.1/stdout"):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).symlink_to("/dev/full")
        careless = ("sh", "-c", "exec 3>&2 2>/dev/null; echo out; echo err >&3; true")
        for flags, name in [(["-outfile-pattern", "full.%r", "-errfile", "errors"], "full.1"),
                            (["--output-filename", "logs"], "logs/1/rank.0/stderr"),
                            (["-outfile", "/dev/full", "-errfile", "errors"], "/dev/full"),
                            (["--report-pid", "/dev/full"], "/dev/full")]:
            self.assert_one_line(self.mpiexec("-n", 2, *flags, *careless), 1,
                                 f"cannot write {name}", "No space left")
        for words in ("--help", "-print-all-exitcodes true"):
            self.assert_one_line(self.command("sh", "-c", f"{MPIEXEC} {words} >/dev/full"), 1,
                                 "No space left")

    def test_the_limit_on_file_sizes_fails_the_job(self):
        limited = f"ulimit -f 8192; head -c 9000000 /dev/zero | {MPIEXEC}"
        self.assert_one_line(self.command("bash", "-c", f"{limited} -outfile out.%r cat"), 1,
                             "cannot write out.0: File too large")
        result = self.command("bash", "-c", f"{limited} --stdin all wc -c")
        self.assertEqual((result.stdout, result.returncode), ("", 143))
        self.assertIn("cannot keep standard input", result.stderr)

    def test_timestamps(self):
        date = r"\[\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}\]"
        for flags, tag in [(["--timestamp-output"], date + "<stdout>: "),
                           (["--output", "time,rank"], date + r"\[0\] "),
                           (["-prepend-pattern", "%p+%t "], r"0\+\d+ ")]:
            self.assertRegex(self.job_output(*flags, "echo", "out"), f"^{tag}out\n$")

    def test_tags(self):
        for flags, out, error in [(["-l"], "[{}] ", "[{}] "), (["-prepend-rank"], "[{}] ", "[{}] "),
                                  (["--tag-output"], "[1,{}]<stdout>: ", "[1,{}]<stderr>: "),
                                  (["-prepend-pattern", "%r%% %s"], "{}% %s", "{}% %s")]:
            result = self.mpiexec("-n", 2, *flags, *BOTH)
            for text, tag, word in ((result.stdout, out, "out"), (result.stderr, error, "err")):
                self.assertEqual(sorted(text.splitlines()),
                                 [f"{tag.format(rank)}{word} {rank}" for rank in range(2)])
        self.assertEqual(self.job_output("-l", "sh", "-c", "printf a; sleep 0.1; echo 'b\n\nc'"),
                         "[0] ab\n[0] \n[0] c\n")

    def test_files(self):
        self.write("out.1", "from an earlier run\n")
        self.assertEqual(self.lines("-n", 2, "-outfile-pattern", "out.%r", "-errfile-pattern",
                                    "errors", *BOTH), [])
        self.assertEqual(self.lines("-n", 2, "--output-filename", "100%r/logs", *BOTH), [])
        self.assertEqual(self.lines("-n", 2, "--output", "FILE=run:nocopy", *BOTH), [])
        self.assertEqual(self.lines("-l", "--output-filename", "a:b:nojobid,nocopy", *BOTH), [])
        self.assertEqual(self.lines("--output", "rank,merge", *BOTH), ["[0] err 0", "[0] out 0"])
        for name, lines in [("run.0.out", ["out 0"]), ("run.1.err", ["err 1"]),
                            ("a:b/rank.0/stdout", ["[0] out 0"]),
                            ("out.1", ["out 1"]), ("errors", ["err 0", "err 1"]),
                            ("100%r/logs/1/rank.0/stdout", ["out 0"]),
                            ("100%r/logs/1/rank.1/stderr", ["err 1"])]:
            self.assertEqual(sorted((self.folder / name).read_text().splitlines()), lines)
        self.assertEqual(self.lines("--merge-stderr-to-stdout", *BOTH), ["err 0", "out 0"])
        self.assert_one_line(self.mpiexec("-n", 2, "-outfile-pattern", "errors/%r", *BOTH), 1,
                             "cannot write errors/0")

    def test_fortran_output_survives_a_kill(self):
        source = self.write("killed.f90", "print '(a)', 'kept'\ncall kill(getpid(), 9)\nend\n")
        self.output_of("gfortran", source, "-o", "killed")
        self.assertEqual(self.mpiexec("-outfile-pattern", "log.%r", "./killed").returncode, 137)
        self.assertEqual((self.folder / "log.0").read_text(), "kept\n")


class Input(Launch):
    def test_who_reads(self):
        text = "x" * 500000
        for flags, readers in [([], {0}), (["--stdin", 2], {2}), (["-stdin", "none"], set()),
                               (["--stdin", "all"], {0, 1, 2})]:
            self.assertEqual(self.lines("-n", 3, "-l", *flags, "wc", "-c", input=text),
                             [f"[{rank}] {len(text) * (rank in readers)}" for rank in range(3)])

    def test_a_rank_that_does_not_read_holds_up_no_other(self):
        script = "until [ -e done ]; do sleep 0.02; done"
        self.assertEqual(self.lines("--stdin", "all", "sh", "-c", script, ":", "sh", "-c",
                                    "wc -c; touch done", input="x" * 500000), ["500000"])

    def test_unread_input_stays_unread(self):
        self.assertEqual(self.output_of("sh", "-c", f"{MPIEXEC} -n 2 true; cat", input="rest\n"),
                         "rest\n")
