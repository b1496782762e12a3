"""What docs/ci.md offers."""

import json
import shutil
import sys
import unittest
from xml.etree import ElementTree

from ..support import BIN
from .support import HERE, WRONG, Debugging, place

FAULTS = HERE / "faults.c"
THREE_MISTAKES = ["collective_type", "leak", "collective_type", "collective_type", "get_after_put"]


class Findings(Debugging):
    def check(self, *flags, acts=THREE_MISTAKES, **options):
        if not (self.folder / "faults").exists():
            self.program("faults.c")
        return self.mpiexec("-n", 2, "--check", *flags, "./faults", *acts, **options)

    def read(self, name="f.json"):
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def kinds(self):
        return {(each["kind"], each["severity"]) for each in self.read()["findings"]}

    def test_keep_going_counts_each_finding(self):
        result = self.check("--keep-going", "--findings", "f.json")
        self.assert_says(result, 1, "2 errors, 2 warnings", "3 times: collective-mismatch")
        self.assertEqual(result.stderr.count("differ in type signature"), 1)
        file = self.read()
        self.assertEqual((file["format"], file["version"]), ("ringmpi-findings", 1))
        first = file["findings"][0]
        self.assertEqual([first[key] for key in ("kind", "rank", "call", "file", "count")],
                         ["collective-mismatch", 0, "MPI_Bcast", str(FAULTS), 3])
        self.assertEqual(f"faults.c:{first['line']}", place(FAULTS, "world_rank ? MPI_FLOAT"))
        self.assertEqual([frame["function"] for frame in first["stack"]],
                         ["collective_type", "run_acts", "main"])

    def test_keep_going_ends_deadlocks_that_check_made(self):
        for source, acts, call in [(WRONG / "send_first.c", [], "MPI_Send"),
                                   (FAULTS, ["broadcast_before_receive"] * 3, "MPI_Bcast")]:
            self.mpiexec("-n", 2, "--check", "--keep-going", "--findings", "f.json",
                         self.compile(source, "-pthread"), *acts)
            self.assertEqual([(each["kind"], each["call"]) for each in self.read()["findings"]],
                             [("needs-buffering", call)])
        self.check("--keep-going", "--findings", "f.json", acts=["unreceived_message"])
        self.assertIn(("unreceived-message", "error"), self.kinds())

    def test_warnings_as_errors(self):
        self.assert_says(self.check("--keep-going", acts=["leak"]), 0, "0 errors, 1 warning")
        settings = {"RINGMPI_WARNINGS_AS_ERRORS": "on", "RINGMPI_FINDINGS": "f.json"}
        self.assert_says(self.check(acts=["leak"], env=settings), 1, "leaked handle")
        self.assertEqual(self.kinds(), {("leak", "error")})

    def test_printed_suppressions_suppress(self):
        errors = self.check("--keep-going", "--print-suppressions").stderr
        lines = errors[errors.index("# These lines"):].replace("\n", "\r\n\r\n")
        (self.folder / "s").write_text("\ufeff" + lines, encoding="utf-8")
        result = self.check("--suppress", "s", "--findings", "f.json")
        self.assertEqual((result.returncode, result.stderr),
                         (0, "ringmpi: 0 errors, 0 warnings, 4 suppressed\n"))
        self.assertEqual((self.read()["suppressed"], self.read()["findings"]), (4, []))

    def test_suppressed_finding_breaks_no_line(self):
        self.output_of(BIN / "mpicc", "-xc", "-", input=r"""#include <mpi.h>
            #include <stdio.h>
            int main(void)
            {
                MPI_Init(0, 0);
                fputs("one ", stderr);
                MPI_Sendrecv(&(int){0}, 1, MPI_INT, 0, 0, &(float){0}, 1, MPI_FLOAT, 0, 0,
                             MPI_COMM_SELF, MPI_STATUS_IGNORE);
                fputs("line\n", stderr);
                return MPI_Finalize();
            }""")
        (self.folder / "s").write_text("type-mismatch *")
        self.assert_says(self.mpiexec("--check", "--suppress", "s", "./a.out"), 0, "one line\n")

    def test_globs_and_bad_lines(self):
        for line, status, phrase in [
                ("* debugging/acts.h # a caller", 0, "1 suppressed"),
                ("Collective-Mismatch fau?ts", 0, "1 suppressed"),
                ("leak *", 1, "differ in type"), ("* other.c", 1, "differ in type"),
                ("\nleek *", 2, "s:2: 'leek' is no kind of finding. Did you mean leak?"),
                ("leak", 2, "s:1: a line is KIND GLOB"), ("crash *", 2, "cannot be suppressed")]:
            with self.subTest(line):
                (self.folder / "s").write_text(line)
                self.assert_says(self.check("--suppress", "s", acts=["collective_type"]), status,
                                 phrase)

    def test_every_way_to_fail_is_a_finding(self):
        waits = self.program("waits.c")
        for words, kind, call in [
                ([waits, "probe"], "deadlock", "MPI_Probe"), ([waits, "crash"], "crash", None),
                ([waits, "errors_everywhere"], "mpi-error", "MPI_Send"),
                (["--timeout", 0.1, "sleep", 60], "timeout", None), (["false"], "failure", None)]:
            with self.subTest(kind):
                result = self.mpiexec("-n", 2, "--findings", "f.json", *words)
                self.assertNotEqual(result.returncode, 0)
                self.assertEqual([(each["kind"], each["call"]) for each in self.read()["findings"]],
                                 [(kind, call)])
        self.assert_says(self.mpiexec("--findings", "no/f.json", "true"), 1, "cannot write")

    def test_sarif_and_junit_keep_names_as_text(self):
        source = shutil.copy(WRONG / "wrong_type.c", self.folder / 'a "<&>é.c')
        job = ["-n", 2, "--check", self.compile(source)]
        self.mpiexec("--findings", "f.sarif", *job)
        (result,) = self.read("f.sarif")["runs"][0]["results"]
        self.assertEqual(result["locations"][0]["physicalLocation"], {
            "artifactLocation": {"uri": "a%20%22%3C%26%3E%C3%A9.c"}, "region": {"startLine": 14}})
        self.mpiexec("--findings", "f.XML", *job)
        (case,) = ElementTree.parse(self.folder / "f.XML").iter("testcase")
        self.assertEqual((case.get("name"), case.find("failure").get("type")),
                         ('MPI_Recv at a "<&>é.c:14', "type-mismatch"))

    @unittest.skipUnless(shutil.which("ctest"), "ctest is not installed")
    def test_ctest_needs_only_settings(self):
        self.program("faults.c")
        (self.folder / "CTestTestfile.cmake").write_text(
            f'add_test(pair "{BIN}/mpiexec" -n 2 ./faults collective_type)\n'
            "add_test(alone ./faults get_after_put)\nadd_test(sound ./faults leak)\n")
        result = self.command("ctest", env={"RINGMPI_CHECK": "on", "RINGMPI_KEEP_GOING": "on",
                                            "RINGMPI_FINDINGS": f"{self.folder}/f-%p.xml"})
        self.assertRegex(result.stdout, r"(?s)pair \.*\*+Failed.*alone \.*\*+Failed.*sound.*Passed")
        self.assertCountEqual([ElementTree.parse(file).getroot().get("failures")
                               for file in self.folder.glob("f-*.xml")], ["1", "1", "0"])


class Limits(Debugging):
    def test_output(self):
        result = self.mpiexec("--output-limit", "1K", "yes")
        self.assert_says(result, 1, "rank 0 printed more than the limit of 1K")
        self.assertEqual(result.stdout, "y\n" * 512)
        self.assertEqual(self.job_output("--output-limit", 3, "echo", "ab"), "ab\n")
        self.assert_says(self.mpiexec("echo", "abc", env={"RINGMPI_OUTPUT_LIMIT": "3"}), 1, "limit")
        self.assert_says(self.mpiexec("--output-limit", "much", "true"), 2, "a size such as")

    def test_memory(self):
        hog = [sys.executable, "-c", "import time; block = b'x' * 60_000_000; time.sleep(60)"]
        self.assert_says(self.mpiexec("--memory-limit", "40M", *hog), 1, "more memory than")
        self.assert_says(self.mpiexec("--memory-limit", "40M", "sleep", 0.1), 0)
