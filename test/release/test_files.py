"""What the release stored opens whole."""

import json
import re
import unittest

from ..scenarios.browser import CHROMIUM, data_of, document_of
from ..scenarios.support import BIN, Scenario
from .support import BOTH, RELEASE, RELEASE_TREE

BRIEFLY = ("--sizes", "8,64K", "--trials", 1, "--time", 1)


def trace_vocabulary(trace):
    """Every key that a script may have read, with where it stands."""
    words = {("otherData", key) for key in trace["otherData"]}
    for event in trace["traceEvents"]:
        words |= {(event["ph"], key) for key in (*event, *event.get("args", ()))}
    return words


class Files(Scenario):
    def measure(self, *words):
        self.output_of(RELEASE / "bin/mpiexec", "-n", 2, RELEASE / "bin/mpibench", *BRIEFLY, *words)

    def record(self, tree, flag, name):
        self.output_of(tree / "bin/mpicc", "-g", RELEASE_TREE / "docs/examples/heat.c")
        self.output_of(tree / "bin/mpiexec", "-n", 4, flag, name, "./a.out", 16, 5)
        return (self.folder / name).read_text(encoding="utf-8")

    def test_benchmark_results(self):
        self.measure("all", "--json", "old.json", "--csv", "old.csv")
        stored = json.loads((self.folder / "old.json").read_text())["results"]
        for name in ("old.json", "old.csv"):
            read = json.loads(self.output_of(BIN / "mpibench", name, "--json", "-"))["results"]
            self.assertEqual(len(read), len(stored))
            for before, now in zip(stored, read):
                for key, value in before.items():
                    if key in ("mb_per_s", "operations_per_s"):
                        self.assertAlmostEqual(now[key], value, delta=value / 100)
                    else:
                        self.assertEqual(now[key], value, key)
        self.output_of(BIN / "mpibench", "old.json", "old.csv", "--fail-above", 0)

    def test_tuning_file(self):
        self.measure("collectives", "--tune", "old.tuning")
        self.assertGreater((self.folder / "old.tuning").read_text().count("\n"), 10)
        result = self.mpiexec("-n", 2, BIN / "mpibench", "collectives", "-q", *BRIEFLY,
                              env={"RINGMPI_TUNING_FILE": "old.tuning"})
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_script_that_reads_its_traces_reads_ours(self):
        before, now = (json.loads(self.record(tree, "--trace", "run.json")) for tree in BOTH)
        self.assertEqual(now["otherData"]["version"], before["otherData"]["version"])
        self.assertEqual(trace_vocabulary(before) - trace_vocabulary(now), set())

    @unittest.skipUnless(CHROMIUM, "chromium is not installed")
    def test_its_report_opens_and_ours_has_its_data(self):
        now = data_of(self.record(BIN.parent, "--report", "now.html"))
        before = data_of(self.record(RELEASE, "--report", "old.html"))
        self.assertEqual(now["version"], before["version"])
        self.assertEqual(set(before) - set(now), set())
        shown = re.sub(r"(?s)<script.*?</script>", "", document_of(self, self.folder / "old.html"))
        self.assertIn("MPI_Sendrecv", shown)
