"""mpibench compares runs, and its script compares MPIs."""

import os

from ..support import BIN, BUILD
from .support import CSV, JSON, WithFiles, as_json, invented

COMPARE = BUILD / "share/ringmpi/mpibench/compare"


class Comparing(WithFiles):
    def run_named(self, label, **times):
        results = [{**invented(name, 8, time), "label": label} for name, time in times.items()]
        return self.save(as_json(results), f"{label}.json")

    def test_ratios_winners_and_means(self):
        text = self.mpibench(self.run_named("ours", bcast=1, scan=4, comm_split=1),
                             self.run_named("one", bcast=4, scan=2, comm_split=32),
                             self.run_named("two", bcast=8, comm_split=64), "--compare")
        rows = [" ".join(line.split()) for line in text.splitlines()]
        for row in ("8 B 1.00 4.00 8.00 4.00 8.00 4.00 [1] ours",
                    "8 B 4.00 2.00 - 0.500 - 0.500 [2] one",
                    "collectives 2 1.41 8.00 1.41",
                    "all 3 4.00 22.6 4.00",
                    "all but communicators 2 1.41 8.00 1.41",
                    "[1] ours wins 2 of 3 cases",
                    "The lowest ratio is 0.500, in scan of 8 B on 4 ranks"):
            self.assertIn(row, rows)

    def test_runs_that_did_other_things_say_so(self):
        warm = {**invented("scan", 8, 1), "buffers": "warm"}
        text = self.mpibench(self.save(as_json([warm]), "a.json"),
                             self.save(as_json([{**warm, "buffers": "cold"}]), "b.json"))
        self.assertIn("[2] differs: cold buffers", text)

    def test_a_regression_fails(self):
        before = self.run_named("before", bcast=1, scan=1)
        for times, status, message in (
                ({"bcast": 1.09, "scan": 0.5}, 0, ""),
                ({"bcast": 1.11, "scan": 0.5}, 3, "'after' is 11.0% slower in bcast of 8 B"),
                ({"bcast": 1}, 3, "'after' lacks scan of 8 B"),
                ({"reduce": 1}, 2, "no benchmark, size and rank count in common")):
            result = self.command(BIN / "mpibench", before, self.run_named("after", **times),
                                  "--fail-above", "10%")
            self.assertEqual(result.returncode, status, times)
            self.assertIn(message, result.stderr)

    def test_version_1_files_can_be_compared(self):
        self.assertRegex(self.mpibench(JSON, CSV, "--fail-above", 0), r"\nall +20 +1.00\n")

    def test_a_wide_spread_gets_a_warning(self):
        wide = {**invented("bcast", 8, 1), "q3_us": 1.2, "max_us": 2}
        narrow = {**invented("scan", 8, 1), "q3_us": 1.05, "max_us": 2}
        warning = self.command(BIN / "mpibench", self.save(as_json([wide, narrow]))).stderr
        self.assertRegex(warning, r"1 of 2 results have a spread above 10%.*\n +20% in bcast")
        self.assertEqual(self.command(BIN / "mpibench", self.save(as_json([narrow]))).stderr, "")

    def fake_mpi(self):
        """Its compiler copies our mpibench, and its launcher fails in one benchmark."""
        launcher = (f'[[ $* != *scan* ]] && exec {BIN}/mpiexec "$@" --label Other\n'
                    "seq 20; echo the cause >&2; exit 1")
        folder = self.folder / "other mpi"
        folder.mkdir()
        for name, script in (
                ("mpicc.other", f'ln -s {BIN}/mpibench "${{@: -1}}"'),
                ("mpiexec.other", launcher)):
            (folder / name).write_text(f"#!/bin/bash\n{script}\n")
            (folder / name).chmod(0o755)
        return folder

    def test_the_script_compares_the_mpis_on_the_path(self):
        path = f"{self.fake_mpi()}:{BIN}:{os.environ['PATH']}"
        script = ("import runpy, sys; found = runpy.run_path(sys.argv[1])['installed_mpis'](); "
                  "print(*(mpi.launcher for mpi in found), sep='\\n')")
        found = self.output_of("python3", "-c", script, COMPARE, env={"PATH": path}).splitlines()
        self.assertEqual(found[0], f"{self.folder}/other mpi/mpiexec.other")
        self.assertNotIn(f"{BIN}/mpiexec", found)

    def test_the_script_leaves_out_an_mpi_that_cannot_start(self):
        folder = self.fake_mpi()
        (folder / "mpicc.other").write_text("#!/bin/sh\n")
        result = self.command(COMPARE, "--mpi", folder / "mpicc.other")
        self.assertRegex(result.stderr, r"(?s)leaving out .*there is no other MPI")
        self.assertEqual(result.returncode, 1)

    def test_the_script_takes_turns_and_outlives_a_failure(self):
        result = self.command(COMPARE, "--mpi", self.fake_mpi() / "mpicc.other", "--rounds", 3,
                              "-n", 2, "bcast", "scan", "halo", "--sizes", 8, "--time", 0)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stdout, r"\ncollectives +1 +[\d.]+\npatterns +1 +[\d.]+\nall +2 ")
        self.assertEqual(result.stderr.count("in scan: it ended with status 1\n  the cause"), 2)
        theirs = self.read("comparison/2-other.json")
        self.assertEqual([(each["benchmark"], each["trials"]) for each in theirs],
                         [("bcast", 3), ("halo", 3)])
        self.assertTrue((self.folder / "comparison/plots.html").exists())
