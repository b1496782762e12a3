"""Programs that the release built run after an upgrade in place."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

from ..scenarios.support import BUILD, ROOT, Scenario
from .support import RELEASE, RELEASE_TREE

EXAMPLES = RELEASE_TREE / "docs/examples"
FORTRAN = RELEASE_TREE / "test/scenarios/fortran"
ABIS = ["standard", *(folder.name.removeprefix("ringmpi-")
                      for folder in RELEASE.glob("include/ringmpi-*"))]
# Each has a wrapper, ranks, and sources.
PROGRAMS = {
    **{name: ("mpicc", 4, [EXAMPLES / f"{name}.c"]) for name in ("ring", "pi", "workers", "heat")},
    **{name: ("mpifort", 3, [EXAMPLES / name]) for name in ("modulo.f", "triangle.f", "halo.f90")},
    **{name: ("mpifort", 2, [FORTRAN / "expect.f90", FORTRAN / name])
       for name in ("classic.f", "untyped.f90", "typed.f90")},
    "mixed": ("mpifort", 2, [FORTRAN / name for name in ("expect.f90", "mixed.f90", "mixed.c")]),
}
# Where the release's own jobs expect what no correct program relies on: the job, what it prints.
CHANGED = {
    "coll/errors": "killed by signal 11",  # a count of 2^58 for a short buffer, which is now read
    "io/properties": "properties.c:75",  # the file pointer after a short read, since corrected
    "rma/errors": "errors.c:40",  # MPI_Rput between fences was refused
    "rma/passive": "passive.c:96",  # the name of a helper thread
    "tool/tool": "tool.c:151",  # that MPI_Wtime and MPI_T's timestamps start together
}


class Upgrade(Scenario):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "prefix"
        self.output_of(RELEASE_TREE / "tools/package/install", RELEASE, self.prefix)

    def upgrade(self):
        self.output_of(ROOT / "tools/package/install", BUILD, self.prefix)

    def build(self, wrapper, program, *words):
        program.parent.mkdir(parents=True, exist_ok=True)
        self.output_of(self.prefix / "bin" / wrapper, f"-I{RELEASE_TREE}", "-D_GNU_SOURCE", *words,
                       "-pthread", "-lm", "-o", program)

    def build_programs(self):
        for abi in ABIS:
            for name, (wrapper, _, sources) in PROGRAMS.items():
                self.build(wrapper, self.folder / abi / name, f"--abi={abi}", *sources)

    def outputs(self, tree):
        return {f"{abi}/{name}": self.output_of(tree / "bin/mpiexec", "-n", ranks, f"{abi}/{name}")
                for abi in ABIS for name, (_, ranks, _) in PROGRAMS.items()}

    def test_each_abi_and_language_prints_the_same(self):
        self.build_programs()
        before = self.outputs(self.prefix)
        self.assertTrue(all(before.values()))
        with self.subTest("this launcher, with the release still installed"):
            self.assertEqual(self.outputs(BUILD), before)
        self.upgrade()
        with self.subTest("upgraded"):
            self.assertEqual(self.outputs(self.prefix), before)
        with self.subTest("rebuilt"):
            self.build_programs()
            self.assertEqual(self.outputs(self.prefix), before)

    def test_the_releases_own_job_tests_pass(self):
        def build_job(source):
            program = self.prefix / source.relative_to(RELEASE_TREE).with_suffix("")
            self.build("mpicc", program, '-DRINGMPI_VERSION=""', source)

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(build_job, RELEASE_TREE.glob("test/jobs/*/*.c")))
        self.upgrade()
        output = self.command(sys.executable, RELEASE_TREE / "test/run.py", "jobs",
                              env={"BUILD": str(self.prefix)}).stdout
        self.assertGreater(int(re.search(r"(?m)^(\d+) passed", output)[1]), 100)
        for job, text in re.findall(r"(?ms)^FAIL [^\n]* jobs/(\S+)(.*?)^exit status", output):
            complaints = re.findall(r"\w+\.c:\d+(?=: rank)|killed by signal \d+", text)
            self.assertEqual(set(complaints), {CHANGED.get(job)}, job + text)

    def symbols(self, library):
        """With the size of each variable, of which programs hold copies."""
        lines = self.output_of("nm", "-DP", "--defined-only", library).splitlines()
        return {(name, kind in "BDRV" and rest[-1]) for name, kind, *rest in map(str.split, lines)}

    def test_every_file_and_symbol_is_still_there(self):
        files = [path.relative_to(RELEASE) for folder in ("bin", "include", "lib")
                 for path in (RELEASE / folder).rglob("*")]
        self.assertEqual([str(file) for file in files if not (BUILD / file).exists()], [])
        libraries = [file for file in files if file.match("libmpi*.so*")]
        self.assertTrue(libraries)
        for file in libraries:
            self.assertEqual(self.symbols(RELEASE / file) - self.symbols(BUILD / file), set(), file)
