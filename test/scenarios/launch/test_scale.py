"""mpiexec --scale. The times differ from run to run, so the tests check what follows from them."""

import csv
import os
import re
import signal
import unittest

from ..browser import CHROMIUM, data_of, document_of
from ..support import EXAMPLES
from .support import HERE, MPIEXEC, Launch

ONE_CPU = ("taskset", "-c", min(os.sched_getaffinity(0)), MPIEXEC)


class Scale(Launch):
    def rows(self):
        with open(self.folder / "runs.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def test_the_table_and_the_csv_follow_from_the_times(self):
        result = self.command(*ONE_CPU, "--scale", "4, 1,2,2", "--csv", "runs.csv",
                              self.compile_once(EXAMPLES / "ring.c"))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(re.findall(r"from (\d) ranks", result.stdout), ["1", "2", "4"])
        self.assertIn("Strong scaling in real time, on 1 core.", result.stdout)
        self.assertIn("warning: The runs marked * have more ranks than", result.stderr)
        rows = self.rows()
        printed = re.findall(r"^ +(\d\*?) +[\d.]+ [mu]?s +([\d.]+) ", result.stdout, re.M)
        self.assertEqual([ranks for ranks, _ in printed], ["1", "2*", "4*"])
        for row, (_, printed_speedup) in zip(rows, printed):
            seconds = float(row["seconds"])
            speedup = float(rows[0]["seconds"]) / seconds
            self.assertEqual((row["ringmpi_scale_version"], row["scaling"]), ("1", "strong"))
            self.assertAlmostEqual(float(row["speedup"]), speedup, delta=1e-3)
            self.assertAlmostEqual(float(printed_speedup), speedup, delta=0.01)
            self.assertAlmostEqual(float(row["efficiency"]), speedup / int(row["ranks"]), 2)
            parts = [float(row[f"{part}_seconds"])
                     for part in ("computing", "communicating", "waiting")]
            self.assertAlmostEqual(sum(parts), seconds, delta=1e-8)
            self.assertGreater(parts[1], 0)

    def study_in_virtual_time(self, *milliseconds):
        result = self.mpiexec("--scale", "1,2,16", "--network", "latency=100us,compute=off",
                              "--csv", "runs.csv", self.compile_once(HERE / "shared_work.c"),
                              *milliseconds)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertNotIn("warning", result.stderr)
        return result.stdout

    def test_virtual_time_is_split_and_the_laws_find_the_serial_part(self):
        output = self.study_in_virtual_time(1, 8)
        self.assertIn("Strong scaling in virtual time, on the network latency=100us", output)
        self.assertRegex(output, r"Amdahl's law: as if 1[23]\.\d% of the time on 1 rank")
        # Rank 1 waits 1 ms and receives for 0.1 ms, which rank 0 has to wait for at the end.
        for part, expected in (("", 5.1), ("computing_", 4.5), ("communicating_", 0.05),
                               ("waiting_", 0.55)):
            self.assertAlmostEqual(float(self.rows()[1][f"{part}seconds"]) * 1e3, expected, 2, part)
        self.assertRegex(self.study_in_virtual_time(0, "{n}"),
                         r"Gustafson's law: as if 1[0-4]\.\d%")

    def test_formulas_make_it_weak_scaling(self):
        words = ["{n}", "x={ 100 * N }:{2.5*n}", "{10*sqrt(n)}", "{10*cbrt(n)}", "${n}", '{"n":1}']
        output = self.job_output("--scale", "2,8", "--csv", "runs.csv", "echo", *words)
        self.assertEqual(sorted(set(output.splitlines()[:10])),
                         ['2 x=200:5 14 13 ${n} {"n":1}', '8 x=800:20 28 20 ${n} {"n":1}'])
        self.assertIn("Weak scaling", output)
        first, second = self.rows()
        self.assertEqual(second["command"], 'echo 8 x=800:20 28 20 ${n} {"n":1}')
        self.assertAlmostEqual(float(second["efficiency"]),
                               float(first["seconds"]) / float(second["seconds"]), delta=1e-3)

    def test_one_program_of_several_grows(self):
        output = self.job_output("--scale", "3,4", "-n", 2, "echo", "fixed", ":", "echo", "grows")
        self.assertEqual((output.count("fixed"), output.count("grows")), (4, 3))

    def test_every_run_reads_the_input(self):
        self.assertEqual(self.job_output("--scale", "1,2", "cat", input="once\n").count("once"), 2)

    def test_a_failure_ends_the_study_and_keeps_the_runs_before(self):
        result = self.mpiexec("--scale", "1,2,3", "--csv", "runs.csv", "sh", "-c",
                              "[ $RINGMPI_SIZE != 2 ] || exit 7")
        self.assertEqual(result.returncode, 7)
        self.assertIn("The run with -n 2 failed", result.stderr)
        self.assertEqual([row["ranks"] for row in self.rows()], ["1"])

    def test_an_interrupt_does_too(self):
        script = "[ $RINGMPI_SIZE = 1 ] || { touch begun; exec sleep 100; }"
        job = self.start(MPIEXEC, "--scale", "1,2,3", "--csv", "runs.csv", "sh", "-c", script)
        self.wait_until((self.folder / "begun").exists)
        job.send_signal(signal.SIGTERM)
        self.assertIn("-n 2 was interrupted", job.communicate()[1])
        self.assertEqual((job.returncode, len(self.rows())), (143, 1))

    def test_mistakes_are_refused_before_any_run(self):
        for flags, phrase in [("--scale 1,x", "such as 1,2,4,8"), ("--scale 0", "from 1 to 1024"),
                              ("--scale ,", "such as"), ("--scale 1,2 -n 2", "Leave out -n"),
                              ("--scale 1,2 --trace t.json", "--trace is for a single run"),
                              ("--csv runs.csv", "table of --scale"),
                              ("--scale 1,4 --stdin 2", "last rank is 0"),
                              ("--scale 1,2 -n 1 true :", "leaves no rank for echo"),
                              ("--scale 2 true :", "one program"),
                              ("--scale 1 -n 1 true {n/2} :", "Write {n}, {1000*n}")]:
            self.assert_one_line(self.mpiexec(*flags.split(), "echo"), 2, phrase)
        self.assert_one_line(self.mpiexec("--scale", 1, "--csv", "no/such", "echo"), 1, "no/such")

    @unittest.skipUnless(CHROMIUM, "chromium is not installed")
    def test_the_page_draws_its_charts_and_keeps_text_as_text(self):
        text = "</script><b>bold"
        self.job_output("--scale", "1,2,3", "--report", "runs.html", "true", text)
        page = (self.folder / "runs.html").read_text(encoding="utf-8")
        self.assertNotRegex(page, r"\b(src|href)=|url\(|@import")
        study = data_of(page)
        self.assertEqual((study["format"], study["version"], study["command"]),
                         ("ringmpi-scale", 1, f"true {text}"))
        shown = re.search("(?s)<main>.*</main>", document_of(self, self.folder / "runs.html"))[0]
        self.assertEqual((shown.count("<svg"), shown.count("<circle")), (4, 9))
        self.assertIn("Ideal", shown)
        self.assertNotRegex(shown, "NaN|undefined|<b>")
