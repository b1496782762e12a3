"""The release's flags and settings do what they did."""

import re
import shutil

from ..scenarios.support import BIN, Scenario
from .support import BOTH, RELEASE, RELEASE_TREE

# By the flag, or else by the word for its value in the help.
VALUES = {
    "": "", "RANKS": "2", "RANK": "0", "SIZE": "5", "SEED": "1", "SECONDS": "60", "TEXT": "[%r]",
    "FOLDER": "folder", "FOLDERS": "/bin", "FILE": "file", "PART": "core", "HOW,...": "rank",
    "NAME[=VALUE]": "MARK=set", "NAME VALUE": "MARK set", "NAME,...": "MARK", "KEY VALUE": "a b",
    "VALUE": "fork", "HOST[:SLOTS],...": "localhost:2", "--abi": "mpich", "--rank-by": "slot",
    "-initial-errhandler": "mpi_errors_return", "-f": "hosts", "-configfile": "config",
}
# These print the help or the version, or need a terminal.
NOT_COMPARED = ("-h", "-V", "--gdb")
SCRIPT = 'echo "$RINGMPI_RANK $RINGMPI_SIZE $PMI_RANK $OMPI_COMM_WORLD_SIZE $MARK $(pwd)"'


def released_flags():
    """From the release's table, since its help leaves out the values of ignored flags."""
    source = "".join(path.read_text() for path in RELEASE_TREE.glob("tools/mpiexec/*.c"))
    for names, value in re.findall(r'(?m)^    \{"(-[^"]*)", "([^"]*)"', source):
        if names.split()[0] not in NOT_COMPARED:
            for name in names.split():
                yield [name, *VALUES.get(name, VALUES.get(names.split()[0], VALUES.get(value)))
                       .split()]


class Scripts(Scenario):
    def effect_of(self, tree, flag):
        """The exit status, the lines and the files."""
        folder = self.folder / "run"
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "folder").mkdir(parents=True)
        (folder / "hosts").write_text("localhost:2\n")
        (folder / "config").write_text("-n 2 echo configured\n")
        program = () if "config" in flag else ("/bin/sh", "-c", SCRIPT)
        result = self.command(tree / "bin/mpiexec", *flag, *program, cwd=folder,
                              env={"MARK": "inherited"})
        return (result.returncode, sorted(result.stdout.splitlines()),
                sorted(str(path.relative_to(folder)) for path in folder.rglob("*")))

    def test_flags_of_mpiexec(self):
        flags = list(released_flags())
        self.assertGreater(len(flags), 50)
        for flag in flags:
            with self.subTest(flag):
                before, now = (self.effect_of(tree, flag) for tree in BOTH)
                self.assertEqual(before[0], 0)
                self.assertEqual(now, before)

    def test_settings(self):
        settings = re.findall(r"(?m)^  (RINGMPI_\w+)=(\S+)",
                              self.output_of(RELEASE / "bin/mpiexec", "--help"))
        self.assertGreater(len(settings), 10)
        program = self.compile(RELEASE_TREE / "docs/examples/ring.c")
        result = self.mpiexec("-n", 2, program, env=dict(settings))
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_algorithms(self):
        table = (RELEASE_TREE / "docs/benchmarking.md").read_text().partition("| `barrier` |")
        rows = re.findall(r"(?m)^\| (.*) \| (.*) \|$", "".join(table[1:]).partition("\n\n")[0])
        self.assertGreater(len(rows), 5)
        program = self.compile(RELEASE_TREE / "docs/examples/pi.c")
        for collectives, algorithms in rows:
            for collective in re.findall(r"`(\w\w+)`", collectives):
                for algorithm in re.findall(r"\w+", algorithms):
                    self.job_output("-n", 2, program, 100,
                                    env={"RINGMPI_ALGORITHM": f"{collective}={algorithm}"})

    def test_options_and_benchmarks_of_mpibench(self):
        for flag, pattern in (("--help", r"--[-a-z]+"), ("--list", r"(?m)^ *(\w+)")):
            before, now = (set(re.findall(pattern, self.output_of(tree / "bin/mpibench", flag)))
                           for tree in BOTH)
            self.assertEqual(before - now, set())

    def test_queries_of_the_wrappers(self):
        for query in ("-show", "-compile-info", "-showme:compile", "-showme:link", "-showme:libs"):
            for wrapper in ("mpicc", "mpicxx", "mpifort"):
                before = self.output_of(RELEASE / "bin" / wrapper, query)
                self.assertEqual(self.output_of(BIN / wrapper, query),
                                 before.replace(str(RELEASE), str(BIN.parent)))
