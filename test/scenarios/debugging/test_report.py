"""mpiexec --report."""

import html
import json
import os
import re
import unittest

from ..browser import CHROMIUM, data_of, document_of
from ..support import BIN
from .support import HERE, Debugging, place

SOURCE = HERE / "recorded.c"


class Report(Debugging):
    def record(self, source, ranks, *acts, status=0):
        result = self.mpiexec("--report", "run.html", "-n", ranks, self.program(source), *acts)
        self.assert_says(result, status)
        return (self.folder / "run.html").read_text(encoding="utf-8")

    def read_in_browser(self, page):
        copy = self.folder / "read.html"
        copy.write_text(f"{page}<script>{(HERE / 'reader.js').read_text()}</script>", "utf-8")
        document = document_of(self, copy)
        return json.loads(html.unescape(re.search("<output>(.*)</output>", document)[1]))

    def test_deadlock_is_in_the_page_with_its_waiting(self):
        page = self.record("waits.c", 2, "probe", status=1)
        self.assertNotRegex(page, r"\b(src|href)=|url\(|@import")
        run = data_of(page)
        self.assertEqual((run["format"], run["version"]), ("ringmpi-report", 1))
        self.assertIn("rank 0 -> rank 1 -> rank 0", run["failure"])
        (probe,) = [site for site in run["sites"] if site["call"] == "MPI_Probe"]
        self.assertEqual(probe["calls"], 2)
        self.assertTrue(0 < probe["waiting"] <= probe["time"], probe)

    def test_summary_traffic_and_delays(self):
        result = self.mpiexec("--summary", "--report", "run.html", "-n", 3,
                              self.program("recorded.c"), "late", "put")
        self.assertRegex(result.stderr, rf"1.17 KiB +3  MPI_Bcast at {place(SOURCE, 'MPI_Bcast')}")
        self.assertRegex(result.stderr, r"others waited \d.* for rank 1")
        run = data_of((self.folder / "run.html").read_text(encoding="utf-8"))
        self.assertEqual([track["collective"] for track in run["tracks"]],
                         [[], [], [[0, 1, 400], [1, 1, 400]]])
        self.assertEqual(run["tracks"][2]["rma"], [[0, 1, 8]])
        (late_site,) = [run["sites"][site] for kind, track, site, *_ in run["delays"]
                        if (kind, track) == ("late sender", 1)]
        self.assertIn(f"late at {place(SOURCE, 'send_int(2, 0)')}", late_site["stack"])
        self.assertIn(1, [track for track, start, end in run["criticalPath"] if end - start > 2e8])

    def test_ranks_that_share_cpus_are_told_so(self):
        one_cpu = ["taskset", "-c", min(os.sched_getaffinity(0)), BIN / "mpiexec", "--summary",
                   "--report", "run.html"]
        for ranks, shared in ((1, None), (2, 1)):
            result = self.command(*one_cpu, "-n", ranks, self.program("recorded.c"), "messages")
            self.assertEqual("They shared 1 CPU," in result.stderr, bool(shared), result.stderr)
            run = data_of((self.folder / "run.html").read_text(encoding="utf-8"))
            self.assertEqual(run.get("sharedCpus"), shared)

    @unittest.skipUnless(CHROMIUM, "chromium is not installed")
    def test_page(self):
        seen = self.read_in_browser(self.record("recorded.c", 4, "messages", "communicators"))
        self.assertEqual((seen["summary"][0], *seen["summary"][4:]), ("4", "4", "400 B"))
        self.assertEqual((seen["failure"], seen["images"]), ("", 0))
        self.assertTrue(seen["zoomed"] and seen["restored"])
        self.assertRegex(seen["tooltip"], "(?s)rank 1: MPI_Sendrecv.*to rank 2: 80 B, tag 4")
        self.assertEqual(seen["bytes"][4], ["3", "160 B", "", "", ""])
        self.assertEqual(seen["messages"][1], ["0", "", "1", "", ""])
        self.assertRegex(seen["delays"][1][1], "^late ")
        self.assertIn(["MPI_Barrier", place(SOURCE, "MPI_Barrier"), "4"],
                      [line[:3] for line in seen["byLine"]])
        self.assertIn(["MPI_Comm_set_name", "", "8"], [line[:3] for line in seen["byCall"]])

        world, grid, *_, copy = seen["communicators"]
        self.assertRegex(world, "^MPI_COMM_WORLD ranks 0–3")
        self.assertIn('</script><!--<img src=x>"\\\n\ufffdé ranks 0–3', grid)
        self.assertIn(f"2 × 2 (periodic)MPI_Cart_create at {place(SOURCE, 'Cart_create')}", grid)
        self.assertRegex(copy, "^copy ranks 0–3MPI_Comm_idup")
        self.assertEqual([re.search("ranks (.*) ·", row)[1] for row in seen["nested"]],
                         ["0, 2", "1, 3"])
